/* What libsampler adds to plain pprof: labels, pseudo-frames and facts about the run. */
#ifndef SAMPLER_FORMAT_METADATA_H
#define SAMPLER_FORMAT_METADATA_H

/* Sample labels. Any other key is the program's own. */
#define LABEL_PID "pid"       /* number */
#define LABEL_TID "tid"       /* number; absent once too many threads have been sampled */
#define LABEL_THREAD "thread" /* the thread's name */
#define LABEL_MODE "mode"     /* MODE_*; absent from blocked samples */
#define LABEL_STATE "state"   /* STATE_*; in wall-clock profiles only */

/* In wall-clock profiles. All are text. A lock is "0xADDRESS", or "FILE+0xADDRESS" in a module. */
#define LABEL_WAIT "wait"               /* WAIT_*; absent while the thread has a core */
#define LABEL_WAIT_ON "wait_on"         /* the lock or other futex that it waits for */
#define LABEL_WAIT_HOLDER "wait_holder" /* the tid that holds it, or that is being joined */
#define LABEL_WAIT_CYCLE "wait_cycle"   /* in a deadlock: the lowest tid in the cycle */
#define LABEL_HELD_LOCK "held_lock"     /* one that it holds while others wait; may repeat */
#define LABEL_WAIT_HOLDER_GONE "wait_holder_gone" /* "1" if that thread no longer exists */

#define WAIT_LOCK "lock"
#define WAIT_CONDITION "condition"
#define WAIT_SLEEP "sleep"
#define WAIT_CHILD "child"
#define WAIT_DISK "disk"
#define WAIT_NETWORK "network"
#define WAIT_PIPE "pipe"
#define WAIT_POLLING "polling"
#define WAIT_CPU "cpu" /* ready to run, so its state is STATE_RUNNING */
#define WAIT_OTHER "other"

/* In heap profiles. */
#define LABEL_BYTES "bytes"              /* number: a block's size, to within a quarter */
#define LABEL_INTERVAL "heap_interval"   /* number: mean bytes between samples; absent if exact */
#define LABEL_KIND "heap_kind"           /* KIND_MAPPING; absent for the allocator's blocks */
#define LABEL_INHERITED "heap_inherited" /* INHERITED_BY_FORK, for what a parent allocated */

#define KIND_MAPPING "mapping"
#define INHERITED_BY_FORK "fork"
#define MODE_USER "user"
#define MODE_KERNEL "kernel"
#define STATE_RUNNING "running"
#define STATE_BLOCKED "blocked"

/* Pseudo-frames are named functions at locations without a mapping or an address. */

/* The outermost frame of a walk that ended early. The frame it calls is where the walk stopped. */
#define FRAME_TRUNCATED_PREFIX "[truncated"
#define FRAME_NO_UNWIND_DATA "[truncated: no unwind data]"
#define FRAME_BAD_STACK "[truncated: unreadable stack]"
#define FRAME_TOO_DEEP "[truncated: too deep]"
#define FRAME_HIDDEN_REGISTERS "[truncated: registers hidden]" /* of a blocked thread */
/* These two are symprof's, where it walks copies of stacks. */
#define FRAME_SHORT_COPY "[truncated: stack copy too short]"
#define FRAME_OTHER_WORD_SIZE "[truncated: 32-bit program]"
/* Stands between sure frames where others may be missing. After so many inner frames, the cause is
 * that the stack was too deep to keep whole. */
#define FRAME_OMITTED "[frames omitted]"
enum { INNER_FRAMES_KEPT = 512 };
/* Whole stacks, for time whose real stack was not kept or not seen. */
#define FRAME_LOST_PREFIX "[lost"
#define FRAME_STORE_FULL "[lost: store full]"   /* raise CPUPROFILE_MAX_MB */
#define FRAME_DISK_FULL "[lost: disk full]"     /* the live file could not grow */
#define FRAME_NO_MEMORY "[lost: no memory]"     /* the store could not grow, as under ulimit -v */
#define FRAME_NOT_SAMPLED "[lost: not sampled]" /* no timer, the signal blocked, or too brief */
#define FRAME_BUFFER_FULL "[lost: buffer full]" /* of perf events, which symprof reads */
#define FRAME_THROTTLED "[lost: throttled]"     /* the kernel paused those events */
/* A whole stack, for kernel time that a clock of user time alone gave no caller to. */
#define FRAME_IN_KERNEL "[kernel: no stack]"

/* Facts are comments of the form "#sampler.KEY=VALUE", which pprof hides. Numbers are decimal.
 * A fact that is unknown or does not apply is left out; readers skip keys they do not know. */
