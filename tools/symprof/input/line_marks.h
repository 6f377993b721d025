/* Marks stand for a function's lines once its text is gone. They tell lines apart, but are too
 * short to give the text back. */
#ifndef SYMPROF_INPUT_LINE_MARKS_H
#define SYMPROF_INPUT_LINE_MARKS_H

#include "input/source.h"

/* A hash of a line without its blanks and comments. */
typedef uint16_t line_mark;
enum { NO_CODE = 0 };

/* Those of consecutive lines. The owner frees `items`. */
typedef ARRAY(line_mark) line_marks;

/* From the function's first line to its end, which is not before `last_sampled`. */
line_marks mark_function(const struct source_file *source, int64_t start, int64_t last_sampled);

/* As hexadecimal digits, interned, and back. Parsing stops at the first that is none. */
const char *format_line_marks(const line_marks *marks);
line_marks parse_line_marks(const char *text);

#endif
