/* What a function's source was when one side of a comparison was built. */
#ifndef SYMPROF_ANALYSIS_FUNCTION_TEXTS_H
#define SYMPROF_ANALYSIS_FUNCTION_TEXTS_H

#include "input/line_marks.h"
#include "input/source_changes.h"

struct function_texts {
    const struct profile *profile;
    const struct source_options *options;
    struct key_table saved_index, file_index;
    string_list saved;
    ARRAY(struct source_file *) files; /* NULL unless it is as it was built */
};

void function_texts_init(struct function_texts *texts, const struct profile *profile,
                         const struct source_options *options);
void function_texts_release(struct function_texts *texts);

/* From the file if that is unchanged, or else as the profile saved them. There are none if neither
 * has them. A `start` of 0 asks for the whole file. */
line_marks find_function_text(struct function_texts *texts, struct source_origin origin,
                              int64_t start, int64_t last_sampled);

#endif
