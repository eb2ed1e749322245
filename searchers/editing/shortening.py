"""Sentence compression by deletion: the spans whose loss matters least, and whose ends join best."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from g2lc.models.language_model import Gap
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.faithfulness import has_finite_verb, is_cut_short, wants_more
from g2lc.text.english.inflection import is_function_word
from g2lc.text.sentence import Sentence, capitalised, is_mark

_CUTS = 3
_STATES, _CANDIDATES = 40, 10
_FOR_A_CUT = 2.5  # nats, beside the surprisal of the word after it
_LOOK_AHEAD = 40  # words that one cut may take from the middle


class _Path(NamedTuple):
    cost: float
    kept: tuple[int, ...]
    cuts: int


def _worth(word: str, first: bool) -> float:
    """What keeping a word is worth, in nats. Adverbs in -ly are mostly padding."""
    if is_mark(word) or is_function_word(word) or word.endswith("ly"):
        return 0.3
    named = any(map(str.isdigit, word)) or (word[0].isupper() and not first)
    return 3.0 if named else 1.5


async def shortened(problem: Problem, draft: Sentence) -> list[Sentence]:
    """Drafts that fit, by a beam over which words to keep. One pass of the model gives the cost of every join."""
    rules, bare, span = problem.rules, draft.bare, problem.rules.editable(draft)
    end = bare[span.stop : span.stop + 1] or (".",)
    gaps = [
        Gap(draft, at, 1, (*(capitalised(w) if at == 0 else w for w in bare[at : span.stop][:_LOOK_AHEAD]), *end))
        for at in range(span.start, span.stop + 1)
    ]
    joins = dict(zip(range(span.start, span.stop + 1), await problem.next_words(gaps), strict=True))
    needed = {at for run in rules.keyword_spans(draft) for at in run}

    def text(kept: Sequence[int]) -> Sentence:
        result, stop = draft, span.stop
        for at in (*reversed(kept), span.start - 1):
            result, stop = result if at + 1 == stop else tidied(result, at + 1, stop, ()), at
        return result

    def step(path: _Path, to: int) -> _Path | None:
        at = path.kept[-1] + 1 if path.kept else span.start
        word = end[0] if to == span.stop else capitalised(bare[to]) if at == 0 else bare[to]
        if to == at:
            return path
        counted = at > 0 and bare[at - 1][-1].isdigit() and bare[at].islower() and not is_function_word(bare[at])
        if at and to == span.stop and wants_more(bare[at - 1], bare[at]):
            return None
        if path.cuts == _CUTS or counted or word not in joins[at] or not needed.isdisjoint(range(at, to)):
            return None
        return _Path(path.cost + _FOR_A_CUT - 0.6 * joins[at][word], path.kept, path.cuts + 1)

    paths, finished = [_Path(0.0, (), 0)], dict[tuple[int, ...], float]()
    for to in range(span.start, span.stop + 1):
        reached = sorted(filter(None, (step(path, to) for path in paths)))
        if to == span.stop:
            finished = {path.kept: path.cost for path in reached if path.kept}
            break
        longer = (_Path(path.cost - _worth(bare[to], to == 0), (*path.kept, to), path.cuts) for path in reached)
        fitting = (
            p
            for p in longer
            if not rules.matcher.too_long(
                "".join(draft.words[at] for at in (*range(span.start), *p.kept, *range(span.stop, len(bare)))).strip()
            )
        )
        by_size: dict[int, list[_Path]] = defaultdict(list)  # or only the fullest would stay, with no room for the end
        for path in fitting:
            by_size[len(path.kept) // 2] += [path] if len(by_size[len(path.kept) // 2]) < _STATES // 10 else []
        paths += chain.from_iterable(by_size.values())
    drafts = (text(kept) for kept in sorted(finished, key=finished.__getitem__))
    whole = (new for new in drafts if rules.allows(new) and not is_cut_short(new) and _is_balanced(new.text))
    whole = (new for new in whole if has_finite_verb(new) or not has_finite_verb(draft))
    return list(dict.fromkeys(islice(whole, _CANDIDATES)))


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("“") == text.count("”") and text.count('"') % 2 == 0
