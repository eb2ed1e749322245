"""Where a document has a glossary's term or a banned phrase. This takes no model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from g2lc.constraints.avoid import Avoid
from g2lc.documents.document import Document
from g2lc.documents.prose import Prose
from g2lc.glossary.entries import Entry, Occurrence
from g2lc.glossary.glossary import corrects_case
from g2lc.request import Request
from g2lc.style.setting import Context, Exemption, Setting
from g2lc.support.pausing import with_pauses
from g2lc.text.markup import Span
from g2lc.text.sentence import capitalised

Markup = Callable[[str], Sequence[Span]]  # the inline markup of a passage


@dataclass(frozen=True)
class Find:
    """A term or a banned phrase, from `start` to `end` of the source. One with an `exemption` breaks no rule."""

    start: int
    end: int
    rule: str
    setting: Setting
    passage: int
    prose: Prose = field(compare=False)
    entry: Entry | None = None  # None for a phrase of `avoid`
    inflected: int | None = None
    exemption: Exemption | None = None

    @property
    def text(self) -> str:
        """As a reader sees it."""
        return " ".join(self.setting.written.split())

    @property
    def replacements(self) -> tuple[str, ...]:
        return self.entry.replacements if self.entry else ()


def finds_in(document: Document, request: Request, markup: Markup) -> list[Find]:
    """In the order of the source."""
    avoid, found = Avoid(request.avoid, request.inflect), list[Find]()
    for number, passage in enumerate(with_pauses(document.passages) if request.avoid or request.glossary else ()):
        prose = Prose(passage.excerpt, markup(passage.excerpt.text))
        context = Context(prose, is_plain=not document.format.parses_inline)
        glossary, text = request.glossary, context.text
        terms = glossary.occurrences(text, request.inflect, is_heading=passage.is_heading) if glossary else ()
        found += [*_terms(context, number, terms), *_bans(context, number, avoid)]
    return sorted(found, key=lambda find: find.start)


def _spans_lines(context: Context, start: int, stop: int) -> bool:
    """Whether the words only seem a phrase, as the end of one line and the start of the next."""
    return "\n" in context.text[start:stop] and context.sentence_at(start)[1] < stop


def _bans(context: Context, passage: int, avoid: Avoid) -> Iterator[Find]:
    prose = context.prose
    for start, stop, phrase in with_pauses(avoid.spans(context.text)):
        if not (prose.is_in_atom(start) or prose.is_in_atom(stop - 1) or _spans_lines(context, start, stop)):
            yield Find(
                *prose.source_span(start, stop), f"avoid: {phrase}", context.setting(start, stop), passage, prose
            )


def _terms(context: Context, passage: int, occurrences: Sequence[Occurrence]) -> Iterator[Find]:
    prose = context.prose
    for start, stop, entry, inflected in with_pauses(occurrences):
        setting = context.setting(start, stop)
        is_only_first = setting.opens and setting.written in map(capitalised, entry.replacements)
        if not (is_only_first or _spans_lines(context, start, stop)):
            exemption = _exemption(context, setting, entry)
            yield Find(
                *prose.source_span(start, stop), entry.rule, setting, passage, prose, entry, inflected, exemption
            )


def _exemption(context: Context, setting: Setting, entry: Entry) -> Exemption | None:
    start, stop = setting.offset + setting.start, setting.offset + setting.stop
    if context.prose.is_in_atom(start) or context.prose.is_in_atom(stop - 1) or setting.is_identifier:
        return "identifier"
    if context.is_quoted(start, stop):
        return "quoted speech"
    return "name" if entry.term.islower() and not corrects_case(entry) and setting.name() == "sure" else None
