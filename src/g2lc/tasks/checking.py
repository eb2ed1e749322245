"""Where a source breaks a request. This takes no model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain

from g2lc.constraints.avoid import Avoid
from g2lc.constraints.request import Request
from g2lc.result import ReportedViolation
from g2lc.tasks.plan import Keeping, whole_matcher


def _in_sentence(
    keeping: Keeping, request: Request, avoid: Avoid, sentence: str, offset: int
) -> list[ReportedViolation]:
    view = keeping.view(sentence, lambda atom: True)
    terms = request.glossary.occurrences(view.plain, request.inflect) if request.glossary else ()
    spans = {(one.start, one.stop): one.entry.rule for one in terms}
    spans = {(start, stop): f"avoid: {phrase}" for start, stop, phrase in avoid.spans(view.plain)} | spans
    places = ((view.place(start), view.place(stop - 1) + 1, rule) for (start, stop), rule in sorted(spans.items()))
    return [ReportedViolation(offset + start, sentence[start:stop], rule) for start, stop, rule in places]


def violations_of_the_whole(keeping: Keeping, request: Request) -> list[ReportedViolation]:
    """The violations of the rules that are about no one place."""
    found = whole_matcher(keeping, replace(request, avoid=(), glossary=None)).violations(request.source)
    return [ReportedViolation(0, "", f"{one.field}: {one.message.removeprefix(f'{one.field}: ')}") for one in found]


def violations_by_sentence(
    keeping: Keeping, request: Request, sentences: Sequence[str], spaces: Sequence[str]
) -> list[list[ReportedViolation]]:
    """For each sentence, its banned words and glossary terms, with their places in the source."""
    avoid, ends = (
        Avoid(request.avoid, request.inflect),
        accumulate(len(a + b) for a, b in zip(spaces, sentences, strict=False)),
    )
    return [
        _in_sentence(keeping, request, avoid, text, end - len(text)) for text, end in zip(sentences, ends, strict=True)
    ]


def violations(keeping: Keeping, request: Request) -> list[ReportedViolation]:
    """Each way in which the source breaks the request, but for its label, which takes a model."""
    local = violations_by_sentence(keeping, request, *keeping.split(request.source))
    return [*violations_of_the_whole(keeping, request), *chain.from_iterable(local)]
