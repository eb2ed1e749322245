"""Text that is not written the ordinary way: tokenised, all in one case, or with no closing mark.

Models judge ordinary writing best. So a source is searched in that form, and the result is put back in its own.
"""

import re
from dataclasses import dataclass

from g2lc.text.english.questions import question_kind
from g2lc.text.sentence import capitalised

_MARK = r"[.,;:!?](?=\s|$)"
_CLITIC = r"'(?:s|re|ve|ll|d|m)\b"


@dataclass(frozen=True)
class Convention:
    """The ways in which a source departs from ordinary writing."""

    spaced_marks: bool = False  # "Yes , now ."
    negation: str = ""  # where clitics stand apart: "n't" as in "do n't", or "'t" as in "don 't"
    lower: bool = False
    unclosed: bool = False
    upper: bool = False

    @classmethod
    def of(cls, source: str, casual: bool) -> "Convention":
        """A convention that gives the source back exactly. Only if `casual` are case and ending a matter of style."""
        apart = re.search(rf" (?:{_CLITIC}|n?'t\b)", source)
        lower, unclosed = casual and source.islower(), casual and source[-1:].isalnum()
        spaced, negation = bool(re.search(f" {_MARK}", source)), "'t" if " 't" in source else "n't"
        upper = source.isupper() and sum(map(str.isalpha, source)) > 8 and len(source.split()) > 2
        options = (
            cls(spaced, negation if apart else "", lower, unclosed, upper),
            cls(False, "", lower, unclosed, upper),
        )
        return next((option for option in options if option.restore(option.ordinary(source)) == source), cls())

    def ordinary(self, text: str) -> str:
        if self.spaced_marks:
            text = re.sub(f" ({_MARK})", r"\1", text)
        if self.negation:
            text = re.sub(rf"(?<=\w) ({_CLITIC}|n?'t\b)", r"\1", text)
        if self.lower or self.upper:
            text = capitalised(re.sub(r"(?<!\S)i(?![^\s'’])", "I", text.lower()))
        return text + ("?" if question_kind(text) else ".") if self.unclosed else text

    def restore(self, text: str) -> str:
        if self.unclosed and text[-1:] in ".?":
            text = text[:-1]
        if self.negation:
            text = re.sub(rf"(?<=\w)({_CLITIC}|{self.negation}\b)", r" \1", text)
        if self.spaced_marks:
            text = re.sub(rf"(?<=[^\s.])({_MARK})", r" \1", text)
        return text.lower() if self.lower else text.upper() if self.upper else text
