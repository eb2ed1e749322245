"""The constraint that a text holds none of a glossary's terms."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.source_atoms import SourceAtoms
from g2lc.glossary.glossary import Glossary
from g2lc.text.sentence import folded


class GlossaryTerms(RequestConstraint):
    """No term of the glossary is in the text more often than in what `left` gives: those that were left on purpose."""

    def __init__(self, glossary: Glossary, inflect: bool, left: Callable[[], str], atoms: SourceAtoms) -> None:
        self._atoms = atoms
        self._glossary = glossary
        self._inflect = inflect
        self._left = left

    @cached_property
    def _allowance(self) -> Counter[str]:
        """How often the term of each rule may occur."""
        return Counter(found.entry.rule for found in self._glossary.occurrences(self._left(), self._inflect))

    def violations(self, text: str) -> Iterator[Violation]:
        """Yield a violation for each term past its allowance."""
        seen = Counter[str]()
        for start, stop, entry, _ in self._glossary.occurrences(self._atoms.blanked(text), self._inflect):
            seen[entry.rule] += 1
            if seen[entry.rule] > self._allowance[entry.rule]:
                yield Violation("glossary", f"it holds the term {entry.term!r} ({entry.place})", (start, stop))

    def rules_out(self, prefix: str) -> bool:
        """Return whether the start of a text holds a whole term, which cannot grow into one of its replacements."""
        if self._allowance:
            return False
        prefix = self._atoms.blanked(self._atoms.finished(prefix))
        for found in self._glossary.occurrences(prefix, self._inflect):
            rest = folded(prefix[found.start :])
            may_grow = any(folded(replacement).startswith(rest) for replacement in found.entry.replacements)
            if found.stop < len(prefix) and not may_grow:
                return True
        return False
