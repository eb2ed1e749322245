"""The policy of a beam that writes one sentence, in whole words, at the least summed loss."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from g2lc.models.language_model import NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.objectives.objective import Writer
from g2lc.objectives.terms.surface import repeated_bigrams
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.policy import OFFERED, BeamSettings, Hypothesis, Option, Policy, free_move, trigrams
from g2lc.text.sentence import Sentence, count_words, is_mark

_SPARE = 2  # free tokens looked at beyond the width, since some will break a constraint
_TOKENS_FOR_A_WORD = 4  # bounds the steps, should a word never end


class SentencePolicy(Policy):
    """The quick terms are charged at the end. A `plain` beam heeds its writer and the constraints, and nothing else."""

    def __init__(
        self, settings: BeamSettings, problem: Problem, writer: Writer, prompt: str, plain: bool = False,
        unlike: Sequence[Sentence] = (),
    ) -> None:  # fmt: skip
        rules, request, model = problem.rules, problem.request, writer.term.model
        keywords = len(rules.matcher.keywords.items)
        if keywords > OFFERED:  # or the work would grow with their square
            settings = replace(settings, width=max(1, settings.width * OFFERED // keywords))
        self.settings, self.rules, self.model, self.prompt, self.weight = settings, rules, model, prompt, writer.weight
        self._problem, self._plain = problem, plain
        self.free_tokens, self.endings_kept = settings.width + _SPARE, 1 + settings.width // 4
        source = model.encode(request.sentence).ids
        self._fresh, self._stale = 0.0 if plain else settings.fresh_for(request), trigrams(source)
        for ids in (source, *(model.encode(rules.finish(draft)).ids for draft in unlike)) if unlike else ():
            self._fresh = max(self._fresh, settings.fresh)
            self._stale |= trigrams((model.start(prompt), *ids))
        needed, bounds = count_words(request.prefix + rules.owed(rules.missing(request.prefix))), rules.matcher.words
        wish = max(settings.words, 2 * needed, bounds.least + 10, count_words(request.source) * 3 // 2)
        self._longest = int(bounds.clamp(wish))
        most = len(model.encode(problem.start).ids) + _TOKENS_FOR_A_WORD * self._longest
        self.last_step = min(most, model.max_new_tokens(prompt))
        slots = sum(settings.allocate([settings.width] * settings.banks(keywords)))
        self.size = slots * max(1.0, self._longest / BeamSettings.words)
        # Patience does not run out before the source's length.
        self._best, self._improved = math.inf, max(0, len(source) - len(model.encode(Sentence(request.prefix)).ids))

    def boundary(self, text: str, token: str = "") -> Boundary:
        if token:
            return Boundary.after(token)
        if not text:
            return Boundary.CAPITAL if self.rules.capital else Boundary.START
        return Boundary.MARK if text == self.rules.request.prefix and is_mark(text[-1]) else Boundary.WHOLE

    def endings(self, h: Hypothesis) -> Iterable[str]:
        return self.rules.endings if len(h.missing) <= bool(self.rules.request.suffix) else ()

    def options(self, h: Hypothesis, node: int, found: NextTokens, bound: float) -> Iterator[Option]:
        offered = list(zip(found.asked, h.moves, strict=True))
        taken = {move.tokens for move in h.moves}
        for score, token in zip(found.scores[: self.free_tokens], found.tokens, strict=False):
            if len(h.tokens) > 1 or h.cost - self.weight * score >= bound:
                break
            if (token,) not in taken:
                offered.append((score, free_move(token)))
        for score, move in offered:
            stale = self._fresh and (*h.path[-1:], h.tokens[0], move.tokens[0]) in self._stale
            yield Option(h.cost + self.weight * (self._fresh * stale - score), score, h, node, move)

    def may_write(self, h: Hypothesis, text: str, owing: tuple[int, ...], free: bool) -> bool:
        if count_words(text + self.rules.owed(owing)) > self._longest:
            return False
        if not free or self.settings.repeats:
            return True
        repeats = repeated_bigrams(text)
        return repeats == 0 or repeats <= repeated_bigrams(h.text)

    def end_cost(self, draft: Sentence, option: Option, options: Sequence[Option]) -> float:
        return 0.0 if self._plain else self._problem.objective.quick_loss(self.rules.request, self.rules.finish(draft))

    def bound(self, finished: Mapping[Sentence, float]) -> float:
        count = self.rules.request.n_best + self.settings.width // 4
        return heapq.nsmallest(count, finished.values())[-1] if len(finished) >= count else math.inf

    def goes_on(self, step: int, finished: Mapping[Sentence, float], options: Sequence[Option]) -> bool:
        if (best := min(finished.values(), default=math.inf)) < self._best:
            self._best, self._improved = best, max(self._improved, step)
        return len(finished) < self.rules.request.n_best or step - self._improved < self.settings.patience
