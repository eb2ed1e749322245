"""Finds the frozen model that a name stands for, and loads each network once."""

import copy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from torch import nn

from g2lc.errors import ModelError
from g2lc.models.classifier import Classifier
from g2lc.models.hardware import Hardware, Precision, is_out_of_memory
from g2lc.models.huggingface.causal import CausalModel
from g2lc.models.huggingface.classifier import HubClassifier
from g2lc.models.huggingface.encoder import SentenceEncoder
from g2lc.models.huggingface.hub import architecture, cached, in_words, locate
from g2lc.models.huggingface.pretrained import Pretrained, load_pretrained
from g2lc.models.huggingface.questioned import QuestionedModel
from g2lc.models.huggingface.room import RoomCheck, gpu_memory
from g2lc.models.huggingface.seq2seq import Seq2SeqModel
from g2lc.models.language_model import LanguageModel
from g2lc.models.networks.generators import make_generator
from g2lc.models.networks.lstm import LstmNetwork, LstmShape
from g2lc.models.networks.multiway import MultiwayNetwork, MultiwayShape
from g2lc.models.networks.seq2seq import GeneratorShape
from g2lc.models.networks.vae import VaeNetwork, VaeShape
from g2lc.models.prompt import Prompt
from g2lc.models.trained.folder import load_model, trained_kind
from g2lc.models.trained.generator import GeneratorModel
from g2lc.models.trained.language_models import LstmModel, VaeModel, frozen_network
from g2lc.models.trained.recognizer import MultiwayClassifier

_KINDS = {
    "causal": "a causal language model",
    "seq2seq": "a sequence-to-sequence model",
    "classifier": "a classifier",
    "masked": "a masked language model",
    "other": "neither a language model nor a classifier",
    "lm": "a language model that takes no prompt",
    "recognizer": "a recognizer of pairs",
    "generator": "a paraphrase generator",
    "vae": "a VAE",
}
_TRAINED: dict[str, tuple[Any, Any, type]] = {
    "lm": (LstmModel, LstmNetwork, LstmShape),
    "recognizer": (MultiwayClassifier, MultiwayNetwork, MultiwayShape),
    "generator": (GeneratorModel, make_generator, GeneratorShape),
    "vae": (VaeModel, VaeNetwork, VaeShape),
}


class _Key(NamedTuple):
    """What tells one loaded network from another."""

    name: str
    precision: Precision
    device: str  # the kind that it is to run on


