# For scripts/lint. clang-tidy spends most of its time in the libraries' headers, so it gets the
# sources of several targets as one unit. Names that are private to a file must differ within each.

# kickdrift_lint_together(NAME TARGET...) replaces the targets in compile_commands.json.
function(kickdrift_lint_together name)
  add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      continue()
    endif()
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      target_sources(lint_${name} PRIVATE ${source})
      get_property(definitions SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_DEFINITIONS)
      set_property(SOURCE ${source} PROPERTY COMPILE_DEFINITIONS)
      target_compile_definitions(lint_${name} PRIVATE ${definitions})
    endforeach()
    target_include_directories(lint_${name} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(lint_${name} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_link_libraries(lint_${name} PRIVATE kickdrift_core)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endfunction()

set_property(SOURCE src/analysis/neighbours.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION OFF)
kickdrift_lint_together(physics kickdrift_analysis kickdrift_processes kickdrift_stellar
  kickdrift_check)
kickdrift_lint_together(motion kickdrift_orbits kickdrift_dynamics kickdrift_scatter)
kickdrift_lint_together(input kickdrift_models kickdrift_io kickdrift_fields kickdrift_scenario)
kickdrift_lint_together(command kickdrift_run kickdrift_bench kickdrift_survey kickdrift_cli
  kickdrift_main kickdrift_solo kickdrift_library)
kickdrift_lint_together(tests test_analysis test_models test_io test_encounters
  test_dynamics test_scenario test_run test_bench backend_tests test_backends)
if(KICKDRIFT_HAVE_CUDA)
  set_target_properties(kickdrift_gpu PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  kickdrift_lint_together(cuda kickdrift_gpu_standin host_tests modelled_backend model_gpu)
  # It reads the .cu files as C++.
  file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cu ${PROJECT_SOURCE_DIR}/kernels/cuda/*.cpp)
  list(FILTER kernels EXCLUDE REGEX absent)
  list(TRANSFORM kernels REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN kernels "" kernels)
  file(CONFIGURE OUTPUT kernels_as_cpp.cpp CONTENT "#include \"as_cpp/device_words.hpp\"\n@kernels@" @ONLY)
  target_sources(lint_cuda PRIVATE ${PROJECT_BINARY_DIR}/kernels_as_cpp.cpp)
  target_compile_options(lint_cuda PRIVATE -iquote${PROJECT_SOURCE_DIR}/tests/cuda/as_cpp
    -I${PROJECT_SOURCE_DIR}/tests/cuda/as_cpp -Wno-unknown-pragmas)
  target_include_directories(lint_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
