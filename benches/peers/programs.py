"""Where the programs are, and how a whole process is measured."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from report import MeasureError

Program = Sequence[str | Path]

# `run` sets both variables.
NESTWIRE = os.environ["NESTWIRE"]
BEVY: Program = [Path(os.environ["PEERS"], "bevy/target/release/peer_bevy")]
BLENDER: Program = [sys.executable, Path(__file__).with_name("blender.py")]


def output(program: Program) -> str:
    done = subprocess.run(program, capture_output=True, text=True, check=False)
    if done.returncode:
        raise MeasureError(f"{program[0]} ended with status {done.returncode}\n{done.stderr.strip()}")
    return done.stdout


def reported_seconds(program: Program) -> float:
    """What a peer has timed within itself. Blender prints much else around that line."""
    return float(output(program).rsplit("seconds ", 1)[1].split()[0])


def wall_seconds(program: Program) -> float:
    start = time.perf_counter()
    output(program)
    return time.perf_counter() - start


def memory(pid: int, field: str) -> int:
    """In bytes: `VmRSS` is what is resident, and `VmHWM` its peak. A process that has ended has neither."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((1024 * int(line.split()[1]) for line in lines if line.startswith(f"{field}:")), 0)


def peak_memory(program: Program) -> int:
    """Watches a run from start to end, since `ru_maxrss` would include the size of this script, its parent."""
    peak = 0
    with subprocess.Popen(program, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory(process.pid, "VmHWM"))
    return peak
