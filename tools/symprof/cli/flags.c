#include "cli/flags.h"

#include "views/views.h"
#include "watch/watch.h"

const struct view views[] = {
    {"text", "table of the costliest functions (the default)", VIEW_FOR_READING, view_text, NULL},
    {"top", "the same as --text", VIEW_FOR_READING, view_text, NULL},
    {"tree", "each function with its callers and callees", VIEW_FOR_READING, view_tree, NULL},
    {"peek", "the same for matching functions, untrimmed", VIEW_FOR_READING | VIEW_PATTERN,
     view_peek, NULL},
    {"callers", "the lines of your code that lead to matching functions",
     VIEW_FOR_READING | VIEW_PATTERN, view_callers, NULL},
    {"list", "source of matching functions, with the cost of each line",
     VIEW_FOR_READING | VIEW_PATTERN, view_list, NULL},
    {"disasm", "the same for each instruction", VIEW_FOR_READING | VIEW_PATTERN, view_disasm, NULL},
    {"traces", "every distinct stack", VIEW_FOR_READING | VIEW_LABELS, view_traces, NULL},
    {"tags", "cost by process, thread, mode and label", VIEW_FOR_READING | VIEW_LABELS, view_tags,
     NULL},
    {"dot", "call graph for Graphviz", 0, view_dot, NULL},
    {"svg", "call graph as SVG, drawn by Graphviz", 0, view_svg, NULL},
    {"png", "the same as PNG", VIEW_BINARY, view_png, NULL},
    {"pdf", "the same as PDF", VIEW_BINARY, view_pdf, NULL},
    {"flame", "flame graph as SVG; differential with --diff_base", VIEW_LABELS, view_flame, NULL},
    {"html", "interactive report in one self-contained page", VIEW_LABELS, view_html, NULL},
    {"watch", "refreshing table of a running program", 0, NULL, watch_profile},
    {"collapsed", "folded stacks, for flame graph tools", 0, view_collapsed, NULL},
    {"callgrind", "for KCachegrind and callgrind_annotate", 0, view_callgrind, NULL},
    {"json", "nodes, edges, labels and notes, for scripts", VIEW_LABELS, view_json, NULL},
    {"proto", "pprof file with names, which opens without the binaries", VIEW_BINARY | VIEW_LABELS,
     view_proto, NULL},
    {0},
};

#define FIELD(name) offsetof(struct options, name)
#define HEADING(text)                     \
    {                                     \
        NULL, NULL, FLAG_HEADING, 0, text \
    }

const struct flag flags[] = {
    HEADING("Output"),
    {"output", "FILE", FLAG_TEXT, FIELD(output), "write to FILE, not to standard output"},
    {"cum", NULL, FLAG_SWITCH, FIELD(sort_by_cum), "sort by cumulative cost"},
    {"unit", "UNIT", FLAG_TEXT, FIELD(unit), "show values in s, ms, us, ns, B, kB, MB..."},
    {"sample_index", "TYPE", FLAG_TEXT, FIELD(sample_index),
     "the value to report, by name or number, such as samples"},
    {"nodecount", "N", FLAG_COUNT, FIELD(node_count), "show at most N nodes (graphs: 80; 0: all)"},
    {"nodefraction", "F", FLAG_NUMBER, FIELD(node_fraction),
     "hide nodes below this share of the total (0.005)"},
    {"edgefraction", "F", FLAG_NUMBER, FIELD(edge_fraction),
     "hide edges below this share of the total (0.001)"},
    {"trim", NULL, FLAG_SWITCH, FIELD(trim), "--trim=false lifts the three limits above"},
    {"relative_percentages", NULL, FLAG_SWITCH, FIELD(relative_percentages),
     "percentages of what passes the filters"},

    HEADING("One row for each"),
    {"functions", NULL, FLAG_GRANULARITY, BY_FUNCTION, "function (the default)"},
    {"filefunctions", NULL, FLAG_GRANULARITY, BY_FILE_FUNCTION, "function, with its file"},
    {"lines", NULL, FLAG_GRANULARITY, BY_LINE, "source line"},
    {"files", NULL, FLAG_GRANULARITY, BY_FILE, "source file"},
    {"addresses", NULL, FLAG_GRANULARITY, BY_ADDRESS, "instruction"},
    {"modules", NULL, FLAG_GRANULARITY, BY_MODULE, "program or library"},
    {"noinlines", NULL, FLAG_SWITCH, FIELD(no_inlines),
     "charge inlined code to the function that holds it"},

    HEADING("Filters (RE matches a function, source file or module)"),
    {"focus", "RE", FLAG_TEXT, FIELD(focus), "keep only stacks with a matching frame"},
    {"ignore", "RE", FLAG_TEXT, FIELD(ignore), "drop stacks with a matching frame"},
    {"hide", "RE", FLAG_TEXT, FIELD(hide), "remove matching frames"},
    {"show", "RE", FLAG_TEXT, FIELD(show), "remove all other frames"},
    {"show_from", "RE", FLAG_TEXT, FIELD(show_from), "remove the callers of the outermost match"},
    {"prune_from", "RE", FLAG_TEXT, FIELD(prune_from), "remove the callees of the innermost match"},
    {"tagfocus", "KEY=RE", FLAG_LIST, FIELD(tag_focus),
     "keep only samples with this label, such as mode=kernel"},
    {"tagignore", "KEY=RE", FLAG_LIST, FIELD(tag_ignore), "drop samples with this label"},
    {"pid", "PID", FLAG_LIST, FIELD(pids), "read only this process of the run; may be repeated"},
    {"no-children", NULL, FLAG_SWITCH, FIELD(no_children), "leave out the run's other processes"},

    HEADING("Comparison"),
    {"diff_base", "PROFILE", FLAG_LIST, FIELD(diff_bases),
     "show changes since PROFILE, as shares of its total"},
    {"base", "PROFILE", FLAG_LIST, FIELD(bases), "subtract PROFILE"},
    {"normalize", NULL, FLAG_SWITCH, FIELD(normalize), "first scale to the base's total"},
    {"fail-above", "PCT", FLAG_NUMBER, FIELD(fail_above),
     "exit with 3 on growth above PCT percent of the base"},

    HEADING("Names and sources"),
    {"debug-file", "FILE", FLAG_LIST, FIELD(debug_files),
     "separate debug information; may be repeated"},
    {"symbol-path", "DIRS", FLAG_TEXT, FIELD(symbol_path),
     "where to look for binaries (also PPROF_BINARY_PATH)"},
    {"source_path", "DIRS", FLAG_TEXT, FIELD(source_path), "where to look for source files"},
    {"trim_path", "DIRS", FLAG_TEXT, FIELD(trim_path), "prefixes to remove from source paths"},
    {"no-source", NULL, FLAG_SWITCH, FIELD(no_source), "leave source code out of --html"},
    {0},
};
