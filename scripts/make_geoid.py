#!/usr/bin/env python3
"""Write assets/egm96.bin from the 15-minute EGM96 grid in PROJ's data files.

Usage: make_geoid.py /usr/share/proj/egm96_15.gtx assets/egm96.bin

The result is 721 rows from the south pole, each of 1,440 little-endian 16-bit centimetres from 180 W.
"""

import struct
import sys
from pathlib import Path

HEADER = struct.Struct(">4d2i")
LAYOUT = (-90.0, -180.0, 0.25, 0.25, 721, 1440)


def main(source: Path, target: Path) -> None:
    grid = source.read_bytes()
    if HEADER.unpack_from(grid) != LAYOUT:
        sys.exit(f"{source} is not the 15-minute world grid")
    metres = struct.iter_unpack(">f", grid[HEADER.size :])
    target.write_bytes(b"".join(struct.pack("<h", round(100 * m)) for (m,) in metres))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
