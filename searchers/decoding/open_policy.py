"""The policy of a beam that writes open-ended text: any tokens, any number of sentences, and a score for each token.

Unconstrained, it is the model's own beam search. Constrained, it may end only where the text obeys. An ending is
charged what the model thinks of ending there, so a text under a limit is one that the model could have finished.
"""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from g2lc.constraints.draft_rules import DraftRules, after
from g2lc.models.language_model import LanguageModel, NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.request import Request
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.policy import BeamSettings, Hypothesis, Move, Option, Policy, free_move
from g2lc.text.english.inflection import is_function_word
from g2lc.text.sentence import Sentence, capitalised, ends_sentence

_TOKENS = 256  # the longest answer, unless the source or the request needs more
_MANY_TOKENS = 200  # that are looked at where a user's rule or an exact length will refuse most
_RAMBLING = 1.3  # times the length at which the model first ended a text that obeys
_QUOTES = ('"', "“", "*", "#")
# In nats:
_END_AT_A_STOP = 2.0  # the most that ending costs after a whole sentence, under a limit
_UNLIKELY_END = 7.0
_LAST_RESORT = 70.0
_OUT_OF_PLACE = 6.0  # against a word that a rule wants at a set place, anywhere else
_AGAIN = 2.0  # there, for each time that a token was written before
_STALE = 1.5  # against two tokens that an earlier draft has


def longest_answer(problem: Problem, model: LanguageModel) -> int:
    """The most tokens that are written for a request."""
    return max(_TOKENS, 3 * len(problem.request.source.split()), 2 * len(model.encode(problem.start).ids) + 64)


