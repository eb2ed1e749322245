"""The panel, on tiny models and on a script: what counts as a good text, and what is remembered."""

import json

import pytest
from conftest import tiny_panel

from g2lc.cli.main import main
from g2lc.data.io.row import Row
from g2lc.objectives.terms.classifiers import Recognizer
from g2lc.objectives.terms.critic import Critic
from g2lc.recipe import model_names
from g2lc.request import Request
from g2lc.research.evaluation.judge import Answer
from g2lc.research.evaluation.registry import open_judge
from g2lc.research.evaluation.scores import Scorer, read_outputs
from g2lc.support import settings

SOURCE = "The old dog sees a big cat in the forest."


@pytest.fixture
def panel(hub, tmp_path, monkeypatch):
    """Its recipe. A text is fluent unless it has "jumbled", and faithful unless it has "tiger"."""
    monkeypatch.setattr(Critic, "losses", lambda _, asked, texts: [9 * ("jumbled" in text.text) for text in texts])
    monkeypatch.setattr(Recognizer, "losses", lambda _, asked, texts: [9 * ("tiger" in text.text) for text in texts])
    path = tmp_path / "panel.yaml"
    path.write_text(json.dumps(tiny_panel(hub, "llama", "bert")))
    return str(path)


@pytest.mark.parametrize(
    ("task", "row", "expected"),
    [
        ("keywords", {"keywords": ["dog"], "output": "A dog runs."}, (100, 100, None)),
        ("keywords", {"keywords": ["dog"], "output": "A jumbled dog."}, (0, 0, None)),
        ("keywords", {"keywords": ["dog"], "output": "A cat runs."}, (0, 100, None)),
        ("keywords", {"keywords": ["dog"], "output": None}, (0, 0, None)),
        ("paraphrase", {"source": SOURCE, "output": "In the woods, an aged hound spots a cat."}, (100, 100, 100)),
        ("paraphrase", {"source": SOURCE, "output": "In the woods, an aged hound spots a tiger."}, (0, 100, 0)),
        ("paraphrase", {"source": SOURCE, "output": SOURCE.replace("forest", "woods")}, (0, 100, 100)),
        ("paraphrase", {"source": SOURCE, "output": None}, (0, 0, 0)),
        ("revise", {"source": SOURCE, "avoid": ["forest"], "output": SOURCE.replace("forest", "woods")}, (100,) * 3),
        ("revise", {"source": SOURCE, "avoid": ["forest"], "output": SOURCE}, (0, 100, 100)),
        ("revise", {"source": SOURCE, "toward": "positive", "output": "A tiger."}, (100, 100, None)),
        ("generate", {"source": SOURCE, "instruction": "Go on.", "output": "A tiger came."}, (None, 100, None)),
    ],
)
def test_a_good_text_obeys_is_fluent_and_faithful_and_is_no_copy(panel, task, row, expected):
    (scores,) = Scorer(task, open_judge(panel)).add_all(read_outputs([Row(row)], task=task))
    assert tuple(map(scores.get, ("good", "fluent", "faithful"))) == expected


def test_an_unlikely_text_needs_a_surer_yes(panel, tmp_path):
    (scores,) = open_judge(panel)([Answer("A dog runs.")])
    (own := tmp_path / "own.yaml").write_text("base: panel.yaml\nby_nll: 2\nleast: -3")
    (weighed,) = open_judge(str(own))([Answer("A dog runs.")])
    assert weighed["fluent_margin"] == pytest.approx(scores["fluent_margin"] - 2 * scores["nll"] + 3)


def test_verdicts_are_remembered_for_the_same_panel_and_request_alone(panel, tmp_path, monkeypatch):
    memory, answer = tmp_path / "judged.json", Answer("A tiger.", "revise", Request(SOURCE))
    first = open_judge(panel, memory=memory)([answer])
    monkeypatch.setattr(Recognizer, "losses", lambda _, asked, texts: [0] * len(texts))
    cut = answer._replace(request=Request(SOURCE, max_words=3))
    assert [scores["faithful"] for scores in open_judge(panel, memory=memory)([answer, cut])] == [0, 100]
    (other := tmp_path / "other.yaml").write_text("base: panel.yaml\nfaithful: {guard: 0.01}")
    assert open_judge(str(other), memory=memory)([answer]) != first
    memory.write_text("[")
    assert open_judge(panel, memory=memory)([answer])[0]["faithful"] == 100


@pytest.mark.parametrize(("models", "good"), [(("agreeable", "entailing"), 100), (("agreeable", "bert"), 0)])
def test_the_shipped_questions_are_put_to_real_networks(hub, tmp_path, capsys, models, good):
    recipe = tiny_panel(hub, *models)
    (tmp_path / "own.yaml").write_text(json.dumps(recipe | {"faithful": {"guard": 0.99}}))
    (tmp_path / "rows.json").write_text(json.dumps([{"source": "the dog does n't see it", "output": "it is unseen"}]))
    given = ["--input", str(tmp_path / "rows.json"), "--judge", str(tmp_path / "own.yaml"), "--json"]
    assert main(["evaluate", "paraphrase", *given]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["good"], found["fluent"]) == (good, 100) and hub[models[1]] in found["methods"]["faithful"]


def test_no_shipped_search_asks_a_model_of_the_panel():
    recipe = settings.read("panel", "judges")
    searched = set().union(*(model_names(settings.read(name, "search")) for name in settings.shipped("search")))
    assert len(searched) > 3 and searched.isdisjoint(name for key, name in recipe.items() if key.endswith("model"))
