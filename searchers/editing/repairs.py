"""Proposers that go by a draft's violations: of a ban, a glossary, a keyword or a length."""

import heapq
from collections.abc import Iterator, Sequence

from g2lc.models.language_model import Gap
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit
from g2lc.searchers.editing.proposers import Site
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.inflection import FUNCTION_WORDS, phrase_inflections
from g2lc.text.sentence import Sentence, capitalised, is_mark

_MARKS = (",", ".", ";", ":", "and")  # to put in place of a banned one
_TRIED = 3  # gaps or cuts that are scored exactly
_LONGEST_CUT = 40  # words from the middle
_FOR_A_WORD = 0.7  # nats against each word that a cut takes


def _tidied(action: str, draft: Sentence, start: int, stop: int, words: Sequence[str] = ()) -> Edit:
    return Edit(action, start, stop, tuple(words), tidied(draft, start, stop, words))


class BanProposer:
    """A banned phrase goes, with or without the function word before it. A banned mark may give way to another."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        draft, edits = site.draft, list[Edit]()
        for span in [one.span for one in site.violations if one.field == "avoid" and one.span][:1]:
            run = problem.rules.positions(draft, span)
            edits.append(_tidied("unban", draft, run.start, run.stop))
            if is_mark("".join(draft.bare[run.start : run.stop])):
                marks = _MARKS if run.stop < len(draft) else (".",)
                edits += [_tidied("unban", draft, run.start, run.stop, [mark]) for mark in marks]
            elif run.start and draft.bare[run.start - 1].lower() in FUNCTION_WORDS:
                edits.append(_tidied("unban", draft, run.start - 1, run.stop))
        return edits


class GlossaryProposer:
    """The first term that the writer has brought in gives way to each form of its replacements, or goes."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        draft, request = site.draft, problem.request
        span = next((one.span for one in site.violations if one.field == "glossary"), None)
        if not (span and request.glossary):
            return []
        run = problem.rules.positions(draft, span)
        written, edits = "".join(draft.words[run.start : run.stop]).strip(), []
        for start, stop, entry, inflected in request.glossary.occurrences(written, request.inflect)[:1]:
            edits += [] if entry.replacements else [_tidied("unban", draft, run.start, run.stop)]
            for replacement in entry.replacements:
                for form in (replacement,) if inflected is None else phrase_inflections(replacement):
                    new = written[:start] + (capitalised(form) if written[start].isupper() else form) + written[stop:]
                    edits.append(_tidied("replace", draft, run.start, run.stop, Sentence(new).bare))
        return edits


class KeywordProposer:
    """The first missing keyword, in the gaps where it is likeliest."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        rules, draft = problem.rules, site.draft
        if not any(one.field == "keywords" for one in site.violations) or not (missing := rules.missing(draft.text)):
            return []
        forms, span = rules.matcher.keywords.items[missing[0]].forms, rules.editable(draft)
        gaps = range(span.start, span.stop + 1)
        found = await problem.next_words([Gap(draft, gap, 1, forms) for gap in gaps])
        scores = {(gap, max(forms, key=words.__getitem__)): words for gap, words in zip(gaps, found, strict=True)}
        best = sorted(scores, key=lambda place: -scores[place][place[1]])
        return [
            _tidied("keyword", draft, gap, stop, form.split(" "))
            for gap, form in best[: 2 * _TRIED]
            for stop in {gap, min(gap + 1, span.stop)}
        ]


class LengthProposer:
    """The cuts whose ends join best, or the likeliest words to add."""

    async def propose(self, problem: Problem, site: Site) -> list[Edit]:
        fields = {one.field[:4] for one in site.violations}
        if "max_" in fields:
            return await ranked_cuts(problem, site.draft, _TRIED)
        return await _additions(problem, site.draft) if "min_" in fields else []


async def ranked_cuts(problem: Problem, draft: Sentence, count: int) -> list[Edit]:
    """Return the best cuts of one span: those that are enough by the cost of their join, and else the longest.

    One pass of the model gives the cost of every join.
    """
    rules, span = problem.rules, problem.rules.editable(draft)
    words = (*draft.bare[: span.stop], *(draft.bare[span.stop : span.stop + 1] or (".",)))
    joins = await problem.next_words([Gap(draft, at, 1, (*words[at + 1 :][:_LONGEST_CUT], words[-1])) for at in span])
    ranks = {}
    for start, stop in _free_spans(problem, draft):
        shorter = tidied(draft, start, stop, ())
        if words[stop] in joins[start - span.start] and is_balanced(shorter.text):
            cost = _FOR_A_WORD * (stop - start) - joins[start - span.start][words[stop]]
            rank = (True, start - stop) if rules.matcher.too_long(rules.finish(shorter).text) else (False, cost)
            ranks[Edit("shorten", start, stop, result=shorter)] = rank
    return heapq.nsmallest(count, ranks, ranks.__getitem__)


def _free_spans(problem: Problem, draft: Sentence) -> Iterator[tuple[int, int]]:
    """The runs of editable words that hold no keyword."""
    span = problem.rules.editable(draft)
    held = {at for run in problem.rules.keyword_spans(draft) for at in run}
    for start in span:
        for last in range(start, span.stop):
            if last in held:
                break
            if last - start < _LONGEST_CUT or last + 1 == span.stop:
                yield start, last + 1


def is_balanced(text: str) -> bool:
    """Return whether every bracket and quotation of a text is closed."""
    return text.count("(") == text.count(")") and text.count("“") == text.count("”") and text.count('"') % 2 == 0


async def _additions(problem: Problem, draft: Sentence) -> list[Edit]:
    span = problem.rules.editable(draft)
    gaps = range(max(1, span.start), span.stop + 1)
    scores: dict[tuple[int, str], float] = {}
    for gap, words in zip(gaps, await problem.next_words([Gap(draft, gap, 4) for gap in gaps]), strict=True):
        scores |= {(gap, word): p for word, p in words.items() if word.isalpha() and word.lower() not in draft.wording}
    best = heapq.nlargest(2 * _TRIED, scores, scores.__getitem__)
    return [_tidied("lengthen", draft, gap, gap, [word]) for gap, word in best]
