"""From a method's name and a recipe's settings to a searcher."""

from collections.abc import Mapping
from typing import Any

from g2lc.errors import ConfigError
from g2lc.searchers.baselines.backward_forward import AsynchronousBackwardForward, SeparateBackwardForward
from g2lc.searchers.baselines.cbs import ConstrainedBeamSearch
from g2lc.searchers.baselines.cgmh import Cgmh
from g2lc.searchers.baselines.cgmh_authors import AuthorsCgmh
from g2lc.searchers.baselines.dba import DynamicBeamAllocation
from g2lc.searchers.baselines.gbs import GridBeamSearch
from g2lc.searchers.baselines.plain_beam import PlainBeamSearch
from g2lc.searchers.baselines.sampling import CheckedSampling
from g2lc.searchers.baselines.shallow_fusion import ShallowFusion
from g2lc.searchers.baselines.upsa import Upsa
from g2lc.searchers.baselines.vae import VaeSampler
from g2lc.searchers.chains.chain import Chain
from g2lc.searchers.core.method import Method
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.default import DefaultMethod
from g2lc.searchers.outside import Kind, OutsideSettings, kind_of
from g2lc.searchers.paper.algorithm import PaperEditor
from g2lc.support import settings

BEAMS: dict[str, type[BeamSearch]] = {"gbs": GridBeamSearch, "dba": DynamicBeamAllocation}
_ALL_BEAMS: dict[str, type[BeamSearch]] = {**BEAMS, "cbs": ConstrainedBeamSearch, "beam": PlainBeamSearch}
# These take any request and any objective.
GENERAL: dict[str, Any] = {
    "g2lc": DefaultMethod,
    "g2lc-paper": PaperEditor,
    "cgmh": Cgmh,
    "cgmh-authors": AuthorsCgmh,
    "upsa": Upsa,
    **_ALL_BEAMS,
}
# These need models of their own, which their `check(objective)` asks for.
SPECIAL: dict[str, Any] = {
    "sampling": CheckedSampling,
    "sep-bf": SeparateBackwardForward,
    "asyn-bf": AsynchronousBackwardForward,
    "vae": VaeSampler,
    "shallow-fusion": ShallowFusion,
}
METHODS = GENERAL | SPECIAL


def make_searcher(method: str, methods: Mapping[str, Any], beam: Mapping[str, Any]) -> Method:
    """Return the searcher that a recipe asks for.

    `beam` holds what every beam search of a recipe shares, so that their widths are equal. The settings of all
    methods are checked, so that a slip in those of one that is not in use shows too.
    """
    sections = {name: _section(name, methods) for name in (method, *methods, *METHODS)}
    kinds = {name: _outside_kind(name, sections) for name in sections if name not in METHODS}
    outside = {name: OutsideSettings.of(name, kinds[name], _outside_values(name, kinds, sections)) for name in kinds}
    built_in = {name: _make(name, sections[name], beam) for name in METHODS}
    return built_in[method] if method in built_in else outside[method].make()


def _section(name: str, methods: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a method's settings as the recipe gives them."""
    values = methods.get(name) or {}
    if not isinstance(values, Mapping):
        raise ConfigError(f"config key 'methods.{name}' must be a mapping, not {values!r}")
    return values


def _outside_kind(name: str, sections: Mapping[str, Mapping[str, Any]]) -> Kind:
    """Return the user's class that a method's `kind` gives, or else its name."""
    if "kind" in sections[name]:
        return kind_of(name, sections[name]["kind"])
    if ":" in name or name.endswith(".py"):
        return kind_of(name, name)
    known = [other for other in sections if other in METHODS or "kind" in sections[other]]
    raise ConfigError(f"unknown method {name!r}; {settings.suggest(name, known)} (one of your own is file.py:Class)")


def _outside_values(name: str, kinds: Mapping[str, Kind], sections: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return an outside method's settings, laid over those under any other spelling of its class's path."""
    values: dict[str, Any] = {}
    for other, kind in kinds.items():
        if kind is kinds[name] and "kind" not in sections[other]:
            values.update(sections[other])
    values.update(sections[name])
    values.pop("kind", None)
    return values


def _make(method: str, values: Mapping[str, Any], beam: Mapping[str, Any]) -> Method:
    """Return a built-in method under a recipe's settings."""
    where = f"methods.{method}"
    if issubclass(METHODS[method], BeamSearch):
        settings.build(METHODS[method], beam, "beam")
        return settings.build(METHODS[method], {**beam, **values}, where)
    if issubclass(METHODS[method], Chain):
        return settings.build(METHODS[method], values, where, beam=settings.build(BEAMS["dba"], beam, "beam"))
    if method != "g2lc":
        return settings.build(METHODS[method], values, where)
    values = dict(values)
    kind = values.pop("beam", "gbs")
    if not isinstance(kind, str) or kind not in BEAMS:
        raise ConfigError(f"{where}.beam cannot be {kind!r}; {settings.suggest(kind, BEAMS)}")
    return settings.build(DefaultMethod, values, where, beam=settings.build(BEAMS[kind], beam, "beam"))
