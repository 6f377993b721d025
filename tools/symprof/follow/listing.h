/* Finds the files that some profiles' names stand for, and knows each again by its inode. */
#ifndef SYMPROF_FOLLOW_LISTING_H
#define SYMPROF_FOLLOW_LISTING_H

#include "follow/followed_file.h"

struct listing {
    ARRAY(struct followed_file) files;
    int notices; /* see tracker_fd */

    struct key_table inodes; /* of the files, in order */
    ARRAY(struct followed_name) names;
    ARRAY(struct folder) folders;
    const char *live_folder;
};

/* Of a zeroed one. tracker_open describes the arguments. */
void listing_open(struct listing *listing, const string_list *names, const char *live_folder);
void listing_close(struct listing *listing);

/* Adds new files at the end. After a scan, those that it did not find have no folder. */
void listing_scan(struct listing *listing);
/* The same, but what the last scan found stays found. */
void listing_scan_again(struct listing *listing);

/* Once a file has been read: only its facts say where its earlier parts are, if they are not beside
 * the profile. */
void listing_add_earlier_part(struct listing *listing, size_t id);

void listing_hold_new_files(struct listing *listing);

bool listing_lacks_folder(const struct listing *listing);

/* Those that have no name any more, and are not held. */
void listing_drop_gone_files(struct listing *listing);

#endif
