"""Edits that a prompted generator suggests by writing its own answer."""

import re
from collections.abc import Sequence

from g2lc.objectives.terms.likelihood import Generator
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.speculative import PromptLookupDecoder
from g2lc.searchers.editing.edit import Edit, diff_edits
from g2lc.text.sentence import Sentence

_SPARE_TOKENS = 8
_LONGEST_CUT = 3
_PAIRED = re.compile(r'["“”()\[\]]')


class GeneratorProposer:
    """The changes in a generator's own greedy answer, but those to quotes and brackets, and long cuts.

    A long cut mostly comes of its stopping short.
    """

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        answer, edits = await suggestion(problem), []
        for edit in diff_edits(draft, [answer] if answer else [], range(len(draft) + 1)):
            old, new = (_PAIRED.findall("".join(words)) for words in (draft.bare[edit.start : edit.stop], edit.words))
            if old == new and edit.stop - edit.start - len(edit.words) <= _LONGEST_CUT:
                edits.append(edit)
        return edits


async def suggestion(problem: Problem, like: Sentence | None = None) -> Sentence | None:
    """The proposal model's greedy answer as a draft, if that is a generator. It should be much `like` a draft."""
    term = problem.objective.proposal_term
    if not isinstance(term, Generator):
        return None
    prompt, source = term.prompt(problem.request), term.model.encode(like or problem.start).ids
    term.model.check_length(prompt, len(source))
    longest = min(len(source) * 5 // 4 + _SPARE_TOKENS, term.model.max_new_tokens(prompt))
    (text,) = await ask(PromptLookupDecoder(term.model), [(prompt, source, longest)])
    problem.evaluations += 1
    return problem.rules.draft(text) if text else None
