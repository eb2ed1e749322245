"""Where a source breaks a request. This takes no model."""

from dataclasses import replace

from g2lc.request import Request
from g2lc.result import ReportedViolation
from g2lc.style.finding import violations_in
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.on_prose import on_flat_text
from g2lc.tasks.segments import whole_matcher


def violations_of_the_whole(keeping: Keeping, request: Request) -> list[ReportedViolation]:
    """Return the violations of the rules that are about no one place, such as a length or a keyword."""
    matcher = whole_matcher(keeping, replace(request, avoid=(), glossary=None))
    found = []
    for violation in matcher.violations(request.source):
        label = f"{violation.field}: "
        found.append(ReportedViolation(0, "", label + violation.message.removeprefix(label)))
    return found


def violations(keeping: Keeping, request: Request) -> list[ReportedViolation]:
    """Return each way in which the source breaks the request, but for `toward`, which takes a model."""
    keeping = keeping.of_format(request.format)
    document = keeping.parse(request.source)
    found = violations_of_the_whole(keeping, on_flat_text(document, request))
    for find in violations_in(document, request, keeping.markup):
        found.append(ReportedViolation(find.start, request.source[find.start : find.end], find.rule))
    return found
