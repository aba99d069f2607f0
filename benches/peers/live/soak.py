"""Sends a MAVLink fleet, encoded by pymavlink, to benches/live.rs on loopback.

Reports what was dropped, and the receiver's memory and CPU time. Needs pymavlink and psutil.

    python benches/peers/live/soak.py --seconds 600
"""

import argparse
import json
import math
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil  # type: ignore[import-untyped]
from pymavlink.dialects.v20 import common  # type: ignore[import-untyped]

PER_PORT = 250
STEPS_IN_A_CIRCLE = 20


def build_receiver() -> str:
    command = ["cargo", "bench", "--bench", "live", "--no-run", "--message-format=json"]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    built = [message for message in map(json.loads, lines) if message.get("executable")]
    return next(str(message["executable"]) for message in built if message["target"]["name"] == "live")


def position(vehicle: int, step: int) -> bytes:
    """Vehicles circle around the points of a grid of about 10 m."""
    link = common.MAVLink(None, srcSystem=vehicle % PER_PORT + 1, srcComponent=1)
    angle = math.tau * step / STEPS_IN_A_CIRCLE
    lat = 470_000_000 + 900 * (vehicle // 100) + round(100 * math.sin(angle))
    lon = 80_000_000 + 1300 * (vehicle % 100) + round(150 * math.cos(angle))
    return bytes(link.global_position_int_encode(step * 100, lat, lon, 550_000, 50_000, 300, 0, 0, 65535).pack(link))


def packets(vehicles: int, ports: list[int], per_packet: int, step: int) -> list[tuple[bytes, tuple[str, int]]]:
    result = []
    for link, port in enumerate(ports):
        frames = [position(vehicle, step) for vehicle in range(vehicles)[link * PER_PORT :][:PER_PORT]]
        for start in range(0, len(frames), per_packet):
            result.append((b"".join(frames[start : start + per_packet]), ("127.0.0.1", port)))
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--vehicles", type=int, default=10_000)
    parser.add_argument("--rate", type=float, default=10, help="updates a second of each vehicle")
    parser.add_argument("--per-packet", type=int, default=1, help="frames in one datagram")
    parser.add_argument("--record", type=Path, help="also record to this new .csv file")
    parser.add_argument("--receiver", help="benches/live.rs, already built")
    args = parser.parse_args()

    command = [args.receiver or build_receiver(), str(math.ceil(args.vehicles / PER_PORT))]
    command += [str(args.record)] if args.record else []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as receiver:
        assert receiver.stdout
        ports = json.loads(receiver.stdout.readline())
        circle = [packets(args.vehicles, ports, args.per_packet, step) for step in range(STEPS_IN_A_CIRCLE)]
        process = psutil.Process(receiver.pid)
        steps = round(args.seconds * args.rate)
        memory_mb = []
        start = time.monotonic()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
            for step in range(steps):
                for packet, address in circle[step % STEPS_IN_A_CIRCLE]:
                    sender.sendto(packet, address)
                if (step + 1) % max(1, steps // 10) == 0:
                    memory_mb.append(round(process.memory_info().rss / 1e6, 1))
                time.sleep(max(0, start + (step + 1) / args.rate - time.monotonic()))
        seconds = time.monotonic() - start
        cpu_s = sum(process.cpu_times()[:2])
        report = json.loads(receiver.communicate()[0])

    sent = steps * args.vehicles
    report |= {"sent_per_s": round(sent / seconds), "dropped": sent - report["updates"]}
    print(json.dumps(report | {"receiver_cores": round(cpu_s / seconds, 2), "memory_mb": memory_mb}))
    return int(report["dropped"] != 0)


if __name__ == "__main__":
    sys.exit(main())
