# Tests of the CUDA code that need no GPU.
if(NOT KICKDRIFT_HAVE_CUDA)
  add_test(NAME cuda COMMAND ${CMAKE_COMMAND} -E echo "CUDA was skipped: there is no Toolkit")
  set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME cuda_instruction_counts
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/instruction_counts.py
    $<TARGET_FILE:test_backends> --toolkit ${CUDAToolkit_BIN_DIR})
set_tests_properties(cuda_instruction_counts PROPERTIES SKIP_RETURN_CODE 77)

find_package(Boost CONFIG REQUIRED COMPONENTS context)
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
set(cuda ${PROJECT_SOURCE_DIR}/kernels/cuda)

# The stand-in's own scheduler is the inner loop, and is not what is being tested.
add_library(standin STATIC standin/row_sorter.cpp standin/runtime.cpp standin/threads.cpp)
target_include_directories(standin SYSTEM PUBLIC standin ${CUDAToolkit_INCLUDE_DIRS})
# Before the project's own folders, so that the real intrinsics.cuh is hidden.
target_compile_options(standin
  PUBLIC -iquote${CMAKE_CURRENT_SOURCE_DIR}/standin/hiding -Wno-unknown-pragmas)
target_link_libraries(standin PUBLIC kickdrift_kernels PRIVATE Boost::context)
kickdrift_use_precompiled(standin)

# kickdrift_gpu_standin takes the place of kickdrift_gpu: the same files, compiled as C++.
file(GLOB kernels CONFIGURE_DEPENDS ${cuda}/*.cu)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
list(REMOVE_ITEM kernels ${cuda}/cuda_backend.cu ${cuda}/row_sorter.cu)
add_library(standin_kernels STATIC ${kernels})
add_library(kickdrift_gpu_standin OBJECT ${cuda}/cuda_backend.cu ${cuda}/device.cpp)
target_link_libraries(standin_kernels PRIVATE standin)
target_link_libraries(kickdrift_gpu_standin PUBLIC kickdrift_kernels PRIVATE standin_kernels standin)
foreach(target standin_kernels kickdrift_gpu_standin)
  target_compile_options(${target} PRIVATE ${sanitize} -O1 -g1 -UNDEBUG)
  target_link_options(${target} INTERFACE ${sanitize})
endforeach()
# Checks on a kernel's own variables would keep them out of registers. The bounds of its arrays are
# still checked, and so is every access to global or shared memory.
target_compile_options(standin_kernels PRIVATE -march=native
  -fno-sanitize=null,object-size,pointer-overflow -fno-sanitize-address-use-after-scope
  $<$<CXX_COMPILER_ID:GNU>:--param=asan-stack=0>)

add_library(host_tests OBJECT host.cpp)
target_link_libraries(host_tests PUBLIC test_main kickdrift_check standin)
kickdrift_use_precompiled(host_tests)
add_executable(test_standin)
target_link_libraries(test_standin PRIVATE host_tests backend_tests kickdrift_gpu_standin)
add_test(NAME cuda_standin COMMAND test_standin)
set_tests_properties(cuda_standin PROPERTIES ENVIRONMENT KICKDRIFT_TEST_CUDA_ONLY=1)

include(planted_bugs.cmake)

# What scripts/model-gpu runs. It has no sanitizers, and its back end calls the sums and the search
# of model/.
list(REMOVE_ITEM kernels ${cuda}/shell_sums.cu)
add_library(model_kernels OBJECT EXCLUDE_FROM_ALL ${kernels} ${cuda}/device.cpp)
target_compile_options(model_kernels PRIVATE -march=native)
add_library(model_backend OBJECT EXCLUDE_FROM_ALL ${cuda}/cuda_backend.cu ${cuda}/shell_sums.cu)
target_compile_definitions(model_backend PRIVATE make_pair_sum=make_modelled_pair_sum
  enqueue_inner_shell=enqueue_modelled_inner_shell enqueue_search=enqueue_modelled_search)
foreach(target model_kernels model_backend)
  target_link_libraries(${target} PRIVATE standin)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
add_executable(model_gpu EXCLUDE_FROM_ALL
  model/kernel_times.cpp model/main.cpp model/search.cpp model/sums.cpp)
target_link_libraries(model_gpu PRIVATE
  model_kernels model_backend standin kickdrift_run nlohmann_json::nlohmann_json)

# The command on the stand-in, and with the planted bugs, for tests/cli.
kickdrift_command(kickdrift-standin solo gpu_standin)
kickdrift_command(kickdrift-planted solo gpu_standin)
target_link_libraries(kickdrift-planted PRIVATE planted_kernels)
if(MPI_CXX_FOUND)
  kickdrift_command(kickdrift-mpi-standin mpi gpu_standin)
  target_sources(kickdrift-mpi-standin PRIVATE aware_mpi.cpp)
endif()