class ModelLoader:
    """Loads models onto `device`, in the arithmetic that suits the `hardware` that they will run on.

    Roles that name one model share its network.
    """

    def __init__(self, device: str = "cpu", hardware: Hardware | None = None) -> None:
        self.device, self.hardware = device, hardware or Hardware("cpu" if device == "cpu" else "auto")
        self.networks: dict[str, nn.Module] = {}
        self._loaded: dict[_Key, Any] = {}
        self._precision_of: Callable[[str], Precision] = lambda name: 32
        self._task: str | None = None

    def at(
        self, precision_of: Callable[[str], Precision], task: str | None = None, models: Iterable[str] = ()
    ) -> "ModelLoader":
        """A loader for one recipe. It lists only its own `networks`, but shares what is loaded with this one.

        A recipe's `models` share a device. If the GPU has no room for them all, the new loader's hardware is the CPU.
        """
        loader = copy.copy(self)
        loader.networks, loader._precision_of, loader._task = {}, precision_of, task
        if self.hardware.device() == "cuda":
            loader._fit_to_gpu(models)
        return loader

    def _fit_to_gpu(self, models: Iterable[str]) -> None:
        new = [key for key in map(self._key, models) if key not in self._loaded]
        needed, free = sum(gpu_memory(key.name, key.precision) for key in new), self.hardware.free_gpu_memory()
        if needed > free:
            names = " and ".join(key.name for key in new)
            reason = f"the GPU has {in_words(free)} free, and {names} would take about {in_words(needed)}"
            self.device, self.hardware = "cpu", self.hardware.without_gpu(reason)

    def move_to(self, device: str) -> None:
        """Put the networks there, and those that are loaded later, unless they are meant for the CPU."""
        if device != self.device and self.hardware.accelerator != "cpu":
            self.device = device
            for name, network in self.networks.items():
                self._place(name, network)

    def _place(self, name: str, network: nn.Module) -> None:
        try:
            network.to(self.device)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            network.to("cpu")  # frees the part that did fit
            raise ModelError(f"the GPU has too little free memory for {name}; pass `--accelerator cpu`") from None

    def _key(self, name: str) -> _Key:
        folder = cached(name)
        is_trained = folder is not None and folder.is_dir() and trained_kind(folder)
        precision = 32 if is_trained else self.hardware.arithmetic(self._precision_of(name))
        return _Key(name, precision, self.hardware.device())

    def locate(self, name: str) -> Path:
        """The model's folder. It is downloaded first if need be, and if there is room for it."""
        return locate(name, lambda download: self._room_for(name).before_download(download))

    def _load(self, name: str, role: str, *fitting: str) -> tuple[str, Any]:
        """The kind of model, and one of ours or else a `Pretrained`."""
        folder = self.locate(name)
        kind = (folder.is_dir() and trained_kind(folder)) or architecture(folder)
        if kind not in fitting:
            what = _KINDS.get(kind, f"of the kind {kind!r}, which this g2lc does not know")
            raise ModelError(f"{name} is {what}, so it cannot serve as {role}")
        key = self._key(name)
        if key not in self._loaded:
            if kind in _TRAINED:
                model_class, network_class, shape_class = _TRAINED[kind]
                stored = load_model(folder)
                network = frozen_network(folder, stored, network_class, shape_class, "cpu")
                self._place(name, network)
                loaded = model_class(name, network, stored)
            else:
                self._room_for(name).before_loading(folder)
                loaded = load_pretrained(name, key.precision)
                self._place(name, loaded.network)
            self._loaded[key] = loaded
        self.networks[name] = self._loaded[key].network
        return kind, self._loaded[key]

    def _room_for(self, name: str) -> RoomCheck:
        return RoomCheck(name, self.hardware.arithmetic(self._precision_of(name)), self._task)

    def language_model(self, name: str) -> LanguageModel:
        _, loaded = self._load(name, "the language model", "lm", "causal")
        if isinstance(loaded, Pretrained):
            return CausalModel(loaded)
        if loaded.backward:
            raise ModelError(f"{name} is a backward language model, not a forward one")
        return loaded

    def backward_model(self, name: str) -> LstmModel:
        _, loaded = self._load(name, "the backward language model", "lm")
        if not loaded.backward:
            raise ModelError(f"{name} is a forward language model, not a backward one")
        return loaded

    def generator(self, name: str, prompt: Prompt) -> LanguageModel:
        kind, loaded = self._load(name, "the generator", "causal", "seq2seq", "generator", "vae")
        if kind in _TRAINED:
            return loaded
        return CausalModel(loaded, prompt) if kind == "causal" else Seq2SeqModel(loaded, prompt)

    def classifier(self, name: str) -> Classifier:
        return HubClassifier(self._load(name, "a classifier", "classifier")[1])

    def chats(self, name: str) -> bool:
        """Whether a generator is a chat model, which can be asked questions."""
        kind, loaded = self._load(name, "the generator", "causal", "seq2seq", "generator", "vae")
        return kind == "causal" and bool(loaded.tokenizer.chat_template)

    def critic(self, name: str, prompt: Prompt) -> QuestionedModel:
        _, loaded = self._load(name, "the critic", "causal")
        if not loaded.tokenizer.chat_template:
            raise ModelError(f"{name} is no chat model, so it cannot serve as the critic")
        return QuestionedModel(loaded, prompt)

    def recognizer(self, name: str) -> Classifier:
        _, loaded = self._load(name, "the recognizer", "classifier", "recognizer")
        return HubClassifier(loaded) if isinstance(loaded, Pretrained) else loaded

    def sentence_encoder(self, name: str) -> SentenceEncoder:
        return SentenceEncoder(self._load(name, "a sentence encoder", "other", "masked")[1])
