#!/usr/bin/env python3
"""Write assets/drone.glb, the built-in quadcopter.

Usage: make_drone.py [OUTPUT.glb]

Lengths are metres, in glTF's axes: +Y up, +Z forward. Every surface is a loft: a stack of closed rings of points.
"""

import json
import struct
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import copysign, cos, pi, radians, sin, sqrt, tau
from pathlib import Path
from typing import NamedTuple

MOTOR_OFFSET = 0.142
BLADE_LENGTH = 0.108
ROTOR_HEIGHT = 0.043
CLIP_S = 2.0
# Two blades look the same after half a turn, so a rotor seems to run backwards past a quarter turn a frame.
# These stay below that down to 24 frames a second, and differ so that the rotors drift against each other.
TURNS_PER_CLIP = {"front": 11, "rear": 10}

SHELL, GRAPHITE, METAL, LED = range(4)


def material(name: str, colour: list[float], metallic: float, roughness: float) -> dict[str, object]:
    pbr = {"baseColorFactor": [*colour, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
    return {"name": name, "pbrMetallicRoughness": pbr}


MATERIALS = [
    material("Shell", [0.82, 0.83, 0.85], 0, 0.32),
    material("Graphite", [0.035, 0.038, 0.045], 0, 0.36),
    material("Metal", [0.85, 0.55, 0.3], 0.7, 0.35),
    material("LED", [0.7, 0.72, 0.75], 0, 0.25) | {"emissiveFactor": [1, 1, 1]},
]


class Vec(NamedTuple):
    x: float
    y: float
    z: float

    def plus(self, other: "Vec", times: float = 1) -> "Vec":
        return Vec(self.x + other.x * times, self.y + other.y * times, self.z + other.z * times)

    def cross(self, o: "Vec") -> "Vec":
        return Vec(self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)

    def unit(self) -> "Vec":
        return ORIGIN.plus(self, 1 / sqrt(sum(c * c for c in self)))

    def rounded(self, digits: int) -> "Vec":
        """Rounding hides the last bits of sin and cos, which differ between systems; adding 0 drops the sign of 0."""
        return Vec(*(round(c, digits) + 0.0 for c in self))


ORIGIN, UP, FORWARD = Vec(0, 0, 0), Vec(0, 1, 0), Vec(0, 0, 1)
Ring = list[Vec]
Vertex = tuple[Vec, Vec]
# For each material, the positions and normals of its triangles' corners.
Mesh = defaultdict[int, list[Vertex]]


def angles(count: int) -> list[float]:
    return [tau * step / count for step in range(count)]


def power(base: float, exponent: float) -> float:
    return copysign(abs(round(base, 12)) ** exponent, base)


def loft(mesh: Mesh, rings: Sequence[Ring], paint: Callable[[int, int], int]) -> None:
    """Adds a smooth skin over rings that run anticlockwise as seen from the last. `paint` takes band and sector."""
    rings = [[point.rounded(6) for point in ring] for ring in rings]
    normals: defaultdict[Vec, Vec] = defaultdict(lambda: ORIGIN)
    faces = []
    for band in range(len(rings) - 1):
        low, high = rings[band : band + 2]
        for sector in range(len(low)):
            following = (sector + 1) % len(low)
            a, b, c, d = low[sector], low[following], high[following], high[sector]
            for corner in {a, b, c, d}:
                normals[corner] = normals[corner].plus(c.plus(a, -1).cross(d.plus(b, -1)).unit())
            faces += [(paint(band, sector), face) for face in ((a, b, c), (a, c, d)) if len(set(face)) == 3]
    for colour, face in faces:
        mesh[colour] += [(corner, normals[corner].unit().rounded(4)) for corner in face]


def ellipse(centre: Vec, axis: Vec, across: Vec, half_width: float, half_height: float, sectors: int) -> Ring:
    """A ring that runs anticlockwise about `axis`, starting along `across`."""
    other = axis.cross(across)
    return [centre.plus(across, half_width * cos(a)).plus(other, half_height * sin(a)) for a in angles(sectors)]


def lathe(mesh: Mesh, colour: int, centre: Vec, axis: Vec, sectors: int, *profile: tuple[float, float]) -> None:
    """Turns a profile of (radius, distance along the axis), in millimetres."""
    rings = [ellipse(centre.plus(axis, h / 1000), axis, Vec(1, 0, 0), r / 1000, r / 1000, sectors) for r, h in profile]
    loft(mesh, rings, lambda *_: colour)


def hull_point(bearing: float, latitude_degrees: float) -> Vec:
    """A pebble, broad at the shoulders and sloping down to the nose."""
    latitude = radians(latitude_degrees)
    girth = power(cos(latitude), 0.8)
    along = girth * power(cos(bearing), 0.88)
    height = 0.036 * (1 - 0.22 * along) if latitude > 0 else 0.024
    x = 0.056 * girth * power(sin(bearing), 0.88) * (1 + 0.1 * along)
    return Vec(x, height * power(sin(latitude), 0.9) - 0.004 * along, 0.104 * along)


def add_hull(mesh: Mesh) -> None:
    def ring(latitude: float, at_nose: float) -> Ring:
        return [hull_point(a, latitude + (at_nose - latitude) * max(0, cos(a)) ** 3) for a in angles(32)]

    # Each band's upper edge, at the sides and at the nose, where the dark waist opens into a visor.
    bands = [
        (GRAPHITE, -45, -45),
        (GRAPHITE, -24, -30),
        (LED, -13, -24),
        (GRAPHITE, -4, -4),
        (GRAPHITE, 3, 16),
        (GRAPHITE, 7, 30),
        (SHELL, 20, 38),
        (SHELL, 35, 47),
        (SHELL, 50, 55),
        (SHELL, 62, 61),
        (GRAPHITE, 64, 63),
        (LED, 71, 70),
        (GRAPHITE, 81, 80),
        (GRAPHITE, 90, 90),
    ]
    loft(mesh, [ring(-90, -90), *(ring(side, nose) for _, side, nose in bands)], lambda band, _: bands[band][0])

    lathe(mesh, LED, ORIGIN, UP, 24, (0, -53), (9, -52), (18, -48.6), (26, -42.6), (31.5, -35), (34, -26))
    lathe(mesh, METAL, ORIGIN, UP, 24, (33, -28), (37, -26), (38, -14))
    eye = Vec(0, 0, 0.096)
    lathe(mesh, METAL, eye, FORWARD, 16, (9.5, 0), (9, 9), (7, 10))
    lathe(mesh, GRAPHITE, eye, FORWARD, 16, (7.2, 9), (4.5, 11.2), (0, 12))


def add_limb(mesh: Mesh, motor: Vec) -> None:
    """An arm, its motor and the leg below."""
    root = Vec(copysign(0.018, motor.x), 0, copysign(0.03, motor.z))
    span = motor.plus(root, -1)
    across = UP.cross(span.unit())
    # Share of the way, half-width, half-height and rise: flared into the hull, slim in the middle.
    sections = [
        (0, 30, 15, 2),
        (0.2, 22, 12.5, 3),
        (0.33, 15.5, 10, 4),
        (0.5, 12, 8.3, 6),
        (0.78, 10, 7, 10),
        (0.97, 13, 8, 13),
    ]
    rings = [
        ellipse(root.plus(span, share).plus(UP, rise / 1000), span.unit(), across, width / 1000, height / 1000, 10)
        for share, width, height, rise in sections
    ]
    loft(mesh, rings, lambda _, sector: GRAPHITE if sector in (6, 7, 8) else SHELL)

    lathe(mesh, SHELL, motor, UP, 14, (0, -4), (11, -1), (17, 7), (18.5, 17), (17.5, 23))
    lathe(mesh, GRAPHITE, motor, UP, 14, (17.5, 23), (14, 26))
    lathe(mesh, METAL, motor, UP, 14, (14, 25), (14, 34))
    lathe(mesh, GRAPHITE, motor, UP, 14, (14, 34), (11.5, 37), (0, 38))

    # Outward lean, height, and half-sizes along and across the arm.
    leg = [(12, -64, 0, 0), (12, -63, 5, 4), (10.5, -54, 5, 3.6), (5, -24, 6.5, 4.4), (1, -6, 10, 7), (0, 3, 13, 11)]
    rings = [
        ellipse(motor.plus(span.unit(), lean / 1000).plus(UP, y / 1000), UP, span.unit(), long / 1000, short / 1000, 8)
        for lean, y, long, short in leg
    ]
    loft(mesh, rings, lambda band, _: GRAPHITE if band < 2 else SHELL)


def propeller(spin: int) -> Mesh:
    """Two blades that lift when they turn about +Y with the sign of `spin`."""
    mesh: Mesh = defaultdict(list)
    lathe(mesh, GRAPHITE, ORIGIN, UP, 8, (6, -6), (8, 0), (6, 5), (0, 8))
    # Share of the length, half-chord, pitch in degrees, and sweep towards the leading edge.
    stations = [
        (0.03, 4, 30, 0),
        (0.13, 7.5, 28, 1),
        (0.24, 11.2, 24, 2),
        (0.38, 12.6, 20, 2.6),
        (0.6, 11.2, 15, 2.2),
        (0.82, 8.4, 12, 0.3),
        (0.92, 6.2, 10, -1.6),
        (0.98, 3.6, 10, -3.8),
        (1, 0, 10, -5.5),
    ]
    for outward in (Vec(1, 0, 0), Vec(-1, 0, 0)):
        leading = ORIGIN.plus(UP.cross(outward), spin)
        rings = []
        for share, half_chord, pitch, sweep in stations:
            centre = ORIGIN.plus(outward, share * BLADE_LENGTH).plus(leading, sweep / 1000).plus(UP, 0.004 * share**2)
            chord = ORIGIN.plus(leading, cos(radians(pitch))).plus(UP, sin(radians(pitch)))
            rings.append(ellipse(centre, outward, chord, half_chord / 1000, min(half_chord / 6, 1.4) / 1000, 6))
        loft(mesh, rings, lambda band, _: SHELL if band >= 5 else GRAPHITE)
    return mesh


class Glb:
    def __init__(self) -> None:
        self.binary = bytearray()
        self.views: list[dict[str, object]] = []
        self.accessors: list[dict[str, object]] = []

    def accessor(self, rows: Iterable[Sequence[float]], code: str = "f", target: int | None = None) -> int:
        table = list(rows)
        layout = struct.Struct(f"<{len(table[0])}{code}")
        data = b"".join(layout.pack(*row) for row in table)
        columns = list(zip(*layout.iter_unpack(data), strict=True))
        view: dict[str, object] = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.views.append(view | ({"target": target} if target else {}))
        self.binary += data + bytes(-len(data) % 4)
        self.accessors.append(
            {
                "bufferView": len(self.views) - 1,
                "componentType": {"f": 5126, "H": 5123}[code],
                "count": len(table),
                "type": "SCALAR" if len(columns) == 1 else f"VEC{len(columns)}",
                "min": [min(column) for column in columns],
                "max": [max(column) for column in columns],
            }
        )
        return len(self.accessors) - 1

    def mesh(self, name: str, mesh: Mesh) -> dict[str, object]:
        vertex_buffer, index_buffer = 34962, 34963
        primitives = []
        for colour, corners in sorted(mesh.items()):
            numbers = {vertex: number for number, vertex in enumerate(dict.fromkeys(corners))}
            attributes = {
                "POSITION": self.accessor((position for position, _ in numbers), "f", vertex_buffer),
                "NORMAL": self.accessor((normal for _, normal in numbers), "f", vertex_buffer),
            }
            indices = self.accessor(([numbers[corner]] for corner in corners), "H", index_buffer)
            primitives.append({"attributes": attributes, "indices": indices, "material": colour})
        return {"name": name, "primitives": primitives}

    def pack(self, document: dict[str, object]) -> bytes:
        data = {"accessors": self.accessors, "bufferViews": self.views, "buffers": [{"byteLength": len(self.binary)}]}
        text = json.dumps(document | data, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def about_up(turns: float) -> list[float]:
    return [0, round(sin(pi * turns), 6) + 0.0, 0, round(cos(pi * turns), 6) + 0.0]


def drone() -> bytes:
    glb = Glb()
    body: Mesh = defaultdict(list)
    add_hull(body)
    rotors, samplers, channels = [], [], []
    for end, z in (("front", 1), ("rear", -1)):
        for side, x in (("left", 1), ("right", -1)):
            motor = Vec(x * MOTOR_OFFSET, 0, z * MOTOR_OFFSET)
            add_limb(body, motor)
            spin = x * z
            start = spin / 16
            hub = motor.plus(UP, ROTOR_HEIGHT)
            rotors.append(
                {
                    "name": f"Rotor {end} {side}",
                    "mesh": 1 if spin > 0 else 2,
                    "translation": hub,
                    "rotation": about_up(start),
                }
            )
            # Three keys a turn, as rotations are interpolated the short way round.
            keys = range(3 * TURNS_PER_CLIP[end] + 1)
            times = glb.accessor([CLIP_S * key / keys[-1]] for key in keys)
            samplers.append({"input": times, "output": glb.accessor(about_up(start + spin * key / 3) for key in keys)})
            channels.append({"sampler": len(samplers) - 1, "target": {"node": len(rotors), "path": "rotation"}})
    meshes = [glb.mesh("Body", body), glb.mesh("Anticlockwise", propeller(1)), glb.mesh("Clockwise", propeller(-1))]
    return glb.pack(
        {
            "asset": {"version": "2.0", "generator": "geoswarm scripts/make_drone.py"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "Drone", "mesh": 0, "children": [1, 2, 3, 4]}, *rotors],
            "meshes": meshes,
            "materials": MATERIALS,
            "animations": [{"name": "Rotors", "samplers": samplers, "channels": channels}],
        }
    )


if __name__ == "__main__":
    default = Path(__file__).resolve().parent.parent / "assets" / "drone.glb"
    (Path(sys.argv[1]) if len(sys.argv) > 1 else default).write_bytes(drone())
