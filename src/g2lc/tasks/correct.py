"""The task `correct`: the source with its errors mended. Text that is right comes back as it is."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from g2lc.constraints.constraint import Violation
from g2lc.constraints.draft_rules import Style
from g2lc.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.tasks.flaws import new_numbers
from g2lc.tasks.task import Task
from g2lc.text.differences import Difference, differences
from g2lc.text.english.confusions import correction_candidates
from g2lc.text.english.error_kinds import error_kind
from g2lc.text.english.spelling import is_slip
from g2lc.text.sentence import Sentence, closing


def _style(request: Request, keep: Collection[str]) -> Style:
    """The first capital and the last mark may be wrong too, so nothing is imposed."""
    return Style(capital=False, keeps_case=False, endings=tuple(dict.fromkeys([closing(request.source) or ".", ""])))


def _keeping(request: Request, keep: Collection[str]) -> Request:
    kept, first = with_facts(request, keep), Sentence(request.source).bare[0]
    return replace(kept, kept=tuple(group for group in kept.kept if group != (first,) or not is_slip(first)))


def _needless_changes(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield a violation for each change that corrects no error, and so may change what the source says."""
    source = request.sentence

    def is_needless(change: Difference) -> bool:
        return error_kind(source.bare[change.old], text.bare[change.new], source.bare[: change.old.start]) is None

    needless = [word for word in differences(source, text, singly=True) if is_needless(word)]
    for run in filter(is_needless, differences(source, text, singly=False)):
        if any(run.new.start <= word.new.start <= run.new.stop for word in needless):
            yield Violation("source", f"it changes {' '.join(source.bare[run.old])!r}, which is no error")


CORRECT = Task(
    name="correct",
    summary="mend a text's errors with the fewest edits",
    main_field="source",
    metrics=("gleu", "unchanged", "nll", "unknown", "loss"),
    reports_changes=True,
    style=_style,
    keeping=_keeping,
    flaws=new_numbers,
    draft_flaws=_needless_changes,
    variants=correction_candidates,
)
