"""Works in two processes, started by the method that the argument names."""

import multiprocessing
import sys


def crunch(results):
    results.put(sum(i * i % 7 for i in range(3_000_000)))


if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    queue = context.Queue()
    workers = [context.Process(target=crunch, args=[queue]) for _ in range(2)]
    for worker in workers:
        worker.start()
    print([queue.get() for _ in workers])
    for worker in workers:
        worker.join()
