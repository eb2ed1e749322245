"""The outside peer: the constrained beam search of transformers 4.56.2, which later versions dropped.

`bench.py` runs this on that version, with a job as JSON on standard input. It uses nothing of g2lc. The peer
forces the same words on every row of a batch, so it takes the rows one by one.
"""

import json
import resource
import sys
import time

import transformers


def main() -> None:
    job = json.load(sys.stdin)
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(job["folder"])
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(job["folder"]).eval()

    def write(keywords: list[str]) -> str:
        prompt = tokenizer(job["prompt"].format(keywords=", ".join(keywords)), return_tensors="pt")
        forced = tokenizer(keywords, add_special_tokens=False).input_ids
        ids = model.generate(**prompt, force_words_ids=forced, num_beams=job["width"], max_new_tokens=job["tokens"])
        return tokenizer.decode(ids[0], skip_special_tokens=True)

    write(job["warm_up"][0]["keywords"])
    began = time.perf_counter()
    outputs = [write(row["keywords"]) for row in job["rows"]]
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rows = [{**row, "output": output} for row, output in zip(job["rows"], outputs, strict=True)]
    json.dump({"rows": rows, "seconds": seconds, "peak": peak, "version": transformers.__version__}, sys.stdout)


if __name__ == "__main__":
    main()
