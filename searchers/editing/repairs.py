"""Repairs: the edits that make a text obey. A masked language model proposes words, and the loss picks among them."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from g2lc.constraints.draft_rules import DraftRules
from g2lc.constraints.initial_draft import repaired
from g2lc.constraints.request import Request
from g2lc.models.huggingface.masked import Blank, Cloze
from g2lc.models.language_model import Gap
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.sampling import sample
from g2lc.searchers.editing.generator_edits import suggestion
from g2lc.searchers.editing.shortening import shortened
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.agreement import article_for
from g2lc.text.english.inflection import FUNCTION_WORDS, inflections, is_function_word, uncapitalised
from g2lc.text.english.spelling import is_misspelt
from g2lc.text.sentence import Sentence, is_mark

_FILLERS, _INSERTIONS, _REPLACEMENTS = 4, 3, 2  # that are scored exactly
_MARKS = (",", ".", ";", ":", "and")  # to put in place of a banned one
_ROUNDS, _SAMPLES, _FINALISTS = 64, 5, 4


async def fill(problem: Problem, clozes: Sequence[Cloze]) -> list[dict[str, float]]:
    """The words for each cloze's one blank: by the masked model, or else by the words before it."""
    if (model := problem.objective.masked) is None:
        return await problem.next_words([Gap(c.sentence, c.blanks[0].start, c.size, c.blanks[0].extra) for c in clozes])
    problem.evaluations += len(clozes)
    shown = [cloze._replace(sentence=problem.rules.finish(cloze.sentence)) for cloze in clozes]
    found = [words for (words,) in await ask(model.fill, shown)]

    def opening(cloze: Cloze, word: str) -> str:
        if word in cloze.blanks[0].extra:
            return word
        in_lower_case = not problem.rules.capital and cloze.sentence.text[:1].islower()
        return (uncapitalised(Sentence(word)) if in_lower_case else problem.rules.draft(word)).text

    return [
        words if cloze.blanks[0].start else {opening(cloze, w): p for w, p in words.items()}
        for cloze, words in zip(clozes, found, strict=True)
    ]


def _best(scores: Mapping[Any, float], count: int) -> list[Any]:
    return heapq.nlargest(count, scores, scores.__getitem__)


def _bans(problem: Problem, draft: Sentence) -> list[tuple[int, int]]:
    ends = list(accumulate(map(len, draft.words)))
    spans = problem.rules.matcher.avoid.spans(draft.text)
    return [(bisect_right(ends, start), bisect_left(ends, stop) + 1) for start, stop, _ in spans]


async def _without_ban(problem: Problem, draft: Sentence) -> list[Sentence]:
    """The first banned phrase gives way to a word that fits, or goes."""
    bans, avoid = _bans(problem, draft), problem.rules.matcher.avoid
    (start, stop), old = bans[0], draft.bare[bans[0][0] : bans[0][1]]
    options: list[Sequence[str]] = [(), *([(mark,) for mark in _MARKS] if is_mark("".join(old)) else ())]
    if is_mark("".join(old)) and stop == len(draft):
        options = [()] if avoid.find(".") else [(".",)]
    elif not is_mark("".join(old)):
        blank = (Blank(start, stop),)
        clozes = [Cloze(draft, blank, 4 * _FILLERS, context) for context in (problem.request.sentence, None)]
        for words, count in zip(await fill(problem, clozes), (_FILLERS, 2), strict=True):
            fresh = {
                w: p
                for w, p in words.items()
                if w.isalpha()
                and not avoid.find(w)
                and w.lower() not in inflections(old[0].lower())
                and not is_misspelt(w)
            }
            options += [(word,) for word in _best(fresh, count)]
    drafts = [tidied(draft, start, stop, words) for words in options]
    if start and draft.bare[start - 1].lower() in FUNCTION_WORDS and not is_mark(old[0]):
        drafts.append(tidied(draft, start - 1, stop, ()))
    fewer = [new for new in drafts if new.wording and len(_bans(problem, new)) < len(bans)]
    return [
        new for new in fewer if len(problem.rules.missing(new.text)) <= len(problem.rules.missing(draft.text))
    ] or fewer


async def _with_keyword(problem: Problem, draft: Sentence) -> list[Sentence]:
    """The first missing keyword, in a gap, in place of a word, or in a phrase of its own at the end of a clause."""
    rules, span, missing = problem.rules, problem.rules.editable(draft), problem.rules.missing(draft.text)
    forms, bare = rules.matcher.keywords.items[missing[0]].forms, draft.bare
    blanks = [Blank(at, at, forms) for at in range(span.start, span.stop + 1)]
    blanks += [Blank(at, at + 1, forms) for at in span if not is_mark(bare[at]) and not is_function_word(bare[at])]
    found = await fill(problem, [Cloze(draft, (blank,), 1) for blank in blanks])
    scores = {(b.start, b.stop, form): words[form] for b, words in zip(blanks, found, strict=True) for form in forms}
    drafts = [
        tidied(draft, start, stop, form.split(" "))
        for inserts, count in ((True, _INSERTIONS), (False, _REPLACEMENTS))
        for start, stop, form in _best({key: p for key, p in scores.items() if (key[0] == key[1]) == inserts}, count)
    ]
    drafts.append(tidied(draft, span.start, span.start, [*forms[0].split(" "), ","]))
    ends = [*(at for at in span if at and bare[at] in ",;."), span.stop][-3:]
    phrases = [
        (at, draft.splice(at, at, ["with", *middle, *forms[0].split(" ")]))
        for at in ends
        for middle in ((), ("the",), (article_for(forms[0]),))
    ]
    joints = await fill(problem, [Cloze(phrase, (Blank(at, at + 1),), 2) for at, phrase in phrases])
    joined = {
        phrase.splice(at, at + 1, [w]): p
        for (at, phrase), words in zip(phrases, joints, strict=True)
        for w, p in words.items()
    }
    drafts += _best(joined, _INSERTIONS + 1)

    def mends(new: Sentence) -> bool:
        return len(rules.missing(new.text)) < len(missing) and not rules.matcher.avoid.find(new.text)

    at_the_edges = (tidied(draft, at, at, forms[0].split(" ")) for at in (span.start, span.stop))
    return list(filter(mends, drafts)) or list(filter(mends, at_the_edges))


