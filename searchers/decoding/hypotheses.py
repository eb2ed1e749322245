"""One row's beam: its hypotheses, and how they grow by a token.

Hypotheses sit in banks by how many keywords they lack (the papers count tokens; a keyword here has forms of
different lengths). A hypothesis that starts a keyword is bound to finish it. One that has all its keywords
may also take an ending, and then stays outside the banks until its last token is scored.
"""

import heapq
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from g2lc.constraints.draft_rules import after, ending_after
from g2lc.constraints.request import Request
from g2lc.models.language_model import NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.models.tree_decoder import ROOT
from g2lc.objectives.objective import Drafter
from g2lc.objectives.terms.surface import repeated_bigrams
from g2lc.searchers.core.problem import Problem
from g2lc.settings import Amount, Positive, Size
from g2lc.text.sentence import Sentence, count_words, is_mark, split_words

OFFERED = 16  # of the keywords that a hypothesis lacks, so many may come next
_SPARE = 2  # free tokens looked at beyond the width, since some will break a constraint
_TOKENS_FOR_A_WORD = 4  # bounds the steps, should a word never end


class _Move(NamedTuple):
    text: str
    tokens: tuple[int, ...]
    keyword: int | None = None  # the one that it meets


@lru_cache(maxsize=1 << 14)
def _free_move(token: int) -> _Move:
    return _Move("", (token,))


_Option = tuple[float, int, _Move]  # the cost, the hypothesis that it continues, and how


@dataclass(slots=True)
class _Hypothesis:
    text: str  # with the words that it is bound to
    tokens: tuple[int, ...]  # the next one to read, then those that it is bound to
    parent: int
    cost: float  # the drafter's loss up to the next token to read
    missing: tuple[int, ...]
    place: Boundary
    path: tuple[int, ...] = ()  # the tokens before `tokens`
    steer: float = 0.0  # the part of the cost that is not the model's
    ending: float | None = None  # once it has taken an ending: the loss of the quick terms
    moves: list[_Move] = field(default_factory=list)  # what the constraints offer it

    @property
    def total(self) -> float:
        return self.cost + (self.ending or 0.0)


@dataclass(frozen=True)
class BeamSettings(ABC):
    """The `beam` section of a recipe."""

    width: Size = 10
    finalists: Size = 8  # finished sentences that the whole objective then judges
    words: Size = 25  # the longest sentence to try, unless the request needs more
    patience: Size = 6  # steps without a better finished sentence before it stops
    lookahead: Amount = 1.0  # how far a hypothesis is charged now for the keywords that it still lacks
    repeats: bool = False  # whether it may repeat a bigram of its own accord
    margin: Positive = math.inf  # nats behind the best of its bank at which a hypothesis is dropped
    fresh: Amount = 0.0  # nats against each run of three tokens from the source, at a `novelty` of 0.5
    fresh_questions: Amount | None = None  # the same for a question, where the request has no `novelty`

    def fresh_for(self, request: Request) -> float:
        if request.novelty is not None:
            return self.fresh * (2 * request.novelty) ** 3
        return self.fresh_questions if self.fresh_questions is not None and request.is_question else self.fresh

    def bank(self, missing: Sequence[int]) -> int:
        """The bank of a hypothesis that lacks these keywords. Fuller banks have lower numbers."""
        return len(missing)

    def banks(self, keywords: int) -> int:
        return keywords + 1

    def charge(self, first_tokens: Sequence[float], weight: float) -> float:
        """What a hypothesis is charged for the keywords that it lacks, whose first tokens have cost so much."""
        return self.lookahead * sum(first_tokens)

    @abstractmethod
    def allocate(self, candidates: Sequence[int]) -> list[int]:
        """How many of its candidates each bank keeps. The fullest comes first."""


