"""Times the exact check against a SciPy cKDTree sweep at 5 Hz, on one .skyc from make_show.py.

    cargo build --release --example check_show
    python compare.py big.skyc target/release/examples/check_show

SciPy is timed on building and querying its trees alone, not on reading or sampling, and it looks at
distances only. geoswarm is timed on its whole check. Both may use every core.
"""

import argparse
import json
import os
import re
import subprocess
import time
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Floats = NDArray[np.float64]

RATE_HZ = 5
AIRBORNE_M = 2.5


def frames(path: Path) -> Iterator[Floats]:
    """The positions of the airborne drones at each sample."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith("trajectory.json")]
        times, curves = [], []
        for name in names:
            keys = json.loads(archive.read(name))["points"]
            times.append(np.array([key[0] for key in keys]))
            curves.append(np.array([[before[1], *key[2], key[1]] for before, key in pairwise(keys)]))
    key_s, controls, drones = np.array(times), np.array(curves), np.arange(len(names))
    current = np.zeros(len(names), dtype=int)
    for t in np.arange(0.0, key_s.max(), 1.0 / RATE_HZ):
        while (is_over := key_s[drones, current + 1] < t).any():
            current += is_over
        start, end = key_s[drones, current], key_s[drones, current + 1]
        s = (t - start) / (end - start)
        weights = np.stack([(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s * s * (1 - s), s**3], axis=1)
        points = np.einsum("dk,dkc->dc", weights, controls[drones, current])
        yield points[points[:, 2] >= AIRBORNE_M]


def sweep(path: Path, workers: int) -> tuple[float, float]:
    """The least distance at any sample, and the seconds that SciPy took."""
    least_m, seconds = np.inf, 0.0
    for points in frames(path):
        if len(points) > 1:
            start = time.perf_counter()
            tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
            least_m = min(least_m, tree.query(points, k=2, workers=workers)[0][:, 1].min())
            seconds += time.perf_counter() - start
    return float(least_m), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("show", type=Path)
    parser.add_argument("check_show", type=Path, help="the built example")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for both")
    args = parser.parse_args()

    environment = {**os.environ, "RAYON_NUM_THREADS": str(args.threads)}
    command = [args.check_show.resolve(), args.show]
    output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    found = re.search(r"Separation +([\d.]+).*checked in ([\d.]+) s", output.stdout, re.DOTALL)
    if not found:
        raise SystemExit(f"no separation or time in:\n{output.stdout}")
    exact_m, exact_s = float(found[1]), float(found[2])
    sampled_m, sampled_s = sweep(args.show, args.threads)

    print(f"geoswarm, exact  {exact_s:7.2f} s  closest {exact_m:.3f} m")
    print(f"cKDTree, {RATE_HZ} Hz    {sampled_s:7.2f} s  closest {sampled_m:.3f} m")
    print(f"geoswarm is {sampled_s / exact_s:.1f} times as fast")
    if exact_m > sampled_m + 0.002:
        raise SystemExit("the exact check missed an approach that sampling found")


if __name__ == "__main__":
    main()
