"""The four kinds of model that can be trained: each one's recipe, and the modules that it makes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from g2lc.data.training.datamodule import DataSettings, StreamDataModule
from g2lc.data.training.pairs import MultitaskPairs, PairDataModule, RewardedPairs
from g2lc.data.training.sentences import SentenceDataModule
from g2lc.errors import ConfigError, ModelError
from g2lc.lightning_modules.generator import GeneratorModule
from g2lc.lightning_modules.language_model import LanguageModelModule
from g2lc.lightning_modules.policy_gradient import PolicyGradientModule
from g2lc.lightning_modules.recognizer import RecognizerModule
from g2lc.lightning_modules.trainable import Schedule, Trainable
from g2lc.lightning_modules.vae import VaeLoss, VaeModule
from g2lc.models.hardware import Hardware
from g2lc.models.networks.generators import ARCHITECTURES, make_generator
from g2lc.models.networks.lstm import LstmShape
from g2lc.models.networks.multiway import MultiwayNetwork, MultiwayShape
from g2lc.models.networks.seq2seq import GeneratorShape, RecurrentSeq2Seq
from g2lc.models.networks.vae import VaeShape
from g2lc.models.trained.folder import SavedModel, load_model, trained_kind
from g2lc.models.trained.language_models import frozen_network
from g2lc.support import settings
from g2lc.support.files import expanded
from g2lc.support.settings import Config, Count, Positive, Share, Size


@dataclass(frozen=True)
class TrainingRecipe(ABC):
    """The settings that every kind of training has."""

    data: DataSettings
    schedule: Schedule
    hardware: Hardware = field(default_factory=Hardware)
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] = "32-true"  # auto: bfloat16 where it is native
    clip: Positive | None = None  # the gradient's largest norm
    validate_steps: Size = 4000
    checkpoint_seconds: Positive = 60.0
    seed: Count = 0

    @abstractmethod
    def data_module(self) -> StreamDataModule[Any]: ...

    @abstractmethod
    def module(self, vocabulary_size: int) -> Trainable: ...


@dataclass(frozen=True)
class LanguageModelRecipe(TrainingRecipe):
    """The recipe of `g2lc train lm`."""

    shape: LstmShape = field(default_factory=LstmShape)
    direction: Literal["forward", "backward"] = "forward"
    chains: Share = 0.0  # of the sentences, how many start at a random word, as the B/F methods need

    def data_module(self) -> SentenceDataModule:
        return SentenceDataModule(self.data, self.direction == "backward", self.chains)

    def module(self, vocabulary_size: int) -> Trainable:
        return LanguageModelModule(vocabulary_size, self.shape, self.schedule)


@dataclass(frozen=True)
class RecognizerRecipe(TrainingRecipe):
    """The recipe of `g2lc train recognizer`."""

    shape: MultiwayShape = field(default_factory=MultiwayShape)

    def data_module(self) -> PairDataModule:
        return PairDataModule(self.data, negatives=True)

    def module(self, vocabulary_size: int) -> Trainable:
        return RecognizerModule(vocabulary_size, self.shape, self.schedule)


@dataclass(frozen=True)
class GeneratorRecipe(TrainingRecipe):
    """The recipe of `g2lc train generator`."""

    shape: GeneratorShape = field(default_factory=GeneratorShape)
    domain: str | None = None  # for MTL: sentences of the target domain
    start: str | None = None  # for RbM: the trained generator to fine-tune, whose shape and vocabulary it keeps
    reward: str | None = None  # and the trained recognizer

    def __post_init__(self) -> None:
        if (self.shape.architecture == "mtl") != bool(self.domain):
            raise ConfigError("the architecture mtl and `domain`, the text of its language model, go together")
        if bool(self.start) != bool(self.reward):
            raise ConfigError("fine-tuning needs both `start`, a trained generator, and `reward`, a trained recognizer")
        if self.start:
            shape = settings.build(GeneratorShape, _stored(self.start, "generator").config["shape"], "shape")
            if not issubclass(ARCHITECTURES[shape.architecture], RecurrentSeq2Seq) or shape.architecture == "mtl":
                raise ConfigError(f"{self.start} is a {shape.architecture}; RbM fine-tunes a plain recurrent generator")
            object.__setattr__(self, "shape", shape)

    def data_module(self) -> PairDataModule:
        if self.start and self.reward:
            generator, recognizer = _stored(self.start, "generator"), _stored(self.reward, "recognizer")
            return RewardedPairs(self.data, generator.vocabulary, recognizer.vocabulary)
        return MultitaskPairs(self.data, self.domain) if self.domain else PairDataModule(self.data, negatives=False)

    def module(self, vocabulary_size: int) -> Trainable:
        network: Any = make_generator(vocabulary_size, self.shape)
        if not (self.start and self.reward):
            return GeneratorModule(network, self.schedule)
        generator, recognizer = _stored(self.start, "generator"), _stored(self.reward, "recognizer")
        network.load_state_dict(generator.weights)
        judge = frozen_network(Path(self.reward), recognizer, MultiwayNetwork, MultiwayShape, "cpu")
        translation = recognizer.vocabulary.open_ids(generator.vocabulary.tokens)
        return PolicyGradientModule(network, judge, translation, self.schedule)


def _stored(name: str, kind: str) -> SavedModel:
    if trained_kind(folder := expanded(name)) != kind:
        raise ModelError(f"{name} is not a {kind} that `g2lc train` made")
    return load_model(folder)


@dataclass(frozen=True)
class VaeRecipe(TrainingRecipe):
    """The recipe of `g2lc train vae`."""

    shape: VaeShape = field(default_factory=VaeShape)
    loss: VaeLoss = field(default_factory=VaeLoss)

    def data_module(self) -> SentenceDataModule:
        return SentenceDataModule(self.data)

    def module(self, vocabulary_size: int) -> Trainable:
        return VaeModule(vocabulary_size, self.shape, self.schedule, self.loss)


RECIPES: dict[str, type[TrainingRecipe]] = {
    "lm": LanguageModelRecipe,
    "recognizer": RecognizerRecipe,
    "generator": GeneratorRecipe,
    "vae": VaeRecipe,
}


def read_recipe(kind: str, config: Config, on_gpu: bool) -> dict[str, Any]:
    """Lay `config` over the default recipe for this kind of model, and return the values.

    A config that sets `minutes` or `steps` replaces the default's whole budget, which could otherwise end the run.
    """
    own = settings.read(config, "train")
    default = settings.read(f"{kind}-gpu" if on_gpu else f"{kind}-cpu", "train")
    schedule = own.get("schedule")
    if isinstance(schedule, Mapping) and (schedule.get("minutes") or schedule.get("steps")):
        default = settings.merge(default, {"schedule": {"minutes": None, "steps": None}})
    return settings.merge(default, own)
