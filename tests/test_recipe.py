"""Each option changes only what it names, and one table says which shipped recipe lies below."""

from dataclasses import replace

import pytest

import g2lc
from g2lc.cli.main import main
from g2lc.models.roles import Models
from g2lc.recipe import Budget, Options
from g2lc.research.studies.comparison import Comparison, Entry
from g2lc.support import settings
from g2lc.tasks.registry import TASKS

WRITER, CHECKER = (settings.read("paraphrase", "search")["models"][role] for role in ("generator", "recognizer"))


def loaded(editor, task):
    return set(editor.session.engine(task).library.networks)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("config", [None, "fast"])
@pytest.mark.parametrize("in_config", [False, True])
def test_naming_a_generator_changes_that_model_alone(task, config, in_config):
    base = config and f"{task}-{config}"
    default = Options(config=base).recipe(task)
    if in_config:
        named = Options(config={"base": base, "models": {"generator": "my/chat"}}).recipe(task)
    else:
        named = Options(models=Models(generator="my/chat"), config=base).recipe(task)
    assert named == replace(default, models=replace(default.models, generator="my/chat"), unrounded=("my/chat",))


@pytest.mark.parametrize("task", ["paraphrase", "revise", "generate"])
def test_naming_a_recognizer_changes_that_model_alone(task):
    named = Options(models=Models(recognizer="my/nli")).recipe(task)
    assert named == replace(Options().recipe(task), models=Models(None, None, WRITER, "my/nli"), unrounded=("my/nli",))
    assert (named.precision_of(WRITER), named.precision_of("my/nli")) == ("auto", 32)


def test_naming_a_default_model_changes_nothing():
    named = Options(models=Models(generator=WRITER, recognizer=CHECKER))
    assert named.recipe("revise") == Options().recipe("revise")


def test_a_flag_replaces_one_model_of_a_config():
    config = {"models": {"generator": "my/chat", "recognizer": "my/nli"}}
    recipe = Options(models=Models(lm="my/lm", recognizer="other/nli"), config=config).recipe("paraphrase")
    assert recipe.models == Models("my/lm", None, "my/chat", "other/nli")


@pytest.mark.parametrize("option", [{"method": "cgmh"}, {"seed": 3}, {"precision": 8}, {"budget": Budget(seconds=2)}])
def test_another_option_changes_its_own_key(option):
    assert Options(**option).recipe("revise") == replace(Options().recipe("revise"), **option)


def test_a_term_changes_no_setting_of_a_method():
    own = Options(config={"terms": {"mine": {"kind": "mine.py:Mine"}}}).recipe("revise")
    assert own.methods == Options().recipe("revise").methods


@pytest.mark.parametrize(
    ("task", "roles", "shipped"),
    [
        ("keywords", ["lm"], "keywords-lm"),
        ("keywords", ["lm", "backward_lm"], "keywords-lm"),
        ("correct", ["lm"], "correct-lm"),
        ("revise", ["lm", "recognizer"], "revise-lm"),
        ("generate", ["lm"], "generate"),
        ("paraphrase", ["lm"], "paraphrase-lm"),
        ("paraphrase", ["lm", "recognizer"], "paraphrase-recognizer"),
        ("paraphrase", ["generator"], "paraphrase-generator"),
        ("paraphrase", ["lm", "generator", "recognizer"], "paraphrase-generator"),
        ("revise", ["generator"], "revise"),
    ],
)
def test_a_researchers_models_run_alone_on_the_recipe_of_their_kind(task, roles, shipped, tmp_path):
    (tmp_path / "config.json").write_text('{"format": "g2lc", "kind": "generator"}')
    models = Models(**dict.fromkeys(roles, str(tmp_path)))
    recipe = Options(models=models).recipe(task)
    assert (recipe.models, recipe.terms) == (models, settings.read(shipped, "search")["terms"])


def test_the_meaning_check_runs_beside_another_chat_model(hub):
    editor = g2lc.load(generator=hub["llama"])
    assert loaded(editor, "paraphrase") == {hub["llama"], CHECKER}


@pytest.mark.parametrize("config", [{"terms": {"recognizer": None}}, {"models": {"recognizer": None}}])
def test_a_null_turns_the_meaning_check_off(hub, config):
    assert loaded(g2lc.load(generator=hub["llama"], config=config), "paraphrase") == {hub["llama"]}


def test_a_model_that_a_task_cannot_use_is_left_out_of_a_session_and_refused_by_its_command(capsys):
    assert Options(models=Models(recognizer="my/nli")).recipe("keywords").models == Models(generator=WRITER)
    assert main(["keywords", "dog", "--recognizer", "my/nli"]) == 2
    assert "no term of the recipe for keywords uses the recognizer model my/nli" in capsys.readouterr().err


def test_a_comparison_keeps_the_precision_of_a_default():
    comparison = Comparison("paraphrase", {"g2lc": Entry()}, models=Models(generator="my/chat"))
    assert comparison.recipe("g2lc").precision_of(CHECKER) == "auto"


class Short(g2lc.Term):
    def losses(self, requests, sentences):
        return [len(sentence.text) for sentence in sentences]


@pytest.mark.parametrize(("keys", "chosen"), [({}, "A dog ran."), ({"steers": False}, "A dog ran down the road.")])
def test_a_users_term_is_served_after_a_draft_has_passed(script, keys, chosen):
    answers = ["A dog ran down the road.", "A dog ran."]
    editor = script.editor(answers, answers, config={"terms": {"short": {"kind": Short, "weight": 100, **keys}}})
    assert editor.keywords("dog").output == chosen


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"masked_lm": "a/b"}, "masked_lm (delete it)"),
        ({"methods": {"g2lc": {"regrow": 2}}}, "methods.g2lc.regrow (delete it)"),
        ({"methods": {"g2lc": {"enough": 13}}}, "methods.g2lc.enough (give a probability"),
        ({"methods": {"g2lc": {"start": "repair"}}}, "methods.g2lc.start (write `suggestion`"),
        ({"terms": {"gap": {"kind": "cloze"}}}, "terms.gap (delete it)"),
        ({"terms": {"generator": {"options": 2}}}, "terms.generator.options (delete it)"),
    ],
)
def test_a_retired_setting_is_refused_unless_a_run_resumes(config, message):
    with pytest.raises(g2lc.ConfigError) as caught:
        g2lc.load(config=config)
    assert message in str(caught.value)
    assert Options(config=config, resumes=True).recipe("keywords") == Options().recipe("keywords")


def test_a_file_does_not_take_the_place_of_a_shipped_recipes_base(tmp_path, monkeypatch):
    expected = settings.read("paraphrase-cgmh", "search")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paraphrase-paper").write_text("notes: none")
    assert settings.read("paraphrase-cgmh", "search") == expected


def test_a_recipes_files_are_itself_and_its_own_bases(tmp_path):
    (tmp_path / "top.yaml").write_text("base: below.yaml")
    (tmp_path / "below.yaml").write_text("base: keywords-fast")
    assert settings.files_of(tmp_path / "top.yaml", "search") == [tmp_path / "top.yaml", tmp_path / "below.yaml"]
    (tmp_path / "below.yaml").write_text(f"base: ../{tmp_path.name}/top.yaml")
    with pytest.raises(g2lc.ConfigError, match="is its own base"):
        settings.read(tmp_path / "top.yaml", "search")
