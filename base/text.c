#include "base/text.h"

#include "base/portable.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { LONGEST_COMPARED_NAME = 64, MOST_NAMES_LISTED = 24 };

/* Takes a character, in lower case. A byte that is not UTF-8 stands for itself. */
static wint_t take_folded(const char **text)
{
    wchar_t wide = 0;
    const size_t length = isascii(**text) ? 0 : mbrtowc(&wide, *text, MB_LEN_MAX, &(mbstate_t){0});
    if (length == 0 || length > MB_LEN_MAX)
        return (wint_t)tolower((unsigned char)*(*text)++);
    *text += length;
    return towlower((wint_t)wide);
}

int text_compare_names(const char *a, const char *b, const char *ignored)
{
    for (;;) {
        a += strspn(a, ignored);
        b += strspn(b, ignored);
        const wint_t of_a = take_folded(&a);
        const wint_t of_b = take_folded(&b);
        if (of_a != of_b || !of_a)
            return (of_a > of_b) - (of_a < of_b);
    }
}

bool text_same_name(const char *a, const char *b)
{
    return text_compare_names(a, b, "") == 0;
}

static int edit_distance(const char *a, const char *b)
{
    const int a_length = (int)strnlen(a, LONGEST_COMPARED_NAME);
    const int b_length = (int)strnlen(b, LONGEST_COMPARED_NAME);
    int row[LONGEST_COMPARED_NAME + 1] = {0};
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= b_length; j++) {
            const int replace = diagonal + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            const int insert = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replace, insert);
        }
    }
    return row[b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    const int distance = edit_distance(suggestion->typed, name);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
    if (suggestion->count < MOST_NAMES_LISTED)
        error_append(&suggestion->list, "%s%s", suggestion->count ? ", " : "", name);
    else if (suggestion->count == MOST_NAMES_LISTED)
        error_append(&suggestion->list, ", ...");
    suggestion->count++;
}

void suggestion_explain(const Suggestion *suggestion, Error *err)
{
    if (!suggestion->nearest)
        return;
    if (suggestion->distance <= (int)strlen(suggestion->nearest) / 2)
        error_append(err, "; did you mean '%s'?", suggestion->nearest);
    else
        error_append(err, "; choose from: %s", suggestion->list.message);
}

Status text_choose(const char *name, const char *const *names, int count, const char *noun, int *index, Error *err)
{
    Suggestion suggestion = {.typed = name};
    for (*index = 0; *index < count; ++*index) {
        if (text_same_name(name, names[*index]))
            return STATUS_OK;
        suggestion_offer(&suggestion, names[*index]);
    }
    error_format(err, "unknown %s '%s'", noun, name);
    suggestion_explain(&suggestion, err);
    return STATUS_BAD_INPUT;
}
