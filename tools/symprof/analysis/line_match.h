/* How a source line of one side of a comparison relates to the other side's source. */
#ifndef SYMPROF_ANALYSIS_LINE_MATCH_H
#define SYMPROF_ANALYSIS_LINE_MATCH_H

/* A set of bits, which the page's data holds too. */
enum line_match {
    LINE_MATCHED = 0,   /* or added; the file and number are the new side's */
    LINE_OF_BASE = 1,   /* they are the base's own. On its own: the line has been removed */
    LINE_UNMATCHED = 2, /* its counterpart is unknown, so its cost is no change */
};

#endif
