# What every part compiles with. Products are never fused into sums unless the source says so,
# which keeps results independent of what the compiler inlines.
add_library(kickdrift_core INTERFACE)
target_include_directories(kickdrift_core INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_options(kickdrift_core INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  # Or no function of one file could be inlined in another of the same batch.
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>"
  # It takes the inline storage of Boost's small_vector for the whole of any such vector.
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-stringop-overread>")
target_link_libraries(kickdrift_core INTERFACE fmt::fmt Boost::headers)

# kickdrift_part(NAME FOLDER [USES part...] [LIBRARIES target...])
# The static library kickdrift_NAME, from every .cpp file under FOLDER.
function(kickdrift_part name folder)
  cmake_parse_arguments(PARSE_ARGV 2 part "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(kickdrift_${name} STATIC ${sources})
  list(TRANSFORM part_USES PREPEND kickdrift_)
  target_link_libraries(kickdrift_${name} PUBLIC kickdrift_core ${part_USES} ${part_LIBRARIES})
  kickdrift_use_precompiled(kickdrift_${name})
endfunction()
