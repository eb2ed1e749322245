"""A stand-in for a critic, so that the tests of outputs do not depend on any model's judgement."""

from dataclasses import replace

from g2lc.engine import rolling_batch
from g2lc.errors import RejectedError

WHY, REJECTED, CAVEAT = "the rules hold only in a false text", "A tiger triples the dose.", "it may read oddly"


def reject_tigers(monkeypatch):
    """A request for the keyword "tiger" is rejected, and one for "cat" gets a caveat."""
    answer = rolling_batch.answer

    async def judged(plan, *others, **named):
        keywords = plan.matcher.request.keywords
        if ("tiger",) in keywords:
            raise RejectedError(WHY, REJECTED)
        return replace(await answer(plan, *others, **named), caveat=CAVEAT if ("cat",) in keywords else None)

    monkeypatch.setattr(rolling_batch, "answer", judged)
