"""One line of figures for a system's rows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import fmean

import sacrebleu

from g2lc.research.evaluation.metrics import Gleu, paper_bleu
from quality.rows import Row
from quality.sheet import LABELS, item_of


def _bleu4(pairs: list[tuple[Row, str]]) -> float:
    references = [row["references"] for row, _ in pairs]
    streams = [[own[at] if at < len(own) else None for own in references] for at in range(max(map(len, references)))]
    return sacrebleu.corpus_bleu([text for _, text in pairs], streams, lowercase=True).score


def _automatic(name: str, rows: list[Row]) -> Iterator[str]:
    """A row with no output counts as its source, or as empty."""
    pairs = [(row, row["output"] or row.get("source", "")) for row in rows]
    if name == "keywords":
        yield f"BLEU-4 {_bleu4([(row, text) for row, text in pairs if 'references' in row]):.1f}"
    if name == "paraphrase":
        yield f"self-BLEU {fmean(paper_bleu(text, [row['source']]) for row, text in pairs):.1f}"
    if name == "jfleg":
        gleu = Gleu()
        for row, text in pairs:
            gleu.update(text, row["source"], row["references"])
        yield f"GLEU {float(gleu.compute()):.1f}"
    if name in ("jfleg", "clean", "paraphrase"):
        yield f"untouched {sum(text == row['source'] for row, text in pairs)}"


def _labelled(rows: list[Row], labels: Mapping[str, str]) -> Iterator[str]:
    given = Counter(labels.get(item_of(row)) for row in rows if row["output"])
    if given and None not in given:
        yield from (f"{label} {given[label]}" for label in LABELS if given[label])
        passed = [row for row in rows if row["output"] and not row.get("caveat")]
        yield f"good with no caveat {sum(labels[item_of(row)] == 'good' for row in passed)}"
    rejected = [labels.get(item_of(row, "rejected")) for row in rows if row.get("rejected")]
    if rejected and None not in rejected:
        yield f"rejected but good {rejected.count('good')}"


def summary(name: str, rows: list[Row], labels: Mapping[str, str]) -> str:
    """Return one line of counts of rows. The last say which drafter gave each output."""
    parts = [f"rows {len(rows)}", f"errors {sum(not row['output'] for row in rows)}"]
    parts += [f"caveats {sum('caveat' in row for row in rows)}", *_automatic(name, rows), *_labelled(rows, labels)]
    drafters = Counter(_drafter(row) for row in rows if row["output"] and row.get("trace"))
    parts += [f"by {name} {count}" for name, count in drafters.most_common()]
    return ", ".join(parts)


def _drafter(row: Row) -> str:
    return [step["action"] for step in row["trace"] if step["accepted"]][-1]
