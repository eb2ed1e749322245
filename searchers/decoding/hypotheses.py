"""One row's beam: its hypotheses, and how they grow by a token.

Hypotheses sit in banks by how many keywords they lack (the papers count tokens; a keyword here has forms of
different lengths). A hypothesis that starts a keyword is bound to finish it. One that obeys may also take an ending,
and then stays outside the banks until its last token is scored. All else is up to the beam's `Policy`.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter, itemgetter

from g2lc.constraints.draft_rules import after, ending_after
from g2lc.models.language_model import NextTokens
from g2lc.models.token_masks import Boundary
from g2lc.models.tree_decoder import ROOT
from g2lc.searchers.decoding.policy import Hypothesis, Move, Option, Policy
from g2lc.text.sentence import Sentence, split_words

_HALF_A_CHARACTER = "\ufffd"  # what a character looks like until its last byte has come
_Missing = tuple[int, ...]


class Beam:
    """The hypotheses of one row. `finished` holds each ended draft with its policy's score."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.rules, self.model, self.prompt = policy, policy.rules, policy.model, policy.prompt

    def begin(self) -> None:
        text = self.rules.request.prefix
        tokens = self.model.encode(Sentence(self.rules.surface_form(text))).ids
        self.model.check_length(self.prompt, len(tokens))
        start = (self.model.start(self.prompt), *tokens)
        self.live = [self._offer(Hypothesis(text, start, ROOT, self.rules.missing(text), self.policy.boundary(text)))]
        self.finished: dict[Sentence, float] = {}
        self.steps = self.nodes = 0
        self._ended: dict[Sentence, Hypothesis] = {}
        self._cheapest: dict[int, float] = {}  # the least that each keyword's first token has cost so far

    def likelihood(self, draft: Sentence) -> float | None:
        """A finished draft's loss under the model, if the beam scored the very tokens that the model would read."""
        h, encoding = self._ended[draft], self.model.encode(self.rules.finish(draft))
        end = () if self.model.end is None else (self.model.end,)
        return h.nll + encoding.oov_penalty if (h.path + h.tokens)[1:] == encoding.ids + end else None

    def advance(self, first: int, next_tokens: Iterator[NextTokens]) -> None:
        """One step. `first` is the node of our first hypothesis."""
        self.steps, self.nodes = self.steps + 1, self.nodes + len(self.live)
        bound, options = self.policy.bound(self.finished), list[Option]()
        for node, (h, found) in enumerate(zip(self.live, next_tokens, strict=True), first):
            options += self.policy.options(h, node, found, bound)
        options.sort(key=attrgetter("cost"))
        ending = [h for h in self._endings(options, bound) if not self._finishes(h)]
        going = [option for option in options if not option.move.ends]
        kept = self._select(going) if self.policy.goes_on(self.steps, self.finished, going) else []
        self.live = [self._offer(h) for h in (*kept, *ending)] if self.steps <= self.policy.last_step else []

    def _tokens(self, text: str, addition: str) -> tuple[int, ...]:
        if not text:
            return self.model.encode(Sentence(self.rules.surface_form(addition))).ids
        return sum((self.model.tokenize_word(word, False)[0] for word in split_words(addition)), ())

    def _offer(self, h: Hypothesis) -> Hypothesis:
        """Give a hypothesis the moves that the constraints ask for, and its ways to end."""
        if len(h.tokens) > 1:
            h.moves = [Move("", h.tokens[1:], ends=h.ending is not None)]
        elif h.boundary != Boundary.INSIDE and not h.unspelt:
            for addition, keyword in self.policy.phrases(h).items():
                h.moves.append(Move(addition, self._tokens(h.text, addition), keyword))
            end = () if self.model.end is None else (self.model.end,)
            for ending in self.policy.endings(h):
                addition = ending_after(h.text, ending)
                # With nothing left to score, the likeliest mark stands in for the end.
                tokens = self._tokens(h.text, addition) + end or self._tokens("a", ".")
                h.moves.append(Move(addition, tokens, ends=True))
        return h

    def _endings(self, options: Sequence[Option], bound: float) -> list[Hypothesis]:
        """The hypotheses that go on with an ending, and the best few that take one now."""
        begun, found = list[Hypothesis](), list[Hypothesis]()
        for option in (option for option in options if option.move.ends):
            h = option.parent
            if h.ending is not None:
                begun.append(option.child(h.text, (), h.boundary))
            elif option.cost < bound and (child := self._ending(option, options)) and child.total < bound:
                found = sorted([*found, child], key=attrgetter("total"))[: self.policy.endings_kept]
                bound = found[-1].total if len(found) == self.policy.endings_kept else bound
        return [*begun, *found]

    def _ending(self, option: Option, options: Sequence[Option]) -> Hypothesis | None:
        text = (option.parent.text + option.move.text).strip()
        draft = Sentence(text) if self.rules.request.prefix else self.rules.draft(text)
        if not text or not self.rules.allows(draft):
            return None
        child = option.child(draft.text, (), Boundary.MARK)
        child.ending = self.policy.end_cost(draft, option, options)
        return None if child.ending is None else child

    def _finishes(self, h: Hypothesis) -> bool:
        """Whether an ended hypothesis has had its last token scored. If so, it is put among the finished."""
        if len(h.tokens) > 1:
            return False
        score, draft = self.policy.score(h.total, len(h.path)), Sentence(h.text)
        if score < self.finished.get(draft, math.inf):
            self.finished[draft], self._ended[draft] = score, h
        return True

    def _banks(self, options: Sequence[Option]) -> list[list[tuple[float, Option]]]:
        """The options by bank, the fullest first. Each has its cost with a charge for the keywords that it lacks."""
        groups, settings, bound = defaultdict[_Missing, list[Option]](list), self.policy.settings, self._bound()
        for option in options:
            missing, keyword = option.parent.missing, option.move.keyword
            if keyword is not None:
                self._cheapest[keyword] = min(self._cheapest.get(keyword, math.inf), option.cost - option.parent.cost)
                missing = tuple(other for other in missing if other != keyword)
            groups[missing].append(option)
        banks = defaultdict[int, list[tuple[float, Option]]](list)
        for missing, own in groups.items():
            ahead = settings.lookahead * sum(self._cheapest.get(keyword, 0.0) for keyword in missing)
            banks[settings.bank(missing)] += [(option.cost + ahead, option) for option in own if option.cost < bound]
        return [sorted(banks[number], key=itemgetter(0)) for number in sorted(banks)]

    def _bound(self) -> float:
        return self.policy.bound(self.finished)

    def _select(self, options: Sequence[Option]) -> list[Hypothesis]:
        """Fill each bank's slots. Options are checked only as they are taken, so a bank may turn out to have fewer."""
        banks = self._banks(options)
        streams, sizes = list(map(self._children, banks)), list(map(len, banks))
        filled = [list[Hypothesis]() for _ in banks]
        while True:
            slots, short = self.policy.settings.allocate(sizes), False
            for at, (bank, stream, count) in enumerate(zip(filled, streams, slots, strict=True)):
                bank += islice(stream, max(0, count - len(bank)))
                if len(bank) < count:
                    sizes[at], short = len(bank), True
            if not short:
                break
        kept = [h for bank, count in zip(filled, slots, strict=True) for h in bank[:count]]
        extra = self._children([(option.cost, option) for option in self.policy.landings(options, kept)])
        return [*kept, *extra]

    def _children(self, options: Sequence[tuple[float, Option]]) -> Iterator[Hypothesis]:
        """The different hypotheses that these options lead to, but for those that break a constraint."""
        seen, best = set[tuple[str, tuple[int, ...]]](), math.inf
        for estimate, option in options:
            if estimate > best + self.policy.weight * self.policy.settings.margin:
                return
            h = option.parent
            child = option.child(h.text, h.missing, h.boundary) if len(h.tokens) > 1 else self._written(option)
            if child and (key := (child.text, child.unspelt + child.tokens[1:])) not in seen:
                seen.add(key)
                best = min(best, estimate)
                yield child

    def _written(self, option: Option) -> Hypothesis | None:
        """The hypothesis that has written a token of the model's choice, or begun a phrase."""
        h, addition, unspelt = option.parent, option.move.text, tuple[int, ...]()
        if free := not addition:
            addition = self.model.text(self.prompt, option.move.tokens[0])
            if h.unspelt or _HALF_A_CHARACTER in addition:
                addition = self.model.joined_text(self.prompt, unspelt := (*h.unspelt, *option.move.tokens))
                addition, unspelt = ("", unspelt) if _HALF_A_CHARACTER in addition else (addition, ())
        if not (addition or 0 < len(unspelt) < 4):
            return None
        text = (h.text + (after(h.text, addition[1:]) if free and addition[:1] == " " else addition)).lstrip()
        missing = self.rules.missing(text)
        owing = missing if free else ()  # a keyword's move may share words with those still missing
        if len(missing) > len(h.missing) or self.rules.rules_out(text, owing):
            return None
        if not self.policy.may_write(h, text, owing, free):
            return None
        child = option.child(text, missing, self.policy.boundary(text, addition if free else ""))
        child.unspelt = unspelt
        return child
