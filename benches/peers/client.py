"""Drives `nestwire serve` through its pipes, and times it from outside."""

import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from programs import NESTWIRE, memory
from report import MeasureError

Request = dict[str, object]
# Counting ten million instances spells out more elements than is allowed by default.
SERVE: list[str | Path] = [NESTWIRE, "serve", "--limit", "elements=1e9"]


def request(method: str, **params: object) -> Request:
    return {"method": method, "params": params}


def add(kind: str, node: str, into: str = "scene", **inputs: object) -> Request:
    return request("add", kind=kind, id=node, into=into, inputs=inputs)


def put(port: str, value: object) -> Request:
    """As in `put("box.size", 2)`."""
    node, name = port.split(".")
    return request("set", node=node, input=name, value=value)


def wire(source: str, sink: str) -> Request:
    """As in `wire("number.value", "box.size")`."""
    (origin, output), (to, name) = source.split("."), sink.split(".")
    return {"method": "connect", "params": {"from": origin, "output": output, "to": to, "input": name}}


EVALUATE = request("evaluate")


class Server:
    """A fresh process for the length of a `with` block."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(SERVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.call("evaluate")
        self.idle = memory(self.process.pid, "VmRSS")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def call(self, method: str, **params: object) -> Any:
        _, (result,) = self._exchange([request(method, **params)])
        return result

    def do(self, *commands: Request) -> None:
        """Sends them in modest batches, so that one huge message does not set the peak of memory."""
        for start in range(0, len(commands), 1000):
            self.call("batch", commands=commands[start : start + 1000])

    def seconds(self, *requests: Request) -> float:
        """From the first byte sent to the last reply. They go at once, so hundreds fit the pipe but not thousands."""
        return self._exchange(requests)[0]

    def resident(self) -> int:
        """Bytes above those of the idle server."""
        return memory(self.process.pid, "VmRSS") - self.idle

    def peak(self) -> int:
        """The most that `resident` has been."""
        return memory(self.process.pid, "VmHWM") - self.idle

    def _exchange(self, requests: Sequence[Request]) -> tuple[float, list[Any]]:
        sent, received = self.process.stdin, self.process.stdout
        assert sent and received
        # Our own work on JSON stays off the clock.
        lines = (json.dumps({"jsonrpc": "2.0", "id": i} | each, default=str) + "\n" for i, each in enumerate(requests))
        message = "".join(lines).encode()
        start = time.perf_counter()
        sent.write(message)
        sent.flush()
        replies = [received.readline() for _ in requests]
        seconds = time.perf_counter() - start
        return seconds, [_result(reply) for reply in replies]


def _result(line: bytes) -> Any:
    if not line:
        raise MeasureError("the server ended")
    reply = json.loads(line)
    if "error" in reply:
        raise MeasureError(reply["error"]["message"])
    result = reply["result"]
    # A node that fails is quick, and must not pass for a good time.
    if isinstance(result, dict) and result.get("errors"):
        raise MeasureError("{node}: {message}".format(**result["errors"][0]))
    return result
