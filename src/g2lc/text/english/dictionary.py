"""The lemmas of a word, from lemminflect's dictionary.

Its file is searched directly, since importing the library and loading the dictionary take a fifth of a second, which is
most of the time of `g2lc check` on a small file.
"""

import gzip
from bisect import bisect_left
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def _lines() -> list[str]:
    """Return the lines of the dictionary, such as "saw,verb,see/saw". They are sorted by their first cell."""
    package = find_spec("lemminflect")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'lemminflect'")
    path = Path(package.origin).parent / "resources" / "lemma_lu.csv.gz"
    return gzip.decompress(path.read_bytes()).decode().splitlines()


def _first_cell(line: str) -> str:
    return line.partition(",")[0]


def lemmas_by_part(word: str) -> dict[str, list[str]]:
    """Return the lemmas of a word in lower case, by part of speech: "noun", "verb", "adj", "adv" or "aux"."""
    lines = _lines()
    lemmas = {}
    index = bisect_left(lines, word, key=_first_cell)
    while index < len(lines) and _first_cell(lines[index]) == word:
        _, part, spellings = lines[index].split(",")
        lemmas[part] = spellings.split("/")
        index += 1
    return lemmas


def lemmas_of(word: str, part: str) -> list[str]:
    """Return the lemmas of a word in lower case as one part of speech."""
    return lemmas_by_part(word).get(part, [])


def words_starting_with(letter: str, lemma: str) -> set[str]:
    """Return the words that start with a letter and have this lemma."""
    lines = _lines()
    start = bisect_left(lines, letter, key=_first_cell)
    stop = bisect_left(lines, chr(ord(letter) + 1), key=_first_cell)
    mentions = (line for line in lines[start:stop] if lemma in line)
    return {_first_cell(line) for line in mentions if lemma in line.rpartition(",")[2].split("/")}
