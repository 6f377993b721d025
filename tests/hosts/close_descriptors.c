/* Closes every descriptor above the standard three, and then reuses their numbers for one file,
 * which must stay open and empty.  Build: cc -O2 close_descriptors.c
 * Right profile: half each in before_closing and after_closing. */
#include "harness/host.h"

#include <sys/stat.h>

enum { FIRST = 3, REUSED = 200, SHARE_MS = 200 };

static NOINLINE void before_closing(void)
{
    BURN_MS(SHARE_MS);
}

static NOINLINE void after_closing(void)
{
    BURN_MS(SHARE_MS);
}

int main(void)
{
    struct stat file;

    before_closing();
    closefrom(FIRST);
    int journal = memfd_create("journal", 0);
    expect(journal == FIRST, "the first free descriptor was %d", journal);
    for (int fd = journal + 1; fd < REUSED; fd++)
        REQUIRE(dup2(journal, fd) == fd);
    after_closing();

    for (int fd = journal; fd < REUSED; fd++)
        expect(fstat(fd, &file) == 0 && file.st_size == 0, "descriptor %d was used", fd);
    return verdict();
}
