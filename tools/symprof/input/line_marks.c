#include "input/line_marks.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

enum { MARK_DIGITS = 4, LONGEST_UNSAMPLED_TAIL = 200 };

#define FNV_START 2166136261U
#define FNV_PRIME 16777619U

/* The comments of Python, Fortran and others, and the directives of C, which have no code. */
static bool starts_other_comment(const char *text)
{
    return *text == '#' || (*text == '!' && (!text[1] || text[1] == ' ' || text[1] == '!'));
}

static line_mark mark_line(const char *text, bool *in_comment)
{
    uint32_t hash = FNV_START;
    bool has_code = false, in_string = false;

    for (const char *c = text; *c; c++) {
        if (*in_comment) {
            *in_comment = !starts_with(c, "*/");
            c += !*in_comment;
        } else if (!in_string && starts_with(c, "/*")) {
            *in_comment = true;
            c++;
        } else if (!in_string && (starts_with(c, "//") || (!has_code && starts_other_comment(c)))) {
            break;
        } else if (!isspace((unsigned char)*c)) {
            in_string ^= *c == '"' && (c == text || c[-1] != '\\');
            hash = (hash ^ (unsigned char)*c) * FNV_PRIME;
            has_code = true;
        }
    }
    return has_code ? (line_mark)(hash % UINT16_MAX + 1) : NO_CODE;
}

/* Without a parser, a function ends where a brace or an `end` is back at its own indentation. */
static bool ends_function(const char *text, size_t own_indentation)
{
    size_t indentation = strspn(text, " \t");

    return indentation <= own_indentation &&
           (text[indentation] == '}' || strncasecmp(text + indentation, "end ", 4) == 0);
}

line_marks mark_function(const struct source_file *source, int64_t start, int64_t last_sampled)
{
    line_marks marks = {0};
    bool in_comment = false;
    const char *text;

    for (int64_t number = start;
         (text = source_line(source, number)) && number - LONGEST_UNSAMPLED_TAIL <= last_sampled;
         number++) {
        ARRAY_PUSH(marks, mark_line(text, &in_comment));
        if (number >= last_sampled &&
            ends_function(text, strspn(source_line(source, start), " \t")))
            break;
    }
    return marks;
}

const char *format_line_marks(const line_marks *marks)
{
    char *text = xcalloc(marks->count * MARK_DIGITS + 1, 1);

    for (size_t i = 0; i < marks->count; i++)
        snprintf(text + i * MARK_DIGITS, MARK_DIGITS + 1, "%04x", marks->items[i]);
    return intern_owned(text);
}

line_marks parse_line_marks(const char *text)
{
    line_marks marks = {0};

    for (size_t left = strspn(text, "0123456789abcdef"); left >= MARK_DIGITS; left -= MARK_DIGITS) {
        char digits[MARK_DIGITS + 1] = "";

        memcpy(digits, text, MARK_DIGITS);
        text += MARK_DIGITS;
        ARRAY_PUSH(marks, (line_mark)strtoul(digits, NULL, 16));
    }
    return marks;
}
