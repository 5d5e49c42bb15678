find_package(doctest CONFIG REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest kickdrift_core)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Test bodies gain nothing from full optimisation, and compile in half the time without it.
target_compile_options(test_main PUBLIC -O1)

# The executable test_FOLDER, from every .cpp file in tests/FOLDER, linked to the given parts.
function(kickdrift_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  list(TRANSFORM ARGN PREPEND kickdrift_)
  target_link_libraries(test_${folder} PRIVATE test_main ${ARGN})
  kickdrift_use_precompiled(test_${folder})
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

kickdrift_test(analysis analysis models)
kickdrift_test(models models)
kickdrift_test(io io)
set_property(SOURCE io/star_table_samples.cpp PROPERTY
  COMPILE_DEFINITIONS KICKDRIFT_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples/layouts")
kickdrift_test(encounters dynamics models gpu)
kickdrift_test(dynamics check gpu)
kickdrift_test(scenario scenario)
kickdrift_test(run run gpu library)
add_subdirectory(backends)
add_subdirectory(cuda)
kickdrift_test(bench bench gpu)
if(MPI_CXX_FOUND)
  kickdrift_command(kickdrift-mpi mpi gpu)  # For tests/cli.
endif()

option(KICKDRIFT_FUZZ "Build the libFuzzer targets, and all else with sanitizers; needs Clang" OFF)
if(KICKDRIFT_FUZZ)
  add_subdirectory(fuzz)
endif()
