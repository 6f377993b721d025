"""Spends half a second of CPU time in zlib, under a chain of Python functions."""

import os
import time
import zlib

DATA = os.urandom(1 << 16) * 4


def compress():
    end = time.process_time() + 0.5
    while time.process_time() < end:
        zlib.compress(DATA, 9)


def descend(depth):
    return descend(depth - 1) if depth else compress()


descend(40)
