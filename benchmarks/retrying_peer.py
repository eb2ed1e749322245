"""What a builder would do without g2lc: CTranslate2 in 8 bits, prompted, checked, and sampled again up to five times.

It gets the default recipe's model and prompt, with the prompt's shared part cached and the rows in batches.
`bench.py` gives it a job as JSON on standard input. Loading is timed, and the one conversion is not.
"""

import json
import re
import resource
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from g2lc import settings
from g2lc.constraints.fields import read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.models.huggingface.hub import locate
from g2lc.models.prompt import Prompt

TRIES, BATCH = 5, 32


def retried(
    task: str, asks: Sequence[str], obeys: Callable[[int, str], bool], converted: Path, threads: int, wanted: int = 1,
    tokens: int = 40,
) -> list[list[str]]:  # fmt: skip
    """For each question of a task's default prompt: the different texts that obey, or else the last try."""
    import ctranslate2
    from tokenizers import Tokenizer

    from g2lc.models.huggingface.prompt_layout import PromptLayout
    from g2lc.models.huggingface.tokenizer_file import TokenizerFile

    folder = locate(settings.read(task, "search")["models"]["generator"])
    if not (converted / "model.bin").exists():
        converter = ctranslate2.converters.TransformersConverter(str(folder), load_as_float16=True)
        converter.convert(str(converted), quantization="int8", force=True)
    layout, tokenizer = (
        PromptLayout(TokenizerFile(folder), prompt_of(task)),
        Tokenizer.from_file(str(folder / "tokenizer.json")),
    )
    generator = ctranslate2.Generator(str(converted), compute_type="int8", intra_threads=threads)
    ctranslate2.set_random_seed(0)
    good, last = [dict[str, None]() for _ in asks], [""] * len(asks)
    for attempt in range(TRIES):
        left = [at for at, found in enumerate(good) if len(found) < wanted]
        written = generator.generate_batch(
            [list(map(tokenizer.id_to_token, layout.tail(asks[at]))) for at in left], max_batch_size=BATCH,
            max_length=tokens, static_prompt=list(map(tokenizer.id_to_token, layout.head)),
            include_prompt_in_result=False, sampling_topk=40 if attempt else 1, sampling_temperature=0.8,
        )  # fmt: skip
        for at, found in zip(left, written, strict=True):
            last[at] = re.sub(r'^"([^"]+)"$', r"\1", tokenizer.decode(found.sequences_ids[0]).strip())
            good[at] |= {last[at]: None} if obeys(at, last[at]) else {}
    return [list(found) or [text] for found, text in zip(good, last, strict=True)]


def prompt_of(task: str) -> Prompt:
    """The prompt of the first term of a task's default recipe."""
    return settings.build(Prompt, next(iter(settings.read(task, "search")["terms"].values()))["prompt"])


def main() -> None:
    job, began = json.load(sys.stdin), time.perf_counter()
    prompt, matchers = prompt_of("keywords"), [Matcher(Request(**read_fields(row))) for row in job["rows"]]
    asks = [prompt.format_prompt(", ".join(row["keywords"]), "") for row in job["rows"]]
    texts = retried(
        "keywords", asks, lambda at, text: matchers[at].allows(text), Path(job["converted"]), job["threads"]
    )
    rows = [{**row, "output": text} for row, (text,) in zip(job["rows"], texts, strict=True)]
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    json.dump({"rows": rows, "seconds": seconds, "peak": peak}, sys.stdout)


if __name__ == "__main__":
    main()
