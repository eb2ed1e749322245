"""A writer's answers, cut down to the changes that a revision or a correction needs."""

from collections.abc import Sequence

from g2lc.searchers.core.problem import Problem
from g2lc.text.differences import Difference, differences, with_differences
from g2lc.text.sentence import Sentence


def as_revisions(problem: Problem, answers: Sequence[Sentence]) -> list[Sentence]:
    """Return the writer's answers with just the changes that are needed, where the fewest edits are the aim.

    The answers as written compete too, unless every violation of the source has a place, as a ban has. Those
    of a cut are taken as written, and so are those for a function `toward`, which no one change may satisfy.
    """
    request = problem.request
    if not problem.segment.minimal or request.wish or problem.rules.matcher.too_long(request.source):
        return list(answers)
    source = problem.segment.seeds[0]
    violations = problem.rules.violations(source)
    is_local = problem.request.revises and violations and all(one.span for one in violations)
    trimmed = [_with_needed_changes(problem, source, answer) for answer in answers]
    return trimmed if is_local else [*trimmed, *answers]


def _with_needed_changes(problem: Problem, source: Sentence, answer: Sentence) -> Sentence:
    """Return the source with some of the answer's changes, since a writer also tidies what nobody asked it to.

    A revision takes the changes to words, and only those at its violations where these have places, or those that
    bring in a keyword. A correction takes each change that breaks no rule.
    """
    rules, revises = problem.rules, problem.request.revises
    violations = rules.violations(source)
    spans = [rules.positions(source, one.span) if one.span else range(len(source)) for one in violations]
    lacks_only_keywords = bool(violations) and all(one.field == "keywords" for one in violations)
    taken: list[Difference] = []
    for difference in differences(source, answer, singly=not revises):
        before = with_differences(source, answer, taken)
        changed = with_differences(source, answer, [*taken, difference])
        if revises:
            old = difference.old
            is_near = not spans or any(old.start <= span.stop and span.start <= old.stop for span in spans)
            is_needed = is_near and changed.wording != before.wording
            if lacks_only_keywords:
                is_needed = len(rules.violations(changed)) < len(rules.violations(before))
        else:
            is_needed = len(rules.violations(changed)) <= len(rules.violations(before))
        if is_needed:
            taken.append(difference)
    return with_differences(source, answer, taken)
