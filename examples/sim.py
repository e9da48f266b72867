# The simulator for `python`: an unsteady hand throws a ball at a target 100 m away.
import json
import math
import random
import sys

for line in sys.stdin:
    game = json.loads(line)
    luck, throw = random.Random(game["seed"]), game["settings"]
    angle, speed = throw["angle"] + luck.gauss(0, 4), throw["speed"] + luck.gauss(0, 0.3)
    miss = abs(speed**2 * math.sin(math.radians(2 * angle)) / 9.81 - 100)
    print(json.dumps({"id": game["id"], "score": -miss, "hit": miss < 2}), flush=True)
