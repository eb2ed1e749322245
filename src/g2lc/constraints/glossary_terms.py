"""The constraint that a text holds none of a glossary's terms."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.glossary.glossary import Glossary
from g2lc.text.sentence import folded


class GlossaryTerms(RequestConstraint):
    """No term of the glossary is in the text more often than in what `left` gives: those that were left on purpose."""

    def __init__(self, glossary: Glossary, inflect: bool, left: Callable[[], str]) -> None:
        self._glossary, self._inflect, self._left = glossary, inflect, left

    @cached_property
    def _allowance(self) -> Counter[str]:
        return Counter(one.entry.rule for one in self._glossary.occurrences(self._left(), self._inflect))

    def violations(self, text: str) -> Iterator[Violation]:
        seen = Counter[str]()
        for start, stop, entry, _ in self._glossary.occurrences(text, self._inflect):
            seen[entry.rule] += 1
            if seen[entry.rule] > self._allowance[entry.rule]:
                yield Violation("glossary", f"it holds the term {entry.term!r} ({entry.place})", (start, stop))

    def rules_out(self, prefix: str) -> bool:
        """A whole term, unless its replacement starts with it."""
        found = () if self._allowance else self._glossary.occurrences(prefix, self._inflect)
        whole = ((folded(prefix[one.start :]), one.entry) for one in found if one.stop < len(prefix))
        return any(not any(folded(text).startswith(rest) for text in entry.replacements) for rest, entry in whole)
