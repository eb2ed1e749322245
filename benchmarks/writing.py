"""`g2lc generate` under hard rules. A translator is run beside the same model checked and tried up to five times.

    .venv/bin/python benchmarks/writing.py DATA OUT_FOLDER SET...

The sets are exact, inflected, collie, briefs and summaries. Rows come from the second half of each file. Loading is
left out. The texts go to OUT_FOLDER, to be read.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sacrebleu
import torch
import transformers

import g2lc
from g2lc.engine.reading import RequestReader

HERE = Path(__file__).parent
TRIES = 5
Rows = list[dict[str, Any]]
Obeys = Callable[[int, str], bool]


def read(path: Path, half: bool = True) -> Rows:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    return rows[len(rows) // 2 * half :]


def rows_of(name: str, data: Path) -> Rows:
    if name in ("exact", "inflected"):
        return [row | {"instruction": "translate English to German:"} for row in read(data / f"terms/{name}.jsonl")]
    if name == "collie":
        every = read(data / "collie/sentences.jsonl", half=False)
        kinds = ([row for row in every if row["type"] == kind] for kind in ("c07", "c04", "c05", "c06a"))
        return [row | {"max_sentences": 1} for rows in kinds for row in rows[-25:]]
    return [row | {"n_best": 3} for row in read(HERE / "briefs.jsonl", half=False)]


def translated(rows: Rows, obeys: Obeys) -> list[list[str]]:
    """t5-small in transformers: its beam search, and then samples."""
    tokenizer = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
    torch.manual_seed(0)
    texts, left = [""] * len(rows), list(range(len(rows)))
    for attempt in range(TRIES):
        for part in (left[start : start + 16] for start in range(0, len(left), 16)):
            asked = tokenizer(
                [f"{rows[at]['instruction']} {rows[at]['source']}" for at in part], padding=True, return_tensors="pt"
            )
            written = model.generate(**asked, max_new_tokens=128, do_sample=attempt > 0, num_beams=1 if attempt else 4)
            for at, text in zip(part, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True):
                texts[at] = text if not attempt or obeys(at, text) else texts[at]
        left = [at for at in left if not obeys(at, texts[at])]
    return [[text] for text in texts]


def compare(name: str, rows: Rows, out: Path) -> None:
    (rules := out / "rules.py").write_text(
        re.findall(r"# rules.py\n(.*?)```", (HERE.parent / "docs/generate.md").read_text(), re.S)[0]
    )
    own = {kind: {"kind": f"{rules}:{kind}"} for kind in ("Positions", "ShortWords") if name == "collie"}
    translates = "glossary" in rows[0]
    editor = g2lc.load(
        generator="google-t5/t5-small" if translates else None, config={"task": "generate", "constraints": own}
    )
    engine = editor.session.engine("generate")
    plans = [engine.plan(RequestReader(engine.recipe, {}).read(row)) for row in rows]

    def obeys(at: int, text: str) -> bool:
        return bool(text) and plans[at].matcher.allows(text)

    def ours(rows: Rows) -> list[list[str]]:
        return [[one.output for one in result.alternatives] or [""] for result in editor.run("generate", rows)]

    systems = {"g2lc": lambda: ours(rows)}
    if translates:
        systems |= {
            "retrying": lambda: translated(rows, obeys),
            "plain": lambda: ours([row | {"glossary": None} for row in rows]),
        }
    for system, write in systems.items():
        began, texts = time.perf_counter(), write()
        seconds, firsts = (time.perf_counter() - began) / len(rows), [options[0] for options in texts]
        bleu = (
            f", BLEU {sacrebleu.corpus_bleu(firsts, [[row['references'][0] for row in rows]]).score:.1f}"
            if translates
            else ""
        )
        kept = sum(map(obeys, range(len(rows)), firsts))
        print(f"{name}, {system}: {kept} of {len(rows)} obey{bleu}, {seconds:.2f} s a row", flush=True)
        lines = (
            json.dumps(row | {"texts": own, "obeys": obeys(at, own[0])})
            for at, (row, own) in enumerate(zip(rows, texts, strict=True))
        )
        (out / f"{name}-{system}.jsonl").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def summaries(data: Path) -> None:
    """Passages of news, each with a word of its own to use and two to avoid, at rising lengths."""
    import gzip

    with gzip.open(data / "judge/wmt-news.txt.gz", "rt", encoding="utf-8") as file:
        lines = [next(file).strip() for _ in range(100)]
    passages = [" ".join(lines[start : start + 14]) for start in (0, 30, 60)]
    rows = [
        {"source": text, "keywords": [max(re.findall(r" ([a-z]+) ", text[-600:]), key=len)], "avoid": ["said", "says"]}
        for text in passages
    ]
    editor = g2lc.load(generator="facebook/bart-large-cnn", config={"task": "generate"}, precision="auto")
    for words in (40, 80, 150):
        began, results = time.perf_counter(), list(editor.run("generate", rows, min_words=words))
        written = sum(len((result.output or "").split()) for result in results)
        kept, seconds = sum(result.output is not None for result in results), time.perf_counter() - began
        print(f"at least {words} words: {kept} of {len(rows)} obey, {seconds / written:.3f} s a word")
        print(rows[0]["keywords"], results[0].output, flush=True)


if __name__ == "__main__":
    data, out, *names = sys.argv[1:]
    for name in names:
        summaries(Path(data)) if name == "summaries" else compare(name, rows_of(name, Path(data)), Path(out))
