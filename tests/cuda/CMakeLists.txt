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

# kickdrift_gpu_standin takes the place of kickdrift_gpu: the very objects that nvcc made, on a
# runtime that interprets their PTX. It defines all that they call, so the linker takes nothing from
# the Toolkit's.
add_library(kickdrift_gpu_standin OBJECT
  ptx/grid.cpp ptx/instructions.cpp ptx/module.cpp standin/kernels.cpp standin/runtime.cpp)
target_include_directories(kickdrift_gpu_standin PUBLIC .)
target_include_directories(kickdrift_gpu_standin SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(kickdrift_gpu_standin PUBLIC kickdrift_kernels
  INTERFACE $<TARGET_OBJECTS:kickdrift_gpu>)
add_dependencies(kickdrift_gpu_standin kickdrift_gpu)
target_compile_options(kickdrift_gpu_standin PRIVATE -march=native)

add_library(host_tests OBJECT host.cpp interpreter.cpp)
target_link_libraries(host_tests PUBLIC test_main kickdrift_check kickdrift_run kickdrift_gpu_standin)
target_compile_options(host_tests PRIVATE -Wno-unknown-pragmas)
kickdrift_use_precompiled(host_tests)
add_executable(test_standin)
target_link_libraries(test_standin PRIVATE host_tests backend_tests kickdrift_gpu_standin)
add_test(NAME cuda_standin COMMAND test_standin)
set_tests_properties(cuda_standin PROPERTIES ENVIRONMENT KICKDRIFT_TEST_CUDA_ONLY=1)

# The command on the stand-in, for scripts/check-ptx and tests/cli.
kickdrift_command(kickdrift-standin solo gpu_standin)
if(MPI_CXX_FOUND)
  kickdrift_command(kickdrift-mpi-standin mpi gpu_standin)
  target_sources(kickdrift-mpi-standin PRIVATE aware_mpi.cpp)
endif()
add_test(NAME cuda_check_ptx
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/check-ptx --build ${PROJECT_BINARY_DIR})

# Calls of kickdrift::make_backend go to model/backend.cpp.
add_library(modelled_backend OBJECT EXCLUDE_FROM_ALL
  model/backend.cpp model/held_on_cpu.cpp model/tape.cpp)
target_link_libraries(modelled_backend PUBLIC kickdrift_gpu_standin)
target_link_options(modelled_backend INTERFACE
  LINKER:--wrap=_ZN9kickdrift12make_backendERKNS_8HardwareERKNS_9ParticlesERKNS_7GravityE)
kickdrift_use_precompiled(modelled_backend)

# What scripts/model-gpu runs.
add_executable(model_gpu EXCLUDE_FROM_ALL model/main.cpp)
target_link_libraries(model_gpu PRIVATE
  kickdrift_run modelled_backend kickdrift_gpu_standin nlohmann_json::nlohmann_json)
kickdrift_use_precompiled(model_gpu)

# The command with a GPU's choices and passes, at the CPU's speed.
kickdrift_command(kickdrift-rehearsal solo gpu_standin)
target_link_libraries(kickdrift-rehearsal PRIVATE modelled_backend)
set_target_properties(kickdrift-rehearsal PROPERTIES EXCLUDE_FROM_ALL ON)
