#include "commands/agent/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "follow/untrusted.h"
#include "util/folders.h"
#include "util/text.h"

#define MAGIC "SYMPJNL1"

enum { MAGIC_SIZE = sizeof(MAGIC) - 1, SLACK = 64 << 10, REMOVED = -1 };

struct entry_head {
    uint64_t checksum; /* of all the rest */
    uint64_t size;     /* of what follows the head */
    int64_t end_ns;
};

struct account_head {
    struct account_totals totals;
    int64_t count; /* of the struct account_entry that follow, or REMOVED */
};

typedef ARRAY(char) byte_list;

static void put(byte_list *out, const void *bytes, size_t size)
{
    ARRAY_RESERVE(*out, out->count + size);
    memcpy(out->items + out->count, bytes, size);
    out->count += size;
}

static uint64_t checksum_of(const struct entry_head *head)
{
    return crc32_z(0, (const Bytef *)&head->size,
                   sizeof(*head) - sizeof(head->checksum) + head->size);
}

static void put_account(byte_list *out, struct account *account, bool is_whole)
{
    size_t count = is_whole ? account->entry_count : account->changed_keys.count;

    put(out, &(struct account_head){account->totals, (int64_t)count}, sizeof(struct account_head));
    for (size_t i = 0; is_whole && i < account->slot_count; i++)
        if (account->slots[i].key)
            put(out, &account->slots[i], sizeof(struct account_entry));
    for (size_t i = 0; !is_whole && i < count; i++)
        put(out, account_entry(account, account->changed_keys.items[i]),
            sizeof(struct account_entry));
}

static void put_entry(byte_list *out, struct accounts *accounts, int64_t end_ns, bool is_whole)
{
    size_t start = out->count;

    put(out, &(struct entry_head){.end_ns = end_ns}, sizeof(struct entry_head));
    for (size_t i = 0; !is_whole && i < accounts->removed.count; i++)
        put(out, &(struct account_head){{.store = accounts->removed.items[i]}, REMOVED},
            sizeof(struct account_head));
    for (size_t i = 0; i < accounts->list.count; i++)
        if (is_whole || accounts->list.items[i]->is_changed)
            put_account(out, accounts->list.items[i], is_whole);

    struct entry_head *head = (struct entry_head *)(out->items + start);
    head->size = out->count - start - sizeof(*head);
    head->checksum = checksum_of(head);
}

static void load_entry(struct accounts *accounts, const char *at, const char *end)
{
    while ((size_t)(end - at) >= sizeof(struct account_head)) {
        const struct account_head *head = (const struct account_head *)at;
        const struct account_entry *entries = (const struct account_entry *)(head + 1);

        at += sizeof(*head);
        if (head->count == REMOVED) {
            accounts_remove(accounts, head->totals.store);
            continue;
        }
        if ((uint64_t)head->count > (size_t)(end - at) / sizeof(*entries))
            return;

        struct account *account = accounts_get(accounts, head->totals.store);
        account->totals = head->totals;
        for (int64_t i = 0; i < head->count; i++)
            *account_entry(account, entries[i].key) = entries[i];
        at += (size_t)head->count * sizeof(*entries);
    }
}

/* An entry that is cut short was being written when the agent was killed, and never counted. */
static bool load_entries(struct journal *journal, struct accounts *accounts, const char *bytes,
                         size_t size)
{
    if (size < MAGIC_SIZE || memcmp(bytes, MAGIC, MAGIC_SIZE) != 0)
        return false;
    for (size_t at = MAGIC_SIZE; size - at >= sizeof(struct entry_head);) {
        const struct entry_head *head = (const struct entry_head *)(bytes + at);

        at += sizeof(*head);
        if (head->size > size - at || head->size % sizeof(uint64_t) ||
            head->checksum != checksum_of(head))
            break;
        load_entry(accounts, bytes + at, bytes + at + head->size);
        at += head->size;
        journal->committed_ns = head->end_ns;
    }
    return journal->committed_ns > 0;
}

static bool load(struct journal *journal, struct accounts *accounts, struct error *error)
{
    int fd = open(journal->path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0)
        return errno == ENOENT || fail(error, "%s: %s", journal->path, strerror(errno));

    char *bytes = xrealloc(NULL, 1, (size_t)status.st_size);
    bool ok =
        load_entries(journal, accounts, bytes, copy_from_file(fd, bytes, (size_t)status.st_size));
    free(bytes);
    close(fd);
    return ok || fail(error,
                      "%s: it is damaged, or from a newer symprof. If you remove it, the programs' "
                      "files are taken again from their start",
                      journal->path);
}

bool journal_open(struct journal *journal, const char *folder, struct accounts *accounts,
                  struct error *error)
{
    *journal = (struct journal){xasprintf("%s/journal", folder), .fd = -1};
    journal->lock = claim_folder(folder, S_IRWXU, error);
    if (journal->lock < 0 || !load(journal, accounts, error))
        return false;
    accounts->lists_changes = true;
    for (size_t i = 0; i < accounts->list.count; i++) {
        accounts->list.items[i]->lists_changes = true;
        accounts->list.items[i]->read_ns = journal->committed_ns;
    }
    return true;
}

static bool write_at(int fd, const byte_list *bytes, size_t offset)
{
    ssize_t done = 0;

    for (size_t at = 0; done >= 0 && at < bytes->count; at += (size_t)done)
        done = pwrite(fd, bytes->items + at, bytes->count - at, (off_t)(offset + at));
    return done >= 0;
}

static void let_go(struct journal *journal)
{
    if (journal->fd >= 0)
        close(journal->fd);
    journal->fd = -1;
}

/* The old file holds until the new one is on the disk. */
static bool start_anew(struct journal *journal, const byte_list *bytes)
{
    const char *temporary = intern_format("%s.new", journal->path);

    let_go(journal);
    unlink(temporary);
    journal->fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    journal->size = 0;
    journal->fresh_size = bytes->count;
    return journal->fd >= 0 && write_at(journal->fd, bytes, 0) && fdatasync(journal->fd) == 0 &&
           rename(temporary, journal->path) == 0;
}

bool journal_commit(struct journal *journal, struct accounts *accounts, int64_t end_ns,
                    struct error *error)
{
    bool is_whole = journal->fd < 0 || journal->size > 2 * journal->fresh_size + SLACK;
    byte_list bytes = {0};

    if (is_whole)
        put(&bytes, MAGIC, MAGIC_SIZE);
    put_entry(&bytes, accounts, end_ns, is_whole);

    bool ok = is_whole ? start_anew(journal, &bytes) : write_at(journal->fd, &bytes, journal->size);
    if (ok) {
        journal->size += bytes.count;
        journal->committed_ns = end_ns;
    } else {
        fail(error, "cannot write %s: %s", journal->path, strerror(errno));
        let_go(journal);
    }
    free(bytes.items);
    accounts_forget_changes(accounts);
    return ok;
}

void journal_skip(struct journal *journal, struct accounts *accounts)
{
    let_go(journal);
    accounts_forget_changes(accounts);
}

void journal_close(struct journal *journal)
{
    let_go(journal);
    if (journal->lock >= 0)
        close(journal->lock);
    free(journal->path);
}
