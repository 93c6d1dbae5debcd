#include "input/config/syntax.h"

#include "base/portable.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MESSAGES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* No valid config comes near the last two. libconfig would take a time that grows with their square. */
enum { LONGEST_QUOTED_LINE = 120, DEEPEST_NESTING = 32, MOST_KEYS_IN_GROUP = 1000 };

/* Every line break is kept, so that libconfig's line numbers are those of the original. */
typedef struct {
    Pool pool;
    const char *next;
    int line;
    LIST(char) output;
    int64_t after_comma; /* the length of the output just after its last token if that was a comma, or 0 */
    int depth, key_counts[DEEPEST_NESTING + 1];
} Rewriter;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static Status emit(Rewriter *rewriter, const char *text, size_t length, Error *err)
{
    for (size_t k = 0; k < length; k++)
        APPEND(&rewriter->pool, rewriter->output, text[k]);
    return STATUS_OK;
}

static Status copy(Rewriter *rewriter, size_t length, Error *err)
{
    rewriter->next += length;
    return emit(rewriter, rewriter->next - length, length, err);
}

/* The length of the white space or comment that starts here, or 0. */
static size_t blank_length(const char *text)
{
    if (text[0] == '#' || starts_with(text, "//"))
        return strcspn(text, "\n");
    if (!starts_with(text, "/*"))
        return strspn(text, " \t\f\r\n");
    const char *end = strstr(text + 2, "*/");
    return end ? (size_t)(end - text) + 2 : 0;
}

static bool has_bare_return(const char *text, size_t length)
{
    const char *found = memchr(text, '\r', length);
    return found && found + strspn(found, " \t\r") < text + length && found[strspn(found, " \t\r")] != '\n';
}

static const char bare_returns[] = "lines end in a carriage return (CR) alone; save the file with LF or CRLF line ends";

static Status skip_blank(Rewriter *rewriter, size_t length, Error *err)
{
    const bool ends_with_line = rewriter->next[0] == '#' || starts_with(rewriter->next, "//");
    if (ends_with_line && has_bare_return(rewriter->next, length))
        return FAIL(err, STATUS_BAD_INPUT, "%s", bare_returns);
    for (size_t k = 0; k < length; k++) {
        const bool newline = *rewriter->next++ == '\n';
        rewriter->line += newline;
        TRY(emit(rewriter, newline ? "\n" : " ", 1, err));
    }
    return STATUS_OK;
}

/* A string must end on its line, or a missing quote would be blamed on some later line. */
static Status copy_string(Rewriter *rewriter, Error *err)
{
    const char *text = rewriter->next;
    bool escaped = false;
    for (size_t k = 1; text[k] && text[k] != '\n'; k++) {
        if (text[k] == '"' && !escaped)
            return copy(rewriter, k + 1, err);
        escaped = !escaped && text[k] == '\\';
    }
    return FAIL(err, STATUS_BAD_INPUT, "a string lacks its closing quote");
}

/* libconfig wraps long integers around, and some versions read 010 as octal. Floats have neither fault. */
static Status rewrite_number(Rewriter *rewriter, Error *err)
{
    char *end = NULL;
    const double value = strtod(rewriter->next, &end);
    if (end == rewriter->next)
        return FAIL(err, STATUS_BAD_INPUT, "a number lacks its digits");
    if (!isfinite(value))
        return FAIL(err, STATUS_BAD_INPUT, "%.*s is not a finite number",
                    (int)MIN(end - rewriter->next, LONGEST_QUOTED_LINE), rewriter->next);
    rewriter->next = end + strspn(end, "L");
    char text[32];
    return emit(rewriter, text, (size_t)snprintf(text, sizeof text, " %.17e ", value), err);
}

static Status check_limits(Rewriter *rewriter, char mark, Error *err)
{
    if (strchr("([{", mark)) {
        if (rewriter->depth == DEEPEST_NESTING)
            return FAIL(err, STATUS_BAD_INPUT, "brackets are nested deeper than the limit of %d", DEEPEST_NESTING);
        rewriter->key_counts[++rewriter->depth] = 0;
    }
    rewriter->depth -= rewriter->depth && strchr(")]}", mark);
    if (strchr("=:", mark) && ++rewriter->key_counts[rewriter->depth] > MOST_KEYS_IN_GROUP)
        return FAIL(err, STATUS_BAD_INPUT, "a group has more keys than the limit of %d", MOST_KEYS_IN_GROUP);
    return STATUS_OK;
}