class Beam:
    """One row's hypotheses. A `plain` beam heeds its drafter and the constraints, and nothing else."""

    def __init__(
        self, settings: BeamSettings, problem: Problem, drafter: Drafter, prompt: str, partial: str,
        instead_of: str = "", plain: bool = False, ceiling: float = math.inf, unlike: Sequence[Sentence] = (),
    ) -> None:  # fmt: skip
        if (
            keywords := len(problem.rules.matcher.keywords.items)
        ) > OFFERED:  # or the work would grow with their square
            settings = replace(settings, width=max(1, settings.width * OFFERED // keywords))
        self.settings, self.problem, self.rules = settings, problem, problem.rules
        self.free_tokens, self.ceiling = settings.width + _SPARE, ceiling
        self.partial, self.instead_of = partial, instead_of.lower()
        request = problem.request
        self.model, self.weight, self.prompt = drafter.term.model, drafter.weight, prompt
        self.plain, source = plain, self.model.encode(request.sentence).ids
        self.source_tokens = len(source)
        self.fresh = 0.0 if plain else settings.fresh_for(request)
        self.source_trigrams = set(zip(source, source[1:], source[2:], strict=False)) if self.fresh else set()
        if unlike:
            texts = (source, *(self.model.encode(self.rules.finish(draft)).ids for draft in unlike))
            self.fresh = max(self.fresh, settings.fresh)
            self.source_trigrams = {
                gram for ids in texts for gram in zip((self.model.start(prompt), *ids), ids, ids[1:], strict=False)
            }
        needed = count_words(partial + self.rules.owed(self.rules.missing(partial)))
        bounds = self.rules.matcher.words
        wish = max(settings.words, 2 * needed, bounds.least + 10, count_words(request.source) * 3 // 2)
        self.longest = int(bounds.clamp(wish))

    @property
    def size(self) -> float:
        """The most hypotheses that it holds; those of a long sentence count for more."""
        banks = [self.settings.width] * self.settings.banks(len(self.rules.matcher.keywords.items))
        return sum(self.settings.allocate(banks)) * max(1.0, self.longest / BeamSettings.words)

    def begin(self) -> None:
        tokens = self.model.encode(Sentence(self.rules.surface_form(self.partial))).ids
        self.model.check_length(self.prompt, len(tokens))
        if not self.partial:
            place = Boundary.CAPITAL if self.rules.capital else Boundary.START
        else:
            place = Boundary.MARK if is_mark(self.partial[-1]) else Boundary.WHOLE
        start = (self.model.start(self.prompt), *tokens)
        self.live = [self._offer(_Hypothesis(self.partial, start, ROOT, 0.0, self.rules.missing(self.partial), place))]
        self.finished: dict[Sentence, float] = {}
        self._paths: dict[Sentence, tuple[tuple[int, ...], float]] = {}  # the tokens of each, and their loss
        self.cheapest: dict[int, float] = {}  # the least that each keyword's first token has cost so far
        self.steps = self.nodes = 0
        self.improved = max(0, self.source_tokens - len(tokens))  # patience does not run out before the source's length
        most = len(self.model.encode(self.problem.start).ids) + _TOKENS_FOR_A_WORD * self.longest
        self.last_step = min(most, self.model.max_new_tokens(self.prompt))

    def likelihood(self, draft: Sentence) -> float | None:
        """A finished draft's loss under the model, if the beam scored the very tokens that the model would read."""
        (path, loss), encoding = self._paths[draft], self.model.encode(self.rules.finish(draft))
        end = () if self.model.end is None else (self.model.end,)
        return loss + encoding.oov_penalty if path[1:] == encoding.ids + end else None

    def _cost(self, h: _Hypothesis, token: int, score: float) -> float:
        return h.cost - self.weight * score + self._steer(h, token)

    def _steer(self, h: _Hypothesis, token: int) -> float:
        return (
            self.weight * self.fresh
            if self.source_trigrams and (*h.path[-1:], h.tokens[0], token) in self.source_trigrams
            else 0.0
        )

    def _child(self, first: int, option: _Option, text: str, missing: tuple[int, ...], place: Boundary) -> _Hypothesis:
        cost, index, move = option
        h = self.live[index]
        steer = h.steer + self._steer(h, move.tokens[0])
        return _Hypothesis(
            text, move.tokens, first + index, cost, missing, place, (*h.path, h.tokens[0]), steer, h.ending
        )

    def _tokens(self, text: str, addition: str) -> tuple[int, ...]:
        if not text:
            return self.model.encode(Sentence(self.rules.surface_form(addition))).ids
        return sum((self.model.tokenize_word(word, False)[0] for word in split_words(addition)), ())

    def _offer(self, h: _Hypothesis) -> _Hypothesis:
        """Give a hypothesis the moves that the constraints ask for."""
        if len(h.tokens) > 1:
            h.moves = [_Move("", h.tokens[1:])]
        elif h.place != Boundary.INSIDE:
            for addition, keyword in self.rules.continuations(h.text, h.missing[:OFFERED]).items():
                h.moves.append(_Move(addition, self._tokens(h.text, addition), keyword))
            end = () if self.model.end is None else (self.model.end,)
            for ending in self.rules.endings if len(h.missing) <= bool(self.problem.request.suffix) else ():
                addition = ending_after(h.text, ending)
                # With nothing left to score, the likeliest mark stands in for the end.
                h.moves.append(_Move(addition, self._tokens(h.text, addition) + end or self._tokens("a", ".")))
        return h

    def advance(self, first: int, next_tokens: Iterator[NextTokens]) -> None:
        """One step. `first` is the node of our first hypothesis."""
        self.steps, self.nodes = self.steps + 1, self.nodes + len(self.live)
        banks: dict[tuple[int, ...], list[_Option]] = defaultdict(list)
        finishing, ending, bound = [], [], self._bound()
        for index, (h, found) in enumerate(zip(self.live, next_tokens, strict=True)):
            for move, score in zip(h.moves, found.asked, strict=True):
                cost = self._cost(h, move.tokens[0], score)
                if h.ending is not None:
                    finishing.append(self._child(first, (cost, index, move), h.text, (), h.place))
                elif len(h.tokens) > 1:
                    banks[h.missing].append((cost, index, move))
                elif move.keyword is None:
                    ending.append((cost, index, move))
                else:
                    self.cheapest[move.keyword] = min(self.cheapest.get(move.keyword, math.inf), cost - h.cost)
                    banks[tuple(k for k in h.missing if k != move.keyword)].append((cost, index, move))
            if len(h.tokens) == 1:
                taken = {move.tokens for move in h.moves}
                for score, token in zip(found.scores[: self.free_tokens], found.tokens, strict=False):
                    if (cost := h.cost - self.weight * score) >= bound:
                        break
                    if (move := _free_move(token)).tokens not in taken:
                        banks[h.missing].append(
                            (cost + self._steer(h, token) if self.source_trigrams else cost, index, move)
                        )
        finishing = [h for h in (*finishing, *self._endings(first, ending)) if not self._finishes(h)]
        waited = self.steps - self.improved if len(self.finished) >= self.problem.request.n_best else 0
        kept = self._select(first, banks) if waited < self.settings.patience else []
        self.live = [self._offer(h) for h in (*kept, *finishing)] if self.steps <= self.last_step else []

    def _bound(self) -> float:
        """The loss that a sentence must beat to be among the best."""
        count = self.problem.request.n_best + self.settings.width // 4
        return heapq.nsmallest(count, self.finished.values())[-1] if len(self.finished) >= count else self.ceiling

    def _endings(self, first: int, options: list[_Option]) -> list[_Hypothesis]:
        bound, found, room = self._bound(), list[_Hypothesis](), 1 + self.settings.width // 4
        for option in sorted(options, key=itemgetter(0)):
            cost, index, move = option
            if cost >= bound:
                break
            if self.rules.allows(draft := self._draft(self.live[index].text + move.text)):
                h = self._child(first, option, draft.text, (), Boundary.MARK)
                problem = self.problem
                h.ending = (
                    0.0 if self.plain else problem.objective.quick_loss(problem.request, self.rules.finish(draft))
                )
                if h.total < bound:
                    found = sorted([*found, h], key=lambda one: one.total)[:room]
                    bound = found[-1].total if len(found) == room else bound
        return found

    def _draft(self, text: str) -> Sentence:
        return Sentence(text) if self.partial else self.rules.draft(text)

    def _finishes(self, h: _Hypothesis) -> bool:
        """Whether an ended hypothesis has had its last token scored. If so, it is put among the finished."""
        if len(h.tokens) > 1:
            return False
        loss, draft = h.total, Sentence(h.text)
        if loss < min(self.finished.values(), default=math.inf):
            self.improved = max(self.improved, self.steps)
        if loss < self.finished.get(draft, math.inf):
            self.finished[draft], self._paths[draft] = loss, (h.path + h.tokens, (h.cost - h.steer) / self.weight)
        return True

    def _select(self, first: int, groups: dict[tuple[int, ...], list[_Option]]) -> list[_Hypothesis]:
        bound = self._bound()
        numbered: dict[int, list[tuple[float, float, int, _Move]]] = defaultdict(list)
        for missing, options in groups.items():
            ahead = self.settings.charge([self.cheapest.get(keyword, 0.0) for keyword in missing], self.weight)
            numbered[self.settings.bank(missing)] += [
                (cost + ahead, cost, index, move) for cost, index, move in options if cost < bound
            ]
        banks = [numbered[number] for number in sorted(numbered)]
        streams = [self._built(first, sorted(bank, key=itemgetter(0))) for bank in banks]
        sizes, kept = list(map(len, banks)), [list[_Hypothesis]() for _ in banks]
        while True:  # candidates are checked only as they are taken, so a bank may turn out to have fewer
            wanted = self.settings.allocate(sizes)
            for bank, stream, count in zip(kept, streams, wanted, strict=True):
                bank += islice(stream, max(0, count - len(bank)))
            if all(len(bank) >= count for bank, count in zip(kept, wanted, strict=True)):
                return [h for bank, count in zip(kept, wanted, strict=True) for h in bank[:count]]
            sizes = [
                len(bank) if len(bank) < count else size for bank, count, size in zip(kept, wanted, sizes, strict=True)
            ]

    def _built(self, first: int, options: list[tuple[float, float, int, _Move]]) -> Iterator[_Hypothesis]:
        """The hypotheses that these moves lead to, but for those that break a constraint."""
        seen, best = set[tuple[str, int]](), math.inf
        for estimate, cost, index, move in options:
            if seen and estimate > best + self.weight * self.settings.margin:
                return
            h, free = self.live[index], move.keyword is None
            best = best if seen else estimate
            if len(h.tokens) > 1:
                seen.add((h.text, -index))
                yield self._child(first, (cost, index, move), h.text, h.missing, h.place)
                continue
            if not (addition := self.model.text(self.prompt, move.tokens[0]) if free else move.text):
                continue
            text = h.text + (after(h.text, addition[1:]) if free and addition[0] == " " else addition)
            missing = self.rules.missing(text)
            if (text, len(move.tokens)) not in seen and self._may_write(h, text, missing, free):
                seen.add((text, len(move.tokens)))
                yield self._child(
                    first, (cost, index, move), text, missing, Boundary.after(addition) if free else Boundary.WHOLE
                )

    def _may_write(self, h: _Hypothesis, text: str, missing: tuple[int, ...], free: bool) -> bool:
        owing = missing if free else ()  # a keyword's move may share words with those still missing
        if len(missing) > len(h.missing) or count_words(text + self.rules.owed(owing)) > self.longest:
            return False
        if self.rules.rules_out(text, owing):
            return False
        if h.text == self.partial and text[len(h.text) :].strip().lower() == self.instead_of != "":
            return False
        return (
            not free or self.settings.repeats or (now := repeated_bigrams(text)) == 0 or now <= repeated_bigrams(h.text)
        )
