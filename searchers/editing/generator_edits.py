"""Edits that are suggested: by a generator's own free answer, by the quick terms, and by the models' doubts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from g2lc.objectives.terms.correction import Edits
from g2lc.objectives.terms.likelihood import Generator
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.speculative import PromptLookupDecoder
from g2lc.searchers.editing.edit import Edit
from g2lc.searchers.editing.grammar_edits import grammar_edits
from g2lc.searchers.editing.proposers import diff_edits, variant_edits
from g2lc.searchers.editing.selection import select_edits
from g2lc.text.english.confusions import confusion_set
from g2lc.text.sentence import Sentence

_SPARE_TOKENS = 8
_LONGEST_CUT = 3
_PAIRED = re.compile(r'["“”()\[\]]')
_ROUNDS = 2  # of variants, since neighbours are mended one at a time


async def with_suggestions(
    problem: Problem, source: Sentence, pooled: bool, variants: int | None, doubts: int
) -> Sentence:
    """Each change must pay for itself. The cost of changing the source at all may be `pooled` among them."""
    draft = best = source
    request, terms = problem.request, problem.objective.terms if pooled else ()

    def entry(sentence: Sentence) -> float:
        text = problem.rules.finish(sentence)
        return sum(
            t.weight_for(request) * t.term.first_edit_cost(request, text) for t in terms if isinstance(t.term, Edits)
        )

    async def improve(edits: Sequence[Edit]) -> bool:
        """First the edits that bring no such cost. They change word for word, so the others still fit."""
        nonlocal draft, best
        before, by_slack = draft, defaultdict[float, list[Edit]](list)
        for edit in edits:
            if not _parts_marks(draft, edit):
                by_slack[max(0.0, entry(edit.on(draft)) - entry(draft))].append(edit)
        for slack in sorted(by_slack):
            gain = await select_edits(problem, draft, by_slack[slack], {draft, source}, slack)
            draft = gain.draft or draft
            if problem.scored[draft] < problem.scored[best]:
                problem.record(0, gain.action, gain.position, True, best := draft)
        return draft != before

    await improve(list(_suggested_edits(source, await suggestion(problem))))
    for _ in range(_ROUNDS):
        if not await improve(await variant_edits(problem, draft, list(_wanted_variants(problem, draft)), variants)):
            break
    await improve(await grammar_edits(problem, draft, doubts))
    if draft != best:  # its changes did not pay together, but those that bring no such cost still may
        found, draft = diff_edits(best, [draft], range(len(best) + 1)), best
        await improve([edit for edit in found if entry(edit.on(best)) == entry(best)])
    return best


def _parts_marks(draft: Sentence, edit: Edit) -> bool:
    """Models know the end of "Inc.," as one token. Read word by word, its comma always looks wrong to them."""
    return edit.on(draft).text.count(".,") < draft.text.count(".,")


def _suggested_edits(draft: Sentence, suggestion: Sentence | None) -> Iterator[Edit]:
    """All its changes but those to quotes and brackets, and long cuts, which come of its stopping short."""
    for edit in diff_edits(draft, [suggestion] if suggestion else [], range(len(draft) + 1)):
        old, new = (_PAIRED.findall("".join(words)) for words in (draft.bare[edit.start : edit.stop], edit.words))
        if old == new and edit.stop - edit.start - len(edit.words) <= _LONGEST_CUT:
            yield edit


def _wanted_variants(problem: Problem, draft: Sentence) -> Iterator[int]:
    """The places where the quick terms alone gain by a respelling."""

    def quick(sentence: Sentence) -> float:
        return problem.objective.quick_loss(problem.request, problem.rules.finish(sentence))

    now = quick(draft)
    for place in problem.rules.editable(draft):
        others = [
            word for word in problem.variants(draft.bare[place])[:1] if word not in confusion_set(draft.bare[place])
        ]
        if any(quick(draft.splice(place, place + 1, [word])) < now for word in others):
            yield place


async def suggestion(problem: Problem) -> Sentence | None:
    """The lead's greedy answer as a draft, if the lead is a generator."""
    lead = problem.objective.proposal_term
    if not isinstance(lead, Generator):
        return None
    prompt, source = lead.prompt(problem.request), lead.model.encode(problem.start).ids
    lead.model.check_length(prompt, len(source))
    longest = min(len(source) * 5 // 4 + _SPARE_TOKENS, lead.model.max_new_tokens(prompt))
    (text,) = await ask(PromptLookupDecoder(lead.model), [(prompt, source, longest)])
    problem.evaluations += 1
    return problem.rules.draft(text) if text else None