class OpenPolicy(Policy):
    """Unless it is `constrained`, it knows nothing of the request's rules."""

    def __init__(
        self, settings: BeamSettings, problem: Problem, model: LanguageModel, prompt: str, constrained: bool,
        unlike: Sequence[Sentence] = (),
    ) -> None:  # fmt: skip
        model.check_prompt(prompt)
        self.rules = problem.rules if constrained else DraftRules(Request(), problem.rules.style)
        self.model, self.prompt, self._constrained, self._habits = model, prompt, constrained, model.habits
        width = max(self._habits.num_beams if self._habits.num_beams > 1 else settings.width, problem.request.n_best)
        self._hints = [word for rule in self.rules.request.rules for word in rule.words]
        # Only a hypothesis that happens to lead up to a word at a set place reads well, so more are kept.
        self._placed = bool(self._hints) and self._refuses(" ".join("x" * 60))
        banks = 2 if self._placed else min(2, 1 + len(self.rules.matcher.keywords.items) / 2)
        self.settings = replace(settings, width=round(banks * width), lookahead=0, margin=math.inf)
        self._note_bounds()
        self.free_tokens = _MANY_TOKENS if self._landing else 2 * width + 6 * constrained
        self.endings_kept, self._enough = width, problem.request.n_best if constrained else width
        self._reserved = self._first_tokens(word for word in self._hints if not is_function_word(word))
        self._stale = {gram for draft in unlike for gram in pairwise((model.start(prompt), *model.encode(draft).ids))}
        self.size = self.settings.width * max(1.0, len(problem.request.source) / 300)
        self.last_step = min(longest_answer(problem, model), model.max_new_tokens(prompt)) - 1
        self._first_end, self._behind = math.inf, 0

    def _note_bounds(self) -> None:
        bounds = self.rules.matcher.lengths
        self._limited, self._fills = any(own.most for own in bounds), any(own.least for own in bounds)
        # A minimum or a user's rule is seldom met by chance, so words that would let the text end are sought out.
        self._landing = bool(self.rules.request.rules) or any(own.least and own.most for own in bounds)

    def _first_tokens(self, words: Iterable[str]) -> set[int]:
        forms = (form for word in words for form in (word, word.lower(), capitalised(word)))
        return {self.model.tokenize_word(f" {form}", False)[0][0] for form in forms}

    def _refuses(self, start: str) -> bool:
        return any(rule.rules_out(start) for rule in self.rules.request.rules)

    def boundary(self, text: str, token: str = "") -> Boundary:
        return Boundary.ANY

    def phrases(self, h: Hypothesis) -> Mapping[str, int | None]:
        found = dict.fromkeys(after(h.text, word) for word in self._hints) | dict(super().phrases(h))
        return {} if h.text.endswith(" ") else {p if h.text else capitalised(p): k for p, k in found.items()}

    def endings(self, h: Hypothesis) -> Iterable[str]:
        suffix = self.rules.request.suffix
        return (suffix, ".") if self._landing and not suffix and h.text[-1:].isalnum() else (suffix,)

    def options(self, h: Hypothesis, node: int, found: NextTokens, bound: float) -> Iterator[Option]:
        offered = list(zip(found.asked, h.moves, strict=True))
        # What the model would end without its keywords could only have them tacked on.
        tacked = h.missing and any(move.ends and score > -1 for score, move in offered)
        if len(h.tokens) == 1:
            barred = self._repeats((*h.path, h.tokens[0])[1:]) | {m.tokens[0] for m in h.moves if len(m.tokens) == 1}
            free = zip(found.scores[: self.free_tokens], found.tokens, strict=False)
            offered += [(score, free_move(token)) for score, token in free if token not in barred]
        due = self._placed and self._refuses(f"{h.text} x")
        for score, move in offered:
            penalty = _STALE * ((h.tokens[0], move.tokens[0]) in self._stale) + _UNLIKELY_END * bool(tacked)
            yield Option(h.cost - score + penalty + self._out_of_place(h, move, due), score, h, node, move)

    def _out_of_place(self, h: Hypothesis, move: Move, due: bool) -> float:
        """A model that is asked for words writes them at once, and then again wherever it is made to."""
        if not self._placed or len(h.tokens) > 1 or move.ends or (due and move.text):
            return 0.0
        token = move.tokens[0]
        early = token in self._reserved or (not h.text and self.model.text(self.prompt, token).strip() in self._hints)
        return _AGAIN * (*h.path, h.tokens[0]).count(token) + _OUT_OF_PLACE * (early and not due)

    def _repeats(self, path: tuple[int, ...]) -> set[int]:
        """The tokens that would repeat an n-gram. Repeating is the cheapest way to fill a length, so there none may."""
        if not (size := self._habits.no_repeat_ngram_size or 3 * self._fills):
            return set()
        start = path[len(path) - size + 1 :]
        return {path[at + size - 1] for at in range(len(path) - size + 1) if path[at : at + size - 1] == start}

    def may_write(self, h: Hypothesis, text: str, owing: tuple[int, ...], free: bool) -> bool:
        """A chat model would put a short answer in quotes, which count against its length."""
        opens_quote = not h.text and text.startswith(_QUOTES) and not text.startswith(self.rules.forms)
        if self._constrained and self.model.chats and opens_quote:
            return False
        return not (self.rules.request.max_sentences == 1 and "\n" in text.strip())

    def end_cost(self, draft: Sentence, option: Option, options: Sequence[Option]) -> float | None:
        rivals = list(islice((other.cost for other in options if not other.parent.missing), self.endings_kept))
        chosen = bool(rivals) and option.cost <= rivals[-1]  # as the model's own search would
        price, written = -option.log_probability, len(option.parent.path)
        if written + 2 < self._habits.min_length and not self._limited:
            return None
        if chosen:
            self._first_end = min(self._first_end, written + 1)
        if len(option.move.tokens) > 1:
            return 0.0
        if self._limited and ends_sentence(draft.text):
            return min(0.0, _END_AT_A_STOP - price)
        if not (chosen or self._limited):
            return None
        return _LAST_RESORT * (self._constrained and (price > _UNLIKELY_END or not chosen))

    def score(self, cost: float, tokens: int) -> float:
        return cost / max(1, tokens) ** self._habits.length_penalty

    def goes_on(self, step: int, finished: Mapping[Sentence, float], options: Sequence[Option]) -> bool:
        """As transformers has it: not once the beam is full of finished texts that the best live one would not beat."""
        if len(finished) < self._enough or not options:
            return True
        beaten = self.score(options[0].cost, step) >= heapq.nsmallest(self._enough, finished.values())[-1]
        stops_early = self._habits.early_stopping and len(finished) >= self.endings_kept and not self._limited
        if not self._constrained:
            return not (beaten or stops_early)
        self._behind = self._behind + 1 if beaten or stops_early or _RAMBLING * self._first_end < step else 0
        return self._behind < self.settings.patience

    def landings(self, options: Sequence[Option], kept: Sequence[Hypothesis]) -> Iterable[Option]:
        """The likeliest free tokens after which the text could end and obey."""
        taken, allows = {h.text for h in kept}, self.rules.matcher.allows
        if not self._landing or (not self._limited and any(allows(f"{text}.") for text in taken)):
            return ()
        free = (o for o in options if not (o.parent.missing or o.move.text) and len(o.parent.tokens) == 1)
        return islice((o for o in islice(free, 4 * _MANY_TOKENS) if self._lands(o, taken)), self.endings_kept)

    def _lands(self, option: Option, taken: set[str]) -> bool:
        text = option.parent.text + self.model.text(self.prompt, option.move.tokens[0])
        return text[-1:].isalpha() and text not in taken and self.rules.matcher.allows(f"{text}.")
