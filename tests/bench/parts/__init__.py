"""One module for each benchmark, found by its name.

A part has a one-line docstring and a function `measure(rounds: int) -> None`, which prints its
tables. It runs in an empty folder that is removed afterwards.
"""
