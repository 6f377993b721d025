"""A service of as many processes as its argument says, which never rest."""

import json
import os
import re
import sys
import zlib

for _ in range(int(sys.argv[1]) - 1):
    if os.fork() == 0:
        break
while True:
    orders = [{"id": i, "tags": [str(j) for j in range(i % 9)]} for i in range(300)]
    text = json.dumps(orders, indent=1)
    sorted(re.findall(r"\w+", text), key=len)
    json.loads(zlib.decompress(zlib.compress(text.encode(), 1)))
