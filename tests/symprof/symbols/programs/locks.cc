// Locks in every kind of place. It prints the address of each, less its own start, and its name.
#include <pthread.h>

#include <array>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <tuple>

extern char image_start __asm__("__executable_start");

pthread_mutex_t plain;

namespace db
{
struct Base {
    long count;
    pthread_rwlock_t table;
};

struct Server : Base {
    struct {
        int size;
        std::mutex mutex;
    } shards[2][3];
    std::array<std::mutex, 4> stripes;
    std::tuple<std::mutex, std::mutex> pair;
    std::condition_variable wake;
} server;
} // namespace db

static void show(const void *address, const char *name, long offset = 0)
{
    std::printf("%#lx %s\n", static_cast<const char *>(address) + offset - &image_start, name);
}

int main()
{
    static std::array<pthread_mutex_t, 2> local;

    show(&plain, "plain");
    show(&db::server.table, "db::server.table");
    show(&db::server.shards[1][2].mutex, "db::server.shards[1][2].mutex");
    show(&db::server.stripes[3], "db::server.stripes[3]");
    show(&std::get<1>(db::server.pair), "db::server.pair");
    show(&std::get<0>(db::server.pair), "db::server.pair+SIZE");
    show(&db::server.wake, "db::server.wake", 40);
    show(&local[1], "main::local[1]");
}
