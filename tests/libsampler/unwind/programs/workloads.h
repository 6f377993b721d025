/* Ordinary optimized code, with as many kinds of frame as can be had. */
#ifndef WALKER_WORKLOADS_H
#define WALKER_WORKLOADS_H

typedef void workload(void);

/* Opens the plugin, and returns the workload of that name. */
workload *workload_named(const char *name, const char *plugin_path);

#endif
