"""Times one case of `kinds` at one size, in Nestwire or in Blender."""

import signal
import subprocess
import sys
import threading
from math import inf
from pathlib import Path
from typing import Self

from client import EVALUATE, Request, Server, add, put, request, wire
from kind_cases import EDITED, Case
from kind_graph import LIMIT, Node, Timing, sized, typical
from report import MeasureError
from workloads import Edit

TOO_SLOW = Timing(inf, 0)


class Script:
    """The requests that make a scene."""

    def __init__(self, top: Node, size: int) -> None:
        self.size = size
        self.ids: dict[Node, str] = {}
        self.adds: list[Request] = []
        # These wait for all the nodes, so that a node which is both held and read is first put in its holder.
        self.links: list[tuple[Node, str]] = []
        self.wires: list[Request] = []
        self.place(top, "scene")
        while self.links:
            self.connect(*self.links.pop(0))

    def place(self, node: Node, holder: str) -> None:
        name = self.ids[node] = f"{node.kind}{len(self.ids)}"
        # `from_` stands for `from`, which Python keeps for itself.
        inputs = {port.rstrip("_"): value for port, value in node.inputs.items()}
        values = {port: sized(value, self.size) for port, value in inputs.items() if not isinstance(value, Node)}
        self.adds.append(add(node.kind, name, holder, **values))
        self.links += [(value, f"{name}.{port}") for port, value in inputs.items() if isinstance(value, Node)]
        for held in node.held:
            assert isinstance(held, Node)
            self.place(held, name)

    def connect(self, source: Node, sink: str) -> None:
        if source not in self.ids:
            self.place(source, "scene")
        self.wires.append(wire(f"{self.ids[source]}.{source.output or 'geometry'}", sink))


def build(server: Server, case: Case, size: int, folder: Path) -> tuple[str | None, Edit]:
    """The node that has the result, unless that is the whole scene, and the edit."""
    if not isinstance(case.scene, Node):
        return None, case.scene(server, size, folder)
    script = Script(case.scene, size)
    server.do(*script.adds, *script.wires)
    top = script.ids[case.scene]
    if case.stepped:
        return top, lambda i: request("seek", frame=1 + i)
    return top, lambda i: put(f"{script.ids[EDITED]}.number", 0.001 * (i + 1))


def made(server: Server, top: str | None) -> int:
    if top is None:
        return int(server.call("stats")["vertices"])
    server.do(add("Count", "count"), wire(f"{top}.geometry", "count.of"))
    copies, points = (int(server.call("get", node="count", port=port)) for port in ("copies", "points"))
    return copies if copies > 1 else points


def limited(server: Server, *requests: Request) -> float:
    watchdog = threading.Timer(LIMIT, server.process.terminate)
    watchdog.start()
    try:
        return server.seconds(*requests)
    finally:
        watchdog.cancel()


def nestwire(case: Case, size: int, folder: Path) -> Timing:
    with Server() as server:
        top, edit = build(server, case, size, folder)
        try:
            limited(server, EVALUATE)
            seconds = typical(lambda i: limited(server, edit(i), EVALUATE))
        except MeasureError:
            server.process.kill()
            if server.process.wait() == -signal.SIGTERM:
                return TOO_SLOW
            raise
        for warning in server.call("evaluate")["warnings"]:
            raise MeasureError("{node}: {message}".format(**warning))
        if not (count := made(server, top)):
            raise MeasureError("the result is empty")
        return Timing(seconds, count)


class Blender:
    """One process for many cases, since it is slow to start. A new one follows each that ends."""

    def __init__(self, folder: Path) -> None:
        self.command: list[str | Path] = [sys.executable, "-B", Path(__file__).with_name("kind_blender.py"), folder]
        self.process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()

    def time(self, name: str, size: int) -> Timing:
        pipe = subprocess.PIPE
        process = self.process or subprocess.Popen(self.command, stdin=pipe, stdout=pipe, text=True)
        self.process = process
        assert process.stdin and process.stdout
        print(name, size, file=process.stdin, flush=True)
        for line in process.stdout:
            match line.split():
                case ["timed", seconds, count]:
                    return Timing(float(seconds), int(count))
                case ["refused", *why]:
                    raise MeasureError(f"in Blender, {' '.join(why)}")
        self.process = None
        process.communicate()
        if process.returncode == -signal.SIGALRM:
            return TOO_SLOW
        raise MeasureError(f"Blender ended with status {process.returncode}")
