# The libraries, and the compiler that COSMIC needs. scripts/setup installs them.

set(missing_libraries "")
set(missing_packages "")

# kickdrift_need(DEBIAN_PACKAGE NAME [arguments of find_package...])
macro(kickdrift_need package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    string(REGEX MATCH "^[0-9.]+" least_version "${ARGN}")
    if(least_version)
      list(APPEND missing_libraries "${name} ${least_version} or newer")
    else()
      list(APPEND missing_libraries ${name})
    endif()
    string(APPEND missing_packages " ${package}")
  endif()
endmacro()

kickdrift_need(libboost-dev Boost 1.74 CONFIG)
kickdrift_need(libcli11-dev CLI11 CONFIG)
kickdrift_need(libfmt-dev fmt CONFIG)
kickdrift_need(libhdf5-dev HDF5 1.10.7 COMPONENTS C)  # For H5Pset_file_locking.
kickdrift_need(libhwy-dev hwy CONFIG)
kickdrift_need(libnanoflann-dev nanoflann CONFIG)
kickdrift_need(nlohmann-json3-dev nlohmann_json CONFIG)
kickdrift_need(libtbb-dev TBB CONFIG)
kickdrift_need(libtomlplusplus-dev tomlplusplus CONFIG)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()
if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  unset(CMAKE_Fortran_COMPILER CACHE)  # So that it is sought again.
  list(APPEND missing_libraries gfortran)
  string(APPEND missing_packages " gfortran")
endif()

if(missing_libraries)
  list(JOIN missing_libraries ", " missing_libraries)
  message(FATAL_ERROR
    "These were not found: ${missing_libraries}. On Debian or Ubuntu:\n"
    "  sudo apt-get install${missing_packages}\n"
    "Without root:\n"
    "  conda env create -f environment.yml && conda activate kickdrift\n"
    "To install only the Python part, which reads and plots runs:\n"
    "  pip install . -C wheel.cmake=false\n")
endif()

if(HDF5_VERSION MATCHES "^1\\.12\\.0")
  message(FATAL_ERROR "HDF5 1.12.0 lacks H5Pset_file_locking. Use 1.10.7 to 1.10.11, or 1.12.1 or newer.")
endif()

# fmt 12 leaves fmt::format out of the light <fmt/core.h> unless it is asked for.
target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
