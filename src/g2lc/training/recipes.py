"""The four kinds of model that can be trained: each one's recipe, and the modules that it makes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal

from g2lc.data.training.datamodule import DataSettings, StreamDataModule
from g2lc.data.training.pairs import PairDataModule
from g2lc.data.training.sentences import SentenceDataModule
from g2lc.hardware import Hardware
from g2lc.lightning_modules.generator import GeneratorModule
from g2lc.lightning_modules.language_model import LanguageModelModule
from g2lc.lightning_modules.recognizer import RecognizerModule
from g2lc.lightning_modules.trainable import Schedule, Trainable
from g2lc.lightning_modules.vae import VaeLoss, VaeModule
from g2lc.models.networks.lstm import LstmShape
from g2lc.models.networks.multiway import MultiwayShape
from g2lc.models.networks.pointer import PointerShape
from g2lc.models.networks.vae import VaeShape
from g2lc.settings import Count, Positive, Share, Size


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

    shape: PointerShape = field(default_factory=PointerShape)

    def data_module(self) -> PairDataModule:
        return PairDataModule(self.data, negatives=False)

    def module(self, vocabulary_size: int) -> Trainable:
        return GeneratorModule(vocabulary_size, self.shape, self.schedule)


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
