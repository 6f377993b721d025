#include "threads/credentials.h"

#include "base/proc.h"
#include "base/sys.h"
#include "base/text.h"

enum { CAPABILITY_VERSION_3 = 0x20080522, AMBIENT = 47, AMBIENT_CLEAR_ALL = 4 };
enum { EFFECTIVE = 1, FOR_FILES = 3 };

struct capability_header {
    uint32_t version;
    int tid;
};

struct capability_half {
    uint32_t effective;
    uint32_t permitted;
    uint32_t inheritable;
};

void credentials_update_capabilities(int tid, struct credentials *credentials)
{
    struct capability_header header = {CAPABILITY_VERSION_3, tid};
    struct capability_half halves[2] = {{0}};

    SYS(SYS_capget, &header, halves);
    credentials->effective = halves[0].effective | (uint64_t)halves[1].effective << 32;
    credentials->permitted = halves[0].permitted | (uint64_t)halves[1].permitted << 32;
}

void credentials_of_caller(struct credentials *own)
{
    *own = (struct credentials){0};
    SYS(SYS_ID_CALL(getresuid), &own->users[0], &own->users[1], &own->users[2]);
    SYS(SYS_ID_CALL(getresgid), &own->groups[0], &own->groups[1], &own->groups[2]);
    own->users[FOR_FILES] = own->users[EFFECTIVE];
    own->groups[FOR_FILES] = own->groups[EFFECTIVE];

    long count = SYS(SYS_ID_CALL(getgroups), MAX_FOLLOWED_GROUPS, own->extra_groups);
    own->extra_group_count = count < 0 ? MAX_FOLLOWED_GROUPS + 1 : (uint32_t)count;
    credentials_update_capabilities(0, own);
}

/* Returns how many numbers the line has, but counts only one beyond `capacity`. */
static uint32_t read_numbers(const char *at, uint32_t *numbers, uint32_t capacity)
{
    uint32_t count = 0;

    for (; (*at == '\t' || *at == ' ') && at[1] >= '0' && at[1] <= '9'; count++) {
        if (count == capacity)
            return capacity + 1;
        at++;
        numbers[count] = (uint32_t)text_take_number(&at, 10);
    }
    return count;
}

bool credentials_from_status(const char *path, struct credentials *read)
{
    char status[8192];

    *read = (struct credentials){0};
    sys_read_text(path, status, sizeof status);

    const char *effective = proc_status_field(status, "CapEff:\t");
    const char *permitted = proc_status_field(status, "CapPrm:\t");
    if (!*effective || !*permitted || *proc_status_field(status, "State:\t") == 'Z')
        return false;
    read->effective = text_take_number(&effective, 16);
    read->permitted = text_take_number(&permitted, 16);
    read_numbers(proc_status_field(status, "Uid:"), read->users, 4);
    read_numbers(proc_status_field(status, "Gid:"), read->groups, 4);
    read->extra_group_count =
        read_numbers(proc_status_field(status, "Groups:"), read->extra_groups, MAX_FOLLOWED_GROUPS);
    return true;
}

static bool are_equal(const uint32_t *a, const uint32_t *b, size_t count)
{
    while (count > 0 && a[count - 1] == b[count - 1])
        count--;
    return count == 0;
}

static uint32_t followed_groups(const struct credentials *credentials)
{
    return credentials->extra_group_count > MAX_FOLLOWED_GROUPS ? 0
                                                                : credentials->extra_group_count;
}

static bool have_same_extra_groups(const struct credentials *a, const struct credentials *b)
{
    return a->extra_group_count == b->extra_group_count &&
           are_equal(a->extra_groups, b->extra_groups, followed_groups(a));
}

static bool have_same_ids(const struct credentials *a, const struct credentials *b)
{
    return are_equal(a->users, b->users, 3) && are_equal(a->groups, b->groups, 3);
}

bool credentials_are_equal(const struct credentials *a, const struct credentials *b)
{
    return are_equal(a->users, b->users, 4) && are_equal(a->groups, b->groups, 4) &&
           have_same_extra_groups(a, b) && a->effective == b->effective &&
           a->permitted == b->permitted;
}

static void set_capabilities(uint64_t effective, uint64_t permitted)
{
    struct capability_header header = {CAPABILITY_VERSION_3, 0};
    struct capability_half halves[2] = {
        {(uint32_t)effective, (uint32_t)permitted, 0},
        {(uint32_t)(effective >> 32), (uint32_t)(permitted >> 32), 0}};

    SYS(SYS_capset, &header, halves);
}

/* It makes only the calls that change something, since a seccomp filter may allow no others. */
static void change_ids(const struct credentials *own, const struct credentials *wanted)
{
    if (own->effective != own->permitted)
        set_capabilities(own->permitted, own->permitted);
    if (!have_same_extra_groups(own, wanted))
        SYS(SYS_ID_CALL(setgroups), followed_groups(wanted), wanted->extra_groups);
    if (!are_equal(own->groups, wanted->groups, 3))
        SYS(SYS_ID_CALL(setresgid), wanted->groups[0], wanted->groups[1], wanted->groups[2]);
    if (!are_equal(own->users, wanted->users, 3)) {
        SYS(SYS_prctl, PR_SET_KEEPCAPS, wanted->permitted != 0);
        SYS(SYS_ID_CALL(setresuid), wanted->users[0], wanted->users[1], wanted->users[2]);
    }
}

static bool has_other_ids_for_files(const struct credentials *credentials)
{
    return credentials->users[FOR_FILES] != credentials->users[EFFECTIVE] ||
           credentials->groups[FOR_FILES] != credentials->groups[EFFECTIVE];
}

bool credentials_assume(const struct credentials *wanted)
{
    static bool had_other_ids_for_files;
    bool changes_ids_for_files = had_other_ids_for_files || has_other_ids_for_files(wanted);
    struct credentials own;

    had_other_ids_for_files = has_other_ids_for_files(wanted);
    credentials_of_caller(&own);
    if (!have_same_ids(&own, wanted) || !have_same_extra_groups(&own, wanted) ||
        changes_ids_for_files) {
        /* A change of user resets this for the whole process, and the host may have set it since.
         */
        long was_dumpable = SYS(SYS_prctl, PR_GET_DUMPABLE);

        change_ids(&own, wanted);
        if (changes_ids_for_files) {
            SYS(SYS_ID_CALL(setfsgid), wanted->groups[FOR_FILES]);
            SYS(SYS_ID_CALL(setfsuid), wanted->users[FOR_FILES]);
        }
        if (was_dumpable == 1 && SYS(SYS_prctl, PR_GET_DUMPABLE) != 1)
            SYS(SYS_prctl, PR_SET_DUMPABLE, 1);
        credentials_of_caller(&own);
    }

    uint64_t permitted = own.permitted & wanted->permitted;
    if (own.permitted != permitted || own.effective != (wanted->effective & permitted)) {
        set_capabilities(wanted->effective & permitted, permitted);
        credentials_of_caller(&own);
    }
    return have_same_ids(&own, wanted) && !(own.permitted & ~wanted->permitted) &&
           (have_same_extra_groups(&own, wanted) || own.extra_group_count == 0);
}

void credentials_shed_for_exec(void)
{
    SYS(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    SYS(SYS_prctl, AMBIENT, AMBIENT_CLEAR_ALL);
    for (int capability = 0; SYS(SYS_prctl, PR_CAPBSET_DROP, capability) == 0;)
        capability++;
}
