"""What only a model can settle about a find, put as plain sentences."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from g2lc.style.finding import Find
from g2lc.style.replacing import Option, is_in_doubt
from g2lc.text.changes import applied
from g2lc.text.stand_ins import STAND_IN

Kind = Literal["sense", "choice", "deletion"]

QUERIES_AT_ONCE = 8  # that are put to the model in one call
QUERY_ROUNDS = 50  # of verdicts for one text: a replacement changes its neighbours' sentence, and so their doubts
_LONGEST_CODE = 40  # characters of an atom that the critic is shown
_ROLE = re.compile(r"^:[\w:-]+:|[`~]|<[^<>]*>")


class SenseQuery(NamedTuple):
    """Which of the `options` may stand for a `sentence`: by the term's sense, by grammar alone, or as a deletion."""

    kind: Kind
    sentence: str
    options: tuple[str, ...]
    replacements: tuple[str, ...]  # what stands for the term in each option
    sounds_alike: bool  # whether only spaces, hyphens or capitals change, as from "login" to "log in"


Verdict = tuple[int, ...]  # the options that may, the best first
Verdicts = Mapping[SenseQuery, Verdict]


def sense_query(find: Find, options: Sequence[Option], source: str) -> SenseQuery | None:
    """None if the first option is surely right."""
    in_doubt, setting = is_in_doubt(find), find.setting
    if len(options) == 1 and not in_doubt:
        return None
    code = {}
    for atom in STAND_IN.finditer(setting.sentence):
        at = setting.offset + atom.start()
        written = _ROLE.sub("", source[slice(*find.prose.source_span(at, at + 1))])
        code[ord(atom[0])] = f"`{written[:_LONGEST_CODE].strip() or 'x'}`"

    def shown(option: Option) -> str:
        return " ".join(applied(setting.sentence, option).translate(code).split())

    kind: Kind = "deletion" if not find.replacements else "sense" if in_doubt else "choice"
    new = [next((change.after for change in option if change.start == setting.start), "") for option in options]
    sounds_alike = len({re.sub(r"[\s-]", "", one.lower()) for one in (find.text, *new)}) == 1
    return SenseQuery(kind, shown(()), tuple(map(shown, options)), tuple(new), sounds_alike)
