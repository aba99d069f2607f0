#!/usr/bin/env python3
"""Time geoswarm and a peer side by side on the benchmark scenes, and print a Markdown table.

    benches/peers/compare.py --model CesiumDrone.glb --peer bevy
    benches/peers/compare.py --model CesiumDrone.glb --peer three-ez --counts 10000 100000

It builds what it needs. Pictures are checked first, and no time is printed unless they pass.
It needs numpy and Pillow; the web peers also need Node and chromium.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SCENES = ["overview", "inside", "sparse"]
WEB_PEERS = ["three-ez", "three", "cesium", "cesium-shader", "deck"]


def figures(command: list[str]) -> dict[str, Any]:
    """Run a harness and read the JSON that it prints after any log lines."""
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    first = next(index for index, line in enumerate(lines) if line.startswith("{"))
    result: dict[str, Any] = json.loads("\n".join(lines[first:]))
    return result


def built(folder: Path, name: str) -> Path:
    target = ROOT / "target"
    subprocess.run(["cargo", "build", "--release", "--target-dir", str(target)], cwd=folder, check=True)
    return target / "release" / name


def peer_command(peer: str, bevy: Path | None) -> list[str]:
    if peer == "bevy":
        binary = bevy or built(HERE / "bevy", "bevy-peer")
        return [str(binary.resolve()), "--mode", "tuned", "--frames", "30", "--warmup", "10"]
    if not (HERE / "web/node_modules").exists():
        subprocess.run(["npm", "install", "--no-package-lock"], cwd=HERE / "web", check=True, stdout=sys.stderr)
    return ["node", str(HERE / "web/run.mjs"), "--peer", peer, "--frames", "10", "--cpu-frames", "1"]


def check_pictures(ours: list[str], counts: list[int]) -> None:
    """Frame 0 of `sparse` is that of `inside`. With one sample a pixel, the reference would miss thin drones."""
    with tempfile.TemporaryDirectory() as folder:
        pictures = {f"{folder}/full.png": ["--lod", "off", "--quality", "full"], f"{folder}/fast.png": []}
        for count in counts:
            for scene in SCENES[:2]:
                for picture, options in pictures.items():
                    figures(
                        [*ours, "--scene", scene, "--count", str(count), *options, "--png", picture, "--frames", "0"]
                    )
                print(f"{scene}, {count:,} drones: ", end="", flush=True)
                if subprocess.run([sys.executable, str(HERE / "same_picture.py"), *pictures], check=False).returncode:
                    sys.exit("the fast picture is not the same picture")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--peer", choices=["bevy", *WEB_PEERS], default="bevy")
    parser.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--picture-counts", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--geoswarm", type=Path, help="a binary that is already built")
    parser.add_argument("--bevy", type=Path, help="a binary that is already built")
    args = parser.parse_args()

    model = ["--model", str(args.model.resolve())]
    bench = [str((args.geoswarm or built(ROOT, "geoswarm")).resolve()), "bench", "--json"]
    ours, theirs = [*bench, *model], [*peer_command(args.peer, args.bevy), *model]
    for name, command in [(args.model.name, ours), ("the built-in drone", bench)]:
        print(f"Pictures of {name}")
        check_pictures(command, args.picture_counts)

    print(f"\n| drones | scene | {args.peer} ms | geoswarm ms | ratio | CPU ms | GPU ms | upload kB |")
    print("| --- " * 8 + "|")
    for count in args.counts:
        for scene in SCENES:
            case = ["--scene", scene, "--count", str(count)]
            peer, own = figures([*theirs, *case]), figures([*ours, *case])
            gpu_ms = "-" if own["gpu_ms"] is None else f"{own['gpu_ms']:.2f}"
            print(
                f"| {count:,} | `{scene}` | {peer['frame_ms']:.2f} | {own['frame_ms']:.2f} "
                f"| {peer['frame_ms'] / own['frame_ms']:.1f}x | {own['cpu_ms']:.2f} | {gpu_ms} "
                f"| {own['upload_bytes'] / 1000:,.0f} |",
                flush=True,
            )
    print(f"\n{own['adapter']}")


if __name__ == "__main__":
    main()
