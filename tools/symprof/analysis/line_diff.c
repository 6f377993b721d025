/* Equal lines pair in order first, then those that have moved, and last a lone edited line between
 * two pairs. Lines without code take no part, so comments never matter. */
#include "analysis/line_diff.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_TABLE_SIZE = 1 << 22 };

struct code_line {
    line_mark mark;
    uint32_t index;   /* among all lines */
    uint32_t partner; /* among the other version's lines of code, or NO_ID */
};

typedef ARRAY(struct code_line) code_lines;

struct versions {
    code_lines before, after;
};

static code_lines find_code(const line_marks *marks)
{
    code_lines lines = {0};

    for (uint32_t i = 0; i < marks->count; i++)
        if (marks->items[i] != NO_CODE)
            ARRAY_PUSH(lines, (struct code_line){marks->items[i], i, NO_ID});
    return lines;
}

static bool are_equal(const struct versions *versions, size_t before, size_t after)
{
    return versions->before.items[before].mark == versions->after.items[after].mark;
}

static void pair(struct versions *versions, size_t before, size_t after)
{
    versions->before.items[before].partner = (uint32_t)after;
    versions->after.items[after].partner = (uint32_t)before;
}

/* The longest common subsequence of so many lines of each version, from `first` on. */
static void pair_middle(struct versions *versions, size_t first, size_t rows, size_t columns)
{
    size_t width = columns + 1;
    uint16_t *longest = xcalloc((rows + 1) * width, sizeof(*longest));

    for (size_t i = rows; i-- > 0;)
        for (size_t k = columns; k-- > 0;)
            longest[i * width + k] =
                are_equal(versions, first + i, first + k)
                    ? longest[(i + 1) * width + k + 1] + 1
                    : MAX(longest[(i + 1) * width + k], longest[i * width + k + 1]);
    for (size_t i = 0, k = 0; i < rows && k < columns;) {
        if (are_equal(versions, first + i, first + k))
            pair(versions, first + i++, first + k++);
        else if (longest[(i + 1) * width + k] >= longest[i * width + k + 1])
            i++;
        else
            k++;
    }
    free(longest);
}

static void pair_in_order(struct versions *versions)
{
    size_t first = 0, rows = versions->before.count, columns = versions->after.count;

    for (; rows && columns && are_equal(versions, first, first); first++, rows--, columns--)
        pair(versions, first, first);
    for (; rows && columns && are_equal(versions, first + rows - 1, first + columns - 1);
         rows--, columns--)
        pair(versions, first + rows - 1, first + columns - 1);
    if (rows && columns && rows <= MAX_TABLE_SIZE / columns)
        pair_middle(versions, first, rows, columns);
}

/* By their marks, the lines that have no partner. */
struct leftovers {
    struct key_table marks;
    ARRAY(uint32_t) lines; /* NO_ID if there are several */
};

static struct leftovers find_leftovers(const code_lines *lines)
{
    struct leftovers found = {0};

    for (uint32_t i = 0; i < lines->count; i++) {
        if (lines->items[i].partner != NO_ID)
            continue;

        uint32_t id = key_table_add(&found.marks, &lines->items[i].mark, sizeof(line_mark), NULL);
        if (id >= found.lines.count)
            ARRAY_PUSH(found.lines, i);
        else
            found.lines.items[id] = NO_ID;
    }
    return found;
}

static void pair_moved(struct versions *versions)
{
    struct leftovers before = find_leftovers(&versions->before);
    struct leftovers after = find_leftovers(&versions->after);

    for (uint32_t i = 0; i < before.lines.count; i++) {
        uint32_t k =
            key_table_find(&after.marks, key_table_key(&before.marks, i, NULL), sizeof(line_mark));

        if (k < after.lines.count && before.lines.items[i] != NO_ID &&
            after.lines.items[k] != NO_ID)
            pair(versions, before.lines.items[i], after.lines.items[k]);
    }
    key_table_release(&before.marks);
    key_table_release(&after.marks);
    free(before.lines.items);
    free(after.lines.items);
}

static void pair_edited(struct versions *versions)
{
    const struct code_line *before = versions->before.items;

    for (size_t i = 0; i < versions->before.count; i++) {
        size_t own = i ? (size_t)before[i - 1].partner + 1 : 0;
        size_t next =
            i + 1 < versions->before.count ? before[i + 1].partner : versions->after.count;

        if (before[i].partner == NO_ID && (!i || before[i - 1].partner != NO_ID) &&
            own < versions->after.count && next == own + 1 &&
            versions->after.items[own].partner == NO_ID)
            pair(versions, i, own);
    }
}

uint32_t *diff_lines(const line_marks *before, const line_marks *after)
{
    struct versions versions = {find_code(before), find_code(after)};
    uint32_t *successors = xcalloc(before->count, sizeof(*successors));

    if (versions.before.count && versions.after.count) {
        pair_in_order(&versions);
        pair_moved(&versions);
        pair_edited(&versions);
    }
    for (size_t i = 0; i < before->count; i++)
        successors[i] = NO_ID;
    for (size_t i = 0; i < versions.after.count; i++) {
        const struct code_line *line = &versions.after.items[i];

        if (line->partner < versions.before.count)
            successors[versions.before.items[line->partner].index] = line->index;
    }
    free(versions.before.items);
    free(versions.after.items);
    return successors;
}
