#include "mesh/io/scanner.h"

#include <stdlib.h>
#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

Scanner scanner_open(const char *path, const FileContents *contents)
{
    const char *start = contents->bytes;
    const int byte_order_mark = strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return (Scanner){
        .path = path, .start = start, .at = start + byte_order_mark, .end = start + contents->size, .line = 1};
}

Status scanner_locate(const Scanner *scanner, Error *err)
{
    if (scanner->lines_lost)
        return error_locate(err, STATUS_BAD_INPUT, "%s: byte %td", scanner->path, scanner->at - scanner->start);
    return error_locate(err, STATUS_BAD_INPUT, "%s:%d", scanner->path, scanner->line);
}

static void skip_spaces(Scanner *scanner)
{
    for (; is_space(*scanner->at); scanner->at++)
        scanner->line += *scanner->at == '\n';
}

Word scan_word(Scanner *scanner)
{
    skip_spaces(scanner);
    Word word = {scanner->at, 0};
    for (; scanner->at < scanner->end && !is_space(*scanner->at) && word.length < INT_MAX; scanner->at++)
        word.length++;
    return word;
}

bool scan_at_line_end(Scanner *scanner)
{
    while (*scanner->at != '\n' && is_space(*scanner->at))
        scanner->at++;
    return *scanner->at == '\n' || scanner->at == scanner->end;
}

Word scan_rest_of_line(Scanner *scanner)
{
    scan_at_line_end(scanner);
    Word word = {scanner->at, 0};
    for (; scanner->at < scanner->end && *scanner->at != '\n' && word.length < INT_MAX; scanner->at++)
        word.length++;
    while (word.length && is_space(word.text[word.length - 1]))
        word.length--;
    if (scanner->at < scanner->end) {
        scanner->at++;
        scanner->line++;
    }
    return word;
}

bool word_is(Word word, const char *text)
{
    return (size_t)word.length == strlen(text) && memcmp(word.text, text, (size_t)word.length) == 0;
}

int word_shown(Word word)
{
    enum { LONGEST_QUOTE = 40 };
    int length = 0;
    while (length < word.length && length < LONGEST_QUOTE && word.text[length] >= ' ' && word.text[length] <= '~')
        length++;
    return length;
}

static Status cut_short(Scanner *scanner, Error *err)
{
    return SCAN_FAIL(scanner, err, "the file ends in the middle of its data; is it truncated?");
}

static Status unexpected(Scanner *scanner, const char *wanted, Error *err)
{
    const Word word = scan_word(scanner);
    if (!word.length)
        return cut_short(scanner, err);
    return SCAN_FAIL(scanner, err, "expected %s, found '%.*s'", wanted, word_shown(word), word.text);
}

static Status scan_bytes(Scanner *scanner, void *value, int width, Error *err)
{
    scanner->lines_lost = true;
    if (scanner->end - scanner->at < width)
        return cut_short(scanner, err);
    memcpy(value, scanner->at, (size_t)width);
    scanner->at += width;
    return STATUS_OK;
}

Status scan_integer(Scanner *scanner, int width, int64_t *value, Error *err)
{
    if (scanner->binary && width == sizeof *value)
        return scan_bytes(scanner, value, width, err);
    if (scanner->binary) {
        int32_t narrow = 0;
        TRY(scan_bytes(scanner, &narrow, sizeof narrow, err));
        *value = narrow;
        return STATUS_OK;
    }
    /* Integers are most of a mesh file, and this is several times faster than strtoll. */
    skip_spaces(scanner);
    const bool negative = *scanner->at == '-';
    const char *first = scanner->at + negative;
    const char *digit = first;
    int64_t magnitude = 0;
    for (; *digit >= '0' && *digit <= '9' && magnitude < INT64_MAX / 10; digit++)
        magnitude = 10 * magnitude + (*digit - '0');
    if (digit == first || (digit < scanner->end && !is_space(*digit)))
        return unexpected(scanner, "a whole number", err);
    scanner->at = digit;
    *value = negative ? -magnitude : magnitude;
    return STATUS_OK;
}

Status scan_real(Scanner *scanner, double *value, Error *err)
{
    if (scanner->binary)
        return scan_bytes(scanner, value, sizeof *value, err);
    skip_spaces(scanner);
    char *after = NULL;
    *value = strtod(scanner->at, &after);
    if (after == scanner->at || (after < scanner->end && !is_space(*after)))
        return unexpected(scanner, "a number", err);
    scanner->at = after;
    return STATUS_OK;
}

Status scan_count(Scanner *scanner, int width, int64_t *count, Error *err)
{
    TRY(scan_integer(scanner, width, count, err));
    if (*count < 0 || *count > scanner->end - scanner->at)
        return SCAN_FAIL(scanner, err, "the file is too short for a count of %lld; is it truncated?",
                         (long long)*count);
    return STATUS_OK;
}
