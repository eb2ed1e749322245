"""Finds the frozen model that a name stands for, and loads each network once."""

from torch import nn

from g2lc.errors import ModelError
from g2lc.models.causal import CausalModel
from g2lc.models.classifier import Classifier
from g2lc.models.folder import is_trained_here
from g2lc.models.hub import Pretrained, architecture, load_pretrained, locate
from g2lc.models.language import LanguageModel
from g2lc.models.lstm_model import LstmModel
from g2lc.models.prompt import Prompt
from g2lc.models.seq2seq import Seq2SeqModel

_KINDS = {
    "causal": "a causal language model",
    "seq2seq": "a sequence-to-sequence model",
    "classifier": "a classifier",
    "other": "neither a language model nor a classifier",
    "lstm": "a language model that takes no prompt",
}


class Library:
    def __init__(self, device: str = "cpu") -> None:
        self.device = device
        self.networks: dict[str, nn.Module] = {}
        self._pretrained: dict[str, Pretrained] = {}
        self._lstms: dict[tuple[str, bool], LstmModel] = {}

    def _kind(self, name: str, role: str, *fitting: str) -> str:
        kind = "lstm" if is_trained_here(locate(name)) else architecture(name)
        if kind not in fitting:
            raise ModelError(f"{name} is {_KINDS[kind]}, so it cannot serve as {role}")
        return kind

    def _load(self, name: str) -> Pretrained:
        if name not in self._pretrained:
            self._pretrained[name] = load_pretrained(name, self.device)
            self.networks[name] = self._pretrained[name].network
        return self._pretrained[name]

    def _lstm(self, name: str, backward: bool) -> LanguageModel:
        if (name, backward) not in self._lstms:
            self._lstms[name, backward] = LstmModel.load(locate(name), self.device, backward)
            self.networks[name] = self._lstms[name, backward].network
        return self._lstms[name, backward]

    def language_model(self, name: str) -> LanguageModel:
        if self._kind(name, "the language model", "lstm", "causal") == "lstm":
            return self._lstm(name, backward=False)
        return CausalModel(self._load(name))

    def backward_model(self, name: str) -> LanguageModel:
        self._kind(name, "the backward language model", "lstm")
        return self._lstm(name, backward=True)

    def generator(self, name: str, prompt: Prompt) -> LanguageModel:
        if self._kind(name, "the generator", "causal", "seq2seq") == "causal":
            return CausalModel(self._load(name), prompt)
        return Seq2SeqModel(self._load(name))

    def classifier(self, name: str) -> Classifier:
        self._kind(name, "a classifier", "classifier")
        return Classifier(self._load(name))
