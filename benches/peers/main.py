"""Measures Nestwire, and prints Markdown tables. Exits with 1 if something could not be measured."""

import argparse
import sys
import tempfile
from pathlib import Path

import assets
import files
import growth
import kinds
import speed
from report import Report


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    suites = parser.add_subparsers(dest="suite", required=True)
    for suite in (speed, growth, kinds, files, assets):
        options = suites.add_parser(suite.__name__, help=suite.__doc__, description=suite.__doc__)
        options.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(suite.NAMES)} (default: all)")
        options.set_defaults(known=suite.NAMES)
        if suite is speed:
            options.add_argument("--model", type=Path, metavar="FILE", help="the glTF or GLB file that `cold` reads")
        else:
            options.add_argument("--scale", type=float, default=1, help="multiplies all sizes: 0.01 for a quick try")
        if suite is kinds:
            options.add_argument("--alone", action="store_true", help="without Blender")
            options.add_argument("--small", action="store_true", help="only the smaller size")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in given.known]:
        parser.error(f"{given.suite} has no {', '.join(unknown)}; it has {', '.join(given.known)}")
    if given.suite != "speed" and given.scale < 0.001:
        parser.error("--scale must be at least 0.001")
    return given


def main() -> int:
    given, report = arguments(), Report()
    names = given.names or given.known
    with tempfile.TemporaryDirectory() as folder:
        if given.suite == "speed":
            speed.run(report, names, Path(folder), given.model)
        elif given.suite == "growth":
            growth.run(report, names, Path(folder), given.scale)
        elif given.suite == "kinds":
            kinds.run(report, names, Path(folder), given.scale, alone=given.alone, small=given.small)
        elif given.suite == "assets":
            assets.run(report, names, Path(folder), given.scale)
        else:
            files.run(report, names, Path(folder), given.scale)
    return int(report.failed)


if __name__ == "__main__":
    sys.exit(main())
