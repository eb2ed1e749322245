"""Open-ended beam search: any tokens, any number of sentences, and scores normalised for length.

Unconstrained, it is the model's own beam search. Constrained, its hypotheses sit in banks by the keywords that they
lack, and may end only where the text obeys. An ending is charged what the model thinks of ending there, so a text
under a limit is one that the model could have finished, and never a cut one.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from g2lc.constraints.draft_rules import after, ending_after
from g2lc.models.language_model import LanguageModel, NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.models.tree_decoder import ROOT
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.hypotheses import BeamSettings
from g2lc.text.english.faithfulness import is_cut_short
from g2lc.text.english.inflection import is_function_word
from g2lc.text.sentence import Sentence, capitalised, ends_sentence, split_words

_TOKENS = 256  # the longest answer, unless the source or the request needs more
_MANY_TOKENS = 200  # that are looked at where a user's rule or an exact length will refuse most
_END_AT_A_STOP = 2.0  # nats: the most that ending costs after a whole sentence, under a limit
_UNLIKELY_END = 7.0
_OUT_OF_PLACE = 6.0  # nats against a word that a rule wants at a set place, anywhere else
_AGAIN = 2.0  # nats there for each time that a token was written before
_RAMBLING = 1.3  # times the length at which the model first ended a text that obeys
_SPELLING = "\ufffd"  # what a character looks like until its last byte has come
_QUOTES = ('"', "“", "*", "#")


class _Move(NamedTuple):
    text: str
    tokens: tuple[int, ...]
    ends: bool = False


@dataclass(slots=True)
class _Hypothesis:
    text: str
    tokens: tuple[int, ...]  # the next one to read, then those that it is bound to
    parent: int = ROOT
    cost: float = 0.0
    missing: tuple[int, ...] = ()
    path: tuple[int, ...] = ()  # all that it has written, with `tokens[0]`
    ending: bool = False
    unspelt: tuple[int, ...] = ()  # the bytes of a character that is not whole yet
    moves: list[_Move] = field(default_factory=list)
    place = Boundary.ANY


_Option = tuple[float, int, _Move]  # the cost, the hypothesis that it continues, and how


def longest_answer(problem: Problem, model: LanguageModel) -> int:
    """The most tokens that are written for a request."""
    return max(_TOKENS, 3 * len(problem.request.source.split()), 2 * len(model.encode(problem.start).ids) + 64)


class OpenBeam:
    """One row's hypotheses. Unless `constrained`, it only gives up once all of them have broken a constraint."""

    def __init__(
        self, settings: BeamSettings, problem: Problem, model: LanguageModel, prompt: str, constrained: bool,
        unlike: Sequence[Sentence] = (),
    ) -> None:  # fmt: skip
        model.check_prompt(prompt)
        self.problem, self.rules, self.model, self.prompt = problem, problem.rules, model, prompt
        self.constrained, self.habits, request = constrained, model.habits, problem.request
        self.width = max(self.habits.num_beams if self.habits.num_beams > 1 else settings.width, request.n_best)
        banks = min(2, 1 + len(self.rules.matcher.keywords.items) / 2) if constrained else 1
        self._hints = [word for rule in request.rules for word in getattr(rule, "words", ())] if constrained else []
        # Only a hypothesis that happens to lead up to a word at a set place reads well, so more are kept.
        self._placed = bool(self._hints) and self._refuses(" ".join("x" * 60))
        self._reserved = {
            model.tokenize_word(f" {form}", False)[0][0]
            for word in self._hints
            if self._placed and not is_function_word(word)
            for form in (word, word.lower(), capitalised(word))
        }
        self.settings = replace(settings, width=round((2 if self._placed else banks) * self.width))
        bounds = self.rules.matcher.lengths
        self._limited = constrained and any(own.most for own in bounds)
        # A minimum or a user's rule is seldom met by chance, so words that would let the text end are sought out.
        self._landing = constrained and bool(request.rules or any(own.least and own.most for own in bounds))
        self._fills = constrained and any(own.least for own in bounds)
        self.free_tokens = _MANY_TOKENS if self._landing else 2 * self.width + 6 * constrained
        self._written = [model.encode(draft).ids for draft in unlike]
        self._stale = {gram for ids in self._written for gram in pairwise((None, *ids))}
        self.size = self.settings.width * max(1.0, len(request.source) / 300)

    def _refuses(self, start: str) -> bool:
        return any(rule.rules_out(start) for rule in self.problem.request.rules)

    def begin(self) -> None:
        request, model = self.problem.request, self.model
        text = request.prefix if self.constrained else ""
        tokens = (model.start(self.prompt), *model.encode(Sentence(text)).ids)
        self.live = [self._offer(_Hypothesis(text, tokens, missing=self._missing(text)))]
        self.finished: dict[Sentence, float] = {}
        self.steps = self.nodes = self._behind = 0
        self._lengths: dict[Sentence, int] = {}
        self._last_step = min(longest_answer(self.problem, model), model.max_new_tokens(self.prompt))

    def _missing(self, text: str) -> tuple[int, ...]:
        return self.rules.missing(text) if self.constrained and self.rules.matcher.keywords.items else ()

    def _move(self, text: str, addition: str, ends: bool = False) -> _Move:
        words = enumerate(split_words(addition))
        tokens = [token for at, word in words for token in self.model.tokenize_word(word, not text and not at)[0]]
        return _Move(addition, (*tokens, *[self.model.end or 0] * ends), ends)

    def _offer(self, h: _Hypothesis) -> _Hypothesis:
        """Give a hypothesis its ways to end, and the words that the constraints ask for."""
        suffix, text = self.problem.request.suffix if self.constrained else "", h.text
        if len(h.tokens) > 1:
            h.moves = [_Move("", h.tokens[1:], h.ending)]
        elif not h.unspelt:
            h.moves = [self._move(text, ending_after(text, suffix) if suffix else "", True)]
            if self._landing and not suffix and text[-1:].isalnum():
                h.moves.append(self._move(text, ".", True))
            additions = [*self.rules.continuations(text, h.missing), *(after(text, word) for word in self._hints)]
            for addition in additions if not text.endswith(" ") else ():
                h.moves.append(self._move(text, addition if text else capitalised(addition)))
        return h

    def _score(self, cost: float, length: int) -> float:
        return cost / max(1, length) ** self.habits.length_penalty

    def advance(self, first: int, next_tokens: Iterator[NextTokens]) -> None:
        """One step. `first` is the node of our first hypothesis."""
        self.steps, self.nodes = self.steps + 1, self.nodes + len(self.live)
        options: list[_Option] = []
        for index, (h, found) in enumerate(zip(self.live, next_tokens, strict=True)):
            offered = list(zip(found.asked, h.moves, strict=True))
            if len(h.tokens) == 1:
                banned = self._repeats(h.path)
                free = zip(found.scores[: self.free_tokens], found.tokens, strict=False)
                offered += [(score, _Move("", (token,))) for score, token in free if token not in banned]
            last = h.path[-1] if h.path else None
            if self._placed and len(h.tokens) == 1:
                offered = self._with_words_in_place(h, offered)
            options += [
                (h.cost - p + 1.5 * ((last, move.tokens[0]) in self._stale), index, move) for p, move in offered
            ]
        options.sort(key=itemgetter(0))
        # What the model would end without its keywords could only have them tacked on.
        over = {i for cost, i, move in options if move.ends and self.live[i].missing and cost - self.live[i].cost < 1}
        options = [option for option in options if option[1] not in over] or options
        ending = self._endings(first, options)
        going = (
            self._select(first, [option for option in options if not option[2].ends])
            if self._is_worth_going_on(options)
            else []
        )
        self.live = [self._offer(h) for h in (*going, *ending)] if self.steps < self._last_step else []
        if not self.finished and not self.live:  # it never came to an end
            for h in going[:1] if self.steps >= self._last_step else ():
                self.finished[Sentence(h.text.strip())] = self._score(h.cost, len(h.path))

    def _with_words_in_place(self, h: _Hypothesis, offered: list[tuple[float, _Move]]) -> list[tuple[float, _Move]]:
        """A model that is asked for words writes them at once, and then again wherever it is made to."""
        due = self._refuses(f"{h.text} x")
        return [
            (p if move.ends or (due and move.text) else p - self._penalty(h, move, due), move) for p, move in offered
        ]

    def _penalty(self, h: _Hypothesis, move: _Move, due: bool) -> float:
        token = move.tokens[0]
        early = token in self._reserved or (not h.text and self.model.text(self.prompt, token).strip() in self._hints)
        return _AGAIN * h.path.count(token) + _OUT_OF_PLACE * (early and not due)

    def _repeats(self, path: tuple[int, ...]) -> set[int]:
        """The tokens that would repeat an n-gram. Repeating is the cheapest way to fill a length, so there none may."""
        if not (size := self.habits.no_repeat_ngram_size or 3 * self._fills):
            return set()
        start = path[len(path) - size + 1 :]
        return {path[at + size - 1] for at in range(len(path) - size + 1) if path[at : at + size - 1] == start}

    def _endings(self, first: int, options: list[_Option]) -> list[_Hypothesis]:
        """Finish those whose last token is scored. Gives those that are bound to an ending of several tokens."""
        bound: list[_Hypothesis] = []
        rivals = [cost for cost, index, _ in options if not self.live[index].missing][: self.width]
        for cost, index, move in (option for option in options if option[2].ends):
            h, draft = self.live[index], Sentence((self.live[index].text + move.text).strip())
            chosen = bool(rivals) and cost <= rivals[-1]  # as the model's own search would
            too_soon = len(h.path) + 2 < self.habits.min_length and not self._limited
            if (
                too_soon
                or not draft.text
                or not (chosen or self.constrained)
                or (self.constrained and not self.rules.allows(draft))
            ):
                continue
            if len(move.tokens) > 1:
                if h.ending or sum(not other.ending for other in bound) < self.width:
                    bound.append(replace(self._child(first, cost, index, move, h.text + move.text), ending=True))
            elif chosen or h.ending or self._limited:
                price = cost - h.cost
                if self._limited and ends_sentence(draft.text):
                    price = min(price, _END_AT_A_STOP) + 10 * _UNLIKELY_END * is_cut_short(draft)
                elif self.constrained and (price > _UNLIKELY_END or (not chosen and is_cut_short(draft))):
                    price += 10 * _UNLIKELY_END  # only if nothing else can be had
                self._lengths[draft] = self.steps if chosen else self._last_step
                self.finished[draft] = min(
                    self._score(h.cost + price, len(h.path) + 1), self.finished.get(draft, math.inf)
                )
        return bound[: 2 * self.width]

    def _is_worth_going_on(self, options: list[_Option]) -> bool:
        """As transformers has it: not once the beam is full of finished texts that the best live one would not beat."""
        enough = self.problem.request.n_best if self.constrained else self.width
        if len(self.finished) < enough:
            return True
        best = min((cost for cost, _, move in options if not move.ends), default=math.inf)
        beaten = self._score(best, self.steps) >= heapq.nsmallest(enough, self.finished.values())[-1]
        if not self.constrained:
            return not (beaten or self.habits.early_stopping)
        beaten = beaten or min(self._lengths.values(), default=math.inf) * _RAMBLING < self.steps
        self._behind = (
            self._behind + 1
            if beaten or (self.habits.early_stopping and len(self.finished) >= self.width and not self._limited)
            else 0
        )
        return self._behind < self.settings.patience

    def _child(self, first: int, cost: float, index: int, move: _Move, text: str) -> _Hypothesis:
        h = self.live[index]
        return _Hypothesis(text, move.tokens, first + index, cost, self._missing(text), (*h.path, move.tokens[0]))

    def _children(self, first: int, options: Iterable[_Option]) -> Iterator[_Hypothesis]:
        seen: set[tuple[str, tuple[int, ...]]] = set()
        for cost, index, move in options:
            h, addition, unspelt = self.live[index], move.text, tuple[int, ...]()
            if len(h.tokens) == 1 and not addition:
                addition = self.model.text(self.prompt, move.tokens[0])
                if h.unspelt or _SPELLING in addition:
                    addition = self.model.joined_text(self.prompt, unspelt := (*h.unspelt, *move.tokens))
                    addition, unspelt = ("", unspelt) if _SPELLING in addition else (addition, ())
            text = h.text + addition if h.text else addition.lstrip()
            if len(unspelt) < 4 and (key := (text, unspelt + move.tokens[1:])) not in seen and self._may_write(h, text):
                seen.add(key)
                child = self._child(first, cost, index, move, text)
                child.unspelt = unspelt
                if len(child.missing) <= len(h.missing) and not (
                    self.constrained and self.rules.matcher.too_long(text + self.rules.owed(child.missing))
                ):
                    yield child

    def _may_write(self, h: _Hypothesis, text: str) -> bool:
        """A chat model would put a short answer in quotes, which count against its length."""
        if not self.constrained or text == h.text:
            return True
        quoted = self.model.chats and not h.text and text.startswith(_QUOTES) and not text.startswith(self.rules.forms)
        broken = self.problem.request.max_sentences == 1 and "\n" in text.strip()
        return not (quoted or broken) and not self.rules.matcher.rules_out(text)

    def _select(self, first: int, options: list[_Option]) -> list[_Hypothesis]:
        if not self.constrained:
            kept = list(islice(self._children(first, options), self.width))
            hopeless = not self.finished and all(self.rules.matcher.too_long(h.text) for h in kept)
            return [] if hopeless else kept
        # The keywords' own moves are all looked at, and of the others the best few of each bank.
        groups: dict[tuple[int, bool], list[_Option]] = defaultdict(list)
        for option in options:
            groups[len(self.live[option[1]].missing), bool(option[2].text)].append(option)
        banks: list[dict[tuple[str, int], _Hypothesis]] = [
            {} for _ in range(len(self.rules.matcher.keywords.items) + 1)
        ]
        children = [h for own in groups.values() for h in islice(self._children(first, own), self.settings.width)]
        for h in sorted(children, key=attrgetter("cost")):
            banks[len(h.missing)].setdefault((h.text, len(h.tokens) + len(h.unspelt)), h)
        counts = self.settings.allocate(list(map(len, banks)))
        kept = [h for bank, count in zip(banks, counts, strict=True) for h in islice(bank.values(), count)]
        if self._landing:
            near = [o for o in groups[0, False] if not self.live[o[1]].ending][: 4 * _MANY_TOKENS]
            texts = ((o, self.live[o[1]].text + self.model.text(self.prompt, o[2].tokens[0])) for o in near)
            landing = (o for o, text in texts if text[-1:].isalpha() and self.rules.matcher.allows(f"{text}."))
            taken = {h.text for h in kept}
            if not any(self.rules.matcher.allows(f"{text}.") for text in taken) or self._limited:
                kept += [h for h in islice(self._children(first, landing), self.width) if h.text not in taken]
        return kept
