// Workers contend steadily for one lock, and all stop on another during each checkpoint.
// Prints how many nanoseconds each checkpoint held that lock.
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

std::mutex stats_mu;
#ifdef SHARED
std::shared_mutex cache_mu;
#define READ_LOCK std::shared_lock
#else
std::mutex cache_mu;
#define READ_LOCK std::lock_guard
#endif

static std::atomic<bool> stop;
static std::atomic<long> requests;

__attribute__((noinline)) static void update_stats()
{
    std::lock_guard guard(stats_mu);
    std::this_thread::sleep_for(3ms);
}

__attribute__((noinline)) static void look_up()
{
    READ_LOCK guard(cache_mu);
    requests++;
}

__attribute__((noinline)) static void checkpoint()
{
    std::lock_guard guard(cache_mu);
    auto start = std::chrono::steady_clock::now();

    std::this_thread::sleep_for(200ms);
    std::printf("%lld\n", static_cast<long long>((std::chrono::steady_clock::now() - start) / 1ns));
}

static void work()
{
    pthread_setname_np(pthread_self(), "worker");
    while (!stop) {
        look_up();
        update_stats();
    }
}

int main()
{
    std::vector<std::thread> workers(3);

    for (auto &worker : workers)
        worker = std::thread(work);
    for (int i = 0; i < 3; i++) {
        for (long enough = requests + 60; requests < enough;)
            std::this_thread::sleep_for(10ms);
        checkpoint();
    }
    stop = true;
    for (auto &worker : workers)
        worker.join();
}
