# Questions to nvcc and the driver, which are asked before the CUDA language is enabled.

# Sets PATH to nvcc, if there is one, and OBSTACLE to why it cannot be used, if it cannot.
function(find_nvcc path obstacle)
  separate_arguments(named UNIX_COMMAND "$ENV{CUDACXX}")
  list(PREPEND named ${CMAKE_CUDA_COMPILER})
  list(APPEND named nvcc)
  list(GET named 0 name)
  find_program(found_nvcc ${name} HINTS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
  set(why "")
  if(found_nvcc)
    execute_process(COMMAND ${found_nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12)
      set(why "${found_nvcc} is of CUDA ${CMAKE_MATCH_1}, and 12 or newer is needed.")
    elseif(CMAKE_VERSION VERSION_LESS 3.26)
      set(why "CUDA needs CMake 3.26, and this is ${CMAKE_VERSION}. `pip install cmake` gets a newer one.")
    endif()
  else()
    set(why "nvcc was not found. Put it on PATH or set CUDACXX.")
  endif()
  set(${path} ${found_nvcc} PARENT_SCOPE)
  set(${obstacle} "${why}" PARENT_SCOPE)
endfunction()

# Sets OPTIONS to nvcc's options for CARDS, which is as in KICKDRIFT_CARDS.
#
# The kernels use nothing that came after compute capability 7.0. So they are compiled once, to PTX
# for the oldest card, and each kind of card costs only an assembly. The PTX is kept for all other cards, but
# a driver that is older than the Toolkit refuses it.
function(options_for_cards options nvcc cards)
  set(oldest 75)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")

  if(cards MATCHES "^(AUTO|PRESENT)$")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE report RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 30)
    set(wanted "")
    if(NOT failed)
      string(REPLACE "." "" report "${report}")
      string(REGEX MATCHALL "[0-9]+" wanted "${report}")
    endif()
  elseif(NOT cards STREQUAL "ALL")
    set(wanted ${cards})
  endif()
  # A build on a machine with no card, such as a login node, is meant for others.
  if(cards STREQUAL "ALL" OR (cards STREQUAL "AUTO" AND NOT wanted))
    set(wanted 75 80 89 90 100 120)
  endif()

  # CUDA 12 still knows the V100, and warns of it.
  if(70 IN_LIST wanted AND 70 IN_LIST known)
    set(oldest 70)
  endif()

  set(codes compute_${oldest})
  foreach(card IN LISTS wanted)
    if(card IN_LIST known AND card GREATER_EQUAL oldest)
      list(APPEND codes sm_${card})
    elseif(NOT cards MATCHES "^(AUTO|PRESENT|ALL)$")
      message(FATAL_ERROR "KICKDRIFT_CARDS has ${card}, but must be AUTO, PRESENT, ALL, or a list "
        "of compute capabilities from ${oldest} that this nvcc knows, such as 80;90")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES codes)
  list(JOIN codes "," codes)
  message(STATUS "CUDA code: ${codes}")
  set(${options} --gpu-architecture=compute_${oldest} --gpu-code=${codes} PARENT_SCOPE)
endfunction()
