"""A request is declared once, and all that shows or reads its fields follows from that."""

import dataclasses
import inspect
import re
import textwrap

import pytest

import g2lc
from g2lc.cli.arguments import make_parser
from g2lc.constraints.columns import read_fields
from g2lc.errors import LimitError
from g2lc.request import FIELDS, Request, field_schemas, validate_fields
from g2lc.tasks.registry import TASKS, fields_of


def documented_names(target, heading):
    """Return the names that a section of a docstring describes, at any depth."""
    section = re.search(rf"^{heading}:\n((?: .*\n?)+)", inspect.getdoc(target), re.MULTILINE)[1]
    return set(re.findall(r"^ *\**(\w+): ", textwrap.dedent(section), re.MULTILINE))


@pytest.mark.parametrize("task", TASKS)
def test_a_tasks_method_documents_exactly_its_fields(task):
    documented = documented_names(g2lc.Editor, "Constraints") | documented_names(getattr(g2lc.Editor, task), "Args")
    assert documented - {"trace", "constraints"} == set(fields_of(TASKS[task]))


@pytest.mark.parametrize("function", [g2lc.load, g2lc.train, g2lc.Editor.run, g2lc.Editor.verify])
def test_each_parameter_is_documented(function):
    assert documented_names(function, "Args") == inspect.signature(function).parameters.keys() - {"self"}


@pytest.mark.parametrize("task", TASKS)
def test_each_field_of_a_task_has_a_flag_and_a_schema(task):
    flags = vars(make_parser().parse_args([task]))
    expected = set(fields_of(TASKS[task]))
    assert (flags.keys() & FIELDS.keys()) | {TASKS[task].main_field} == expected
    assert all(field_schemas()[name]["description"] for name in expected)


def test_users_cannot_state_what_a_task_sets(no_model):
    internal = {field.name for field in dataclasses.fields(Request)} - FIELDS.keys()
    assert {"kept", "rules", "format"} <= internal
    for name in internal:
        assert read_fields({"source": "A dog.", name: True}) == {"source": "A dog."}
        with pytest.raises(g2lc.RequestError, match=f"unknown option '{name}'"):
            no_model.revise("A dog.", **{name: True})


def test_an_unknown_option_is_told_the_nearest(no_model):
    with pytest.raises(g2lc.RequestError, match="unknown option 'max_word'; did you mean 'max_words'"):
        no_model.keywords("dog", max_word=3)
    with pytest.raises(g2lc.RequestError, match="the task correct takes no novelty"):
        no_model.correct("A dog.", novelty=0.5)


def test_only_a_long_source_may_be_a_document():
    stated = {"source": "word " * 3000}
    assert validate_fields(stated, long_source=True) == stated
    with pytest.raises(LimitError, match="too many words in source") as refusal:
        validate_fields(stated)
    assert refusal.value.field == "source"


def test_the_seed_of_a_request_is_that_of_release_3():
    request = Request("A dog.", (("cat", "tiger"),), avoid=("very",), max_words=9, n_best=3, kept=(("dog",),))
    assert request.seed(7) == 5640570500625901842
