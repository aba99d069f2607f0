"""Sends a MAVLink fleet, encoded by pymavlink, to a receiver on loopback.

Reports what was dropped, and the receiver's memory and CPU time. Needs pymavlink and psutil.
The receiver is benches/live.rs, or with --geoswarm the window itself, which needs a display.

    python benches/peers/live/soak.py --seconds 600
    python benches/peers/live/soak.py --geoswarm target/release/geoswarm
"""

import argparse
import json
import math
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from pymavlink.dialects.v20 import common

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


def send(args: argparse.Namespace, ports: list[int], pid: int) -> dict[str, object]:
    circle = [packets(args.vehicles, ports, args.per_packet, step) for step in range(STEPS_IN_A_CIRCLE)]
    process = psutil.Process(pid)
    steps = round(args.seconds * args.rate)
    memory_mb = []
    start, start_cpu_s = time.monotonic(), sum(process.cpu_times()[:2])
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for step in range(steps):
            for packet, address in circle[step % STEPS_IN_A_CIRCLE]:
                sender.sendto(packet, address)
            if (step + 1) % max(1, steps // 10) == 0:
                memory_mb.append(round(process.memory_info().rss / 1e6, 1))
            time.sleep(max(0, start + (step + 1) / args.rate - time.monotonic()))
    seconds = time.monotonic() - start
    cores = (sum(process.cpu_times()[:2]) - start_cpu_s) / seconds
    sent_per_s = round(steps * args.vehicles / seconds)
    return {"sent_per_s": sent_per_s, "receiver_cores": round(cores, 2), "memory_mb": memory_mb}


def soak_bench(args: argparse.Namespace, port_count: int) -> tuple[int, dict[str, object]]:
    """The number of updates that arrived, and the other figures."""
    command = [args.receiver or build_receiver(), str(port_count)] + ([str(args.record)] if args.record else [])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as receiver:
        assert receiver.stdout
        sent = send(args, json.loads(receiver.stdout.readline()), receiver.pid)
        report = json.loads(receiver.communicate()[0])
    return report.pop("updates"), report | sent


def soak_window(args: argparse.Namespace, port_count: int) -> tuple[int, dict[str, object]]:
    """As soak_bench. What arrived is counted in the window's recording, after a kill."""
    with tempfile.TemporaryDirectory() as folder:
        record = args.record or Path(folder) / "soak.csv"
        command = [args.geoswarm, "--record", str(record)] + ["--listen", "0"] * port_count
        with subprocess.Popen(command) as window:
            try:
                ports: list[int] = []
                while len(ports) < port_count:
                    time.sleep(1)
                    if window.poll() is not None:
                        sys.exit("the window has closed")
                    sockets = psutil.Process(window.pid).net_connections("udp4")
                    ports = [own.laddr.port for own in sockets if own.laddr.ip == "127.0.0.1" and not own.raddr]
                sent = send(args, ports, window.pid)
                time.sleep(3)
            finally:
                window.kill()
        with record.open() as rows:
            return sum(1 for _ in rows) - 1, sent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--vehicles", type=int, default=10_000)
    parser.add_argument("--rate", type=float, default=10, help="updates a second of each vehicle")
    parser.add_argument("--per-packet", type=int, default=1, help="frames in one datagram")
    parser.add_argument("--record", type=Path, help="also record to this new .csv file")
    parser.add_argument("--receiver", help="benches/live.rs, already built")
    parser.add_argument("--geoswarm", help="the binary whose window receives")
    args = parser.parse_args()

    updates, report = (soak_window if args.geoswarm else soak_bench)(args, math.ceil(args.vehicles / PER_PORT))
    dropped = round(args.seconds * args.rate) * args.vehicles - updates
    print(json.dumps({"updates": updates, "dropped": dropped} | report))
    return int(dropped != 0)


if __name__ == "__main__":
    sys.exit(main())
