"""The words round a term, and what they say of it: that it is part of an identifier, a name or a quotation."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from g2lc.documents.excerpt import Excerpt
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.splitting import sentence_places
from g2lc.text.stand_ins import ANY

Exemption = Literal["identifier", "name", "quoted speech"]

_REACH = 300  # characters of a sentence on either side of a term that are looked at
_CODE_BEFORE = re.compile(r"(?:[\\@$#%=]|\w_|(?<![\w.:])[.:]|(?<![\w-])-(?<=\s-)|::|->)$")
_CODE_AFTER = re.compile(r"[\\=@]|_\w|\((?!(?:e?s|ies)\))|\.[a-z_]\w|::\w|->|:[a-z]")
_QUOTATION = re.compile(
    r"""“[^“”]{1,2000}”|«[^«»]{1,2000}»|„[^“”]{1,2000}[“”]|(?<![\w"])"(?=\S)[^"]{1,2000}(?<=\S)"(?!\w)"""
    r"""|(?<![\w'’])['‘](?=[^\W\d])(?:[^'‘’]|(?<=\w)['’](?=\w)){1,500}(?<=\S)['’](?!\w)"""
)
_CAPITALISED = r"[A-Z][\w'’]*"
_JOINER = r"(?:[\s-]|\s(?:of|for|of the|&|de)\s)"
_NAME_BEFORE = re.compile(rf"(?<![\w'’])({_CAPITALISED}){_JOINER}$")
_NAME_AFTER = re.compile(rf"{_JOINER}({_CAPITALISED})")
_CONTENT = re.compile(rf"\w|{ANY}")


class Context:
    """What is worked out once for all the terms of a passage. In plain text, a line break may end a sentence."""

    def __init__(self, prose: Excerpt, is_plain: bool) -> None:
        self.prose = prose
        self.text = prose.text if is_plain else prose.text.replace("\n", " ")

    @cached_property
    def _sentences(self) -> list[tuple[int, int]]:
        return sentence_places(self.text, self.prose.atoms) or [(0, len(self.text))]

    @cached_property
    def _quotations(self) -> list[tuple[int, int]]:
        return [match.span() for match in _QUOTATION.finditer(self.text)]

    def sentence_at(self, at: int) -> tuple[int, int]:
        return self._sentences[max(0, bisect_right(self._sentences, at, key=lambda span: span[0]) - 1)]

    def is_quoted(self, start: int, stop: int) -> bool:
        count = bisect_right(self._quotations, start - 1, key=lambda span: span[0])
        return count > 0 and stop < self._quotations[count - 1][1]

    def setting(self, start: int, stop: int) -> "Setting":
        first, last = self.sentence_at(start)[0], self.sentence_at(stop - 1)[1]
        first, last = min(start, max(first, start - _REACH)), max(stop, min(last, stop + _REACH))
        return Setting(self.text[first:last], start - first, stop - first, first)


@dataclass(frozen=True)
class Setting:
    """A term from `start` to `stop` of its `sentence`, which begins at `offset` in its passage's text."""

    sentence: str
    start: int
    stop: int
    offset: int

    @property
    def before(self) -> str:
        return self.sentence[: self.start]

    @property
    def written(self) -> str:
        return self.sentence[self.start : self.stop]

    @property
    def after(self) -> str:
        return self.sentence[self.stop :]

    @property
    def opens(self) -> bool:
        """Whether any word would have a capital here."""
        return _opens(self.before)

    @property
    def in_title(self) -> bool:
        """Whether the sentence is a title in which every word that matters has a capital."""
        words = [word for word in re.findall(r"[^\W\d_][\w'’]*", self.sentence) if word.lower() not in FUNCTION_WORDS]
        is_sentence = self.sentence.rstrip()[-1:] in ".!"
        return len(words) > 1 and all(word[0].isupper() for word in words) and not is_sentence

    @property
    def is_identifier(self) -> bool:
        """Whether marks of a program are glued to the term."""
        written, before = self.written, self.before
        follows_code = _CODE_BEFORE.search(before, max(0, len(before) - 3)) or (
            written[0].islower() and re.search(r"\w[.:]$", before[-2:])
        )
        return bool(
            (written[0].isalnum() and follows_code) or (written[-1].isalnum() and _CODE_AFTER.match(self.after))
        )

    @property
    def is_compounded(self) -> bool:
        """Whether a hyphen or a slash ties the term to another word."""
        return bool(re.search(r"\w[-/]$", self.before[-2:]) or re.match(r"[-/]\w", self.after))

    def name(self) -> Literal["sure", "maybe", "no"]:
        """Whether a capitalised term is part of a name. It is sure where two capitals have no other cause."""
        if not self.written[0].isupper() or self.sentence.isupper():
            return "no"
        before = _NAME_BEFORE.search(self.before, max(0, self.start - 60))
        after = _NAME_AFTER.match(self.after)
        before, after = (
            one if one and one[1].lower() not in (*FUNCTION_WORDS, "i") else None for one in (before, after)
        )
        if self.in_title or not (before or after):
            return "no"
        return (
            "sure" if not self.opens and (after or (before and not _opens(self.before[: before.start()]))) else "maybe"
        )


def _opens(before: str) -> bool:
    return not _CONTENT.search(before) or before.rstrip(' \n"“‘(').endswith((":", ".", "!", "?"))
