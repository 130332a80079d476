"""Each modifier, field and sized source on 100,000 elements and on a million, beside Blender's counterpart."""

import statistics
from dataclasses import dataclass, field
from math import inf, log
from pathlib import Path

from client import Server
from kind_cases import CASES, WITHOUT_CASE, Case
from kind_graph import LIMIT, Timing
from kind_peers import PEERS
from kind_timers import TOO_SLOW, Blender, nestwire
from report import MeasureError, Report, duration, figure
from workloads import scaled

# How far growth may exceed n log n: the smaller size fits caches that the larger does not, and timings are noisy.
TOLERANCE = 1.25
# Results that differ by more than this factor in their counts are pointed out.
UNLIKE = 1.2


def kind_of(name: str) -> str:
    return name.partition("/")[0]


# A kind's name selects all its modes.
NAMES = sorted({*CASES, *map(kind_of, CASES)})


def allowed_growth(size: int) -> float:
    """From this size to ten times as much."""
    return TOLERANCE * 10 * log(10 * size) / log(size)


@dataclass
class Row:
    """One case, with a timing on each side for each size."""

    name: str
    sizes: list[int]
    ours: list[Timing] = field(default_factory=list)
    theirs: list[Timing] = field(default_factory=list)

    def ratios(self) -> list[float]:
        """Blender's time over ours. A side that was given up counts as having taken the limit."""
        pairs = zip(self.ours, self.theirs, strict=False)
        return [min(theirs.seconds, LIMIT) / min(ours.seconds, LIMIT) for ours, theirs in pairs]

    def growth(self) -> float | None:
        if len(self.ours) < 2 or TOO_SLOW in self.ours:
            return None
        return self.ours[1].seconds / self.ours[0].seconds

    def misses(self) -> list[str]:
        found = {
            "slower than Blender": any(ratio < 1 for ratio in self.ratios()),
            "grows too fast": (self.growth() or 0) > allowed_growth(self.sizes[0]),
            f"over {LIMIT} s": TOO_SLOW in self.ours,
        }
        return [miss for miss, happened in found.items() if happened]


def run(report: Report, names: list[str], folder: Path, scale: float, *, alone: bool, small: bool) -> None:
    with report.attempt("The registry"):
        check_registry()
    size = scaled(100_000, scale)
    sizes = [size] if small else [size, 10 * size]
    report.table(*titles(sizes, alone=alone))
    rows = []
    with Blender(folder) as blender:
        for name in (name for name in CASES if name in names or kind_of(name) in names):
            row = Row(name, [scaled(each, CASES[name].share) for each in sizes])
            with report.attempt(name):
                measure(row, None if alone else blender, folder, report)
                report.row(*cells(row, alone=alone))
                rows.append(row)
    summarise(rows, sizes)


def check_registry() -> None:
    with Server() as server:
        kinds = {kind["name"] for kind in server.call("kinds")}
    known = {*map(kind_of, CASES), *" ".join(WITHOUT_CASE.values()).split()}
    if missing := kinds - known:
        raise MeasureError(f"kind_cases.py has no case for {', '.join(sorted(missing))}")
    if stale := (known - kinds) | (PEERS.keys() - CASES.keys()):
        raise MeasureError(f"there is no such kind or case as {', '.join(sorted(stale))}")


def measure(row: Row, blender: Blender | None, folder: Path, report: Report) -> None:
    """The sides take turns, so that both meet the same load on the machine. What was too slow is not tried larger."""
    case = CASES[row.name]
    for done, size in enumerate(row.sizes):
        given = size // case.yields
        ours = TOO_SLOW if TOO_SLOW in row.ours else nestwire(case, given, folder)
        row.ours.append(ours)
        if blender and row.name in PEERS and len(row.theirs) == done:
            # A failure in Blender leaves our own times standing.
            with report.attempt(row.name):
                theirs = TOO_SLOW if TOO_SLOW in row.theirs else blender.time(row.name, given)
                row.theirs.append(prorate(theirs, ours.made) if case.prorated else theirs)


def prorate(timing: Timing, made: int) -> Timing:
    return Timing(timing.seconds * made / timing.made, made) if timing.made and made else timing


def titles(sizes: list[int], *, alone: bool) -> list[str]:
    ours = [*(f"{size:,}" for size in sizes), "ns each", *(["Growth"] if len(sizes) > 1 else [])]
    theirs = [*(f"Blender, {size:,}" for size in sizes), "Blender's time over ours"]
    return ["Kind", *ours, *([] if alone else theirs), "Notes"]


def cells(row: Row, *, alone: bool) -> list[str]:
    each, growth = row.ours[-1].seconds * 1e9 / row.sizes[-1], row.growth()
    ours = [*map(time, row.ours), figure(each) if each < inf else ""]
    if len(row.sizes) > 1:
        ours.append(f"{growth:.1f}x" if growth else "")
    gaps = ["failed" if row.name in PEERS else ""] * (len(row.sizes) - len(row.theirs))
    ratios = ", ".join(map(bounded, row.ratios(), row.ours, row.theirs))
    theirs = [*map(time, row.theirs), *gaps, ratios]
    remarks = [*(f"**{miss}**" for miss in row.misses()), *notes(row, CASES[row.name])]
    return [row.name, *ours, *([] if alone else theirs), "; ".join(remarks)]


def notes(row: Row, case: Case) -> list[str]:
    found = [case.note] if case.note else []
    if case.share != 1:
        found.append(f"on {' and '.join(f'{size:,}' for size in row.sizes)}")
    if case.yields != 1:
        found.append("counts the points that it makes")
    if case.prorated and row.theirs:
        found.append("Blender's time is scaled from its nearest size")
    counts = [(ours.made, theirs.made) for ours, theirs in zip(row.ours, row.theirs, strict=False)]
    for ours, theirs in counts[-1:]:
        if 0 < UNLIKE * min(ours, theirs) < max(ours, theirs):
            found.append(f"makes {ours:,}, and Blender {theirs:,}")
    return found


def time(timing: Timing) -> str:
    return f">{LIMIT} s" if timing == TOO_SLOW else duration(timing.seconds)


def times(ratio: float) -> str:
    """With enough digits to tell on which side of 1 it is."""
    return f"{ratio:.2f}x" if 0.1 < ratio < 2 else f"{figure(ratio)}x"


def bounded(ratio: float, ours: Timing, theirs: Timing) -> str:
    if ours == TOO_SLOW:
        return "n/a" if theirs == TOO_SLOW else f"<{times(ratio)}"
    return f">{times(ratio)}" if theirs == TOO_SLOW else times(ratio)


def summarise(rows: list[Row], sizes: list[int]) -> None:
    print(f"\nCases: {len(rows)}, of {len({kind_of(row.name) for row in rows})} kinds.")
    if ratios := sorted((min(row.ratios()), row.name) for row in rows if row.theirs):
        (lowest, worst), (highest, best) = ratios[0], ratios[-1]
        median = statistics.median(ratio for ratio, _ in ratios)
        print(f"Beside Blender: {len(ratios)}. Its time over ours, at each case's worse size:")
        print(f"lowest {times(lowest)} ({worst}), median {times(median)}, highest {times(highest)} ({best}).")
    if len(sizes) > 1:
        allowed = allowed_growth(sizes[0])
        print(f"n log n grows {allowed / TOLERANCE:.1f}x; with caches and noise, {allowed:.1f}x is allowed.")
    misses = sorted({miss for row in rows for miss in row.misses()})
    for miss in misses:
        print(f"- **{miss}**: {' '.join(row.name for row in rows if miss in row.misses())}")
    if not misses:
        print("None misses.")
