"""Plans the same transitions with geoswarm and with POT's exact `emd`, and compares time and cost.

    pip install pot numpy
    cargo build --release --example transition
    python benches/peers/planner/compare.py --count 2000
    python benches/peers/planner/compare.py --count 10000 grid HELLO

geoswarm's time includes checking every pair in continuous time; POT's is `emd` alone, without
building the cost matrix. POT needs about 5 GB and a minute for each transition of 10,000 drones.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

import numpy as np
import ot

TRANSITIONS = [
    ("grid", "flat:HELLO"),
    ("grid", "HELLO"),
    ("HELLO", "2027"),
    ("grid", "circle"),
    ("random", "random"),
    ("cloud", "cloud"),
    ("grid", "far-cloud"),
]


def compare(program: Path, start: str, goal: str, count: int) -> str:
    """Returns one row of the table."""
    command = [str(program), start, goal, str(count), "--points"]
    ours = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    costs = ot.dist(np.array(ours["starts"]), np.array(ours["goals"]))
    began = time.perf_counter()
    _, log = ot.emd(np.ones(count), np.ones(count), costs, numItermax=2**31 - 1, log=True)
    seconds = time.perf_counter() - began
    if log["warning"]:
        raise SystemExit(f"POT found no optimum: {log['warning']}")
    return (
        f"| {start} to {goal} | {ours['seconds']:.3f} | {seconds:.3f} "
        f"| {seconds / ours['seconds']:.0f} | {ours['cost'] / log['cost'] - 1:.3%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", help="a chain of shapes, in place of the usual transitions")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--program", type=Path, default=Path("target/release/examples/transition"))
    arguments = parser.parse_args()
    print("| transition | geoswarm, s | POT, s | times faster | above the optimum |")
    print("| --- | --- | --- | --- | --- |")
    for start, goal in list(zip(arguments.shapes, arguments.shapes[1:])) or TRANSITIONS:
        print(compare(arguments.program, start, goal, arguments.count), flush=True)


if __name__ == "__main__":
    main()
