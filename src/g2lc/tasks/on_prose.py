"""A rewrite of a whole file: it is planned on the file's prose alone, and the result is spliced back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from g2lc.constraints.length import LengthBounds, bounds_less
from g2lc.documents.document import Document
from g2lc.documents.flat import flattened, rewritten
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.tasks.plan import Plan, Written


def on_flat_text(document: Document, request: Request) -> Request:
    """The request on the document's flat text. A length is that of the whole file, so the markup's share comes off."""
    flat = flattened(document).text
    return replace(request, source=flat, **bounds_less(request, lambda count: count(document.source) - count(flat)))


def plan_on_prose(document: Document, request: Request, planner: Callable[[Request], Plan]) -> Plan:
    """The `planner` gets the request on the flat text."""
    plan = planner(on_flat_text(document, request))
    return replace(plan, written=partial(_written, document, request, plan))


def _written(document: Document, request: Request, plan: Plan, text: str) -> Written:
    if text == plan.matcher.request.source:
        return Written(document.source, ())
    new, changes, refused = rewritten(document, text)
    broken = [one for bounds in LengthBounds.of(request) for one in bounds.violations(new.source)]
    if broken or (refused and not plan.matcher.allows(flattened(new).text)):
        cause = next(iter(refused.values()), None) or broken[0].message
        raise RequestError(f"no text was found that obeys: {cause}", "source")
    caveat = f"{len(refused)} of the passages are unchanged: {next(iter(refused.values()))}" if refused else None
    return Written(new.source, tuple(changes), caveat=caveat)
