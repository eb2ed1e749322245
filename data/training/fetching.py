"""`g2lc data`: fetches the papers' data sets, and makes from them the files that `g2lc reproduce` reads.

Each file appears whole or not at all, and one that is there is not made again. So a cut-off run goes on.
"""

import csv
import gzip
import io
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from g2lc.data.io.json_values import to_json
from g2lc.data.training.hub import hub_splits
from g2lc.errors import DataError, first_line
from g2lc.support.files import exclusive, replacing
from g2lc.text.english.inflection import is_function_word

FOLDER = Path("corpora")
SOURCES = {
    "news": "dvruette/lm1b",
    "quora": "sentence-transformers/quora-duplicates:pair-class",
    "snli": "stanfordnlp/snli",
    "jfleg": "jhu-clsp/jfleg",
}
TERMS = {  # who made each, and on what terms it may be used
    "news": "the One Billion Word Benchmark (Chelba et al. 2013): news text, for research use",
    "quora": "Quora Question Pairs (Iyer et al. 2017): Quora's terms of service, for non-commercial use",
    "snli": "SNLI (Bowman et al. 2015): CC BY-SA 4.0",
    "jfleg": "JFLEG (Napoles et al. 2017): CC BY-NC-SA 4.0, for non-commercial use",
}
_JUDGE_SENTENCES, _HELD_SENTENCES, _KEYWORD_ROWS = 450_000, 12_000, 3_000
# Quora's rows that are held out: so many at most, and at most this share. The first two are duplicates.
_QUORA_PARTS = {"search-test": (2000, 0.1), "search-valid": (500, 0.03), "test": (3000, 0.03), "valid": (1000, 0.02)}
Rows = Callable[[], Iterable[Mapping[str, Any]]]
Splits = Callable[[], Mapping[str, Sequence[Rows]]]
Files = Iterator[tuple[str, Callable[[], Iterable[str]]]]  # each one's path, and how to make its lines


