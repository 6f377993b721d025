// Two instances of a template whose short names are equal, one before a pause and one after it, and
// a thread that waits for a global mutex during the pause.
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

#include "harness/host.h"

std::mutex stock_lock;

template <typename T> __attribute__((noinline)) void work(long ms)
{
    BURN_MS(ms + (long)sizeof(T));
}

int main()
{
    stock_lock.lock();
    std::thread waiter([] { std::lock_guard<std::mutex> guard(stock_lock); });

    work<std::pair<std::pair<int, int>, int>>(60);
    std::puts("paused");
    std::fflush(stdout);
    std::getchar();
    work<std::pair<std::pair<long, long>, int>>(60);
    stock_lock.unlock();
    waiter.join();
}
