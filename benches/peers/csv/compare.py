"""Times `geoswarm info` against pandas' read_csv on one generated position log.

Each runs in a process of its own, on a file that is in the page cache. Needs pandas, and a Unix for wait4.

    cargo build --release && python benches/peers/csv/compare.py --megabytes 1000
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

# Only the call is timed, which leaves pandas' import out.
PANDAS = """
import sys, time, pandas
start, cpu = time.perf_counter(), time.process_time()
pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal="," if sys.argv[2] == ";" else ".")
print(time.perf_counter() - start, time.process_time() - cpu)
"""


def write_log(path: Path, megabytes: int, vehicles: int, wide: bool, dates: bool, semicolons: bool) -> None:
    """Vehicles that circle at 10 Hz, each at its own place and pace."""
    chance = random.Random(1)
    homes = [(47 + chance.random() / 10, 8 + chance.random() / 10, chance.uniform(0.01, 0.1)) for _ in range(vehicles)]
    locale = str.maketrans(",.", ";,") if semicolons else {}
    with path.open("w") as file:
        file.write(("time,id,lat,lon,alt" + (",vx,vy,vz,heading,battery\n" if wide else "\n")).translate(locale))
        step = size = 0
        while size < megabytes * 1e6:
            unix_s = 1.7e9 + step / 10
            when = datetime.fromtimestamp(unix_s, UTC).isoformat(timespec="milliseconds") if dates else f"{unix_s:.1f}"
            for vehicle, (lat, lon, pace) in enumerate(homes):
                angle = pace * step / 10
                sin, cos = math.sin(angle), math.cos(angle)
                row = f"{when},uav{vehicle},{lat + sin / 1e3:.7f},{lon + cos / 1e3:.7f},{520 + sin * 9:.2f}"
                if wide:
                    row += f",{-75 * pace * sin:.3f},{111 * pace * cos:.3f},{9 * pace * cos:.3f}"
                    row += f",{-math.degrees(angle) % 360:.1f},{100 - step % 80}"
                size += file.write((row.translate(locale) if semicolons else row) + "\n")
            step += 1


def measure(command: list[str], times_itself: bool) -> dict[str, float]:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    wall_s, cpu_s = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    if times_itself:
        wall_s, cpu_s = map(float, output.split())
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return {"wall_s": round(wall_s, 2), "cpu_s": round(cpu_s, 2), "peak_mb": round(peak_mb)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--vehicles", type=int, default=1000)
    parser.add_argument("--wide", action="store_true", help="add velocity, heading and battery columns")
    parser.add_argument("--dates", action="store_true", help="write ISO dates, which pandas leaves as text")
    parser.add_argument("--semicolons", action="store_true", help="with decimal commas")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of each counts")
    parser.add_argument("--geoswarm", default="target/release/geoswarm")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        write_log(path, args.megabytes, args.vehicles, args.wide, args.dates, args.semicolons)
        megabytes = path.stat().st_size / 1e6
        commands = {
            "geoswarm": [args.geoswarm, "info", "--json", str(path)],
            "pandas": [sys.executable, "-c", PANDAS, str(path), ";" if args.semicolons else ","],
        }
        facts = json.loads(subprocess.run(commands["geoswarm"], check=True, stdout=subprocess.PIPE).stdout)
        if facts["drone_count"] != args.vehicles:
            sys.exit(f"geoswarm found {facts['drone_count']} vehicles")
        runs = [
            {name: measure(command, name == "pandas") for name, command in commands.items()} for _ in range(args.runs)
        ]
    for name in commands:
        best = min((run[name] for run in runs), key=lambda result: result["wall_s"])
        print(
            json.dumps(
                {"reader": name, "file_mb": round(megabytes), "mb_per_s": round(megabytes / best["wall_s"])} | best
            )
        )


if __name__ == "__main__":
    main()