def fetch(out: Path, mirror: Path | None = None) -> None:
    """Fill the folder `out`. A `mirror` holds copies of the hub's repositories, each under its name."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with exclusive(out / "data"):
            for name, files in (("jfleg", _jfleg), ("snli", _snli), ("quora", _quora), ("news", _news)):
                source = str(mirror / SOURCES[name]) if mirror else SOURCES[name]
                if not (done := out / name / ".whole").exists():
                    print(f"fetching {TERMS[name]}", file=sys.stderr)
                    for path, lines in files(cache(partial(hub_splits, source))):
                        _write(out / path, lines, source)
                    done.touch()
            terms = "".join(f"{name}/: {own}\n" for name, own in TERMS.items())
            (out / "LICENCES.txt").write_text(terms, encoding="utf-8")
    except OSError as error:
        raise DataError(f"cannot write to {out}: {first_line(error)}; the same command goes on") from None


def _write(path: Path, lines: Callable[[], Iterable[str]], source: str) -> None:
    if path.exists():
        return
    print(f"making {path}", file=sys.stderr)
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft, gzip.open(draft, "wb", 3) if path.suffix == ".gz" else draft.open("wb") as file:
        try:
            for line in lines():
                file.write(f"{line}\n".encode())
        except KeyError as error:
            raise DataError(f"{source} has no {error}; its layout may have changed") from None


def _all(splits: Splits, name: str) -> Iterator[Mapping[str, Any]]:
    return chain.from_iterable(shard() for shard in splits()[name])


def _table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    for row in chain([columns], rows):
        csv.writer(line := io.StringIO(), delimiter="\t").writerow(" ".join(str(cell).split()) for cell in row)
        yield line.getvalue().removesuffix("\r\n")


def _jfleg(splits: Splits) -> Files:
    def lines() -> Iterator[str]:
        for row in _all(splits, "validation"):
            if source := row["sentence"].strip():
                yield to_json({"source": source, "references": [text.strip() for text in row["corrections"]]})

    yield "jfleg/dev.jsonl", lines


def _snli(splits: Splits) -> Files:
    def lines(split: str) -> Iterator[str]:
        labels, rows = ("entailment", "neutral", "contradiction"), (r for r in _all(splits, split) if r["label"] >= 0)
        return _table(
            ("premise", "hypothesis", "label"), ((r["premise"], r["hypothesis"], labels[r["label"]]) for r in rows)
        )

    for name, split in (("train", "train"), ("valid", "validation"), ("test", "test")):
        yield f"snli/{name}.tsv.gz", partial(lines, split)


def _as_scored(question: str) -> str:
    """As the papers score it: in lower case, with no question mark."""
    return " ".join(question.lower().replace("?", " ").split())


def _quora(splits: Splits) -> Files:
    @cache
    def parts() -> dict[str, list[tuple[str, str, int]]]:
        """No question that is searched or its reference is in any other part."""
        pairs = [(row["sentence1"] or "", row["sentence2"] or "", row["label"]) for row in _all(splits, "train")]
        pairs, found = [pair for pair in pairs if all(map(_as_scored, pair[:2]))], {}
        random.Random(0).shuffle(pairs)
        for name, (most, share) in _QUORA_PARTS.items():
            size, searched = max(1, min(most, round(share * len(pairs)))), name.startswith("search")
            found[name] = list(islice((pair for pair in pairs if pair[2] or not searched), size))
            taken = {_as_scored(text) for pair in found[name] for text in pair[:2]} if searched else set()
            pairs = (
                [pair for pair in pairs if taken.isdisjoint(map(_as_scored, pair[:2]))] if searched else pairs[size:]
            )
        return found | {"train": pairs}

    def search_lines(name: str, form: Callable[[str], str]) -> Iterator[str]:
        return (to_json({"source": form(source), "references": [form(other)]}) for source, other, _ in parts()[name])

    def pair_lines(name: str) -> Iterator[str]:
        return _table(("question1", "question2", "is_duplicate"), parts()[name])

    yield "quora/search-test.jsonl", partial(search_lines, "search-test", _as_scored)
    yield "quora/search-valid.jsonl", partial(search_lines, "search-valid", str.strip)
    yield from ((f"quora/{name}.tsv.gz", partial(pair_lines, name)) for name in ("valid", "test", "train"))


def _sentences(rows: Rows, start: int = 0, stop: int | None = None, step: int = 1) -> Iterator[str]:
    return islice(filter(None, (" ".join(row["text"].split()) for row in rows())), start, stop, step)


def keyword_rows(sentences: Iterable[str]) -> Iterator[str]:
    """Rows of 1, 2, 3 and 4 keywords in turn: content words of a sentence, in its order, with it as the reference."""
    rng, made = random.Random(0), 0
    for sentence in sentences:
        words = [w for w in dict.fromkeys(sentence.split()) if re.fullmatch("[a-z]{3,}", w) and not is_function_word(w)]
        if len(words) > made % 4 and len(sentence.split()) <= 30:
            chosen, made = rng.sample(words, made % 4 + 1), made + 1
            yield to_json({"keywords": [word for word in words if word in chosen], "references": [sentence]})


def _news(splits: Splits) -> Files:
    """The last training shard is the judge's alone. The test split gives the validation text and the keyword rows."""
    if len(shards := splits().get("train", [])) < 2:
        raise DataError("the news text needs at least two training shards, so that the judge has one to itself")
    *training, judged = shards
    held = partial(_sentences, partial(_all, splits, "test"), stop=2 * _HELD_SENTENCES, step=2)
    yield "news/valid.txt.gz", partial(held, start=0)
    yield "news/test.txt.gz", partial(held, start=1)
    yield "news/keywords.jsonl", lambda: islice(keyword_rows(held(start=1)), _KEYWORD_ROWS)
    yield "judge/news.txt.gz", partial(_sentences, judged, stop=_JUDGE_SENTENCES)
    yield from ((f"news/train-{at:03}.txt.gz", partial(_sentences, shard)) for at, shard in enumerate(training))
