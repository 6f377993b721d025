/* The folder that the processes of a recording write to. input/recording.h has its layout. */
#ifndef SYMPROF_COMMANDS_RECORD_SCRATCH_H
#define SYMPROF_COMMANDS_RECORD_SCRATCH_H

struct scratch {
    const char *folder;
    const char *raw_folder; /* where the library writes */
    const char *library;    /* by a name that LD_PRELOAD can hold */
    const char *link;       /* OUTPUT.live, or NULL */
};

/* `library` may be NULL. Exits on failure. */
struct scratch scratch_create(const char *library, const char *soname);

/* Between these two, the output's name stands for the folder. */
void scratch_link(struct scratch *scratch, const char *output);
void scratch_unlink(const struct scratch *scratch);

void scratch_remove(const struct scratch *scratch);

#endif
