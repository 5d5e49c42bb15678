# Enables the CUDA language if it is wanted and there, and sets KICKDRIFT_HAVE_CUDA.
set(KICKDRIFT_HAVE_CUDA OFF)
if(NOT KICKDRIFT_CUDA)
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that a Toolkit that is installed later is found.
  if(NOT KICKDRIFT_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "KICKDRIFT_CUDA is ON, but nvcc was not found. Put it on PATH or set CUDACXX.")
  endif()
  message(STATUS "No CUDA Toolkit found: building for the CPU alone")
  return()
endif()

# Machine code for the cards in today's clusters, and PTX for all others. This comes before
# enable_language, which would cache nvcc's default.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75 80-real 89-real 90 CACHE STRING "GPU architectures")
endif()
enable_language(CUDA)

# For a project that asks for 3.25, CMake 3.25.1 fails on Toolkits that no longer have nvToolsExt.
set(asked_for ${CMAKE_MINIMUM_REQUIRED_VERSION})
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit 12 REQUIRED)
set(CMAKE_MINIMUM_REQUIRED_VERSION ${asked_for})

# CMake 3.25.1 knows no C++20 flag for nvcc and would silently use C++17.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(KICKDRIFT_HAVE_CUDA ON)
