# What users get: the command, and a shared library behind the headers of include/kickdrift.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(kickdrift_solo OBJECT src/launch/solo.cpp)
target_link_libraries(kickdrift_solo PUBLIC kickdrift_core)

# The tests try MPI wherever it is installed, whatever the command is built with.
set(MPI_CXX_SKIP_MPICXX ON)
if(KICKDRIFT_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
elseif(KICKDRIFT_TESTS)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(MPI_CXX_FOUND)
  add_library(kickdrift_mpi OBJECT src/launch/mpi.cpp)
  target_link_libraries(kickdrift_mpi PUBLIC kickdrift_core MPI::MPI_CXX)
endif()

# kickdrift_command(NAME LAUNCH GPU): the command with one way to start and one provider of the GPU.
add_library(kickdrift_main OBJECT src/main.cpp)
target_link_libraries(kickdrift_main PUBLIC kickdrift_cli)
kickdrift_use_precompiled(kickdrift_main kickdrift_solo)
function(kickdrift_command name launch gpu)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE kickdrift_main kickdrift_${launch} kickdrift_${gpu})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

if(KICKDRIFT_MPI)
  kickdrift_command(kickdrift mpi gpu)
else()
  kickdrift_command(kickdrift solo gpu)
endif()

if(SKBUILD)
  install(TARGETS kickdrift DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT command)
  return()
endif()
install(TARGETS kickdrift COMPONENT command)

add_library(kickdrift_library SHARED src/simulation.cpp)
target_link_libraries(kickdrift_library PRIVATE kickdrift_run kickdrift_gpu)
kickdrift_use_precompiled(kickdrift_library)
target_include_directories(kickdrift_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kickdrift_library INTERFACE cxx_std_20)
target_link_options(kickdrift_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(kickdrift_library PROPERTIES OUTPUT_NAME kickdrift EXPORT_NAME kickdrift
  SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kickdrift)
write_basic_package_version_file(kickdrift-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS kickdrift_library EXPORT kickdrift)
install(DIRECTORY include/kickdrift TYPE INCLUDE)
install(EXPORT kickdrift NAMESPACE kickdrift:: FILE kickdrift-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/kickdrift-config-version.cmake DESTINATION ${package_folder})
