"""Writes news sentences that need no correction, for `g2lc correct --input`.

    .venv/bin/python benchmarks/clean_text.py TOKENISED_NEWS COUNT > clean.txt

It takes the first sentences of 8 to 30 tokens that can be detokenised for sure: no quotes, brackets or symbols.
"""

import re
import sys
from itertools import islice
from pathlib import Path

from g2lc.data.io.lines import read_lines

PLAIN = re.compile(r"[A-Z](?:[A-Za-z0-9 ,.]|(?<=\w)-(?=\w)| '(?=(?:s|t|re|ve|ll|d|m) ))* \.")

if __name__ == "__main__":
    lines = map(str.strip, read_lines(Path(sys.argv[1])))
    plain = (line for line in lines if 8 <= len(line.split()) <= 30 and PLAIN.fullmatch(line))
    for line in islice(plain, int(sys.argv[2])):
        print(re.sub(r" ([.,](?!\w)|')", r"\1", line))
