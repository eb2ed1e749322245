"""Turning a text toward a label. The classifier's gradient picks the places, and ranks a masked model's words.

Without the gradient, the places are found by leaving each word out, and the masked model's own best words are tried.
"""

import heapq
import math
import re
from collections.abc import Callable, Container, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import pstdev

from g2lc.errors import RequestError
from g2lc.models.huggingface.masked import Blank, Cloze
from g2lc.objectives.objective import Slot
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.generator_edits import suggestion
from g2lc.searchers.editing.repairs import fill
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.inflection import is_function_word
from g2lc.text.sentence import Sentence, is_mark, straightened

_SURE = 0.02  # the label's loss at which the text has turned
_OPPOSED = 6.0  # the loss of a clause that plainly says the opposite
_CLAUSE_ENDS = ("and", "but", ",", ";", ".", "!")
_PLACES, _SHORTLIST = 3, 60
_TRIED = {True: 3, False: 10}  # words for each place that are scored, with and without the gradient's ranking
_OBSCENE = re.compile(r"fuck|shit|bitch|cunt|bastard|asshole|whore|slut", re.IGNORECASE)  # a classifier's easy way out
_BY_MASKED = 0.5  # how much a word's log-probability counts beside the label's loss
_LEAST_LIKELY = -8.0
_DENIALS = {
    "n't": "",
    "not": "",
    "never": "always",
    "no": "",
    "don't": "do",
    "doesn't": "does",
    "didn't": "did",
    "won't": "will",
    "can't": "can",
    "wasn't": "was",
    "isn't": "is",
    "wouldn't": "would",
    "couldn't": "could",
    "aren't": "are",
    "weren't": "were",
}


async def _verdicts(problem: Problem, drafts: Sequence[Sentence]) -> list[tuple[float, bool]]:
    problem.evaluations += len(drafts)
    return await ask(problem.objective.toward.verdicts, [(problem.request, problem.rules.finish(d)) for d in drafts])


async def _places(problem: Problem, draft: Sentence, settled: Container[str], gradient: bool) -> list[int]:
    """The words that hold the label back most."""
    held = {at for run in problem.rules.keyword_spans(draft) for at in run}
    words = (
        (at, draft.bare[at]) for at in problem.rules.editable(draft) if at not in held and not is_mark(draft.bare[at])
    )
    free = [
        at
        for at, word in words
        if word not in settled and (not is_function_word(word) or straightened(word).lower() in _DENIALS)
    ]
    if gradient and free:
        problem.evaluations += 1
        (found,) = await ask(problem.objective.by_label.saliency, [(problem.request, problem.rules.finish(draft))])
        scores = [-found.gradient[at] for at in free]
    else:
        scores = [
            loss
            for loss, _ in await _verdicts(
                problem, [draft.splice(at, at + 1, ()) if len(draft) > 1 else draft for at in free]
            )
        ]
    return [at for _, at in sorted(zip(scores, free, strict=True))][:_PLACES]


async def _candidates(
    problem: Problem, draft: Sentence, places: Sequence[int], gradient: bool
) -> dict[tuple[int, str], float]:
    """The words to try, with the masked model's log-probabilities. It is told the label, or it would list the like."""
    hint, bare = Sentence(f"This is very {problem.request.toward}."), draft.bare
    denials = {at: _DENIALS[word] for at in places if (word := straightened(bare[at]).lower()) in _DENIALS}
    places = [at for at in places if at not in denials]
    found = await fill(problem, [Cloze(draft, (Blank(at, at + 1),), _SHORTLIST, hint) for at in places])
    lists = {
        at: {
            w: p
            for w, p in words.items()
            if w.isalpha()
            and p > _LEAST_LIKELY
            and w.lower() not in (*draft.wording, problem.request.toward)
            and not is_function_word(w)
            and not _OBSCENE.search(w)
        }
        for at, words in zip(places, found, strict=True)
    }
    lists = {at: words for at, words in lists.items() if words}
    ranks = {at: dict(words) for at, words in lists.items()}
    if gradient:
        slots = [
            Slot(draft.splice(at, at + 1, ["word"]), at, tuple(words), [1 / len(words)] * len(words))
            for at, words in lists.items()
        ]
        problem.evaluations += len(slots)
        estimates = await ask(
            problem.objective.by_label.estimates, [(problem.request, problem.shown(s)) for s in slots]
        )
        for (at, words), own in zip(lists.items(), estimates, strict=True):
            spread = pstdev(rest for _, rest in own) or 1.0
            ranks[at] = {
                w: _BY_MASKED * p - 2 * rest / spread for (w, p), (_, rest) in zip(words.items(), own, strict=True)
            }
    best = {
        (at, w): lists[at][w]
        for at, own in ranks.items()
        for w in heapq.nlargest(_TRIED[gradient], own, own.__getitem__)
    }
    return best | dict.fromkeys(denials.items(), -2.0)


