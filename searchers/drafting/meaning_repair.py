"""The drafter `repair`: the paper's edits at the words that the entailment model's gradient names.

What a draft has added is deleted, or gives way to what it has lost. What it has lost is put back. A search learns
its judge's blind spots, so each edit must also pass the check of the grammar.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from g2lc.constraints.draft_rules import after
from g2lc.meaning.rewrite import is_content_word, unshared_words
from g2lc.objectives.terms.grammar import Grammar
from g2lc.objectives.terms.meaning import Meaning
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.writing import opening, write
from g2lc.searchers.editing.edit import Edit
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.editing.tidying import tidied
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import Sentence, folded, is_mark

_FINALISTS = 2  # of the edits that keep the meaning, whose grammar is checked
_CLAUSE_OPENERS = (",", ";", "which", "that", "who")


async def repair_meaning(pool: Pool, by_gradient: bool = True) -> list[Sentence]:
    """Return edits of the draft in hand, if it obeys and the meaning check doubts it."""
    problem, draft = pool.problem, pool.best
    meaning = problem.objective.find(Meaning)
    if draft is None or meaning is None or not meaning.judges(problem.request) or pool.rank(draft)[0]:
        return []
    source = uncapitalised(problem.request.sentence)
    if by_gradient:
        added, lost = await _named_words(problem, meaning, draft, pool.repairs[draft])
    else:
        added, lost = _random_words(problem, draft)
    pool.repairs[draft] += 1
    edits = [*_deletions(draft, added), *_restorations(source, draft, added, lost)]
    editable = problem.rules.editable(draft)
    edits = [edit for edit in edits if editable.start <= edit.start and edit.stop <= editable.stop]
    spliced = [tidied(draft, edit.start, edit.stop, edit.words) for edit in edits]
    if passing := await _passing(problem, meaning, draft, spliced):
        return passing
    # No splice will do, so the writer goes on from the lost word.
    starts = [_text_up_to(draft, edit) for edit in edits if edit.words][:1]
    return await write(problem, [opening(problem, start) for start in starts])


async def _named_words(problem: Problem, meaning: Meaning, draft: Sentence, rank: int) -> tuple[range, range]:
    """Return the suspect span of this rank in the draft, and that in the source. Either may be empty."""
    problem.evaluations += 1
    (changes,) = await ask(meaning.suspects, [(problem.request, problem.rules.finish(draft))])
    spans = []
    for kind, text in (("added", draft), ("lost", problem.request.sentence)):
        named = [(change.start, change.end) for change in changes if change.kind == kind]
        spans.append(problem.rules.positions(text, named[rank]) if rank < len(named) else range(0))
    return spans[0], spans[1]


def _random_words(problem: Problem, draft: Sentence) -> tuple[range, range]:
    """Return a random word of the draft that the source lacks, and one of the source that the draft lacks."""
    spans = []
    for text, other in ((draft, problem.request.sentence), (problem.request.sentence, draft)):
        places = [at for at, is_new in enumerate(unshared_words(text, other)) if is_new]
        at = problem.random.choice(places) if places else None
        spans.append(range(0) if at is None else range(at, at + 1))
    return spans[0], spans[1]


def _deletions(draft: Sentence, added: range) -> Iterator[Edit]:
    """Yield the deletion of the added words, and that of the clause round them."""
    if not added:
        return
    yield Edit("delete", added.start, added.stop)
    openers = [at for at in range(1, added.start + 1) if draft.bare[at] in _CLAUSE_OPENERS]
    marks = [at for at in range(added.stop, len(draft)) if is_mark(draft.bare[at])]
    if openers:
        yield Edit("delete", openers[-1], marks[0] if marks else len(draft))


def _restorations(source: Sentence, draft: Sentence, added: range, lost: range) -> Iterator[Edit]:
    """Yield the edits that bring the source's words back: where an alignment has them, and beside their neighbours."""
    old, new = list(map(folded, source.bare)), list(map(folded, draft.bare))
    for tag, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        is_named = (lost and start <= lost.start < stop) or (added and first <= added.start < last)
        if tag != "equal" and is_named and 0 < stop - start <= 3 and last - first <= 4:
            yield Edit("replace", first, last, source.bare[start:stop])
    if not lost:
        return
    words = source.bare[lost.start : lost.stop]
    if added:
        yield Edit("replace", added.start, added.stop, words)
    for neighbour, side in ((lost.stop, 0), (lost.start - 1, 1)):
        if 0 <= neighbour < len(old) and is_content_word(old[neighbour]) and old[neighbour] in new:
            gap = new.index(old[neighbour]) + side
            yield Edit("insert", gap, gap, words)


async def _passing(problem: Problem, meaning: Meaning, draft: Sentence, edited: Sequence[Sentence]) -> list[Sentence]:
    """Return the best few edited drafts that obey, keep the meaning, and are grammatical."""
    unique = [one for one in dict.fromkeys(edited) if one.wording and one != draft]
    violations = await problem.violations(unique)
    obeying = [one for one, found in zip(unique, violations, strict=True) if not found]
    problem.evaluations += len(obeying)
    losses = await ask(meaning.of_pairs, [(problem.request, problem.rules.finish(one)) for one in obeying])
    faithful = {one: loss for one, loss in zip(obeying, losses, strict=True) if loss <= meaning.most}
    finalists = sorted(faithful, key=faithful.__getitem__)[:_FINALISTS]
    grammar = problem.objective.find(Grammar)
    if grammar is None:
        return []
    finish = problem.rules.finish
    verdicts = await ask(grammar.of_edits, [(finish(draft), finish(one)) for one in finalists])
    passing = [one for one, loss in zip(finalists, verdicts, strict=True) if loss <= grammar.most]
    # Only the edit has been checked. If the draft's own grammar has not passed, the whole text is still to be judged.
    known = [loss for critic, loss in problem.cache.verdicts(draft).items() if critic.term is grammar]
    draft_is_grammatical = bool(known) and known[0] <= grammar.most
    for one in passing:
        problem.cache.cache_term(one, meaning, faithful[one])
        if draft_is_grammatical:
            problem.cache.waive(one, grammar)
    return passing


def _text_up_to(draft: Sentence, edit: Edit) -> str:
    """Return the draft up to an edit, with the edit's words."""
    before = "".join(draft.words[: edit.start])
    return before + after(before, " ".join(edit.words))
