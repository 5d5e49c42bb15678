# One set of test bodies for every back end. tests/cuda runs them on the stand-in too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu[^/]*$")
add_library(backend_tests OBJECT ${sources})
target_link_libraries(backend_tests PUBLIC test_main kickdrift_check)

add_executable(test_backends cpu.cpp cpu_shells.cpp cpu_quota.cpp)
target_link_libraries(test_backends PRIVATE backend_tests kickdrift_gpu)
kickdrift_use_precompiled(backend_tests test_backends)
add_test(NAME backends COMMAND test_backends)
