"""The header of a glossary's table: whether a row is one, and which columns it gives to terms and to replacements."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from g2lc.errors import DataError
from g2lc.text.sentence import folded

# "either" is a heading such as "Term" or "English", which takes the side that the others leave.
Role = Literal["old", "new", "either", "language", "always", "note"]
_Groups = dict[Role | None, dict[str | int, list[int]]]  # columns by role, and by their heading's words or their place

_OLD = """source src old banned ban wrong bad incorrect avoid avoided from find search original deprecated forbidden
    prohibited outdated obsolete legacy former before not never non unapproved disallowed blocked discouraged rejected
    misspelling misspelled misspelt typo error mistake variant variants replaces replaced lhs input current existing
    jargon nonstandard unacceptable exclusive offensive"""
_NEW = """target tgt new preferred prefer approved right good correct corrected correction use instead replacement
    replacements translation translations suggestion suggestions suggested recommended recommendation alternative
    alternatives substitute substitution after do say write try better allowed fix inclusive canonical rhs output
    proposed standard plain acceptable modern official revised updated"""
_NOUNS = """term terms word words phrase phrases wording wordings expression expressions spelling spellings usage
    terminology language vocabulary name names key value pattern synonym synonyms british american uk us ours
    theirs aka"""
_LANGUAGES = """english german french spanish italian portuguese dutch polish swedish danish norwegian finnish czech
    romanian russian turkish deutsch en de fr es pt nl pl sv"""
_NOTES = """note notes comment comments reason reasons why explanation rationale description definition meaning example
    examples context category type status id number date owner author pos speech link url reference remark remarks
    guidance details tags severity level topic domain section priority message when"""
_ROLES: dict[str, Role] = {
    word: role  # type: ignore[misc]
    for role, words in (("old", _OLD), ("new", _NEW), ("either", _NOUNS), ("language", _LANGUAGES), ("note", _NOTES))
    for word in words.split()
}
_FILLERS = frozenset(
    """the a this these it our we should be is of or and to with by for than rather s text list replace change
    swap""".split()
)
_KNOWN = {*_ROLES, *_FILLERS, "always", "don", "dont", "donts"}
_HEADINGS_ONLY = frozenset("term terms replacement replacements translation translations wording".split())
_OVER_A_LIST = ("avoid", "banned", "forbidden", "prohibited", "word", "words", "phrase", "phrases", "source")
_PHRASES: tuple[tuple[re.Pattern[str], Role], ...] = (
    (re.compile(r"\b(?:replaced?|changed?|swap|substitute)(?: it)? (?:with|by|to|for)$|^(?:to|with)$"), "new"),
    (re.compile(r"\b(?:instead of|rather than|to (?:be )?(?:replace|change|fix|correct)d?)$"), "old"),
    (re.compile(r"^(?:replace|change)(?: this)?$"), "either"),
)
_SIGNS = str.maketrans(dict.fromkeys("❌✗✘👎🚫", " wrong ") | dict.fromkeys("✅✓✔👍", " right "))
_TRUTHS = frozenset("yes no y n x true false".split())
_LONGEST = 60  # characters of a heading
ADVICE = "head the columns `term` and `replacement`"


class Layout(NamedTuple):
    """Which columns hold what. The default is that of a table with no header."""

    terms: tuple[int, ...] = (0,)
    replacements: tuple[int, ...] = (1,)
    always: int | None = None
    header: tuple[str, ...] = ()

    @property
    def is_reversed(self) -> bool:
        return bool(self.replacements) and self.replacements[0] < self.terms[0]


class _Heading(NamedTuple):
    role: Role | None = None
    words: str = ""
    is_exact: bool = False  # whether all its words are those of headings
    is_sure: bool = False  # whether nobody would have it as a term or a replacement


def _heading(cell: str) -> _Heading:
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower() if len(cell) <= _LONGEST else ""
    if plain.isascii() and _KNOWN.isdisjoint(re.findall("[a-z]+", plain)):  # as nearly every cell is
        return _Heading()
    plain = folded(plain).translate(_SIGNS)
    words = re.findall(r"[^\W\d_]+", re.sub(r"\b(?:don'?t|don'?ts|do not)\b|\(optional\)", _negation, plain))
    roles, phrase = {_ROLES.get(word) for word in words if word not in _FILLERS}, " ".join(words)
    if phrase in ("always", "always replace"):
        return _Heading("always", phrase, True)
    is_named = not _HEADINGS_ONLY.isdisjoint(words)
    for pattern, role in _PHRASES:
        if pattern.search(phrase) and roles <= {"old", "new", "either"}:
            return _Heading(role, phrase, True, len(words) > 1 and phrase not in ("instead of", "rather than"))
    if "note" in roles or phrase.endswith((" by", " for")):
        return _Heading("note", phrase, None not in roles)
    if None in roles and not ("either" in roles or is_named or (cell[0].isupper() and roles & {"old", "new"})):
        return _Heading()
    found = next((role for role in ("old", "new", "language", "either") if role in roles), None)
    is_sure = None not in roles and (is_named or phrase in ("use instead", "not use") or len(roles) > 1)
    return _Heading(found, phrase, None not in roles, is_sure and "of" not in words)


def _negation(match: re.Match[str]) -> str:
    return "" if match[0].startswith("(") else "not"


def has_headings(cells: Sequence[str]) -> bool:
    """Whether two or more of the cells could be headings."""
    return sum(_heading(cell).role is not None for cell in cells if cell) > 1


def is_surely_header(cells: Sequence[str]) -> bool:
    """Whether a row can be nothing else, wherever it stands."""
    headings = [_heading(cell) for cell in cells if cell]
    exact = {heading.role for heading in headings if heading.is_exact}
    has_term = any(heading.words in ("term", "terms") for heading in headings)
    if len(exact & {"old", "new"}) + has_term < 2:
        return False
    is_titled = all(cell[0].isupper() for cell in cells if cell) and all(heading.role for heading in headings)
    return is_titled or any(heading.is_sure for heading in headings)


def is_header(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row is its header, or at least may well be. "utilize, use" is an entry."""
    filled = [cell for cell in cells if cell]
    headings = list(map(_heading, filled))
    roles = [heading.role for heading in headings if heading.role]
    is_capitalised = all(cell[0].isupper() for cell in filled)
    if any(heading.is_sure for heading in headings) or (len(filled) > 2 and len(roles) > 1):
        return True
    if len(filled) < 2:
        return any(heading.words in _OVER_A_LIST for heading in headings)
    if len(roles) == len(filled):
        is_paired = len(set(roles)) > 1 and roles[0] != "note" and (roles[1] != "note" or roles[0] == "old")
        return is_paired or is_capitalised or roles in (["language"] * 2, ["either"] * 2)
    if not is_capitalised:
        return False
    first, second = headings[0].role, headings[1].role
    if first == "new" or second in ("old", "note") or (first == "either" and not filled[0].isupper()):
        return True
    return [cell.lower() for cell in filled] == ["yes", "no"] or _stands_out(filled, below)


