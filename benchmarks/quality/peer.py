"""What a builder would do without g2lc: llama.cpp in 4 bits, prompted, checked, and tried up to three times.

It gets the model and the prompt of the task's default recipe, so it is told the same rules and shown the same examples.
"""

import logging
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import llama_cpp

from g2lc import settings
from g2lc.constraints.columns import read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.models.huggingface.hub import locate
from g2lc.models.huggingface.prompt_layout import PromptLayout
from g2lc.models.huggingface.tokenizer_file import TokenizerFile
from g2lc.models.prompt import Prompt
from g2lc.objectives.orders import question_for
from g2lc.text.english.conventions import Convention

TRIES = 3
_BUILD = Path(llama_cpp.__file__).parent.parent  # the Makefile puts llama.cpp's converter beside the package


def quantized(folder: Path, name: str) -> Path:
    """The model as a GGUF file in Q4_0, which is made once."""
    path = _BUILD / f"{Path(name).name}.Q4_0.gguf"
    if not path.exists():
        wide, part = _BUILD / "wide.gguf", _BUILD / "part.gguf"
        convert = [sys.executable, _BUILD / "convert_hf_to_gguf.py", folder, "--outtype", "bf16", "--outfile", wide]
        subprocess.run(convert, check=True, capture_output=True)
        logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
        if llama_cpp.llama_model_quantize(bytes(wide), bytes(part), options):
            raise RuntimeError(f"llama.cpp could not quantize {name}")
        wide.unlink()
        part.rename(path)
    return path


class Peer:
    """llama.cpp, loaded for one task. It keeps the KV cache of the prompt's head from one row to the next."""

    def __init__(self, task: str, threads: int) -> None:
        recipe = settings.read(task, "search")
        name = recipe["models"]["generator"]
        writer = next(term for term in recipe["terms"].values() if "prompt" in term)
        self._task, self._prompt = task, settings.build(Prompt, writer["prompt"])
        self._told = {"novelty": writer["novelty"]} if "novelty" in writer else {}
        self._layout = PromptLayout(TokenizerFile(locate(name)), self._prompt)
        path = str(quantized(locate(name), name))
        self._model = llama_cpp.Llama(path, n_ctx=2048, n_threads=threads, n_threads_batch=threads, verbose=False)

    def answer(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The first try that obeys, or else an error. The first is greedy, and the others are sampled."""
        task = self._task
        fields = read_fields(row) | self._told
        convention = Convention.of(fields.get("source", ""), casual=False)
        source = convention.ordinary(fields.pop("source", ""))
        request = Request(source, **fields, writes_freely=task == "generate", revises=task == "revise")
        tokens = [*self._layout.head, *self._layout.tail(question_for(request, self._prompt))]
        for attempt in range(TRIES):
            temperature = 0.8 * bool(attempt)
            written = self._model.create_completion(tokens, max_tokens=200, temperature=temperature, seed=attempt)
            text = written["choices"][0]["text"].strip()
            if Matcher(request).allows(text):
                return {"output": convention.restore(text)}
        return {"output": None, "error": "no try obeyed"}
