# embed_text(TARGET FILE NAME) lets the target include FILE as a string, from NAME.inc.
function(embed_text target file name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# embed_bytes(SOURCE FILE MACRO) tells SOURCE where FILE is, for the assembler to copy it in.
function(embed_bytes source file macro)
  set_source_files_properties(${source} PROPERTIES
    COMPILE_DEFINITIONS "${macro}=\"${PROJECT_SOURCE_DIR}/${file}\""
    OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/${file}
    SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
