# COSMIC's Fortran, as the library `cosmic`. Its sources are compiled as they come.

set(KICKDRIFT_COSMIC "$ENV{KICKDRIFT_COSMIC}" CACHE PATH
  "The source archive of cosmic-popsynth, or the folder that it unpacks to. Without one it is fetched")
set(cosmic_version 4.3.6)
set(cosmic_checksum b6008f307f3b9cad3221a212c1abf4289fd1c65dde5219fa323de6c080594ea2)
set(cosmic_name cosmic_popsynth-${cosmic_version})
set(cosmic_home ${PROJECT_BINARY_DIR}/cosmic)

function(fetch_cosmic)
  message(STATUS "Fetching cosmic-popsynth ${cosmic_version} from pip's package index")
  find_program(KICKDRIFT_FETCHING_PYTHON python3 REQUIRED)
  execute_process(
    COMMAND ${KICKDRIFT_FETCHING_PYTHON} -I ${PROJECT_SOURCE_DIR}/cmake/fetch_source.py
      cosmic-popsynth==${cosmic_version} ${cosmic_home}
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    message(FATAL_ERROR "${output}\n"
      "COSMIC could not be fetched. Without a network, bring ${cosmic_name}.tar.gz along, and name "
      "it in the environment variable KICKDRIFT_COSMIC or with -DKICKDRIFT_COSMIC=PATH.")
  endif()
endfunction()

if(IS_DIRECTORY "${KICKDRIFT_COSMIC}")
  set(cosmic_root ${KICKDRIFT_COSMIC})
else()
  set(cosmic_root ${cosmic_home}/${cosmic_name})
  if(NOT EXISTS ${cosmic_home}/unpacked-${cosmic_checksum})
    set(archive "${KICKDRIFT_COSMIC}")
    if(NOT archive)
      fetch_cosmic()
      set(archive ${cosmic_root}.tar.gz)
    endif()
    file(SHA256 "${archive}" checksum)
    if(NOT checksum STREQUAL cosmic_checksum)
      message(FATAL_ERROR "${archive} is not ${cosmic_name}.tar.gz: its SHA-256 is ${checksum}, "
        "and should be ${cosmic_checksum}.")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION ${cosmic_home}
      PATTERNS */LICENSE */meson.build */src/cosmic/_version.py */src/cosmic/src)
    file(TOUCH ${cosmic_home}/unpacked-${cosmic_checksum})
  endif()
endif()
if(EXISTS ${cosmic_root}/src/cosmic/_version.py)
  file(STRINGS ${cosmic_root}/src/cosmic/_version.py is_pinned REGEX "[\"']${cosmic_version}[\"']")
endif()
if(NOT is_pinned)
  message(FATAL_ERROR "${cosmic_root} does not hold the sources of cosmic-popsynth ${cosmic_version}.")
endif()

include(GNUInstallDirs)
set(notices ${CMAKE_INSTALL_DOCDIR})
if(SKBUILD)
  set(notices ${SKBUILD_METADATA_DIR}/licenses)
endif()
configure_file(${cosmic_root}/LICENSE ${PROJECT_BINARY_DIR}/COSMIC.txt COPYONLY)
configure_file(${cosmic_root}/src/cosmic/src/METISSE/LICENSE ${PROJECT_BINARY_DIR}/METISSE.txt COPYONLY)
install(FILES ${PROJECT_BINARY_DIR}/COSMIC.txt ${PROJECT_BINARY_DIR}/METISSE.txt
  DESTINATION ${notices} COMPONENT command)

# Its own list of files, less the benchmark and the writer of tables, which cosmic.cpp stands in for.
file(STRINGS ${cosmic_root}/meson.build sources REGEX "^    'src/cosmic/src/.*\\.f(90)?'")
list(TRANSFORM sources REPLACE "^ *'([^']*)'.*" "${cosmic_root}/\\1")
list(FILTER sources EXCLUDE REGEX "/(benchmarkevolv2|bpp_array)\\.f$")
add_library(cosmic STATIC ${sources} src/stellar/cosmic/flags.f)
target_include_directories(cosmic PRIVATE ${cosmic_root}/src/cosmic/src)
set_target_properties(cosmic PROPERTIES Fortran_MODULE_DIRECTORY ${cosmic_home}/modules
  Fortran_PREPROCESS OFF EXPORT_COMPILE_COMMANDS OFF)
# It reads variables that it has not set, which would let one star's result depend on the last's.
target_compile_options(cosmic PRIVATE -w -O2 -finit-local-zero -ffp-contract=off)
target_link_options(cosmic INTERFACE LINKER:--wrap=kick_,--wrap=__sanitizer_cov_trace_pc)

# Two files have iterations that never end on a NaN. This makes them call a counter as they go.
set(looping ${sources})
list(FILTER looping INCLUDE REGEX "/(comenv|SSE_gntage)\\.f$")
set_property(SOURCE ${looping} PROPERTY COMPILE_OPTIONS -fsanitize-coverage=trace-pc)
list(FILTER sources INCLUDE REGEX "\\.f90$")
set_property(SOURCE ${sources} PROPERTY COMPILE_OPTIONS -O0)  # METISSE is linked, but never called.
