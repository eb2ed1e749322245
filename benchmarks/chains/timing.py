"""Times one method on rows of keywords, with whichever g2lc is on the path. It prints the figures as JSON.

    python timing.py LM METHOD ROWS.jsonl

It uses only the public interface, so that an earlier commit can run it. Loading and a short warm-up are not timed.
"""

import json
import sys
import time
from pathlib import Path

import g2lc


def main() -> None:
    lm, method, file = sys.argv[1:]
    rows = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]
    g2lc.load(lm=lm, method=method, steps=3).keywords(["station", "early"])
    editor = g2lc.load(lm=lm, method=method)
    began = time.perf_counter()
    losses = [result.loss for result in editor.run("keywords", rows)]
    print(json.dumps({"seconds": (time.perf_counter() - began) / len(rows), "losses": losses}))


if __name__ == "__main__":
    main()
