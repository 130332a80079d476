"""Markdown tables, printed a row at a time because a row can take minutes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class MeasureError(Exception):
    """A program refused, ended early, or did other work than it was meant to."""


class Report:
    """The tables of one run."""

    def __init__(self) -> None:
        self.failed = False
        self.header = ""

    def table(self, *titles: str) -> None:
        """Starts a table. It is printed with its first row, so an empty one leaves no trace."""
        self.header = f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|\n"

    def row(self, *cells: str) -> None:
        print(f"{self.header}| {' | '.join(cells)} |", flush=True)
        self.header = ""

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Keeps one failure from costing the rest of a long run."""
        try:
            yield
        except MeasureError as error:
            self.failed = True
            print(f"{name} failed: {error}", file=sys.stderr)


def figure(number: float) -> str:
    """Two or three digits: timings are not good for more."""
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}" if number >= 1 else f"{number:.2g}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{figure(seconds)} s"
    return f"{figure(seconds * 1e3)} ms" if seconds >= 1e-4 else f"{figure(seconds * 1e6)} µs"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def ratio(one: float, other: float) -> str:
    return f"{figure(one / other)}x" if other > 0 else "n/a"


def target(text: str, *, met: bool) -> str:
    return text if met else f"{text}, **missed**"
