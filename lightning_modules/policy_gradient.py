"""RbM (Li et al. 2018): fine-tunes a trained generator by policy gradient, with a recognizer's score as the reward."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from torchmetrics import MeanMetric

from g2lc.lightning_modules.generator import GeneratorModule
from g2lc.lightning_modules.trainable import Schedule
from g2lc.models.networks.multiway import MultiwayNetwork
from g2lc.models.networks.seq2seq import RecurrentSeq2Seq
from g2lc.models.vocabulary import BOUNDARY, PAD

_SAMPLES = 2  # for each source; each has the other's reward as its baseline
_LIKELIHOOD = 0.2  # the weight of the reference's loss, without which the generator would learn to copy
_SPARE_WORDS = 4


class PolicyGradientModule(GeneratorModule):
    """Takes the batches of `RewardedPairs`. `translation` has the recognizer's id for each word of the generator."""

    translation: Tensor

    def __init__(
        self, network: RecurrentSeq2Seq, recognizer: MultiwayNetwork, translation: list[int], schedule: Schedule
    ) -> None:
        super().__init__(network, schedule)
        self.scores["reward"], self.recognizer = MeanMetric(), recognizer.requires_grad_(False)
        self.register_buffer("translation", torch.tensor(translation))

    @torch.no_grad()
    def sample(self, source: Tensor, recognized: Tensor) -> tuple[Tensor, Tensor]:
        """A sentence for each source, in the generator's ids and in the recognizer's."""
        network, encoded = self.network, self.network.encode(source)
        state, token = network.first_state(encoded, source), source.new_full([len(source)], BOUNDARY)
        choices = torch.arange(network.size, device=source.device).expand(len(source), -1)
        own, theirs = torch.cat([choices, source], 1), torch.cat([self.translation[choices], recognized], 1)
        ended, picks = torch.zeros_like(token, dtype=torch.bool), list[Tensor]()
        while not ended.all() and len(picks) < source.shape[1] + _SPARE_WORDS:
            features, state = network.step(network.embedding(token), state.float(), encoded, source)
            _, gate, copy, _ = network.parts(features)
            unknown = logsigmoid(-gate).exp()[:, None] * copy * (source >= network.size)  # the table's are counted in
            mass = torch.cat([network.log_probs(features).exp(), unknown], 1).cumsum(1)
            pick = torch.searchsorted(mass, torch.rand_like(mass[:, :1]) * mass[:, -1:]).clamp(max=mass.shape[1] - 1)
            picks.append(torch.cat([own.gather(1, pick), theirs.gather(1, pick)], 1).masked_fill(ended[:, None], PAD))
            token = picks[-1][:, 0].clamp(min=0)
            ended = ended | (token == BOUNDARY)
        sampled, translated = torch.stack(picks, 2).unbind(1)
        return sampled, translated

    @torch.no_grad()
    def reward(self, first: Tensor, second: Tensor) -> Tensor:
        """The recognizer's probability that each pair means the same."""
        sides = [(self.recognizer.embedding(ids.clamp(min=0)), ids != PAD) for ids in (first, second)]
        return self.recognizer.eval()(*sides[0], *sides[1]).float().softmax(-1)[:, 1]

    def training_step(self, batch: list[Tensor], batch_idx: int) -> Tensor:
        source, recognized = (part.repeat(_SAMPLES, 1) for part in (batch[0], batch[3]))
        sampled, translated = self.sample(source, recognized)
        rewards = self.reward(recognized, translated).view(_SAMPLES, -1)
        advantages = ((rewards - rewards.mean(0)) * _SAMPLES / (_SAMPLES - 1)).view(-1, 1).expand_as(sampled)
        self.log("train/reward", rewards.mean(), prog_bar=True)
        policy = (advantages[sampled != PAD] * self._read([source, sampled])[0]).sum() / len(source)
        return policy + _LIKELIHOOD * super().training_step(batch, batch_idx)

    def validation_step(self, batch: list[Tensor], batch_idx: int) -> None:
        super().validation_step(batch, batch_idx)
        self.scores["reward"].update(self.reward(batch[3], self.sample(batch[0], batch[3])[1]))
