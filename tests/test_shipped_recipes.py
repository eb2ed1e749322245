"""Every shipped search recipe runs, with tiny models under the names of the real ones."""

import pytest
from checker import faults

import g2lc
from g2lc.cli.main import main
from g2lc.support import settings


@pytest.mark.parametrize("name", settings.shipped("search"))
def test_every_shipped_search_recipe_runs(name, offline, lm, generator, recognizer):
    recipe = {"task": "keywords", **settings.read(name, "search")}
    trained = {"lm": lm, "generator": generator, "recognizer": recognizer}
    named = recipe.get("models") or {"lm": "runs/lm"}
    models = {role: trained[role] for role, model in named.items() if (model or "").startswith("runs/")}
    editor = g2lc.load(config=name, steps=None if recipe.get("method") in (None, "shallow-fusion") else 5, **models)
    row = {"source": "The dog sees a cat.", "keywords": ["river"]}
    (result,) = editor.run(recipe["task"], [row])
    assert not faults(row, result.output)


def test_the_printed_objective_is_the_same_on_a_pretrained_generator(hub, lm):
    """It then lies over the default recipe, whose terms and thresholds must not show through."""
    editor = g2lc.load(config="paraphrase-paper", lm=lm, generator=hub["agreeable"], steps=1)
    terms = editor.paraphrase("The dog sees a cat.").terms
    assert terms.keys() == {"fluency", "recognizer", "generator"}
    assert 0 <= terms["recognizer"] <= 2  # equation 3 is at most 1, and its weight is 2


@pytest.mark.parametrize("task", ["keywords", "paraphrase", "correct"])
def test_each_default_recipe_runs_with_all_its_own_models_and_thresholds(task, offline):
    editor = g2lc.load()
    recipe = settings.read(task, "search")
    weighted_terms = {name for name, term in recipe["terms"].items() if term.get("weight", 1)}
    rows = [{"source": source, "keywords": ["river"]} for source in ("The dog sees a cat.", "Who sees a cat?")]
    for row, result in zip(rows, editor.run(task, rows), strict=True):
        assert not faults(row, result.output)
        assert result.terms.keys() == weighted_terms - {"fluency"}
    assert editor.session.engine(task).recipe.methods == recipe["methods"]


def test_toward_passes_over_a_text_that_lacks_the_label(offline, script, capsys):
    """The writer first repeats the source, which the critic passes. Only the classifier can tell the two apart."""
    source = "The soup was cold and the waiter was rude."
    positive = source.replace("rude", "happy")
    script.answers = script.good = [source, positive]
    assert main(["revise", source, "--toward", "positive"]) == 0
    assert capsys.readouterr().out.strip() == positive
