"""Looks words up in lemminflect's dictionary.

Its sorted files are searched in place. The library would parse them whole, which adds 0.3 seconds to each command.
"""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_LEMMAS = "lemma_lu.csv.gz"  # with lines such as "saw,verb,see/saw"
_INFLECTIONS = "infl_lu.csv.gz"  # with lines such as "see,verb,saw,seen,seeing,sees"

Forms = dict[str, tuple[str, ...]]  # the spellings for each tag


@cache
def _lines(file_name: str) -> list[str]:
    """Return the lines of one of the dictionary's files. They are sorted by their first cell."""
    package = find_spec("lemminflect")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'lemminflect'")
    path = Path(package.origin).parent / "resources" / file_name
    return gzip.decompress(path.read_bytes()).decode().splitlines()


def _first_cell(line: str) -> str:
    return line.partition(",")[0]


def _lines_about(word: str, file_name: str) -> Iterator[str]:
    lines = _lines(file_name)
    index = bisect_left(lines, word, key=_first_cell)
    while index < len(lines) and _first_cell(lines[index]) == word:
        yield lines[index]
        index += 1


class _LemmaTable:
    """Stands in for the dict of lemmas that lemminflect would build."""

    def get(self, word: str, default: Forms) -> Forms:
        return {part.upper(): tuple(lemmas) for part, lemmas in lemmas_by_part(word).items()} or default


class _InflectionTable:
    """Stands in for the dict of inflections that lemminflect would build."""

    def __init__(self, codec: Any) -> None:
        self._codec = codec
        self._auxiliaries: dict[str, Forms] = codec.updateForAuxMod({})

    def get(self, lemma: str, default: Forms) -> Forms:
        if lemma in self._auxiliaries:
            return self._auxiliaries[lemma]
        forms: Forms = {}
        for line in _lines_about(lemma, _INFLECTIONS):
            _, _, listed = self._codec.fromString(line)
            forms.update(listed)
        return forms or default


@cache
def lemminflect() -> Any:
    """Import lemminflect, make it search its files in place, and return it. It is slow to import, as it needs NumPy."""
    import lemminflect as library
    from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec

    library.Lemmatizer().lemma_dict = _LemmaTable()
    library.Inflections().infl_dict = _InflectionTable(InflectionLUCodec)
    return library


def lemmas_by_part(word: str) -> dict[str, list[str]]:
    """Return the lemmas of a word in lower case, by part of speech: "noun", "verb", "adj", "adv" or "aux"."""
    lemmas = {}
    for line in _lines_about(word, _LEMMAS):
        _, part, spellings = line.split(",")
        lemmas[part] = spellings.split("/")
    return lemmas


def lemmas_of(word: str, part: str) -> list[str]:
    """Return the lemmas of a word in lower case as one part of speech."""
    return lemmas_by_part(word).get(part, [])


def words_starting_with(letter: str, lemma: str) -> set[str]:
    """Return the words that start with a letter and have this lemma."""
    lines = _lines(_LEMMAS)
    start = bisect_left(lines, letter, key=_first_cell)
    stop = bisect_left(lines, chr(ord(letter) + 1), key=_first_cell)
    mentions = (line for line in lines[start:stop] if lemma in line)
    return {_first_cell(line) for line in mentions if lemma in line.rpartition(",")[2].split("/")}
