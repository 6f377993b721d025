/* Gives a recording its store, and the store its room. Each of these shuts the gate itself. */
#ifndef SAMPLER_STORE_ROOM_H
#define SAMPLER_STORE_ROOM_H

#include "store/recording.h"

/* For a run's first process: makes the store in the live file of recording->path. Returns 0 or a
 * negative errno. */
int recording_create_live_file(struct recording *recording);

/* Makes it in anonymous memory instead. `file_error` says why, or is 0 if no file was wanted. */
int recording_use_memory(struct recording *recording, int file_error);

/* For a descendant: makes its store under a name that no file has, if it has none yet. */
void recording_ensure_store(struct recording *recording, enum patience patience);

/* Makes the store if there is none, or else grows it or moves on to a fresh one, or else settles
 * what the loss is to be called. Returns whether another try is worth while. */
bool recording_make_room(struct recording *recording, enum patience patience);

struct full_store {
    struct live_header *header;
    uint32_t size;
};

/* For a recording that `is_carried_over`: moves on to a fresh store, if it can, and leaves the full
 * one mapped until it is dropped. */
bool recording_move_on(struct recording *recording, struct full_store *full);
void recording_drop_full_store(struct full_store full);

/* For a process that is about to lose the right to make files or to change their size: makes the
 * live file now, sparse and as large as it may ever need to be. */
void recording_secure_file(struct recording *recording);

/* For a descendant whose live file was removed while it was still empty: it gets a new one. */
void recording_replace_store(struct recording *recording);

/* For a live file that is left behind: says how the process ended, and cuts the file to its
 * content. The store can still be used, and LIVE_END_OPEN takes the mark back. */
void recording_mark_end(struct recording *recording, enum live_end end);

#endif