async def turn(problem: Problem, draft: Sentence, by_gradient: bool, probes: bool, rewrite: bool) -> Sentence:
    """The draft with the label, by word edits or by a generator's own revision. One that has the label stays."""
    if (await _verdicts(problem, [draft]))[0][1]:
        return draft
    drafts = [await _edited(problem, draft, by_gradient, probes)]
    if rewrite and (answer := await suggestion(problem, draft)) and problem.rules.allows(new := _worded(draft, answer)):
        drafts.append(new)
    labelled = [d for d, (_, has_label) in zip(drafts, await _verdicts(problem, drafts), strict=True) if has_label]
    return (await problem.ranked(labelled or drafts[:1]))[0]


def _worded(draft: Sentence, answer: Sentence) -> Sentence:
    """The draft in the answer's words. A generator also tidies capitals and marks, which nobody asked for."""
    ours, theirs = ([straightened(word).lower() for word in sentence.bare] for sentence in (draft, answer))
    for tag, start, stop, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()[::-1]:
        if tag != "equal" and not all(map(is_mark, [*ours[start:stop], *theirs[first:last]])):
            draft = draft.splice(start, stop, "".join(answer.words[first:last]).split())
    return draft


async def _edited(problem: Problem, draft: Sentence, by_gradient: bool, probes: bool) -> Sentence:
    """One clause can satisfy a classifier, so after the whole text each clause is turned."""
    turned = await _turned(problem, draft, by_gradient, probes, problem.rules.allows)
    edges = [-1, *(at for at, word in enumerate(turned.bare) if word in _CLAUSE_ENDS), len(turned)]
    clauses = [(a + 1, b) for a, b in pairwise(edges) if b - a > 3][::-1] if turned != draft else []
    parts = [Sentence("".join(turned.words[start:stop]).strip()) for start, stop in clauses] if len(clauses) > 1 else []
    for (start, stop), part, (loss, _) in zip(clauses, parts, await _verdicts(problem, parts), strict=False):
        if loss > _OPPOSED:
            new = await _turned(problem, part, by_gradient, probes, lambda _: True, steps=1)
            whole = turned.splice(start, stop, new.text.split())
            turned = (
                whole if (await _verdicts(problem, [new]))[0][0] < _SURE and problem.rules.allows(whole) else turned
            )
    return turned


async def _turned(
    problem: Problem,
    draft: Sentence,
    by_gradient: bool,
    probes: bool,
    allows: Callable[[Sentence], bool],
    steps: int = 0,
) -> Sentence:
    """The draft with one word changed after another, until the classifier is sure of the label."""
    ((loss, labelled),) = await _verdicts(problem, [draft])
    settled: set[str] = set()
    for _ in range(0 if labelled else steps or 4 + len(draft) // 5):
        if not (places := await _places(problem, draft, settled, by_gradient)):
            break
        words = await _candidates(problem, draft, places, probes)
        drafts = {key: tidied(draft, key[0], key[0] + 1, key[1].split()) for key in words}
        drafts = {key: new for key, new in drafts.items() if allows(new)}
        losses = {
            key: own for key, (own, _) in zip(drafts, await _verdicts(problem, list(drafts.values())), strict=True)
        }
        gaining = sorted(
            (key for key in drafts if losses[key] < loss),
            key=lambda key: math.log(losses[key] + _SURE / 4) + losses[key] - _BY_MASKED * words[key],
        )
        if not gaining:
            settled |= {draft.bare[at] for at in places}
            continue
        key = gaining[0]
        if len(turned := [key for key in gaining if losses[key] < _SURE][:3]) > 1:  # the whole loss picks the last word
            (best, *_) = await problem.ranked(drafts[key] for key in turned)
            key = next(key for key in turned if drafts[key] == best)
        draft, loss = drafts[key], losses[key]
        settled.add(key[1])
        if loss < _SURE:
            break
    return draft


async def with_label(problem: Problem, drafts: Sequence[Sentence]) -> list[Sentence]:
    """Those of the drafts that have the request's label, if it names one. That is a constraint under every method."""
    if not problem.request.toward:
        return list(drafts)
    others = sorted(filter(problem.rules.allows, problem.scored), key=problem.scored.__getitem__)[:32]
    for group in (drafts, others):
        if found := [d for d, (_, labelled) in zip(group, await _verdicts(problem, group), strict=True) if labelled]:
            return found[: len(drafts)]
    raise RequestError(f"no revision was found that the classifier calls {problem.request.toward!r}")
