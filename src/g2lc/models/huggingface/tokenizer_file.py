"""A model's `tokenizer.json` and chat template, read without importing transformers."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

_TRAINING_MARKS = re.compile(r"(?<=\{%)([-+]?\s*)(end)?generation\b")  # transformers' own tag, which renders its body


class _Framed(dict[str, list[int]]):
    """A text or a pair among its special tokens."""

    def __init__(self, encoding: Any) -> None:
        super().__init__(input_ids=encoding.ids)
        self.sequence_ids = lambda: encoding.sequence_ids


class TokenizerFile:
    """As much of a transformers tokenizer as g2lc uses, under the same names."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        self._backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._backend.no_padding()
        self._backend.no_truncation()
        self.added_tokens_decoder = self._backend.get_added_tokens_decoder()
        self.all_special_ids = [index for index, token in self.added_tokens_decoder.items() if token.special]
        self.model_max_length = config.get("model_max_length") or 10**9
        named = {role: config.get(f"{role}_token") for role in ("bos", "eos", "unk")}
        texts = {role: token["content"] if isinstance(token, dict) else token for role, token in named.items()}
        self.bos_token, self.eos_token = texts["bos"], texts["eos"]
        self.bos_token_id, self.eos_token_id, self.unk_token_id = (
            None if text is None else self._backend.token_to_id(text) for text in texts.values()
        )
        beside, template = folder / "chat_template.jinja", config.get("chat_template")
        if isinstance(template, list):
            template = next(one["template"] for one in template if one["name"] == "default")
        self.chat_template = beside.read_text(encoding="utf-8") if beside.exists() else template

    def __call__(self, text: str, pair: str | None = None) -> _Framed:
        return _Framed(self._backend.encode(text, pair))

    def __len__(self) -> int:
        return self._backend.get_vocab_size()

    def encode(
        self, text: str, add_special_tokens: bool = True, split_special_tokens: bool = False, **_: Any
    ) -> list[int]:
        self._backend.encode_special_tokens = split_special_tokens
        return self._backend.encode(text, add_special_tokens=add_special_tokens).ids

    def decode(self, ids: Sequence[Any], **_: Any) -> Any:
        """The text of a list of tokens, or the texts of a list of such lists."""
        decode = self._backend.decode_batch if ids and isinstance(ids[0], list) else self._backend.decode
        return decode(ids, skip_special_tokens=False)

    def get_chat_template(self) -> str:
        return self.chat_template

    def apply_chat_template(self, messages: Sequence[Mapping[str, str]], chat_template: str, **variables: Any) -> str:
        import jinja2.sandbox

        def refuse(message: str) -> None:
            raise jinja2.TemplateError(message)

        environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        template = _TRAINING_MARKS.sub(r"\1\2with", chat_template)
        return environment.from_string(template).render(
            messages=messages, bos_token=self.bos_token, eos_token=self.eos_token, add_generation_prompt=False,
            raise_exception=refuse, strftime_now=date.today().strftime, **variables,
        )  # fmt: skip
