# All that knows the hardware, but for the functions of cuda/cuda_backend.hpp. An executable links
# kickdrift_kernels and one provider of those.
file(GLOB sources CONFIGURE_DEPENDS *.cpp cpu/*.cpp)
add_library(kickdrift_kernels STATIC ${sources})
target_link_libraries(kickdrift_kernels PUBLIC kickdrift_core TBB::tbb PRIVATE hwy::hwy)
target_compile_definitions(kickdrift_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# The provider for this build.
add_library(kickdrift_gpu OBJECT cuda/absent.cpp)
target_link_libraries(kickdrift_gpu PUBLIC kickdrift_kernels)
