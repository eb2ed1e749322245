"""The differences between a source and a writer's answer, so that some can be taken and others left."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from g2lc.searchers.core.problem import Problem
from g2lc.text.sentence import Sentence, straightened


class Difference(NamedTuple):
    """The positions of some words of the source, and of those that the answer has in their place."""

    old: slice
    new: slice


def differences(source: Sentence, answer: Sentence, singly: bool) -> list[Difference]:
    """Return the differences from left to right. With `singly`, a run that changes word for word is split up."""
    old_words, new_words = list(map(straightened, source.bare)), list(map(straightened, answer.bare))
    found = []
    for tag, start, stop, first, last in SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if singly and stop - start == last - first:
            pairs = zip(range(start, stop), range(first, last), strict=True)
            found += [Difference(slice(old, old + 1), slice(new, new + 1)) for old, new in pairs]
        else:
            found.append(Difference(slice(start, stop), slice(first, last)))
    return found


def with_differences(source: Sentence, answer: Sentence, taken: Sequence[Difference]) -> Sentence:
    """Return the source with these of the answer's differences."""
    words = list(source.words)
    for old, new in sorted(taken, key=lambda difference: (-difference.old.start, -difference.new.start)):
        words[old] = answer.words[new]
    text = ""
    for word in words:
        needs_a_space = word[0].isalnum() and text[-1:].isalnum()  # a first word that has moved further in
        text += f" {word}" if needs_a_space else word
    return Sentence(text.strip())


def as_revisions(problem: Problem, answers: Sequence[Sentence]) -> list[Sentence]:
    """Return the writer's answers with just the changes that are needed, where the fewest edits are the aim.

    The answers as written compete too, unless every violation of the source has a place, as a ban has. Those
    of a cut are taken as written.
    """
    if not problem.segment.minimal or problem.rules.matcher.too_long(problem.request.source):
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
