"""A recipe's values and a request's fields are checked by pydantic, and refused in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import pytest

import g2lc
from g2lc.cli.main import main
from g2lc.constraints.columns import read_fields
from g2lc.errors import LimitError
from g2lc.support.settings import Range, Share, Size, build
from g2lc.support.validation import Named


@dataclass(frozen=True)
class Part:
    width: Size
    name: str = ""

    def __post_init__(self):
        if self.name == "bad":
            raise g2lc.ConfigError("that name is taken")


@dataclass(frozen=True)
class Whole:
    rate: Share = 0.5
    steps: Annotated[int, Range(0, 100)] | None = None
    devices: Literal["auto"] | Size = 1
    start: Literal["left", "right"] = "left"
    parts: tuple[Part, ...] = ()
    named: Named[Part] = field(default_factory=dict)
    free: str | Mapping[str, Any] = ""
    copy: bool = False


def test_values_are_taken_as_yaml_gives_them():
    values = {"rate": "1e-3", "parts": [{"width": 2}], "named": {1: {"width": 3}, "gone": None}, "free": {"a": None}}
    assert build(Whole, values) == Whole(0.001, parts=(Part(2),), named={"1": Part(3)}, free={"a": None})
    assert repr(build(Whole, {"rate": 1}).rate) == "1.0"


def test_a_plain_class_and_a_function_are_targets_too():
    class Plain:
        def __init__(self, library: Part, size: Size = 1, untyped=None):
            self.arguments = library, size, untyped

    def halved(size: Size):
        return size / 2

    assert build(Plain, {"untyped": [1]}, library="unchecked").arguments == ("unchecked", 1, [1])
    assert build(halved, {"size": 4}) == 2
    with pytest.raises(g2lc.ConfigError, match="unknown config key 'library'"):
        build(Plain, {"library": 1}, library="given")


def test_a_users_class_may_have_any_kind_of_signature():
    class Bare:
        pass

    class Postponed:
        def __init__(self, *, words: "list[str]", **more):
            self.arguments = words, more

    assert isinstance(build(Bare, {}), Bare)
    assert build(Postponed, {"words": ["a"], "other": 1}).arguments == (["a"], {"other": 1})
    with pytest.raises(g2lc.ConfigError, match=r"mine\.words must be of type str, not 1"):
        build(Postponed, {"words": [1]}, "mine")
    with pytest.raises(g2lc.ConfigError, match=r"'mine\.words' is missing"):
        build(Postponed, {}, "mine")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (5, "config key 'top' must be a mapping, not 5"),
        ({"rat": 1}, "unknown config key 'top.rat'; did you mean 'rate'?"),
        ({3: 1}, "unknown config key 'top.3'; choose from: rate, steps, devices, start, parts, named, free, copy"),
        ({"rate": 2}, "top.rate must be at most 1, not 2"),
        ({"rate": True}, "top.rate must be of type float, not True"),
        ({"rate": "fast"}, "top.rate must be of type float, not 'fast'"),
        ({"rate": float("nan")}, "top.rate must be at most 1, not nan"),
        ({"steps": "five"}, "top.steps must be of type int, not 'five'"),
        ({"steps": 2.5}, "top.steps must be of type int, not 2.5"),
        ({"steps": False}, "top.steps must be of type int, not False"),
        ({"parts": [3]}, "config key 'top.parts' must be a mapping, not 3"),
        ({"steps": -1}, "top.steps must be at least 0, not -1"),
        ({"devices": 0}, "top.devices must be at least 1, not 0"),
        ({"start": "lift"}, "top.start cannot be 'lift'; did you mean 'left'?"),
        ({"parts": "a"}, "top.parts must be of type list, not 'a'"),
        ({"parts": [{}]}, "config key 'top.parts.width' is missing"),
        ({"parts": [{"width": 1, "name": "bad"}]}, "that name is taken"),
        ({"named": {"a": {"widht": 1}}}, "unknown config key 'top.named.a.widht'; did you mean 'width'?"),
        ({"named": {"a": {"width": 1, "name": 2}}}, "top.named.a.name must be of type str, not 2"),
        ({"free": 1}, "top.free must be of type dict, not 1"),
        ({"copy": 2}, "top.copy must be of type bool, not 2"),
    ],
)
def test_a_wrong_setting(values, message):
    with pytest.raises(g2lc.ConfigError) as caught:
        build(Whole, values, "top")
    assert str(caught.value) == message


def test_a_rows_cells_are_read_as_their_fields():
    row = {"Max words": "1e1", "min_words": "2,0", "inflect": " Yes", "ordered": 0.0, "novelty": "50 %", "prefix": 7}
    read = {"max_words": 10, "min_words": 2, "inflect": True, "ordered": False, "novelty": 0.5, "prefix": "7"}
    assert repr(read_fields(row | {"n_best": "NA", "id": 1})) == repr(read)


@pytest.mark.parametrize(
    ("row", "kind", "message"),
    [
        ({"max_words": True}, g2lc.RequestError, "max_words must be a whole number from 1 to 1,000,000, not True"),
        ({"n_best": 1.5}, g2lc.RequestError, "n_best must be a whole number from 1 to 100, not 1.5"),
        ({"n_best": "1e99"}, LimitError, "n_best must be a whole number from 1 to 100, not '1e99'"),
        ({"inflect": "maybe"}, g2lc.RequestError, "inflect must be true or false, not 'maybe'"),
        ({"source": b"A dog."}, g2lc.RequestError, "source must be text, not b'A dog.'"),
        ({"source": "\ud800"}, g2lc.RequestError, "source holds the unprintable character U+D800"),
        ({"keywords": [None]}, g2lc.RequestError, "each item of keywords must be text, not None"),
        ({"avoid": ["a"] * 5001}, LimitError, "too many items in avoid: 5,001, and the limit is 5,000"),
    ],
)
def test_a_wrong_field(row, kind, message):
    with pytest.raises(g2lc.RequestError) as caught:
        read_fields(row)
    assert (type(caught.value), str(caught.value)) == (kind, message)


def test_the_command_and_the_build_have_the_packages_version(capsys):
    from conftest import ROOT
    from setuptools.config.setupcfg import read_configuration

    assert main(["--version"]) == 0 and capsys.readouterr().out == f"{g2lc.__version__}\n"
    assert read_configuration(ROOT / "setup.cfg")["metadata"]["version"] == g2lc.__version__
