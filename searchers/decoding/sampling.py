"""A writer's own text, greedy or sampled, from nothing or from a given opening. The model ends it, so it is whole.

A step of a large network takes about as long for a few tokens as for one. So a step that has room to spare also reads
guesses from a known text, and takes all that the network would itself have chosen (prompt-lookup speculative decoding).
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch

from g2lc.models.huggingface.packed_decoder import TreeAttentionDecoder
from g2lc.models.language_model import LanguageModel, NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.models.tree_decoder import ROOT

_TOP_K = 12
_APART = 2.5  # nats against a token that one other sample has taken after the same start; more if many have
_MARGIN = 5.0  # nats behind the likeliest token, past which none is drawn
_AT_ONCE = 96  # samples
_FREE_NODES = 8  # that a step reads in the time of one


class Opening(NamedTuple):
    """The tokens that one sample must start with, and a token that may not come next."""

    tokens: tuple[int, ...] = ()
    barred: int | None = None


class Sample(NamedTuple):
    """A text that the model ended, with its tokens, the end among them, and their negative log-likelihood."""

    text: str
    tokens: tuple[int, ...]
    nll: float


@dataclass(frozen=True)
class Sampling:
    """What one row asks of the sampler: a sample for each opening."""

    prompt: str
    openings: Sequence[Opening]
    longest: int  # tokens
    temperature: float = 0.0  # at 0, each takes the likeliest token
    seed: int = 0
    rules_out: Callable[[str, str], bool] = lambda text, token: False  # whether a token may not follow a text
    one_line: bool = True  # whether a line break ends a text
    known: Sequence[int] = ()  # a text that the answer may be much like
    stale: Container[tuple[int, ...]] = ()  # runs of three tokens, each of which costs `fresh` nats
    fresh: float = 0.0
    taken: Counter[tuple[int, ...]] = field(default_factory=Counter)  # the starts of earlier samples; it is updated


@dataclass(frozen=True)
class _Branch:
    """The samples that have had the same tokens so far."""

    row: int
    openings: Sequence[Opening]
    unread: int  # the last token
    parent: int = ROOT
    path: tuple[int, ...] = ()
    nll: float = 0.0

    def due(self, ahead: int = 0) -> list[int]:
        """The tokens that its openings force next, or so many steps later."""
        at = len(self.path) + ahead
        return list(dict.fromkeys(opening.tokens[at] for opening in self.openings if at < len(opening.tokens)))


def _guesses(branch: _Branch, known: Sequence[int], count: int) -> Sequence[int]:
    """The rest of its longest opening, or else what follows its last tokens in the known text."""
    path = branch.path
    if forced := max((opening.tokens[len(path) :] for opening in branch.openings), key=len):
        return forced
    for size in (2, 1):
        last = path[-size:]
        for at in range(len(known)):
            if tuple(known[at : at + len(last)]) == last:
                return known[at + len(last) :][:count]
    return ()


@dataclass(frozen=True)
class Sampler:
    """Draws samples down a prefix tree, so that what they share is read once."""

    model: LanguageModel
    defer = True

    def __call__(self, items: Sequence[Sampling]) -> list[list[Sample]]:
        """For each row, the different samples that the model brought to an end, the likeliest first."""
        size = max(1, _AT_ONCE // max(len(item.openings) for item in items))
        return [found for at in range(0, len(items), size) for found in self._sample(items[at : at + size])]

    @torch.no_grad()
    def _sample(self, items: Sequence[Sampling]) -> list[list[Sample]]:
        model, first, found = self.model, 0, [list[Sample]() for _ in items]
        decoder = model.decoder([item.prompt for item in items])
        live = [_Branch(row, item.openings, model.start(item.prompt)) for row, item in enumerate(items)]
        while live:
            chains = [[branch.unread] for branch in live]
            for branch, chain in zip(live, chains, strict=True) if isinstance(decoder, TreeAttentionDecoder) else ():
                chain += _guesses(branch, items[branch.row].known, max(0, _FREE_NODES // len(live) - 1))
            offers = iter(self._read(decoder.extend, live, chains, first))
            branches, live = live, []
            for branch, chain in zip(branches, chains, strict=True):
                own = [next(offers) for _ in chain]
                live += self._follow(items[branch.row], branch, chain[1:], own, first, found[branch.row])
                first += len(chain)
        return [sorted(samples, key=lambda sample: (sample.nll, sample.tokens)) for samples in found]

    def _read(
        self, extend: Callable[..., torch.Tensor], live: Sequence[_Branch], chains: Sequence[Sequence[int]], first: int
    ) -> list[NextTokens]:
        """What may follow each token of each chain. The end and the forced tokens are always among it."""
        model, rows, parents, asked = self.model, list[int](), list[int](), list[list[int]]()
        for branch, chain in zip(live, chains, strict=True):
            for ahead in range(len(chain)):
                parents.append(first + len(rows) - 1 if ahead else branch.parent)
                rows.append(branch.row)
                asked.append([*branch.due(ahead), *([] if model.end is None else [model.end])])
        features = extend(rows, parents, model.embedding(model.tensor([token for own in chains for token in own])))
        offers = model.next_tokens(features, [(Boundary.ANY, tokens) for tokens in asked], _TOP_K)
        return [
            NextTokens(offer.tokens + tokens, offer.scores + offer.asked, [])
            for offer, tokens in zip(offers, asked, strict=True)
        ]

    def _follow(
        self, item: Sampling, branch: _Branch, guesses: Sequence[int], offers: Sequence[NextTokens], node: int,
        found: list[Sample],
    ) -> Iterator[_Branch]:  # fmt: skip
        """Go along the guesses while some sample takes them. Yields the branches that are still to be read."""
        for ahead, offer in enumerate(offers):
            scores, follower = dict(zip(offer.tokens, offer.scores, strict=True)), None
            for token, openings in self._draw(item, branch, scores).items():
                path, nll = (*branch.path, token), branch.nll - scores[token]
                child = replace(branch, openings=openings, unread=token, parent=node + ahead, path=path, nll=nll)
                if self._ends(item, token):
                    if text := self._text(item, path):
                        found.append(Sample(text, path, nll))
                elif token in guesses[ahead : ahead + 1] and len(path) < item.longest:
                    follower = child
                elif len(path) < item.longest:
                    yield child
            if follower is None:
                return
            branch = follower

    def _ends(self, item: Sampling, token: int) -> bool:
        return token == self.model.end or (item.one_line and "\n" in self.model.text(item.prompt, token))

    def _text(self, item: Sampling, path: Sequence[int]) -> str:
        """Of a finished sample. It is empty if a character is not whole."""
        text = self.model.joined_text(item.prompt, [token for token in path if token != self.model.end])
        return "" if "\ufffd" in text else (text.partition("\n")[0] if item.one_line else text).strip()

    def _draw(self, item: Sampling, branch: _Branch, scores: dict[int, float]) -> dict[int, list[Opening]]:
        """Each sample's next token. The draws depend on the path alone, and not on what was guessed."""
        path, drawn = branch.path, defaultdict[int, list[Opening]](list)
        generator, text = random.Random(f"{item.seed} {path}"), self.model.joined_text(item.prompt, path)
        for opening in branch.openings:
            if len(path) < len(opening.tokens):
                drawn[opening.tokens[len(path)]].append(opening)
                continue
            offered = list(scores.items())[:_TOP_K] + [(t, p) for t, p in scores.items() if t == self.model.end]
            barred = opening.barred if len(path) == len(opening.tokens) else None
            keys = self._keys(item, path, {t: p for t, p in offered if t != barred}, generator)
            for token in sorted(keys, key=keys.__getitem__, reverse=True):
                if token == self.model.end or not item.rules_out(text.lstrip(), self.model.text(item.prompt, token)):
                    drawn[token].append(opening)
                    item.taken[*path, token] += 1
                    break
        return drawn

    @staticmethod
    def _keys(
        item: Sampling, path: tuple[int, ...], scores: dict[int, float], generator: random.Random
    ) -> dict[int, float]:
        """The token with the largest key is a sample, by the Gumbel-max trick. The others follow as they would."""
        keys, best = {}, max(scores.values())
        for token, score in scores.items():
            keys[token] = score - item.fresh * ((*path[-2:], token) in item.stale)
            if item.temperature and score > best - _MARGIN:
                noise = -item.temperature * math.log(generator.expovariate(1))
                keys[token] += noise - _APART * math.log2(1 + item.taken[*path, token])
            elif item.temperature:
                keys[token] -= 100 * _MARGIN
        return keys
