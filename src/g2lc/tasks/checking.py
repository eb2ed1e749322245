"""Where a source breaks a request. This takes no model."""

from dataclasses import replace

from g2lc.request import Request
from g2lc.result import ReportedViolation
from g2lc.style.finding import finds_in
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.on_prose import on_flat_text
from g2lc.tasks.plan import whole_matcher


def violations_of_the_whole(keeping: Keeping, request: Request) -> list[ReportedViolation]:
    """The violations of the rules that are about no one place."""
    found = whole_matcher(keeping, replace(request, avoid=(), glossary=None)).violations(request.source)
    return [ReportedViolation(0, "", f"{one.field}: {one.message.removeprefix(f'{one.field}: ')}") for one in found]


def violations(keeping: Keeping, request: Request) -> list[ReportedViolation]:
    """Each way in which the source breaks the request, but for its label, which takes a model."""
    keeping = keeping.of_format(request.format)
    document = keeping.parse(request.source)
    finds = (find for find in finds_in(document, request, keeping.markup) if not find.exemption)
    local = (ReportedViolation(find.start, request.source[find.start : find.end], find.rule) for find in finds)
    return [*violations_of_the_whole(keeping, on_flat_text(document, request)), *local]
