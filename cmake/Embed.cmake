# Writes the files SOURCES into the C file OUTPUT, as gpu/compiler.h declares them.
set(names "")
set(texts "")
foreach(source ${SOURCES})
  file(READ ${source} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(APPEND names "    \"${source}\",\n")
  string(APPEND texts "    \"${bytes}\",\n")
endforeach()
list(LENGTH SOURCES count)
file(WRITE ${OUTPUT} "const int kernel_source_count = ${count};\n"
                     "const char *const kernel_source_names[] = {\n${names}};\n"
                     "const char *const kernel_source_texts[] = {\n${texts}};\n")
