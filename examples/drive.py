"""Builds a twisted tower through the protocol, and exports it: `python3 examples/drive.py tower.glb`."""

import json
import os
import subprocess
import sys
from typing import Any

if len(sys.argv) != 2:
    sys.exit(__doc__)
program = os.environ.get("NESTWIRE", "nestwire")
server = subprocess.Popen([program, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def call(method: str, **params: object) -> Any:
    """Sends one line and reads one. A refusal comes as an `error`, with its kind in `data`."""
    assert server.stdin and server.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
    reply = json.loads(server.stdout.readline())
    if error := reply.get("error"):
        raise ValueError(f"{error['data']['kind']}: {error['message']}")
    return reply["result"]


def wire(source: str, output: str, to: str, port: str) -> None:
    call("connect", **{"from": source, "output": output, "to": to, "input": port})


with server:
    call("add", kind="Taper", id="taper", inputs={"amount": 0.12})
    call("add", kind="Twist", id="twist", into="taper")
    call("add", kind="Array", id="floors", into="twist", inputs={"count": 30, "step": [0, 0.18, 0]})
    call("add", kind="Box", id="slab", into="floors", inputs={"size": [2, 0.1, 2]})
    call("add", kind="Material", id="copper", inputs={"base_color": "#e0935a", "metallic": 0.5})
    wire("copper", "material", "slab", "material")
    call("add", kind="Math", id="turn", inputs={"op": "Divide", "a": 180, "b": 30 * 0.18})  # Half a turn in all.
    wire("turn", "value", "twist", "angle")

    try:
        wire("turn", "value", "turn", "a")
    except ValueError as refusal:
        print("Refused, and nothing has changed:", refusal)

    print(call("invoke", node="floors", action="apply"))
    print(call("stats"))
    call("export", path=sys.argv[1])
