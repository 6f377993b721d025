#include <coroutine>

volatile long sink;
std::coroutine_handle<> waiting;

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
};

struct Pause : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle)
    {
        waiting = handle;
    }
};

struct Server {
    template <class Request> __attribute__((noinline)) Task serve(Request request)
    {
        co_await Pause{};
        sink = request;
    }
};

__attribute__((noinline)) static Task produce(int count)
{
    for (int i = 0; i < count; i++) {
        co_await Pause{};
        sink = i;
    }
}

int main(int count, char **)
{
    produce(count);
    Server().serve(count);
}
