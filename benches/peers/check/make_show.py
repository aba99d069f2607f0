"""Writes a large .skyc or zipped CSV to time readers and checks with.

    python make_show.py big.skyc --drones 10000 --seconds 600

A block of drones takes off layer by layer. The layers then turn against each other, ripple and
breathe, so that neighbours keep changing. As in real exports, each drone has its own key times,
and positions are rounded to centimetres.
"""

import argparse
import base64
import json
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LAYERS = 10
SPACING_M = 5.0
TAKEOFF_S = 70.0
BRAKING_S = 20.0


def ease(share: Floats) -> Floats:
    share = np.clip(share, 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)


def position(drone: int, count: int, t: Floats, end_s: float) -> Floats:
    """Where a drone is at each time. All slow down to rest at `end_s`."""
    t = t - np.clip(t - (end_s - BRAKING_S), 0.0, None) ** 2 / (2.0 * BRAKING_S)
    side = int(np.ceil(np.sqrt(count / LAYERS)))
    layer, column, row = drone % LAYERS, drone // LAYERS % side, drone // LAYERS // side
    x = (column - side / 2) * SPACING_M + layer % 4 * SPACING_M / 4
    y = (row - side / 2) * SPACING_M + layer // 4 * SPACING_M / 4
    playing = ease((t - TAKEOFF_S) / 40.0)
    turn = playing * (-1) ** layer * 16.0 / side * np.sin(t / 23.0 + layer)
    scale = 1.0 + playing * 2.0 / side * np.sin(t / 11.0) ** 2
    ripple = playing * 2.5 * np.sin(np.hypot(x, y) / 60.0 - t / 3.0)
    z = (8.0 + layer * SPACING_M) * ease((t - 4.0 * (LAYERS - 1 - layer)) / 45.0) + ripple
    cos, sin = scale * np.cos(turn), scale * np.sin(turn)
    return np.stack([x * cos - y * sin, x * sin + y * cos, z], axis=-1)


def trajectory(drone: int, count: int, times: Floats) -> str:
    before, points, after = (position(drone, count, times + shift_s, times[-1]) for shift_s in (-0.01, 0.0, 0.01))
    velocities = (after - before) / 0.02
    thirds = np.diff(times)[:, None] / 3.0
    controls = np.stack([points[:-1] + velocities[:-1] * thirds, points[1:] - velocities[1:] * thirds], axis=1)
    keys: list[object] = list(
        zip(times.tolist(), points.round(2).tolist(), [[], *controls.round(2).tolist()], strict=True)
    )
    return json.dumps({"version": 1, "points": keys})


def lights(seconds: float, random: np.random.Generator) -> str:
    """A fade to a new colour every two seconds."""
    fades = random.integers(0, 256, (int(seconds / 2), 5), dtype=np.uint8)
    fades[:, 0], fades[:, 4] = 0x08, 100
    return json.dumps({"version": 1, "data": base64.b64encode(fades.tobytes()).decode()})


def write_skyc(archive: zipfile.ZipFile, count: int, seconds: float, key_s: float) -> None:
    random = np.random.default_rng(1)
    drones = []
    for drone in range(count):
        gaps = random.uniform(0.5, 1.5, max(1, int(seconds / key_s)))
        times = (np.concatenate([[0.0], gaps.cumsum()]) * seconds / gaps.sum()).round(3)
        name = f"Drone {drone + 1}"
        archive.writestr(f"drones/{name}/trajectory.json", trajectory(drone, count, times))
        archive.writestr(f"drones/{name}/lights.json", lights(seconds, random))
        parts = {part: {"$ref": f"./drones/{name}/{part}.json#"} for part in ("trajectory", "lights")}
        drones.append({"type": "generic", "settings": {"name": name, **parts}})
    archive.writestr("show.json", json.dumps({"version": 1, "swarm": {"drones": drones}}))


def write_csv(archive: zipfile.ZipFile, count: int, seconds: float) -> None:
    times_ms = np.arange(0, int(seconds * 1000) + 1, 250)
    for drone in range(count):
        points = position(drone, count, times_ms / 1000.0, seconds).round(4).tolist()
        rows = (f"{t},{x},{y},{z},255,{t // 4000 % 256},0" for t, (x, y, z) in zip(times_ms.tolist(), points))
        text = "\r\n".join(["Time [msec],x [m],y [m],z [m],Red,Green,Blue", *rows, ""])
        archive.writestr(f"Drone {drone + 1}.csv", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path, help="a .skyc, or a .zip for CSV")
    parser.add_argument("--drones", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=600.0)
    parser.add_argument("--key-seconds", type=float, default=4.0, help="mean time between a .skyc's keys")
    args = parser.parse_args()
    with zipfile.ZipFile(args.out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if args.out.suffix == ".skyc":
            write_skyc(archive, args.drones, args.seconds, args.key_seconds)
        else:
            write_csv(archive, args.drones, args.seconds)


if __name__ == "__main__":
    main()
