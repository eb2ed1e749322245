"""The sentence round a term, and what it shows: that the term opens it, or is part of an identifier or a name."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from g2lc.documents.excerpt import Excerpt
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.splitting import sentence_places
from g2lc.text.stand_ins import ANY

_REACH = 300  # characters of a sentence on either side of a term that are looked at
_NAME_REACH = 60  # characters before a term in which the rest of a name is sought
_CODE_BEFORE = re.compile(r"(?:[\\@$#%=]|\w_|(?<![\w.:])[.:]|(?<![\w-])-(?<=\s-)|::|->)$")
_CODE_AFTER = re.compile(r"[\\=@]|_\w|\((?!(?:e?s|ies)\))|\.[A-Za-z_]\w|::\w|->|:[a-z]")
_MEMBER_ACCESS = re.compile(r"\w[.:]$")
_QUOTATION = re.compile(
    r"""“[^“”]{1,2000}”|«[^«»]{1,2000}»|„[^“”]{1,2000}[“”]|(?<![\w"])"(?=\S)[^"]{1,2000}(?<=\S)"(?!\w)"""
    r"""|(?<![\w'’])['‘](?=[^\W\d])(?:[^'‘’]|(?<=\w)['’](?=\w)){1,500}(?<=\S)['’](?!\w)"""
)
_CAPITALISED = r"[A-Z][\w'’]*"
_JOINER = r"(?:[\s-]|\s(?:of|for|of the|&|de)\s)"
_NAME_BEFORE = re.compile(rf"(?<![\w'’])({_CAPITALISED}){_JOINER}$")
_NAME_AFTER = re.compile(rf"{_JOINER}({_CAPITALISED})")
_CONTENT = re.compile(rf"\w|{ANY}")
_WORD = re.compile(r"[^\W\d_][\w'’]*")


class Context:
    """A passage's text, with its sentences and quotations. These are worked out once for all of its terms."""

    def __init__(self, prose: Excerpt, is_plain: bool) -> None:
        self.prose = prose
        # Only in plain text may a line break end a sentence.
        self.text = prose.text if is_plain else prose.text.replace("\n", " ")

    @cached_property
    def _sentences(self) -> list[tuple[int, int]]:
        return sentence_places(self.text, self.prose.atoms) or [(0, len(self.text))]

    @cached_property
    def _quotations(self) -> list[tuple[int, int]]:
        return [match.span() for match in _QUOTATION.finditer(self.text)]

    def sentence_at(self, at: int) -> tuple[int, int]:
        """Return the span of the sentence that holds this character."""
        begun = bisect_right(self._sentences, at, key=lambda span: span[0])
        return self._sentences[max(0, begun - 1)]

    def is_quoted(self, start: int, stop: int) -> bool:
        """Return True if a span lies between quotation marks."""
        begun = bisect_right(self._quotations, start - 1, key=lambda span: span[0])
        if not begun:
            return False
        _, quotation_end = self._quotations[begun - 1]
        return stop < quotation_end

    def setting(self, start: int, stop: int) -> "Setting":
        """Return a span in its sentence, of which a very long one is cut short."""
        sentence_start, _ = self.sentence_at(start)
        _, sentence_end = self.sentence_at(stop - 1)
        first = min(start, max(sentence_start, start - _REACH))
        last = max(stop, min(sentence_end, stop + _REACH))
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
        """The sentence up to the term."""
        return self.sentence[: self.start]

    @property
    def written(self) -> str:
        """The term as the sentence has it."""
        return self.sentence[self.start : self.stop]

    @property
    def after(self) -> str:
        """The sentence from the term's end."""
        return self.sentence[self.stop :]

    @property
    def opens(self) -> bool:
        """Whether any word would have a capital here."""
        return _is_capital_due(self.before)

    @property
    def in_title(self) -> bool:
        """Whether the sentence is a title in which every word that matters has a capital."""
        if self.sentence.rstrip().endswith((".", "!")):
            return False
        words = [word for word in _WORD.findall(self.sentence) if word.lower() not in FUNCTION_WORDS]
        return len(words) > 1 and all(word[0].isupper() for word in words)

    @property
    def is_identifier(self) -> bool:
        """Whether a program's marks touch the term, as in `--whitelist`, `user.whitelist` and `purchase()`."""
        first = self.written[0]
        if first.isalnum() and _CODE_BEFORE.search(self.before, max(0, self.start - 3)):
            return True
        if first.islower() and _MEMBER_ACCESS.search(self.before[-2:]):
            return True
        return self.written[-1].isalnum() and _CODE_AFTER.match(self.after) is not None

    @property
    def is_compounded(self) -> bool:
        """Whether a hyphen or a slash ties the term to another word."""
        return bool(re.search(r"\w[-/]$", self.before[-2:]) or re.match(r"[-/]\w", self.after))

    def name(self) -> Literal["sure", "maybe", "no"]:
        """Return whether a capitalised term is part of a name. That is sure where two capitals have no other cause."""
        if not self.written[0].isupper() or self.sentence.isupper() or self.in_title:
            return "no"
        before = _name_word(_NAME_BEFORE.search(self.before, max(0, self.start - _NAME_REACH)))
        after = _name_word(_NAME_AFTER.match(self.after))
        if not (before or after):
            return "no"
        if self.opens:
            return "maybe"
        if before and not after and _is_capital_due(self.before[: before.start()]):
            return "maybe"
        return "sure"


def _name_word(match: re.Match[str] | None) -> re.Match[str] | None:
    """Return the match of a capitalised word, unless that is a function word or "I"."""
    if match is None or match[1] == "I" or match[1].lower() in FUNCTION_WORDS:
        return None
    return match


def _is_capital_due(before: str) -> bool:
    """Return True if the word after this text starts a sentence, or follows a colon."""
    if not _CONTENT.search(before):
        return True
    return before.rstrip(' \n"“‘(').endswith((":", ".", "!", "?"))
