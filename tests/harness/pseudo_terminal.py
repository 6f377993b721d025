"""Runs a command in the foreground of a terminal of its own."""

import contextlib
import fcntl
import os
import select
import struct
import termios

from . import start

ROWS, COLUMNS = 12, 80


class Terminal:
    def __init__(self, process, keyboard, device):
        self.process = process
        self.keyboard = keyboard
        self.device = device
        self.unread = b""

    def type(self, keys):
        os.write(self.keyboard, keys)

    def read_until(self, text):
        while text not in self.unread:
            assert select.select([self.keyboard], [], [], 60)[0], self.unread
            self.unread += os.read(self.keyboard, 4096)
        before, _, self.unread = self.unread.partition(text)
        return before

    def echoes(self):
        return bool(termios.tcgetattr(self.device)[3] & termios.ECHO)


@contextlib.contextmanager
def in_terminal(*command, rows=ROWS):
    keyboard, device = os.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", rows, COLUMNS, 0, 0))
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], device)
    try:
        with start(
            *command, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0), **streams
        ) as process:
            yield Terminal(process, keyboard, device)
    finally:
        os.close(keyboard)
        os.close(device)
