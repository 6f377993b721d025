/* The brackets of demangled names. Inline, since these run over every character of every name. */
#ifndef SYMPROF_SYMBOLS_NAME_SYNTAX_H
#define SYMPROF_SYMBOLS_NAME_SYNTAX_H

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* The length of the text at `at` that holds no bracket that pairs. The signs of "operator<<", of
 * "operator()" and of "->" are such text. */
static inline size_t plain_length(const char *name, const char *at)
{
    static const bool is_special[UCHAR_MAX + 1] = {
        ['\0'] = true, ['<'] = true, ['>'] = true, ['('] = true, [')'] = true, ['['] = true};
    static const char *const signs[] = {"<=>", "<<=", ">>=", "<<", ">>", "()", "<", ">"};
    const size_t word = strlen("operator");

    size_t length = 0;
    while (!is_special[(unsigned char)at[length]])
        length++;
    const char *sign = at + length;
    if (*sign == '>' && length > 0 && sign[-1] == '-')
        return length + 1;
    if (length < word || memcmp(sign - word, "operator", word) != 0)
        return length;
    const char *start = sign - word;
    if (start > name && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        return length;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (starts_with(sign, signs[i]))
            return length + strlen(signs[i]);
    return length;
}

/* What follows the bracket that closes the one at `open`; NULL if none does. */
static inline const char *skip_list(const char *name, const char *open)
{
    char opening = *open, closing = opening == '<' ? '>' : ')';
    size_t depth = 0;
    for (const char *at = open; *at;) {
        size_t length = plain_length(name, at);
        if (length == 0 && *at == opening)
            depth++;
        else if (length == 0 && *at == closing && --depth == 0)
            return at + 1;
        at += length ? length : 1;
    }
    return NULL;
}

#endif
