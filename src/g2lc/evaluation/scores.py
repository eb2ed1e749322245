"""Scores a file of any system's outputs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from torchmetrics import MeanMetric, Metric
from torchmetrics.text import SacreBLEUScore

from g2lc.constraints.cells import split_cell
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.request import Request, read_fields
from g2lc.data.rows import Row
from g2lc.errors import DataError, RequestError
from g2lc.evaluation.metrics import Gleu, MeanSentenceBleu, treebank_tokens
from g2lc.objectives.surface import repeated_bigrams
from g2lc.text.bleu import paper_tokens
from g2lc.text.sentence import count_words

_PAPER = "mean sentence BLEU-4, NLTK smoothing 1, lower case, no question marks, split on spaces"
METHODS = {
    "rows": "rows in the file; one with no output is scored as empty text",
    "failed": "% of rows with no output",
    "constraints_kept": "% of rows whose output obeys every constraint that the row states",
    "words": "mean number of words",
    "repetition": "% of outputs with a repeated bigram",
    "loss": "mean of the rows' own loss",
    "unchanged": "% of outputs with the source's very words",
    "bleu4": "corpus BLEU-4, sacreBLEU's 13a tokens, lower case, all references",
    "bleu": f"to the references: {_PAPER}",
    "self_bleu": f"to the source: {_PAPER}",
    "ibleu": "0.9 x bleu - 0.1 x self_bleu",
    "gleu": "GLEU (Napoles et al. 2016), 500 seeded draws of references, treebank tokens",
}


@dataclass(frozen=True)
class _Judged:
    request: Request
    output: str | None
    references: list[str]


def _judged(row: Row, number: int, defaults: Mapping[str, Any]) -> _Judged:
    fields = {str(name).lower(): value for name, value in row.fields.items()}
    try:
        if row.error or "output" not in fields:
            raise RequestError(row.error or "it has no 'output' field")
        request = Request(**{**defaults, **read_fields(row.fields)})
    except RequestError as error:
        if fields.get("error"):  # a request that the search refused too
            return _Judged(Request(), None, [])
        raise DataError(f"row {number}: {error}") from None
    given = fields.get("references") or fields.get("reference") or []
    if isinstance(given, str):
        given = split_cell(given) if given.startswith('["') else [given]
    return _Judged(request, str(fields["output"]) if fields["output"] else None, [str(text) for text in given])


def _obeys(request: Request, output: str) -> bool:
    try:
        return Matcher(request).allows(output)
    except RequestError:
        return False


def score(task: str, rows: Iterable[Row], defaults: Mapping[str, Any]) -> dict[str, float]:
    """Each score that the rows have the fields for. `METHODS` says how each is computed."""
    means: dict[str, MeanMetric] = defaultdict(MeanMetric)
    others: dict[str, Metric] = {
        "bleu4": SacreBLEUScore(lowercase=True),
        "bleu": MeanSentenceBleu(),
        "self_bleu": MeanSentenceBleu(),
        "gleu": Gleu(),
    }
    count = 0
    for count, row in enumerate(rows, 1):
        judged = _judged(row, count, defaults)
        output, source, references = judged.output or "", judged.request.source, judged.references
        means["failed"].update(100.0 * (judged.output is None))
        means["constraints_kept"].update(100.0 * (judged.output is not None and _obeys(judged.request, output)))
        means["words"].update(count_words(output))
        means["repetition"].update(100.0 * bool(repeated_bigrams(output)))
        if isinstance(loss := row.fields.get("loss"), int | float):
            means["loss"].update(loss)
        if task == "keywords" and references:
            # Of two references equally near in length, sacreBLEU takes the shorter, and torchmetrics the first.
            others["bleu4"].update([output], [sorted(references, key=lambda text: len(treebank_tokens(text)))])
        if task != "keywords" and source:
            tokens = paper_tokens if task == "paraphrase" else treebank_tokens
            means["unchanged"].update(100.0 * (tokens(output) == tokens(source)))
        if task == "paraphrase" and source:
            others["self_bleu"].update(output, [source])
        if task == "paraphrase" and references:
            others["bleu"].update(output, references)
        if task == "correct" and source and references:
            others["gleu"].update(output, source, references)
    found = {name: float(metric.compute()) for name, metric in (means | others).items() if metric.update_called}
    if "bleu4" in found:
        found["bleu4"] *= 100
    if "bleu" in found and "self_bleu" in found:
        found["ibleu"] = 0.9 * found["bleu"] - 0.1 * found["self_bleu"]
    return {"rows": count, **found}
