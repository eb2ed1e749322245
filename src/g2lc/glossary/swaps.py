"""The value of a Vale rule's `swap`. It is one or more replacements, or a pattern for the spellings that are right."""

import re
from collections.abc import Sequence
from itertools import islice, product

import regex

_MOST_SPELLINGS = 8
_BETWEEN_OPTIONS = re.compile(r"(?<!\\)\|")
_GROUP_REFERENCE = re.compile(r"\$(?:(\d{1,3})|\{(\d{1,3})\}|\$)")

# Plain text has none of these. "Node.js", "C++" and "pilot(s)" are plain, though they would compile.
_SIGN_OF_A_PATTERN = re.compile(
    r"""
    \\[^|]                          # an escape
    | \[[^\[\]]++\]                 # a class of characters
    | [\w ).(-]\?                   # something optional, or a group with a flag
    | \([^()|]*+\|[^()]*+\)         # a choice
    | [.)][*+]                      # a repeat
    | (?<!\$)\{\d++,?\d*+\}         # a counted repeat
    | ^\^                           # an anchor
    """,
    re.VERBOSE,
)

# The pieces of a pattern whose spellings can be listed.
_PIECE = re.compile(
    r"""
    \\(?P<escaped>\W)
    | \[(?P<letter>(?P<first>[A-Za-z])(?i:(?P=first)))\]
    | \((?:\?:)?(?P<choice>[\w -]+(?:\|[\w -]+)+)\)
    | (?P<plain>\$\d|[^\\\[\](){}?*+^$])
    """,
    re.VERBOSE,
)


def is_pattern(value: str) -> bool:
    """Return whether a value is a regular expression, and so must not be written into a text as it stands."""
    if not _SIGN_OF_A_PATTERN.search(value):
        return False
    try:
        regex.compile(value)
    except (regex.error, RecursionError, OverflowError):  # Vale then takes it for text too
        return False
    return True


def replacements_in(value: str) -> tuple[str, ...]:
    """Return what may be written for a value.

    A pattern gives its spellings if it only escapes marks, or offers a letter's two cases or a choice of words, as
    `Node\\.js` and `[Jj]avadoc` do. Any other pattern gives none.
    """
    if is_pattern(value):
        return _spellings(value)
    options = (option.replace("\\|", "|").strip() for option in _BETWEEN_OPTIONS.split(value))
    return tuple(option for option in options if option)


def _spellings(pattern: str) -> tuple[str, ...]:
    branches: list[list[Sequence[str]]] = [[]]  # each is a list of places, and each place lists what may stand there
    position = 0
    while position < len(pattern):
        piece = _PIECE.match(pattern, position)
        if piece is None:
            return ()
        position = piece.end()
        if piece["plain"] == "|":
            branches.append([])
        elif piece["letter"]:
            branches[-1].append(list(piece["letter"]))
        elif piece["choice"]:
            branches[-1].append(piece["choice"].split("|"))
        else:
            branches[-1].append([piece["escaped"] or piece["plain"]])
    spellings = ("".join(parts).strip() for branch in branches for parts in product(*branch))
    return tuple(dict.fromkeys(filter(None, islice(spellings, _MOST_SPELLINGS))))


def with_groups(value: str, groups: Sequence[str]) -> str:
    """Return a value with `$1` or `${1}` filled in. `groups` starts with the whole match.

    As in Vale, a number that no group has stays as it is, so "$5" may be a price.
    """

    def filled(reference: re.Match[str]) -> str:
        digits = reference[1] or reference[2]
        if digits is None:
            return "$"
        return groups[int(digits)] if int(digits) < len(groups) else reference[0]

    has_a_number = re.search(r"\$\{?\d", value)
    return _GROUP_REFERENCE.sub(filled, value) if has_a_number else value
