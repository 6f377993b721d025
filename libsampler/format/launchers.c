#include "format/launchers.h"

#include "base/text.h"

enum { MAX_DIGITS = 9 };

/* An inner launcher's processes inherit the variables of an outer one, so Slurm comes last. */
static const struct launcher {
    const char *rank, *ranks, *job;
    bool needs_job; /* since its other names could be anyone's */
} launchers[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID", true},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", false},
    {"PMIX_RANK", "", "PMIX_NAMESPACE", false},
    {"PMI_RANK", "PMI_SIZE", "PMI_JOBID", false},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID", false},
    {"PALS_RANKID", "", "PALS_APID", false},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", false},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", false},
};

static const char *number_or_nothing(const char *value)
{
    const char *end = value;

    if (!value)
        return "";
    text_take_number(&end, 10);
    return *end || end - value > MAX_DIGITS ? "" : value;
}

/* sbatch calls its script task 0, though only srun starts others. */
static bool is_batch_script(const struct launcher *launcher, const char *(*get)(const char *))
{
    return text_starts_with(launcher->rank, "SLURM") && get("SLURM_JOB_NODELIST") &&
           !get("SLURM_STEP_ID");
}

struct job_place find_job_place(const char *(*get)(const char *name))
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const struct launcher *launcher = &launchers[i];
        const char *rank = number_or_nothing(get(launcher->rank));
        const char *job = *rank ? get(launcher->job) : NULL;

        if (!*rank || (launcher->needs_job && !job))
            continue;

        const char *ranks = number_or_nothing(*launcher->ranks ? get(launcher->ranks) : NULL);
        if ((ranks[0] == '1' && !ranks[1]) || is_batch_script(launcher, get))
            break;
        return (struct job_place){rank, ranks, job ? job : ""};
    }
    return (struct job_place){"", "", ""};
}
