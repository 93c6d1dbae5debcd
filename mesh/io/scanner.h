/* Reads numbers and words from a file in memory, as text or as binary, and says where a fault is. */
#ifndef MESH_IO_SCANNER_H
#define MESH_IO_SCANNER_H

#include "base/file.h"

#include <stdbool.h>

typedef struct {
    const char *path;
    const char *start, *at, *end; /* *end is a zero byte */
    int32_t line;
    bool binary;     /* how numbers are read at present */
    bool lines_lost; /* after binary data, places are byte offsets */
} Scanner;

typedef struct {
    const char *text;
    int length;
} Word;

Scanner scanner_open(const char *path, const FileContents *contents);

/* Puts the present place in front of the message in `err`. */
Status scanner_locate(const Scanner *scanner, Error *err);
#define SCAN_FAIL(scanner, err, ...) (error_format(err, __VA_ARGS__), scanner_locate(scanner, err), STATUS_BAD_INPUT)

/* `width` is the number's size in a binary file: 4 or 8 bytes. */
Status scan_integer(Scanner *scanner, int width, int64_t *value, Error *err);
Status scan_real(Scanner *scanner, double *value, Error *err);

/* A number of things to come, each of at least one byte, which the rest of the file must be able to hold. */
Status scan_count(Scanner *scanner, int width, int64_t *count, Error *err);

/* Empty at the end of the file. */
Word scan_word(Scanner *scanner);

/* The rest of the line without the spaces round it. Moves to the start of the next. */
Word scan_rest_of_line(Scanner *scanner);

/* Whether only spaces are left on this line. */
bool scan_at_line_end(Scanner *scanner);

bool word_is(Word word, const char *text);

/* How much of a word to quote in a message. */
int word_shown(Word word);

#endif