/* Arrays become lists, which may mix types and nest. */
static Status rewrite_mark(Rewriter *rewriter, int64_t after_comma, Error *err)
{
    const char mark = *rewriter->next++;
    TRY(check_limits(rewriter, mark, err));
    if (mark == ',')
        rewriter->after_comma = rewriter->output.count + 1;
    if (mark != ']' && mark != ')')
        return emit(rewriter, mark == '[' ? "(" : &mark, 1, err);
    if (after_comma)
        rewriter->output.items[after_comma - 1] = ' ';
    return emit(rewriter, ")", 1, err);
}

/* Word processors and web pages put these in, and they look like what they replace. */
static Status refuse_character(const char *text, Error *err)
{
    static const struct {
        const char *found, *advice;
    } likely[] = {
        {"\u00a0", "a no-break space; type a plain space"},
        {"\xa0", "a no-break space; type a plain space"},
        {"\u202f", "a no-break space; type a plain space"},
        {"\u200b", "a zero-width space; delete it"},
        {"\u201c", "a curly quote; type a straight one"},
        {"\u201d", "a curly quote; type a straight one"},
        {"\u201e", "a curly quote; type a straight one"},
        {"\u2212", "a typeset minus; type a hyphen"},
        {"\u2013", "a dash; type a hyphen"},
    };
    for (int k = 0; k < COUNT_OF(likely); k++)
        if (starts_with(text, likely[k].found))
            return FAIL(err, STATUS_BAD_INPUT, "this line has %s", likely[k].advice);
    return FAIL(err, STATUS_BAD_INPUT,
                "this line has a character that is not ASCII outside quotes, perhaps an unseen one");
}

static Status rewrite_token(Rewriter *rewriter, Error *err)
{
    const char *text = rewriter->next;
    const int64_t after_comma = rewriter->after_comma;
    rewriter->after_comma = 0;
    if (starts_with(text, "/*"))
        return FAIL(err, STATUS_BAD_INPUT, "the comment that opens here with /* is never closed");
    if (starts_with(text, "@include"))
        return FAIL(err, STATUS_BAD_INPUT, "@include is not supported; use --set to vary a config");
    if (!isascii(text[0]))
        return refuse_character(text, err);
    if (text[0] == '"')
        return copy_string(rewriter, err);
    if (strchr(MESSAGES, text[0]))
        return copy(rewriter, strspn(text, MESSAGES DIGITS "_-*"), err);
    if (strchr(DIGITS "+-.", text[0]))
        return rewrite_number(rewriter, err);
    return rewrite_mark(rewriter, after_comma, err);
}

static Status rewrite(Rewriter *rewriter, const char *end, Error *err)
{
    while (*rewriter->next) {
        const size_t blank = blank_length(rewriter->next);
        TRY(blank ? skip_blank(rewriter, blank, err) : rewrite_token(rewriter, err));
    }
    if (rewriter->next != end)
        return FAIL(err, STATUS_BAD_INPUT, "the file holds zero bytes, as UTF-16 does; save it as UTF-8 text");
    return emit(rewriter, "", 1, err);
}

static void quote_line(const char *text, int line, Error *err)
{
    for (; line > 1 && strchr(text, '\n'); line--)
        text = strchr(text, '\n') + 1;
    text += strspn(text, " \t");
    const size_t length = strcspn(text, "\r\n");
    if (length)
        error_append(err, " in '%.*s'", (int)MIN(length, LONGEST_QUOTED_LINE), text);
    else
        error_append(err, " at the end; is a bracket left open?");
}

Status syntax_parse(const FileContents *text, config_t *config, int *line, Error *err)
{
    const char *start = file_text(text);
    Rewriter rewriter = {.next = start, .line = 1};
    Status status = rewrite(&rewriter, text->bytes + text->size, err);
    *line = rewriter.line;
    locale_t locale = uselocale((locale_t)0);
    if (status == STATUS_OK && !config_read_string(config, rewriter.output.items)) {
        *line = config_error_line(config);
        status = FAIL(err, STATUS_BAD_INPUT, "%s", config_error_text(config));
        if (has_bare_return(start, strlen(start)))
            error_append(err, ", on a line that cannot be told: %s", bare_returns);
        else
            quote_line(start, *line, err);
    }
    uselocale(locale); /* libconfig leaves the thread in the process's locale */
    pool_release(&rewriter.pool);
    return status;
}
