"""Any Hugging Face text encoder, as a source of sentence embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor

from g2lc.models.huggingface.pretrained import Pretrained

_CHUNK = 64


class SentenceEncoder:
    """Sentence embeddings, by mean pooling."""

    def __init__(self, pretrained: Pretrained) -> None:
        self.network, self.tokenizer = pretrained.network.base_model, pretrained.tokenizer

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """[texts, width]: the mean over each text's tokens, at length 1."""
        means = []
        for start in range(0, len(texts), _CHUNK):
            inputs = self.tokenizer(
                list(texts[start : start + _CHUNK]), padding=True, truncation=True, split_special_tokens=True,
                return_tensors="pt",
            ).to(self.network.device)  # fmt: skip
            means.append((self.network(**inputs)[0] * inputs["attention_mask"][..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(means), dim=1)
