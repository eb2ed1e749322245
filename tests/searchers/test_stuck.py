"""`g2lc` stops when it has nothing left to try, however much of its budget remains."""

import pytest

from g2lc.data.io.row import Row
from g2lc.engine.engine import Engine
from g2lc.models.loader import ModelLoader
from g2lc.models.roles import Models
from g2lc.recipe import Budget, Options

STEPS = 1500  # far more than any of these searches needs, and few enough that an idle loop fails quickly
ROWS = {
    "an ordinary row": ("keywords", {"keywords": ["dog", "river"]}),
    "no room for a word": ("keywords", {"keywords": ["dog"], "max_words": 1}),
    "no editable word": ("keywords", {"keywords": ["dog"], "prefix": "The dog", "suffix": "sees it.", "max_words": 4}),
    "a source": ("paraphrase", {"source": "The dog sees a cat."}),
}


def search(lm, task, fields, steps=STEPS, budget=None, **settings):
    config = {"beam": {"width": 2, "words": 8}, "methods": {"g2lc": {"shortlist": 4, **settings}}}
    recipe = Options("g2lc", Models(lm), config, steps, budget=budget).recipe(task)
    (result,) = Engine(recipe, ModelLoader()).in_order([Row(fields)], {}, trace=True)
    return result


def assert_never_idles(trace):
    """A step that picks no place and takes no draft must be the last one."""
    assert len(trace) < STEPS / 3
    assert all(step.places or step.accepted for step in trace[:-1])


@pytest.mark.parametrize("budget", [None, Budget(evaluations=10**9), Budget(seconds=600)])
@pytest.mark.parametrize("row", ROWS)
def test_a_stuck_search_stops_under_any_budget(lm, row, budget):
    result = search(lm, *ROWS[row], budget=budget)
    assert result.output
    assert_never_idles(result.trace)


@pytest.mark.parametrize("settings", [{"shortlist": 0}, {"start": "bare"}, {"by_gradient": 0, "by_surprise": 0}])
def test_a_stuck_search_stops_whatever_it_may_propose(lm, settings):
    assert_never_idles(search(lm, *ROWS["an ordinary row"], **settings).trace)


def test_a_search_stops_only_when_every_cut_of_its_best_draft_has_been_tried(lm):
    result = search(lm, "keywords", {"keywords": ["dog"]})
    words = result.output.removesuffix(".").lower().split()
    held = {step.sentence.removesuffix(".").lower() for step in result.trace}
    cuts = [words[:start] + words[start + size :] for size in (2, 3, 4) for start in range(len(words) - size + 1)]
    allowed = {" ".join(cut) for cut in cuts if "dog" in cut}
    assert allowed and allowed <= held
