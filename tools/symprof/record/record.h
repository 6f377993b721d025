/* symprof record: runs a command under the library, and leaves one symbolized profile. */
#ifndef SYMPROF_RECORD_RECORD_H
#define SYMPROF_RECORD_RECORD_H

/* argv[0] is "record". Returns the exit status. */
int record_main(int argc, char **argv);

#endif
