"""A sentence as a sequence of words that remember their spacing and case.

A *word* here is a word or a punctuation mark, with the white space before it: "Hi, you." is
`("Hi", ",", " you", ".")`. Joining the words gives the text back.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

OPENERS = "([\"'“‘«"
CLOSERS = ".,;:!?…)]\"'”’»"
DASHES = "—"
STOPS = ".!?"
CLITIC = r"(?:['’](?:s|t|re|ve|ll|d|m)|n['’]t)"

_MARKS = re.escape(OPENERS + CLOSERS + DASHES)
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|Mt|vs"
_SHORTENED = "Jr|Sr|Inc|Corp|Co|Ltd|etc|Jan|Feb|Aug|Sept|Oct|Nov|Dec"
_WORD = re.compile(
    rf"""\s*(?:
        (?<!\S){CLITIC}(?!\w)                                      # tokenised text: "it 's"
      | (?:(?:[A-Za-z]\.){{2,}}|(?:{_TITLES}|{_SHORTENED})\.)(?![\w-])
      | [A-HJ-Z]\.(?=\s+[A-Z])                                     # an initial
      | [^\s{_MARKS}](?:[^\s{DASHES}]*[^\s{_MARKS}])?
      | \.{{2,}}
      | \S
    )""",
    re.VERBOSE,
)
_TITLE = re.compile(rf"(?:{_TITLES})\.")
_GLUED = re.compile(rf"[.,;:!?…)\]”»]|{CLITIC}$")
_CLOSING = re.compile(r"[.!?…]+[)\"'”’»]*$")
_COUNTED = re.compile(r"(?<!\S)\S*?[^\W_]")
_GRAPHEME_CLUSTER = regex.compile(r"\X")
_HYPHENS = str.maketrans("\u2010\u2011", "--")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def straightened(text: str) -> str:
    """The text with straight quotes."""
    return text.translate(_STRAIGHT)


def as_read(text: str) -> str:
    """The text as every model reads it: with straight quotes and composed accents."""
    return unicodedata.normalize("NFC", straightened(text))


def folded(text: str) -> str:
    """Return the text in lower case, with straight quotes and plain hyphens. Its offsets stay the same."""
    plain = straightened(text).translate(_HYPHENS)
    lower = plain.lower()
    if len(lower) == len(plain):
        return lower
    return "".join(character.lower()[0] for character in plain)  # "İ" has two code points in lower case


def count_characters(text: str) -> int:
    """Return the number of grapheme clusters, which `min_chars` and `max_chars` bound.

    A letter with its accents is one, and so is a flag or an emoji of several code points.
    """
    if text.isascii():
        return len(text) - text.count("\r\n")
    return len(_GRAPHEME_CLUSTER.findall(text))


def split_words(text: str) -> list[str]:
    """The words and marks of a text, each with the space before it."""
    return _WORD.findall(text.rstrip())


def count_words(text: str) -> int:
    """The pieces between spaces that hold a letter or a digit: what `min_words` and `max_words` bound."""
    return len(_COUNTED.findall(text))


@lru_cache(maxsize=1 << 16)
def is_mark(word: str) -> bool:
    """Whether a word has no letter or digit."""
    return not any(character.isalnum() for character in word)


def is_title(word: str) -> bool:
    """Whether the word's full stop ("Dr.") cannot end a sentence."""
    return _TITLE.fullmatch(word.strip()) is not None


def ends_sentence(text: str) -> bool:
    """Whether the text ends in a stop that is not an abbreviation's."""
    return split_words(text.rstrip(")]\"'”’»"))[-1:] in (["."], ["!"], ["?"])


@lru_cache(maxsize=1 << 16)
def spaced(bare: str) -> str:
    """A word as it is written after another: with a space, unless it is a closing mark or a clitic."""
    return bare if _GLUED.match(bare) and (is_mark(bare) or bare[0] != ".") else " " + bare


def closing(text: str) -> str:
    """The marks that end a sentence, with any quotes and brackets after them. The stop in "U.S.?" is the word's."""
    return re.sub(r"^\.(?=[!?])", "", match[0]) if (match := _CLOSING.search(text)) else ""


@lru_cache(maxsize=1 << 12)
def capitalised(text: str) -> str:
    """The text with a capital, unless its first word has a case of its own ("iPhone")."""
    first = text.split(maxsplit=1)[0] if text.strip() else ""
    capital = text[:1].upper()
    return capital + text[1:] if first.islower() and len(capital) == 1 else text


@lru_cache(maxsize=1 << 16)
def _plain(word: str) -> str:
    return "" if is_mark(word) else straightened(word).lower()


@dataclass(frozen=True)
class Sentence:
    """A text with its words. It is immutable, and equal to any other with the same text."""

    text: str

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(split_words(self.text))

    @cached_property
    def bare(self) -> tuple[str, ...]:
        """The words without their spacing."""
        return tuple(map(str.lstrip, self.words))

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """The words without marks, case or curly quotes."""
        return tuple(filter(None, map(_plain, self.bare)))

    @cached_property
    def gist(self) -> tuple[str, ...]:
        """The wording without its articles."""
        return tuple(word for word in self.wording if word not in ("a", "an", "the"))

    def __hash__(self) -> int:
        return hash(self.text)

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        return self.text

    def splice(self, start: int, stop: int, new: Sequence[str]) -> "Sentence":
        """Put the bare words `new` in place of words `start` to `stop`. The others keep their spacing."""
        words = self.words
        rest = list(words[stop:])
        if rest and (stop == 0 or not is_mark(rest[0])) and not rest[0][0].isspace():  # it was glued on
            rest[0] = spaced(rest[0]) if is_mark(rest[0]) else " " + rest[0]
        tail = "".join([*map(spaced, new), *rest])
        after_opener = 0 < start < len(words) and words[start][0].isalnum()
        return Sentence("".join(words[:start]) + (tail.lstrip() if start == 0 or after_opener else tail))


def any_of(texts: Iterable[str]) -> str:
    """A regular expression for any one of these texts, the shortest first."""
    return "|".join(map(re.escape, sorted(texts, key=lambda text: (len(text), text))))
