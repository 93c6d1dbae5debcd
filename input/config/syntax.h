/* Parsing config text. libconfig alone misreads some of what people write, so the text is rewritten first. */
#ifndef INPUT_CONFIG_SYNTAX_H
#define INPUT_CONFIG_SYNTAX_H

#include "base/file.h"

#include <libconfig.h>

/* Fills an initialised config, in which every number is then a float and every sequence a list.
 * On failure `line` is the line to blame. */
Status syntax_parse(const FileContents *text, config_t *config, int *line, Error *err);

#endif
