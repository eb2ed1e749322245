"""How many plain errors correction mends, and how many right sentences it spoils. GLEU tells neither.

    .venv/bin/python benchmarks/errors.py [SENTENCES] [--config RECIPE]

Each line has one error, as "She [go|goes] home." It is corrected once as it is wrong, and once as it is right.
"""

import argparse
import re
from pathlib import Path

import g2lc
from g2lc.data.io.lines import read_lines

CHOICE = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, nargs="?", default=Path(__file__).with_suffix(".txt"))
    parser.add_argument("--config")
    given = parser.parse_args()
    lines = [line.strip() for line in read_lines(given.sentences) if line.strip()]
    wrong, right = ([CHOICE.sub(side, line) for line in lines] for side in (r"\1", r"\2"))
    editor = g2lc.load(config=given.config)
    for verdict, sources in (("mended", wrong), ("left alone", right)):
        outputs = [result.output for result in editor.run("correct", sources)]
        failed = [(old, new) for old, new, wanted in zip(sources, outputs, right, strict=True) if new != wanted]
        for old, new in failed:
            print(f"{old}  ->  {'(unchanged)' if new == old else new}")
        print(f"{len(lines) - len(failed)} of {len(lines)} are {verdict}\n")


if __name__ == "__main__":
    main()
