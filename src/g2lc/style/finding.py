"""The first stage of a revision, and all of `check`: where a document has a glossary's term or a banned phrase."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Protocol

from g2lc.constraints.avoid import Avoid
from g2lc.documents.document import Document, Passage
from g2lc.documents.excerpt import Excerpt
from g2lc.glossary.entries import Entry, Occurrence
from g2lc.glossary.glossary import Glossary
from g2lc.style.exemptions import ANOTHER_PART_OF_SPEECH, Exemption, exemption_of
from g2lc.style.setting import Context, Setting
from g2lc.support.pausing import with_pauses
from g2lc.text.markup import Span
from g2lc.text.sentence import capitalised, folded

Markup = Callable[[str], Sequence[Span]]  # gives the inline markup of a passage


class WordRules(Protocol):
    """The rules about single words and phrases. A request has them, and so does a rules file."""

    @property
    def glossary(self) -> Glossary | None: ...

    @property
    def avoid(self) -> tuple[str, ...]: ...

    @property
    def inflect(self) -> bool: ...


@dataclass(frozen=True)
class Find:
    """A term or a banned phrase, from `start` to `end` of the source."""

    start: int
    end: int
    rule: str
    term: str  # as the rule has it
    setting: Setting
    passage: int  # the index of its passage in the document
    prose: Excerpt = field(compare=False)
    entry: Entry | None = None  # None for a phrase of `avoid`
    inflected: int | None = None  # the index of the word that is inflected, if one is
    exemption: Exemption | None = None  # why the rule does not apply here, if it does not
    is_excused: bool = False  # whether a `g2lc: ignore TERM` comment allows it
    fallback: "Find | None" = None  # the term under its next entry, should it not be this one's part of speech

    @property
    def text(self) -> str:
        """The words as a reader sees them."""
        return " ".join(self.setting.written.split())

    @property
    def replacements(self) -> tuple[str, ...]:
        """What the glossary would write instead. A ban has none."""
        return self.entry.replacements if self.entry else ()

    @property
    def is_violation(self) -> bool:
        """Whether it breaks its rule, as far as can be told without a model."""
        return not (self.exemption or self.is_excused)


def finds_in(document: Document, rules: WordRules, markup: Markup) -> list[Find]:
    """Return every term and banned phrase in the document's prose, in the order of the source."""
    if not (rules.avoid or rules.glossary):
        return []
    avoid = Avoid(rules.avoid, rules.inflect)
    finds: list[Find] = []
    for number, passage in enumerate(with_pauses(document.passages)):
        prose = passage.excerpt.without_markup(markup(passage.excerpt.text))
        context = Context(prose, is_plain=not document.format.parses_inline)
        finder = _PassageFinder(document.source, number, passage, context)
        if rules.glossary:
            finds.extend(finder.terms(rules.glossary, rules.inflect))
        finds.extend(finder.bans(avoid))
    return sorted(finds, key=lambda find: find.start)


def violations_in(document: Document, rules: WordRules, markup: Markup) -> list[Find]:
    """Return the finds that break a rule, in the order of the source."""
    return [find for find in finds_in(document, rules, markup) if find.is_violation]


@dataclass(frozen=True)
class _PassageFinder:
    """Finds the terms and the bans of one passage."""

    source: str  # of the whole document
    number: int
    passage: Passage
    context: Context

    def terms(self, glossary: Glossary, inflect: bool) -> Iterator[Find]:
        """Yield a find for each of the glossary's terms in the passage."""
        occurrences = glossary.occurrences(self.context.text, inflect, block=self.passage.kind)
        for (start, stop), same_place in groupby(with_pauses(occurrences), lambda one: (one.start, one.stop)):
            if self._crosses_sentences(start, stop):
                continue
            setting = self.context.setting(start, stop)
            finds = [self._term(one, setting) for one in same_place if not _is_capitalised(setting, one.entry)]
            if finds:
                yield _first_that_may_apply(finds)

    def _term(self, occurrence: Occurrence, setting: Setting) -> Find:
        """Return the find for one entry's term."""
        entry = occurrence.entry
        start, end = self.context.prose.source_span(occurrence.start, occurrence.stop)
        return Find(
            start=start,
            end=end,
            rule=entry.rule,
            term=entry.term,
            setting=setting,
            passage=self.number,
            prose=self.context.prose,
            entry=entry,
            inflected=occurrence.inflected,
            exemption=exemption_of(self.context, setting, entry, self.source, self.passage.kind == "heading"),
            is_excused=self._is_excused(entry.term, setting),
        )

    def bans(self, avoid: Avoid) -> Iterator[Find]:
        """Yield a find for each banned phrase in the passage. A ban holds in names and quotations too."""
        for first, last, phrase in with_pauses(avoid.spans(self.context.text)):
            if self._touches_atom(first, last) or self._crosses_sentences(first, last):
                continue
            setting = self.context.setting(first, last)
            start, end = self.context.prose.source_span(first, last)
            yield Find(
                start=start,
                end=end,
                rule=f"avoid: {phrase}",
                term=phrase,
                setting=setting,
                passage=self.number,
                prose=self.context.prose,
                is_excused=self._is_excused(phrase, setting),
            )

    def _crosses_sentences(self, start: int, stop: int) -> bool:
        """Return True if the words only seem a phrase, as the end of one line and the start of the next."""
        if "\n" not in self.context.text[start:stop]:
            return False
        _, sentence_end = self.context.sentence_at(start)
        return sentence_end < stop

    def _touches_atom(self, start: int, stop: int) -> bool:
        """Return True if the words start or end in code, an address or a placeholder."""
        prose = self.context.prose
        return prose.is_in_atom(start) or prose.is_in_atom(stop - 1)

    def _is_excused(self, term: str, setting: Setting) -> bool:
        """Return True if an ignore comment names the term, as the rule has it or as it is written here."""
        if not self.passage.excused:
            return False
        written = " ".join(setting.written.split())
        return any(folded(name) in (folded(term), folded(written)) for name in self.passage.excused)


def _is_capitalised(setting: Setting, entry: Entry) -> bool:
    """Return True if the words are the entry's replacement already, with a capital for the start of a sentence."""
    return setting.opens and setting.written in map(capitalised, entry.replacements)


def _first_that_may_apply(finds: Sequence[Find]) -> Find:
    """Return one find for the entries of one term, such as a noun's and a verb's. The later ones are its fallback."""
    possible = [find for find in finds if find.exemption != ANOTHER_PART_OF_SPEECH]
    if not possible:
        return finds[0]
    first, *others = possible
    if others:
        return replace(first, fallback=_first_that_may_apply(others))
    return first