def _stands_out(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether it alone has capitals in both columns, and is no abbreviation or respelling."""
    rows = [filled for row in below if len(filled := [cell for cell in row if cell]) > 1]
    letters = {re.sub(r"\W", "", cell.lower()) for cell in cells}
    is_name = len(letters) == 1 or cells[0].isupper() != cells[1].isupper()
    return bool(rows) and not is_name and not any(row[0][0].isupper() and row[1][0].isupper() for row in rows)


def layout_of(cells: Sequence[str], below: Sequence[Sequence[str]], place: str) -> Layout:
    """What a header says. Raises `DataError` if it leaves in doubt which column replaces which."""
    headings = [_heading(cell) if cell else _Heading("note") for cell in cells]
    groups: _Groups = defaultdict(dict)
    for at, heading in enumerate(headings):  # "Alternative 1" and "Alternative 2" are one group
        groups[heading.role].setdefault(heading.words or at, []).append(at)
    sides = _sides(groups, headings, cells)
    if sides is None or _holds_truths(sides[1], below) or _holds_truths(sides[0], below):
        written = ", ".join(filter(None, cells))
        raise DataError(f"{place}: it is unclear from {written[:100]!r} which column replaces which; {ADVICE}")
    always = next((columns[0] for columns in groups["always"].values()), None)
    return Layout(tuple(sides[0]), tuple(sides[1]), always, tuple(cells))


def _sides(groups: _Groups, headings: Sequence[_Heading], cells: Sequence[str]) -> tuple[list[int], list[int]] | None:
    """The columns of the terms and of the replacements. A list of bans has none of the second."""
    old, new, either = dict(groups["old"]), groups["new"], groups["either"] | groups["language"]
    if "source" in old and (len(old) > 1 or ("term" in either and new)):  # it says where the rule comes from
        del old["source"]
    new = {"replacement": new["replacement"]} if "replacement" in new else new
    either = {"term": either["term"]} if "term" in either and new and not old else either
    olds, news, eithers, unknown = (list(own.values()) for own in (old, new, either, groups[None]))
    match len(olds), len(news), len(eithers):
        case 1, 1, _:
            return olds[0], news[0]
        case 1, 0, 0 if not unknown:
            return olds[0], []
        case 1, 0, 1 if not unknown:
            return olds[0], eithers[0]
        case 0, 1, 1:
            return eithers[0], news[0]
        case 0, 1, 0 if len(unknown) == 1 and headings[news[0][0]].is_sure:
            return unknown[0], news[0]
        case 0, 0, 1 if not (unknown or any(cells[at] for own in groups["note"].values() for at in own)):
            return eithers[0], []
        case 0, 0, 2 if groups["language"] or list(either) == ["term", "replace"] or list(either) == ["key", "value"]:
            return min(eithers), max(eithers)
    return None


def _holds_truths(columns: Sequence[int], rows: Sequence[Sequence[str]]) -> bool:
    """A column "Approved" may say yes or no."""
    values = [row[at].lower() for row in rows for at in columns if at < len(row) and row[at]]
    return len(values) > 1 and _TRUTHS.issuperset(values)
