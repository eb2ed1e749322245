"""`g2lc` with a writer that gives only text: ask, repair what is exact, check, and ask again with what was wrong.

The writer may be a server or a function, so nothing is asked of it but text. The gradient is that of the entailment
model, and names the words that the next draft is to keep or to avoid.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from g2lc.errors import RequestError
from g2lc.models.chat.replies import answer_in
from g2lc.models.chat.writer import ChatRequest, Reply
from g2lc.request import Request
from g2lc.searchers.core.batching import result_of
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.problem import Problem, Steps
from g2lc.searchers.decoding.writing import with_own_rules
from g2lc.searchers.drafting.correction import with_plain_corrections
from g2lc.searchers.drafting.exact_repairs import repaired_exactly
from g2lc.searchers.drafting.extraction import extract_sentences
from g2lc.searchers.drafting.feedback import Feedback
from g2lc.searchers.drafting.insertion import open_with_a_phrase
from g2lc.searchers.drafting.samples import request_to_tell
from g2lc.searchers.editing.differences import as_revisions
from g2lc.searchers.editing.pool import Pool
from g2lc.support.settings import Share
from g2lc.text.sentence import Sentence, count_words

_TEMPERATURE = 0.7  # after the first call, which is greedy
_MOST_UNUSABLE = 2  # replies in a row that are refusals, empty or cut off
_SPARE_TOKENS = 100
_TOKENS_FOR_A_WORD = 3
_NEW_TEXT_WORDS = 500  # that are allowed for, where no rule bounds a text to a brief


@dataclass(frozen=True)
class AskAndRepair(Method):
    """The writer is asked until a draft obeys, passes the checks and is good enough, or the steps are used up."""

    enough: Share | None = 0.8  # the checks' probability at which a draft that obeys ends the search
    steps: Steps = 3  # calls after the first

    async def search(self, problem: Problem) -> Sentence:
        pool = Pool(problem, self.enough)
        feedback = Feedback(problem)
        await pool.offer("drafts", await _starting_drafts(problem))
        latest = pool.best
        failures: list[str] = []
        for turn in range(1 + self.steps):
            if pool.suffices or (turn and problem.spent() >= 1) or len(failures) >= _MOST_UNUSABLE:
                break
            if latest is not None:
                await feedback.learn_from(latest)
            if turn == 0:
                own_draft = problem.rules.finish(latest).text if latest else ""
                reply = await _ask(problem, problem.request, str(feedback), 0.0, own_draft)
            else:  # the writer is not shown its last answer, since a small model mostly copies that
                reply = await _ask(problem, request_to_tell(problem, latest), str(feedback), _TEMPERATURE)
            drafts = await _drafts_in(problem, reply)
            if drafts:
                failures.clear()
                await pool.offer("feedback" if latest else "suggestion", drafts)
                latest = drafts[0]
            else:
                failures.append(_why_unusable(reply))
        if failures and pool.best is None:
            raise RequestError(f"the writer gave no text: {failures[-1]}", _main_field(problem.request))
        for name, drafter in (("phrases", open_with_a_phrase), ("extract", extract_sentences)):
            if not pool.has_a_result:
                await pool.offer(name, await drafter(pool))
        if problem.segment.makeshift:  # its start is no result, so it need not compete
            return pool.best or problem.start
        return await pool.outcome()

    async def look_further(self, problem: Problem, found: Sequence[Sentence], attempt: int) -> None:
        """Ask for one more draft for each result that is lacking, unlike those that there are."""
        texts = [problem.rules.finish(draft).text for draft in found]
        for _ in range(max(1, problem.request.n_best - len(found))):
            advice = "Write one that is clearly different from: " + " ".join(f'"{text}"' for text in texts)
            reply = await _ask(problem, request_to_tell(problem, None), advice, _TEMPERATURE)
            drafts = await _drafts_in(problem, reply)
            await problem.roughly_ranked(filter(problem.rules.allows, drafts))
            texts += [problem.rules.finish(draft).text for draft in drafts[:1]]


async def _starting_drafts(problem: Problem) -> list[Sentence]:
    """Return the row's own drafts after their exact repairs, and a source to revise if those are all that it needs."""
    drafts = [draft for text in problem.segment.drafts for draft in await _drafts_from(problem, text)]
    if not problem.request.revises:
        return [draft for draft in drafts if draft not in problem.segment.seeds]
    for seed in problem.segment.seeds:
        draft = await repaired_exactly(problem, problem.rules.finish(seed).text)
        (violations,) = await problem.violations([draft])
        if not violations:
            drafts.append(draft)
    return drafts


async def _ask(problem: Problem, told: Request, advice: str, temperature: float, earlier: str = "") -> Reply:
    """Return the writer's reply to a request, which may have tighter limits than the problem's own."""
    writer = problem.objective.chat_writer
    assert writer is not None
    words = max(count_words(problem.start.text), count_words(told.source))
    if problem.rules.style.open_ended:
        words += _NEW_TEXT_WORDS + (told.max_words or 0)
    messages = writer.messages(with_own_rules(problem, told), advice, earlier)
    max_tokens = _SPARE_TOKENS + _TOKENS_FOR_A_WORD * words
    problem.evaluations += 1
    return await result_of(
        writer.model.submit(ChatRequest(messages, temperature, problem.random.getrandbits(31), max_tokens))
    )


async def _drafts_in(problem: Problem, reply: Reply) -> list[Sentence]:
    """Return the drafts that a reply gives. There are none if it was refused, cut off or empty."""
    if reply.ending != "whole":
        return []
    request = problem.request
    keywords = [group[0] for group in request.keywords]
    given = "\n".join([request.instruction, request.source, request.prefix, request.suffix, *keywords])
    one_line = request.max_sentences == 1 or not (problem.rules.style.open_ended or "\n" in request.source)
    text = answer_in(reply.text, given, one_line)
    return await _drafts_from(problem, text) if text else []


async def _drafts_from(problem: Problem, text: str) -> list[Sentence]:
    """Return a text as drafts, with exact repairs, and with only the changes that its task needs."""
    draft = await repaired_exactly(problem, text)
    if not draft.wording:
        return []
    if problem.segment.minimal and not problem.request.revises:
        return [with_plain_corrections(problem, draft)]
    return as_revisions(problem, [draft])


def _why_unusable(reply: Reply) -> str:
    if reply.ending == "cut off":
        return "its answer was cut off"
    if not reply.text.strip() and reply.ending == "whole":
        return "its answer was empty"
    return f"it refused ({reply.text[:80]!r})" if reply.text.strip() else "it refused"


def _main_field(request: Request) -> str:
    return next((name for name in ("instruction", "source") if getattr(request, name)), "keywords")