#define FACT_PREFIX "#sampler."
#define FACT_VERSION "version" /* of these conventions: 1 */
#define FACT_RUN "run"         /* hexadecimal id shared by a process tree */
#define FACT_ROOT "root"       /* 1 in the profile that began the run */
#define FACT_PID "pid"
#define FACT_PARENT_PID "ppid"
#define FACT_UID "uid"                   /* effective, when the profile began */
#define FACT_PROGRAM "program"           /* the process's short name */
#define FACT_END "end"                   /* END_* */
#define FACT_CLOCK "clock"               /* thread, itimer, perf, user or wall */
#define FACT_UNWINDER "unwinder"         /* cfi, fp or libunwind */
#define FACT_FREQUENCY "frequency"       /* asked for, in Hz */
#define FACT_DELIVERED "delivered"       /* samples a second of sampled (user, for perf) time */
#define FACT_RATE_LIMIT "rate_limit"     /* why the rate asked for could not be had, as a phrase */
#define FACT_TIMER_ERROR "timer_error"   /* why some threads got no timer, as a phrase */
#define FACT_FILTERED "filtered"         /* 1 if a filter callback could reject samples */
#define FACT_CPU_NS "cpu_ns"             /* the process's own CPU time while it was profiled */
#define FACT_WALL_NS "wall_ns"           /* elapsed time while it was profiled */
#define FACT_CHILD_CPU_NS "child_cpu_ns" /* CPU time of the descendants it waited for */
#define FACT_MONOTONIC_NS "monotonic_ns" /* CLOCK_MONOTONIC at the start, to date JIT records */
#define FACT_PID_NAMESPACE "pid_ns"      /* the inode of the namespace that the pid belongs to */
#define FACT_BIRTH "birth"               /* of the process, in clock ticks since boot */
#define FACT_BOOT "boot"                 /* the kernel's boot id, in hexadecimal */
#define FACT_PART "part" /* which of the process's stores this is, if it has had several */
#define FACT_PARTS_PATH "parts_path" /* the NAME of its parts, if they lie in another folder */
#define FACT_RANK "rank"             /* in an MPI or Slurm job */
#define FACT_RANKS "ranks"           /* how many that job has */
#define FACT_JOB "job"               /* its launcher's name for it */
/* Each window of CPUPROFILESIGNAL is a run of its own. */
#define FACT_FAMILY "family"       /* hexadecimal id shared by all windows of a process tree */
#define FACT_WINDOW_NS "window_ns" /* when the window was opened, from the Unix epoch */
/* "NS TITLE", once for each change that was seen: the title that the process gave itself, from that
 * reading of cpu_ns on, or of wall_ns under the wall clock. */
#define FACT_RETITLED "retitled"
#define FACT_UNSAVED_CHILDREN "unsaved_children" /* forked after FACT_FOLDER_ERROR arose */
/* These are phrases, each of which says why. */
#define FACT_NO_KERNEL_STACKS "no_kernel_stacks" /* some kernel time is FRAME_IN_KERNEL */
#define FACT_SIGNAL_ERROR "signal_error"         /* the sampling signal did not reach the handler */
#define FACT_WATCHER_ERROR "watcher_error"       /* the watcher thread was missing or ended early */
#define FACT_GROWTH_ERROR "growth_error"         /* this live file lacks the later samples */
#define FACT_FOLDER_ERROR "folder_error"         /* descendants could not make their files */
#define FACT_DISTURBED "disturbed"               /* the program noticed the profiler */

/* Of a heap profile, which has no clock or frequency. Sizes are in bytes. */
#define FACT_HEAP_INTERVAL "heap_interval" /* the widest that was used; 1 if all is exact */
#define FACT_HEAP_FIXED "heap_fixed"       /* 1 if the user chose that interval */
#define FACT_HEAP_COUNTS "heap_counts"     /* "blocks", "mappings" or "blocks,mappings" */
#define FACT_ALLOCATOR "allocator"         /* the path of the module that defines malloc */
#define FACT_PEAK_NS "peak_ns"             /* the wall_ns at about which the heap was largest */
#define FACT_RESIDENT "resident"           /* the process's resident size, at the last reading */
#define FACT_RESIDENT_ANONYMOUS "resident_anonymous" /* the part of it that no file backs */
#define FACT_RESIDENT_PEAK "resident_peak"
#define FACT_PROFILER_MEMORY "profiler_memory" /* at most this much is the profiler's */
#define FACT_HEAP_MISSED "heap_missed"         /* sampled calls that could not be recorded */
#define FACT_DUMP "dump"                       /* the number of a numbered dump */
#define FACT_DUMP_REASON "dump_reason"
#define FACT_ALLOCATOR_ERROR "allocator_error" /* a phrase: what cannot be seen, and what to do */

#define END_NORMAL "normal"     /* ProfilerStop, exit or _exit */
#define END_FLUSHED "flushed"   /* ProfilerFlush wrote it; a live file may hold more */
#define END_EXEC "exec"         /* the process replaced its program */
#define END_OPEN "open"         /* from a live file: still running, or else killed */
#define END_RAW_EXIT "raw_exit" /* left open, but symprof record saw the process exit */
#define END_WENT_ON "went_on"   /* symprof took a stretch of its life, and it ran on */
#define END_MOVED_ON "moved_on" /* the store was full, and the next part goes on from here */

/* Of the process that wrote a live file. Symbolized profiles store these numbers. */
enum writer_state { WRITER_ENDED, WRITER_RUNNING, WRITER_OUT_OF_SIGHT };

#define LIVE_SUFFIX ".live"
/* How the name of a live file in CPUPROFILE_LIVE_DIR begins. */
#define LIVE_TARGET_PREFIX "sampler-"
/* The profile of HEAPPROFILE=PREFIX is PREFIX.heap.prof. */
#define HEAP_SUFFIX ".heap.prof"
/* A numbered dump is gperftools' text. It ends with the whole profile, gzipped and in base64, on
 * lines that begin like this. */
#define HEAP_EMBEDDED_PREFIX "#sampler.pprof "
/* A full store is kept as NAME.partN.live. */
#define PART_SUFFIX ".part"

#endif
