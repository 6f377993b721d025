import json
import re
import zlib

doc = [
    {"id": i, "tags": [str(j) for j in range(i % 9)], "text": "word %d " % i * 8}
    for i in range(20000)
]
for _ in range(8):
    text = json.dumps(doc, indent=1)
    assert len(json.loads(text)) == len(doc)
    sorted(re.findall(r"\w+ \d+", text))
    zlib.compress(text.encode(), 1)
