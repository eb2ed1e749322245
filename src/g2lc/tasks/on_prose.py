"""A rewrite of a whole file: it is planned on the file's prose alone, and the result is spliced back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from g2lc.constraints.length import LengthBounds, bounds_less
from g2lc.constraints.matcher import Matcher
from g2lc.documents.document import Document
from g2lc.documents.flat import flattened, rewritten
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.tasks.plan import Plan, Written


def on_flat_text(document: Document, request: Request) -> Request:
    """Return the request with the document's flattened text as its source.

    A limit on length is for the whole file, so what the markup takes up is subtracted from it.
    """
    flat = flattened(document).text
    bounds = bounds_less(request, lambda count: count(document.source) - count(flat))
    return replace(request, source=flat, **bounds)


def plan_on_prose(document: Document, request: Request, planner: Callable[[Request], Plan]) -> Plan:
    """Return the planner's plan for the document's flattened text. Its result is written into the document."""
    plan = planner(on_flat_text(document, request))
    return replace(plan, written=partial(_written, document, request, plan.matcher))


def _written(document: Document, request: Request, matcher: Matcher, text: str) -> Written:
    """Return the document for a rewrite of its flattened text, on which the matcher's rules are.

    A passage whose rewrite would harm the markup stays as it was. Raises `RequestError` if a rule is then broken.
    """
    if text == matcher.request.source:
        return Written(document.source, ())
    amended = rewritten(document, text)
    output = amended.document.source
    refusals = list(amended.refused.values())

    wrong_lengths = [one.message for bounds in LengthBounds.of(request) for one in bounds.violations(output)]
    if wrong_lengths or (refusals and not matcher.allows(flattened(amended.document).text)):
        cause = refusals[0] if refusals else wrong_lengths[0]
        raise RequestError(f"no text was found that obeys: {cause}", "source")

    caveat = f"{len(refusals)} of the passages are unchanged: {refusals[0]}" if refusals else None
    return Written(output, tuple(amended.changes), caveat=caveat)
