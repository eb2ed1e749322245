"""What a builder would do without g2lc: CTranslate2 in 8 bits, prompted, checked, and sampled again up to five times.

It gets the default recipe's model and prompt, with the prompt's shared part cached and the rows in batches.
`bench.py` gives it a job as JSON on standard input. Loading is timed, and the one conversion is not.
"""

import json
import resource
import sys
import time
from pathlib import Path

from g2lc import settings
from g2lc.constraints.fields import read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request
from g2lc.models.huggingface.hub import locate

TRIES, BATCH, TOKENS = 5, 32, 40


def main() -> None:
    job, began = json.load(sys.stdin), time.perf_counter()
    import ctranslate2
    from tokenizers import Tokenizer

    from g2lc.models.huggingface.prompt_layout import PromptLayout
    from g2lc.models.huggingface.tokenizer_file import TokenizerFile
    from g2lc.models.prompt import Prompt

    recipe = settings.read("keywords", "search")
    folder, converted = locate(recipe["models"]["generator"]), Path(job["converted"])
    if not (converted / "model.bin").exists():
        converter = ctranslate2.converters.TransformersConverter(str(folder), load_as_float16=True)
        converter.convert(str(converted), quantization="int8", force=True)
    prompt = settings.build(Prompt, recipe["terms"]["generator"]["prompt"])
    layout, tokenizer = PromptLayout(TokenizerFile(folder), prompt), Tokenizer.from_file(str(folder / "tokenizer.json"))
    generator = ctranslate2.Generator(str(converted), compute_type="int8", intra_threads=job["threads"])
    ctranslate2.set_random_seed(0)
    rows = [{**row, "output": None} for row in job["rows"]]
    left = rows
    for attempt in range(TRIES):
        asks = (layout.tail(prompt.format_prompt(", ".join(row["keywords"]), "")) for row in left)
        written = generator.generate_batch(
            [list(map(tokenizer.id_to_token, ask)) for ask in asks], max_batch_size=BATCH, max_length=TOKENS,
            static_prompt=list(map(tokenizer.id_to_token, layout.head)), include_prompt_in_result=False,
            sampling_topk=40 if attempt else 1, sampling_temperature=0.8,
        )  # fmt: skip
        for row, found in zip(left, written, strict=True):
            row["output"] = tokenizer.decode(found.sequences_ids[0]).strip()
        if not (left := [row for row in left if not Matcher(Request(**read_fields(row))).allows(row["output"])]):
            break
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    json.dump({"rows": rows, "seconds": seconds, "peak": peak}, sys.stdout)


if __name__ == "__main__":
    main()
