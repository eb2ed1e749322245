"""A writer's own text, greedy or sampled, from nothing or from a given opening. The model ends it, so it is whole.

A step of a large network takes little longer for a few tokens than for one. So a step that has room to spare also reads
a tree of guesses, and takes all that the network would itself have chosen (speculative decoding).
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from g2lc.models.language_model import LanguageModel
from g2lc.models.packed_decoder import TreeAttentionDecoder
from g2lc.models.token_masks import Boundary
from g2lc.models.tree_decoder import ROOT, TreeDecoder
from g2lc.searchers.core.guessing import Guesser, Path, likeliest
from g2lc.support.pausing import pause_point

_TOP_K = 12
_APART = 2.5  # nats against a token that one other sample has taken after the same start; more if many have
_MARGIN = 5.0  # nats behind the likeliest token, past which none is drawn
_AT_ONCE = 96  # samples, on a CPU
_NODES = 14  # of a step, past which a guess costs as much as it would save


class Opening(NamedTuple):
    """The tokens that one sample must start with, and tokens that cost so many nats more if they come next."""

    tokens: tuple[int, ...] = ()
    shunned: frozenset[int] = frozenset()
    penalty: float = 0.0


class Sample(NamedTuple):
    """A text that the model ended, with its tokens, the end among them, and their negative log-likelihood.

    For each token, `offers` has the log-probabilities of the likeliest ones in its place.
    """

    text: str
    tokens: tuple[int, ...]
    nll: float
    offers: Sequence[Mapping[int, float]] = ()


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
    guesser: Guesser = field(default_factory=Guesser)  # it is updated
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
    offers: tuple[Mapping[int, float], ...] = ()  # in the place of each token of the path

    def due(self, path: Path) -> list[int]:
        """The tokens that its openings force after a path of this length."""
        at = len(path)
        return list(dict.fromkeys(opening.tokens[at] for opening in self.openings if at < len(opening.tokens)))


class _Offer(NamedTuple):
    """A node that was read, and the log-probabilities of some tokens after it."""

    node: int
    scores: dict[int, float]


def _with_guesses(items: Sequence[Sampling], live: Sequence[_Branch], cost: float) -> list[dict[Path, None]]:
    """For each branch, the paths to read: its own, the rest of its openings, and guesses while the step has room.

    A guess takes `cost` of a lone token's time. If it is right, it saves one branch's share of a step.
    """
    trees, owners, starts = [{branch.path: None} for branch in live], list[int](), list[tuple[Guesser, Path]]()
    for index, branch in enumerate(live):
        for forced in dict.fromkeys(max(opening.tokens, branch.path, key=len) for opening in branch.openings):
            trees[index] |= {forced[:size]: None for size in range(len(branch.path), len(forced) + 1)}
            owners.append(index)
            starts.append((items[branch.row].guesser, forced))
    saved = (1 + cost * (len(live) - 1)) / len(live)
    for start, path in likeliest(starts, _NODES - sum(map(len, trees)), cost / saved):
        if len(path) < items[live[owners[start]].row].longest:
            trees[owners[start]][path] = None
    return trees


@dataclass(frozen=True)
class Sampler:
    """Draws samples down a prefix tree, so that what they share is read once."""

    model: LanguageModel
    defer = True

    def __call__(self, items: Sequence[Sampling]) -> list[list[Sample]]:
        """For each row, the different samples that the model brought to an end, the likeliest first."""
        size = max(1, _AT_ONCE * self.model.scale // max(len(item.openings) for item in items))
        return [found for at in range(0, len(items), size) for found in self._sample(items[at : at + size])]

    @torch.no_grad()
    def _sample(self, items: Sequence[Sampling]) -> list[list[Sample]]:
        model, first, found = self.model, 0, [list[Sample]() for _ in items]
        decoder = model.decoder([item.prompt for item in items])
        live = [_Branch(row, item.openings, model.start(item.prompt)) for row, item in enumerate(items)]
        while live:
            pause_point()
            branches, live = live, []
            guesses = isinstance(decoder, TreeAttentionDecoder)
            trees = _with_guesses(items, branches, model.token_cost) if guesses else [{b.path: None} for b in branches]
            seen = defaultdict[int, dict[Path, dict[int, float]]](dict)
            for branch, offers in zip(branches, self._read(decoder, branches, trees, first), strict=True):
                live += self._follow(items[branch.row], branch, offers, found[branch.row])
                seen[branch.row] |= {path: offer.scores for path, offer in offers.items()}
            for row, scores in seen.items() if guesses else ():
                items[row].guesser.note(scores, model.end)
            first += sum(map(len, trees))
        return [sorted(samples, key=lambda sample: (sample.nll, sample.tokens)) for samples in found]

    def _read(
        self, decoder: TreeDecoder, live: Sequence[_Branch], trees: Sequence[Iterable[Path]], first: int
    ) -> list[dict[Path, _Offer]]:
        """What may follow each path of each tree. The end and the forced tokens are always among it."""
        model, nodes, rows, parents, tokens = self.model, list[dict[Path, int]](), list[int](), list[int](), list[int]()
        asked = list[list[int]]()
        for branch, tree in zip(live, trees, strict=True):
            nodes.append(own := {path: first + len(rows) + at for at, path in enumerate(tree)})
            for path in tree:
                rows.append(branch.row)
                parents.append(branch.parent if path == branch.path else own[path[:-1]])
                tokens.append(branch.unread if path == branch.path else path[-1])
                asked.append([*branch.due(path), *([] if model.end is None else [model.end])])
        features = decoder.extend(rows, parents, model.embedding(model.tensor(tokens)))
        offers = model.next_tokens(features, [(Boundary.ANY, own) for own in asked], _TOP_K)
        scores = [
            dict(zip(offer.tokens + own, offer.scores + offer.asked, strict=True))
            for offer, own in zip(offers, asked, strict=True)
        ]
        return [{path: _Offer(node, scores[node - first]) for path, node in own.items()} for own in nodes]

    def _follow(
        self, item: Sampling, start: _Branch, offers: Mapping[Path, _Offer], found: list[Sample]
    ) -> Iterator[_Branch]:
        """Go along what was read while some sample takes it. Yields the branches that are still to be read."""
        known = [start]
        for branch in known:
            node, scores = offers[branch.path]
            for token, openings in self._draw(item, branch, scores).items():
                path, nll = (*branch.path, token), branch.nll - scores[token]
                child = _Branch(branch.row, openings, token, node, path, nll, (*branch.offers, scores))
                if self._ends(item, token):
                    if text := self._text(item, path):
                        found.append(Sample(text, path, nll, child.offers))
                elif len(path) < item.longest and path in offers:
                    known.append(child)
                elif len(path) < item.longest:
                    yield child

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
            shunned = opening.shunned if len(path) == len(opening.tokens) else frozenset()
            charged = {token: score - opening.penalty * (token in shunned) for token, score in offered}
            keys = self._keys(item, path, charged, generator)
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
