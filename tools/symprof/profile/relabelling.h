/* Changes the labels of single samples, in a profile that is already complete. */
#ifndef SYMPROF_PROFILE_RELABELLING_H
#define SYMPROF_PROFILE_RELABELLING_H

#include "profile/profile.h"

/* `label` is one of the sample's. Returns its new text, which is interned, or NULL to remove it. */
typedef const char *relabeller(void *context, const struct sample *sample,
                               const struct label *label);

/* Applies to text labels. Samples that become equal are summed. */
void profile_relabel(struct profile *profile, relabeller *new_text, void *context);

/* Whether any label set has the key. */
bool profile_has_label(const struct profile *profile, const char *key);

#endif
