"""Twenty drones in a ring: python examples/feed.py | geoswarm --stdin"""

import json
import math
import time

while True:
    for drone in range(20):
        angle = time.time() / 5 + drone * math.tau / 20
        enu = [30 * math.cos(angle), 30 * math.sin(angle), 20]
        print(json.dumps({"id": drone, "enu": enu, "rgb": [0, 12 * drone, 255]}), flush=True)
    time.sleep(0.1)
