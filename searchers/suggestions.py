"""A prompted generator's own answer, written with no constraint. It is never a result, only a source of edits."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from g2lc.models.forest import ROOT
from g2lc.models.language import LanguageModel
from g2lc.objectives.likelihood import Generator
from g2lc.searchers.batching import ask
from g2lc.searchers.problem import Problem
from g2lc.text.sentence import Sentence

_SPARE_TOKENS = 8


async def suggestion(problem: Problem) -> Sentence | None:
    """The lead's greedy answer as a draft, if the lead is a generator."""
    lead = problem.objective.lead
    if not isinstance(lead, Generator):
        return None
    prompt, tokens = lead.prompt(problem.request), len(lead.model.encode(problem.start).ids)
    lead.model.check_length(prompt, tokens)
    longest = min(tokens * 5 // 4 + _SPARE_TOKENS, lead.model.room(prompt))
    (text,) = await ask(_Greedy(lead.model), [(prompt, longest)])
    problem.evaluations += 1
    return problem.frame.draft(text) if text else None


@dataclass(frozen=True)
class _Greedy:
    model: LanguageModel

    @torch.no_grad()
    def __call__(self, items: Sequence[tuple[str, int]]) -> list[str]:
        model, prompts = self.model, [prompt for prompt, _ in items]
        forest, texts, nodes = model.forest(prompts), [""] * len(items), 0
        live = [(row, ROOT, model.start(prompt)) for row, prompt in enumerate(prompts)]
        for step in range(1, max(longest for _, longest in items) + 1):
            if not live:
                break
            rows, parents, tokens = zip(*live, strict=True)
            best = model.log_probs(forest.grow(rows, parents, model.embedding(model.tensor(tokens)))).argmax(1)
            live = []
            for node, (row, token) in enumerate(zip(rows, best.tolist(), strict=True), nodes):
                text = "" if token == model.end else model.text(prompts[row], token)
                texts[row] += text.partition("\n")[0]
                live += [(row, node, token)] if text and "\n" not in text and step < items[row][1] else []
            nodes += len(rows)
        return [text.strip() for text in texts]
