"""How Nestwire's time and memory grow with the size of a scene, and over many edits."""

from pathlib import Path

from client import EVALUATE, Server, add, put
from report import Report, duration, megabytes, ratio, target
from workloads import WORKLOADS, grid, scaled, scatter, tree


def run(report: Report, names: list[str], folder: Path, scale: float) -> None:
    report.table("Workload", "Size", "Time", "At ten times", "Ratio", "Peak memory", "At ten times", "Ratio")
    for name in (name for name in names if name in WORKLOADS):
        with report.attempt(name):
            tenfold(report, name, folder, scale)
    report.table("Memory above an idle server", "Measured", "Target")
    for name in (name for name in names if name in MEMORY):
        with report.attempt(name):
            MEMORY[name](report, folder, scale)


def tenfold(report: Report, name: str, folder: Path, scale: float) -> None:
    workload = WORKLOADS[name]
    size = scaled(workload.size, scale)
    time, peak = workload.measure(size, folder)
    more_time, more_peak = workload.measure(10 * size, folder)
    times = duration(time), duration(more_time), ratio(more_time, time)
    report.row(f"`{name}`", f"{size:,}", *times, megabytes(peak), megabytes(more_peak), ratio(more_peak, peak))


def instances(report: Report, folder: Path, scale: float) -> None:
    count = scaled(1_000_000, scale)
    with Server() as server:
        scatter(server, count, folder)
        server.call("evaluate")
        peak = server.peak()
    goal = target(f"under {megabytes(100 * count)}", met=peak < 100 * count)
    report.row(f"{count:,} instances, at the peak", megabytes(peak), goal)


def nodes(report: Report, folder: Path, scale: float) -> None:
    count, path = scaled(111_111, scale), folder / "groups.ron"

    def row(server: Server, how: str) -> None:
        server.call("evaluate")
        each = server.resident() / count
        report.row(f"One of {count:,} groups, {how}", f"{each:,.0f} bytes", target("under 1 kB", met=each < 1000))

    with Server() as server:
        tree(server, count)
        row(server, "added by commands that can be undone")
        server.call("save", path=path)
    with Server() as server:
        server.call("open", path=path)
        row(server, "opened from a file")


def boxes(report: Report, _: Path, scale: float) -> None:
    count = scaled(100_000, scale)
    with Server() as server:
        server.do(*(add("Box", f"b{i}", position=[i, 0, 0]) for i in range(count)))
        server.call("evaluate")
        report.row(f"One of {count:,} boxes, with its mesh", f"{server.resident() / count:,.0f} bytes", "")


def edits(report: Report, _: Path, scale: float) -> None:
    with Server() as server:
        server.do(add("Displace", "lift"), grid("land", "lift", scaled(10_000, scale)))
        done = 0
        for mark in (round(count * scale) for count in (1_000, 10_000, 20_000, 30_000)):
            for i in range(done, mark):
                server.seconds(put("lift.amount", 0.2 + 1e-4 * i), EVALUATE)
            done = mark
            report.row(f"A displaced grid after {mark:,} edits", megabytes(server.resident()), "flat but for undo")


MEMORY = {"instances": instances, "nodes": nodes, "boxes": boxes, "edits": edits}
NAMES = [*WORKLOADS, *MEMORY]
