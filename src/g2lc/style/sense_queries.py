"""What only a model can settle about a find, put as plain sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from g2lc.style.exemptions import may_hide_in_name, parts_in, required_part
from g2lc.style.finding import Find
from g2lc.style.replacing import Option
from g2lc.text.changes import Change, applied
from g2lc.text.english.parts_of_speech import is_phrasal_verb
from g2lc.text.english.respelling import is_respelling
from g2lc.text.stand_ins import STAND_IN

Kind = Literal["sense", "choice", "deletion", "part of speech"]

QUERIES_AT_ONCE = 8  # that are put to the model in one call
QUERY_ROUNDS = 50  # of verdicts for one text: a replacement changes its neighbours' sentence, and so their queries
_LONGEST_CODE = 40  # characters of a piece of code that the model is shown
_ROLE = re.compile(r"^:[\w:-]+:|[`~]|<[^<>]*>")


class SenseQuery(NamedTuple):
    """Which of the `options` are right for a `sentence`, in which `term` is written.

    | kind | the options | an option is right if |
    |---|---|---|
    | sense | the sentence with each replacement | the replacement fits the term's sense there |
    | choice | the same | always; they are only ranked |
    | deletion | the sentence without the term | it still says the same |
    | part of speech | "noun" or "verb" | the term is that. The sentence has it in square brackets |
    """

    kind: Kind
    sentence: str
    options: tuple[str, ...]
    term: str
    replacements: tuple[str, ...] = ()  # what stands for the term in each option


Verdict = tuple[int, ...]  # the indices of the right options, the best first
Verdicts = Mapping[SenseQuery, Verdict]


def part_of_speech_query(find: Find, source: str) -> SenseQuery | None:
    """Return the query whether a term is the part of speech that its entry is about, or None if there is no doubt."""
    if find.entry is None:
        return None
    setting = find.setting
    part = required_part(setting, find.entry)
    if part is None or parts_in(setting, find.entry) == {part}:
        return None
    word = setting.written.split()[0] if is_phrasal_verb(setting.written) else setting.written
    brackets = Change(setting.start, word, f"[{word}]")
    return SenseQuery("part of speech", _shown(find, [brackets], source), (part,), find.text)


def sense_query(find: Find, options: Sequence[Option], source: str) -> SenseQuery | None:
    """Return the query which of the options for a find are right, or None if its only option surely is."""
    kind: Kind
    if not find.replacements:
        kind = "deletion"
    elif _needs_sense_check(find):
        kind = "sense"
    elif len(options) > 1:
        kind = "choice"
    else:
        return None
    return SenseQuery(
        kind,
        _shown(find, (), source),
        tuple(_shown(find, option, source) for option in options),
        find.text,
        tuple(_replacement_in(option, find) for option in options),
    )


def _needs_sense_check(find: Find) -> bool:
    """Return False only if the find's entry says `always`, or merely respells its term."""
    entry = find.entry
    if entry is None or entry.always:
        return False
    if may_hide_in_name(entry) and find.setting.name() == "maybe":
        return True
    if find.inflected is not None and " " in entry.term:
        return True  # "file named" need not be a form of "file name"
    return not all(is_respelling(entry.term, replacement) for replacement in entry.replacements)


def _replacement_in(option: Option, find: Find) -> str:
    """Return the words that an option puts in the term's place."""
    for change in option:
        if change.start == find.setting.start:
            return change.after.removesuffix(",")
    return ""


def _shown(find: Find, changes: Sequence[Change], source: str) -> str:
    """Return the find's sentence with these changes, on one line, and with its code between backticks."""
    setting = find.setting
    code = {}
    for atom in STAND_IN.finditer(setting.sentence):
        at = setting.offset + atom.start()
        start, stop = find.prose.source_span(at, at + 1)
        written = _ROLE.sub("", source[start:stop])[:_LONGEST_CODE].strip()
        code[ord(atom[0])] = f"`{written or 'x'}`"
    return " ".join(applied(setting.sentence, changes).translate(code).split())
