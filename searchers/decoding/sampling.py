"""Sampling a generator's own answers, each with another opening. The model ends each one, so each is whole."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch

from g2lc.models.language_model import LanguageModel, NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.models.tree_decoder import ROOT
from g2lc.objectives.terms.likelihood import Generator
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import STOPS, Sentence

_TOP_K = 12
_TEMPERATURE = 0.6
_APART = 2.5  # nats against a token, that one other sample has taken after the same start; more if many have
_MARGIN = 5.0  # nats behind the likeliest token, past which none is drawn
_SPARE_TOKENS = 8
_AT_ONCE = 96  # samples


class Sampling(NamedTuple):
    """What one row asks of the sampler. `taken` counts the starts that its samples have had, and is updated."""

    prompt: str
    size: int
    longest: int  # tokens
    random: random.Random
    rules_out: Callable[[str], bool]
    taken: Counter[tuple[int, ...]]
    one_line: bool = True  # whether a line break ends a text


@dataclass
class _Branch:
    row: int
    samples: int  # that have come this way
    token: int
    parent: int = ROOT
    path: tuple[int, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Sampler:
    """Draws samples down a prefix tree, so that what they share is read once."""

    model: LanguageModel
    defer = True

    def __call__(self, items: Sequence[Sampling]) -> list[list[str]]:
        """For each row, the different texts that the model brought to an end."""
        size = max(1, _AT_ONCE // max(item.size for item in items))
        return [texts for at in range(0, len(items), size) for texts in self._sample(items[at : at + size])]

    @torch.no_grad()
    def _sample(self, items: Sequence[Sampling]) -> list[list[str]]:
        model, first, found = self.model, 0, [list[str]() for _ in items]
        decoder, ends = model.decoder([item.prompt for item in items]), [] if model.end is None else [model.end]
        live = [_Branch(row, item.size, model.start(item.prompt)) for row, item in enumerate(items)]
        while live:
            vectors = model.embedding(model.tensor([branch.token for branch in live]))
            features = decoder.extend([b.row for b in live], [b.parent for b in live], vectors)
            offers = model.next_tokens(features, [(Boundary.ANY, ends)] * len(live), _TOP_K)
            branches, live = live, []
            for node, (branch, offer) in enumerate(zip(branches, offers, strict=True), first):
                item = items[branch.row]
                for token, samples in self._draw(item, branch, offer, ends).items():
                    piece = "" if token == model.end else model.text(item.prompt, token)
                    if token == model.end or (item.one_line and "\n" in piece):
                        found[branch.row].append((branch.text + piece.partition("\n")[0]).strip())
                    elif len(branch.path) < item.longest and not item.rules_out((branch.text + piece).lstrip()):
                        live.append(
                            _Branch(branch.row, samples, token, node, (*branch.path, token), branch.text + piece)
                        )
            first += len(branches)
        return [[text for text in dict.fromkeys(texts) if text and "\ufffd" not in text] for texts in found]

    @staticmethod
    def _draw(item: Sampling, branch: _Branch, offer: NextTokens, ends: Sequence[int]) -> Counter[int]:
        scores = dict(zip((*offer.tokens, *ends), (*offer.scores, *offer.asked), strict=True))
        best, drawn = max(scores.values()), Counter[int]()
        tokens = [token for token, score in scores.items() if score > best - _MARGIN]
        for _ in range(branch.samples):
            apart = [scores[t] - _APART * math.log2(1 + item.taken[*branch.path, t]) for t in tokens]
            (token,) = item.random.choices(tokens, [math.exp((score - max(apart)) / _TEMPERATURE) for score in apart])
            drawn[token] += 1
            item.taken[*branch.path, token] += 1
        return drawn


async def sample(
    problem: Problem, model: LanguageModel, prompt: str, count: int, longest: int, one_line: bool = True
) -> list[str]:
    """Whole answers to a prompt. A later call for the same problem shuns the ways that the earlier ones took."""
    matcher, longest = problem.rules.matcher, min(longest, model.max_new_tokens(prompt) - 1)

    def rules_out(text: str) -> bool:
        return matcher.rules_out(text) or matcher.too_long(text.rstrip(STOPS))

    problem.evaluations += count
    asked = Sampling(prompt, count, longest, problem.random, rules_out, problem.sampled, one_line)
    return (await ask(Sampler(model), [asked]))[0]


async def sample_rewordings(problem: Problem, count: int) -> list[Sentence]:
    """The scored drafts among a chat model's rewordings of the source, best first. They start and end as it does.

    The source stands in where none obeys but it does, and several options are wanted: a beam would force poor ones.
    """
    term, rules = problem.objective.proposal_term, problem.rules
    if not isinstance(term, Generator) or (writer := term.for_options) is None:
        return []
    longest = 2 * len(writer.model.encode(problem.start).ids) + _SPARE_TOKENS
    texts = await sample(problem, writer.model, writer.prompt(problem.request), count, longest)
    loose = STOPS if rules.endings == ("",) else ".!" if rules.endings in ((".",), ("!",)) else ""
    texts = [text.rstrip(loose) + rules.endings[0] if text[1:].endswith(tuple(loose)) else text for text in texts]
    for form in rules.forms:  # a keyword is spelt as it was given, whatever case the model prefers
        pattern = re.compile(rf"(?<= ){re.escape(form)}(?!\w)", re.IGNORECASE)
        texts = [text if form in text else form.join(pattern.split(text, 1)) for text in texts]
    drafts = [rules.draft(text) for text in texts]
    if not rules.capital:
        drafts = [draft if draft.text.startswith(rules.forms) else uncapitalised(draft) for draft in drafts]
    source = problem.request.sentence.wording
    drafts = [draft for draft in drafts if rules.allows(draft) and draft.wording != source]
    if not drafts and problem.request.n_best > 1 and problem.objective.guard and problem.start.wording == source:
        drafts = [problem.start]
    return await problem.ranked(drafts)
