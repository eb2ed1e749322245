"""The comments that switch g2lc off: `g2lc: off`, `g2lc: on`, `g2lc: ignore` and `g2lc: ignore TERM, TERM`."""

import re
from typing import NamedTuple

_SWITCH = re.compile(r"\W*g2lc:\s*(?P<action>off|on|ignore)\b(?P<rest>.*)", re.DOTALL)
_COMMENT_END = re.compile(r"(?:-->|-{0,2}%>|\?>|-?[#%]\}|(?:--)?\}\}|\*/ ?-?\}{0,2})$")
_REMARK = re.compile(r"^[,;:.]|:\s|(?:^|\s)(?:[-–]+(?:\s|$)|#\s|\()|—")
_QUOTATION_MARKS = "\"'`“”‘’"


class Switch(NamedTuple):
    """What a comment asks for. `action` is "off", "on" or "ignore", and only "ignore" has terms."""

    action: str
    terms: tuple[str, ...] = ()

    def as_html(self) -> str:
        """Write the switch as a comment of HTML."""
        terms = ", ".join(self.terms).replace(">", " ")
        return f"<!-- g2lc: {self.action} {terms} -->"


def switch_in(comment: str) -> Switch | None:
    """Return the switch that a comment holds, or None. The comment may come with its delimiters."""
    match = _SWITCH.match(comment)
    if match is None:
        return None
    if match["action"] != "ignore":
        return Switch(match["action"])
    return Switch("ignore", _terms(match["rest"]))


def _terms(text: str) -> tuple[str, ...]:
    """Split what follows `ignore` at its commas. A remark after a dash or a colon, or in brackets is dropped."""
    text = _COMMENT_END.sub("", " ".join(text.split()))
    listed = _REMARK.split(text, maxsplit=1)[0]
    terms = [term.strip().strip(_QUOTATION_MARKS) for term in listed.split(",")]
    return tuple(term for term in terms if any(character.isalnum() for character in term))
