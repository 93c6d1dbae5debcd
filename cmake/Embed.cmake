# embed_files(TARGET PREFIX FILE...) puts text files in a target, as base/embedded.h declares them.
# Run as a script, this file writes them out.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files target prefix)
    set(output ${PROJECT_BINARY_DIR}/generated/${prefix}.c)
    add_custom_command(OUTPUT ${output}
                       COMMAND ${CMAKE_COMMAND} "-DSOURCES=${ARGN}" -DPREFIX=${prefix} -DOUTPUT=${output}
                               -P cmake/Embed.cmake
                       DEPENDS ${ARGN} cmake/Embed.cmake
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

set(names "")
set(texts "")
foreach(source ${SOURCES})
  file(READ ${source} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(APPEND names "    \"${source}\",\n")
  string(APPEND texts "    \"${bytes}\",\n")
endforeach()
list(LENGTH SOURCES count)
file(WRITE ${OUTPUT} "const int ${PREFIX}_count = ${count};\n"
                     "const char *const ${PREFIX}_names[] = {\n${names}};\n"
                     "const char *const ${PREFIX}_texts[] = {\n${texts}};\n")
