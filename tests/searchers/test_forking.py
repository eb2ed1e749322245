"""The parts of one row share batches, and give what they would give one after another."""

import random
from functools import partial

import pytest

import g2lc
from g2lc.errors import RequestError, StoppedError, TimeLimitError
from g2lc.searchers.core.batching import Scheduler, ask, run_together
from g2lc.searchers.core.forking import side_by_side
from g2lc.searchers.core.stopwatch import Stopwatch


class Doubler:
    """A batched function that remembers the size of each call."""

    def __init__(self):
        self.sizes = []

    def __call__(self, items):
        self.sizes.append(len(items))
        return [2 * item for item in items]


async def doubled(function, value, times, watch):
    for _ in range(times):
        (value,) = await ask(function, [value])
    return value


@pytest.mark.parametrize("seed", range(20))
def test_results_keep_their_order_and_the_places_are_not_exceeded(seed):
    rng = random.Random(seed)
    double = Doubler()
    places = rng.randint(1, 6)
    rows = [[(rng.randint(1, 9), rng.randint(0, 4)) for _ in range(rng.randint(0, 9))] for _ in range(3)]
    searches = [side_by_side([partial(doubled, double, *part) for part in row], Stopwatch(), places) for row in rows]
    assert run_together(searches) == [[value * 2**times for value, times in row] for row in rows]
    assert max(double.sizes, default=0) <= places + len(rows) - 1


def test_the_parts_fill_the_places_and_count_as_one_row():
    double = Doubler()
    scheduler = Scheduler()
    scheduler.add("row", side_by_side([partial(doubled, double, 1, 1)] * 10, Stopwatch(), 4))
    while not scheduler.step():
        assert len(scheduler) == 1
    assert double.sizes == [4, 4, 2]
    assert len(scheduler) == 0


def test_the_earliest_parts_error_is_raised_and_no_further_part_starts():
    started = []

    async def part(number, watch):
        started.append(number)
        await doubled(list, 0, 3 - number, watch)
        raise RequestError(f"part {number}")

    (error,) = run_together([side_by_side([partial(part, number) for number in range(9)], Stopwatch(), 3)])
    assert str(error) == "part 0"
    assert started == [0, 1, 2]


def test_a_cancelled_row_stops_all_its_parts():
    double = Doubler()
    watch = Stopwatch(is_cancelled=lambda: len(double.sizes) == 2)
    scheduler = Scheduler()
    scheduler.add("row", side_by_side([partial(doubled, double, 1, 50)] * 9, watch, 3), watch)
    ((_, outcome),) = [ended for _ in range(20) for ended in scheduler.step()]
    assert isinstance(outcome, StoppedError)
    assert double.sizes == [3, 3]


def test_the_parts_time_adds_up_to_the_rows_limit():
    async def costly(watch):
        watch.past += 400
        await doubled(list, 0, 2, watch)

    watch = Stopwatch(limit=1000)
    scheduler = Scheduler()
    scheduler.add("row", side_by_side([costly] * 3, watch, 3), watch)
    ((_, outcome),) = [ended for _ in range(20) for ended in scheduler.step()]
    assert isinstance(outcome, TimeLimitError)
    assert 1200 <= watch.seconds < 1600


def test_a_long_text_gets_the_same_result_whatever_the_batch(lm):
    text = "The dog sees a cat. A cat sees the river. Who sees a dog? The river sees the dog."
    results = [g2lc.load(lm=lm, config={"batch": batch}).paraphrase(text, trace=True) for batch in (1, 3)]
    alone, together = [[(step.segment, step.step, step.sentence) for step in result.trace] for result in results]
    assert results[0].output == results[1].output
    assert results[0].evaluations == results[1].evaluations
    assert alone == together
    assert {segment for segment, _, _ in together} == {0, 1, 2, 3}
