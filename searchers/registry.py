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
from g2lc.searchers.core.searcher import Searcher
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.default import DefaultMethod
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


def make_searcher(method: str, methods: Mapping[str, Any], beam: Mapping[str, Any]) -> Searcher:
    """The searcher that a recipe asks for.

    `beam` holds what every beam search of a recipe shares, so that their widths are equal.
    """
    for name in (method, *methods):
        if name not in METHODS:
            raise ConfigError(f"unknown method {name!r}; {settings.suggest(name, METHODS)}")
    # All are built, so that a slip in the settings of a method that is not in use shows too.
    return {name: _make(name, methods.get(name) or {}, beam) for name in METHODS}[method]


def _make(method: str, values: Any, beam: Mapping[str, Any]) -> Searcher:
    where = f"methods.{method}"
    if not isinstance(values, Mapping):
        raise ConfigError(f"config key {where!r} must be a mapping, not {values!r}")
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
