# All that knows the hardware, but for the functions of cuda/cuda_backend.hpp. An executable links
# kickdrift_kernels and one provider of those.
file(GLOB sources CONFIGURE_DEPENDS *.cpp cpu/*.cpp)
add_library(kickdrift_kernels STATIC ${sources})
target_link_libraries(kickdrift_kernels PUBLIC kickdrift_core TBB::tbb PRIVATE hwy::hwy)
target_compile_definitions(kickdrift_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
kickdrift_use_precompiled(kickdrift_kernels)
set_source_files_properties(cpu/tile_kernel.cpp cpu/taylor_lanes.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(cpu/baseline_loop.cpp PROPERTIES
  COMPILE_OPTIONS "-ffast-math;-ffp-contract=fast" SKIP_PRECOMPILE_HEADERS ON)

# The provider for this build.
if(NOT KICKDRIFT_HAVE_CUDA)
  add_library(kickdrift_gpu OBJECT cuda/absent.cpp)
  target_link_libraries(kickdrift_gpu PUBLIC kickdrift_kernels)
  return()
endif()

# From CMake 3.31 these are one batch too, which nvcc compiles in a third of the time.
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp)
list(FILTER cuda_sources EXCLUDE REGEX absent)
add_library(kickdrift_gpu OBJECT ${cuda_sources})
# The static runtime looks for the driver when it is first called, so the program starts without.
target_link_libraries(kickdrift_gpu PUBLIC kickdrift_kernels CUDA::cudart_static)
set(nvcc_options ${KICKDRIFT_CARD_OPTIONS}
  --expt-relaxed-constexpr  # For std::variant in core/field.hpp.
  --fmad=false -Xcompiler=-ffp-contract=off,-Wall,-Wextra,-Wno-missing-field-initializers)
if(KICKDRIFT_TESTS)
  list(APPEND nvcc_options --no-compress)  # The stand-in reads the PTX where the driver would.
endif()
target_compile_options(kickdrift_gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
