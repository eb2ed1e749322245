"""All the constraints of a request, as one."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from g2lc.constraints.affixes import Affixes
from g2lc.constraints.avoid import Avoid
from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.glossary_terms import GlossaryTerms
from g2lc.constraints.keywords import Keywords
from g2lc.constraints.length import LengthBounds
from g2lc.constraints.source_atoms import SourceAtoms
from g2lc.request import Request


class Matcher:
    """The conjunction of a request's constraints. Raises `RequestError` if they contradict each other on their face.

    `opens_text` is false for the later sentences of a source. With `prose`, which gives a text without its markup,
    words are looked for there: a keyword counts inside emphasis, and a ban does not reach into a URL or code.
    """

    def __init__(self, request: Request, opens_text: bool = True, prose: Callable[[str], str] | None = None) -> None:
        self.request = request
        self._prose = prose or str
        atoms = SourceAtoms.of(request)
        self.avoid = Avoid(request.avoid, request.inflect, "" if request.writes_freely else request.source, atoms)
        self.keywords = Keywords(request, self.avoid, opens_text)
        affixes = Affixes(request.prefix, request.suffix, self.avoid)
        self.words = LengthBounds.in_words(request)
        self.lengths = LengthBounds.of(request)
        self._bans: list[RequestConstraint] = [self.avoid]
        if request.glossary:
            self._bans.append(GlossaryTerms(request.glossary, request.inflect, self._left, atoms))
        self._of_the_whole: list[RequestConstraint] = [affixes, *self.lengths]
        self.constraints = [self.keywords, *self._bans, *self._of_the_whole]

    def _left(self) -> str:
        """Return the text whose terms are meant to stay: a source to revise, which has had its glossary applied."""
        return self._prose(self.request.source if self.request.revises else "")

    def violations(self, text: str) -> Iterator[Violation]:
        """Yield each way in which a finished text breaks a constraint. Spans are places in the prose."""
        has_word_rules = self.keywords.items or self.request.avoid or self.request.glossary
        prose = self._prose(text) if has_word_rules else text
        for missing in self.keywords.violations(prose):
            if prose == text or missing in self.keywords.violations(text):
                yield missing
        for constraint in self._bans:
            yield from constraint.violations(prose)
        for constraint in (*self._of_the_whole, *self.request.rules):
            yield from constraint.violations(text)

    def allows(self, text: str) -> bool:
        """Return whether a finished text obeys every constraint."""
        return next(self.violations(text), None) is None

    def rules_out(self, prefix: str) -> bool:
        """Return whether no text with this start can obey."""
        return any(constraint.rules_out(prefix) for constraint in (*self.constraints, *self.request.rules))

    def too_long(self, text: str) -> bool:
        """Return whether a text is past an upper bound on its length."""
        return any(bounds.rules_out(text) for bounds in self.lengths)

    def share(self, sentences: Sequence[str]) -> list[Request]:
        """Return a request for each sentence of the source, with its part of every constraint."""
        shares = zip(sentences, *(constraint.share(sentences) for constraint in self.constraints), strict=True)
        return [replace(self.request, source=sentence, **ChainMap(*parts)) for sentence, *parts in shares]