async def _longer(problem: Problem, draft: Sentence) -> list[Sentence]:
    span = problem.rules.editable(draft)
    gaps = range(max(1, span.start), span.stop + 1)
    found = await fill(problem, [Cloze(draft, (Blank(at, at),), 3) for at in gaps])
    scores = {
        (at, w): p
        for at, words in zip(gaps, found, strict=True)
        for w, p in words.items()
        if w.isalpha() and w.lower() not in draft.wording
    }
    drafts = (tidied(draft, at, at, [word]) for at, word in _best(scores, 2 * _INSERTIONS))
    return [new for new in drafts if not problem.rules.matcher.rules_out(new.text)][:_INSERTIONS]


Repair = Callable[[Problem, Sentence], Awaitable[list[Sentence]]]


def _next_repair(problem: Problem, draft: Sentence) -> tuple[str, Repair] | None:
    matcher, text = problem.rules.matcher, problem.rules.finish(draft).text
    if _bans(problem, draft):
        return "unban", _without_ban
    if problem.rules.missing(draft.text):
        return "keyword", _with_keyword
    if matcher.too_long(text):
        return "shorten", shortened
    return ("lengthen", _longer) if any(own.count(text) < own.least for own in matcher.lengths) else None


async def _revisions(problem: Problem, draft: Sentence) -> list[Sentence]:
    """A generator's own revisions that obey: its likeliest, or else samples.

    They pay for each word that they change.
    """
    rules, term = problem.rules, problem.objective.proposal_term
    if (likeliest := await suggestion(problem, draft)) is None or rules.allows(likeliest):
        return [likeliest] if likeliest else []
    if not term.model.chats:
        return []
    longest = 2 * len(term.model.encode(draft).ids)
    texts = await sample(problem, term.model, term.prompt(problem.request), _SAMPLES, longest)
    return list(filter(rules.allows, map(rules.draft, texts)))


async def _most_readable(problem: Problem, drafts: Sequence[Sentence]) -> Sentence:
    """The likelihood counts twice. Every word that is cut has a cost, which would else buy a broken sentence."""
    objective, drafts = problem.objective, drafts[:_FINALISTS]
    if (part := next((part for part in objective.terms if part.term is objective.proposal_term), None)) is None:
        return drafts[0]
    pairs = [(problem.request, problem.rules.finish(draft)) for draft in drafts]
    likelihoods = await ask(part.losses, pairs)
    return min(zip(drafts, likelihoods, strict=True), key=lambda pair: problem.scored[pair[0]] + pair[1])[0]


async def repair(problem: Problem, rewrite: bool) -> Sentence:
    """The best of the seeds, with one violation mended after another. Where that fails, the plain first draft."""
    rules, seeds = problem.rules, problem.seeds or [problem.rules.draft(problem.request.source)]
    if problem.request.prefix or problem.request.suffix:
        framed = DraftRules(Request(prefix=problem.request.prefix, suffix=problem.request.suffix), rules.style)
        seeds = [repaired(framed, rules.finish(seed).text) for seed in seeds]
    draft = seeds[0] if len(seeds) == 1 else (await problem.ranked(seeds))[0]
    rivals = await _revisions(problem, draft) if rewrite and _next_repair(problem, draft) else []
    for _ in range(_ROUNDS):
        if (step := _next_repair(problem, draft)) is None or not (drafts := await step[1](problem, draft)):
            break
        last = [new for new in drafts if rules.allows(new)]
        drafts = await problem.ranked([*last, *rivals] if last else drafts)
        draft = await _most_readable(problem, drafts) if step[0] == "shorten" else drafts[0]
        problem.record(0, step[0], None, True, draft)
    if not rules.allows(draft):
        draft = (await problem.ranked(rivals))[0] if rivals else await _by_any_edit(problem, draft)
    return draft


async def _by_any_edit(problem: Problem, draft: Sentence) -> Sentence:
    """For a rule that says only whether a text obeys: the word changes and deletions that leave fewer violations."""
    faults = problem.rules.faults
    for _ in range(_ROUNDS if problem.rules.own else 0):
        span, now = problem.rules.editable(draft), faults(draft)
        found = await fill(
            problem, [Cloze(draft, (Blank(at, at + 1),), 2 * _FILLERS, problem.request.sentence) for at in span]
        )
        scores = {
            tidied(draft, at, at + 1, [w]): p for at, words in zip(span, found, strict=True) for w, p in words.items()
        }
        scores |= {tidied(draft, at, at + 1, ()): -3.0 for at in span if len(span) > 1}
        if not (better := _best({new: p for new, p in scores.items() if faults(new) < now}, 2 * _FILLERS)):
            break
        if problem.rules.allows(draft := (await problem.ranked(better))[0]):
            return draft
    return problem.start
