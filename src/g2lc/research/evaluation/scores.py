"""Scores any system's outputs, row by row and as a whole."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from torchmetrics import MeanMetric
from torchmetrics.text import SacreBLEUScore

from g2lc.constraints.columns import Columns, read_fields
from g2lc.constraints.matcher import Matcher
from g2lc.constraints.references import fill_references
from g2lc.data.io.headers import holds_results
from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.engine.planning import plan
from g2lc.errors import DataError, RequestError
from g2lc.objectives.terms.surface import repeated_bigrams
from g2lc.request import Request
from g2lc.research.evaluation.judge import Answer, Judge, Scores
from g2lc.research.evaluation.metrics import Gleu, paper_bleu, rouge, treebank_tokens
from g2lc.support.limits import LONG_LINE_CHARACTERS
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.registry import TASKS, columns_of
from g2lc.tasks.task import Task
from g2lc.text.bleu import paper_tokens
from g2lc.text.cells import split_cell
from g2lc.text.sentence import count_words

_JUDGED_AT_ONCE = 32
_REWORDED = 55  # the self-BLEU under which CGMH's authors take a text for a paraphrase
_PAPER = "mean sentence BLEU-4, NLTK smoothing 1, lower case, no question marks, split on spaces"
SIGNATURES = {
    "rows": "rows in the file; one with no output is scored as empty text, but for words, repetition, loss and nll",
    "failed": "% of rows with no output",
    "caveats": "% of rows whose output comes with a warning, mostly that no text passed the search's own critic",
    "constraints_kept": "% of rows whose output obeys every constraint that the row states",
    "good": f"% of rows whose output obeys and is fluent and faithful; a paraphrase needs self_bleu under {_REWORDED}",
    "fluent": "% of rows whose output is a whole, natural sentence that makes sense, by the judge",
    "faithful": "% of rows whose output adds no fact to the source and, unless cut, loses none, by an entailment model",
    "words": "mean number of words",
    "repetition": "% of outputs in which some pair of words comes twice",
    "loss": "what the searches try to lower: a text's penalties under the recipe's terms, weighted and added up",
    "seconds": "time for a row, once the models are loaded; a search that fails counts too",
    "evaluations": "texts that a search had scored, or took a gradient of, for a row; a repeat counts too",
    "nll": "how unusual the wording is, not whether it makes sense: nats of surprise for a word or mark, by the judge",
    "unknown": "mean % of an output's words and marks that the judge does not know",
    "unchanged": "% of outputs with the source's very words",
    "bleu4": "wording shared with people's sentences, 0 to 100: corpus BLEU-4, sacreBLEU's 13a tokens, lower case",
    "bleu": f"wording shared with people's paraphrases, 0 to 100: {_PAPER}",
    "self_bleu": f"wording shared with the source, 100 for a copy: {_PAPER}",
    "ibleu": "rewards a person's wording, and charges for the source's: 0.9 x bleu - 0.1 x self_bleu",
    "rouge1": "words shared with the nearest of people's paraphrases: mean ROUGE-1 F1, Porter stems",
    "rouge2": "pairs of words shared with the nearest of people's paraphrases: mean ROUGE-2 F1, Porter stems",
    "gleu": "agreement with people's corrections: GLEU (Napoles et al. 2016), 500 seeded draws, treebank tokens",
}


@dataclass(frozen=True)
class Output:
    """A row of a system's file. `text` is None where it gave none."""

    request: Request
    text: str | None
    references: list[str]
    fields: Mapping[str, Any]


def _output(row: Row, number: int, defaults: Mapping[str, Any], columns: Columns) -> Output:
    fields = {str(name).lower(): value for name, value in row.fields.items()}
    if holds_results(fields):  # the search has taken its columns, so none is a slip
        columns = replace(columns, own=list(row.fields))
    try:
        if row.error or "output" not in fields:
            raise RequestError(row.error or "it has no 'output' field")
        stated = fill_references(read_fields(row.fields, columns), row.fields)
        request = Request(**{**defaults, **stated})
    except RequestError as error:
        if fields.get("error"):  # a request that the search refused too
            return Output(Request(), None, [], fields)
        raise DataError(f"row {number}: {error}") from None
    text = "" if fields["output"] is None else str(fields["output"])
    return Output(request, text if text.strip() else None, references_of(fields), fields)


def read_outputs(
    rows: Iterable[Row], defaults: Mapping[str, Any] | None = None, task: str | None = None
) -> Iterator[Output]:
    """The rows of a system's file as outputs. Without a task, a request holds only what a rater is shown."""
    columns = replace(columns_of(TASKS[task]), task=None) if task else Columns(("source", "keywords"))
    rows = replace(rows, limit=LONG_LINE_CHARACTERS, columns=columns) if isinstance(rows, RowFile) else rows
    return (_output(row, number, defaults or {}, columns) for number, row in enumerate(rows, 1))


def references_of(fields: Mapping[str, Any]) -> list[str]:
    """A row's reference texts, from a list or a cell."""
    given = fields.get("references") or fields.get("reference") or []
    if not isinstance(given, list):
        given = split_cell(given) if str(given).startswith(('["', "['")) else [given]
    return [str(text) for text in given]


def _obeys(task: Task, request: Request, output: str) -> bool:
    try:
        matcher = plan(task, Keeping(("markup",)), request).matcher if request.glossary else Matcher(request)
        return matcher.allows(output)
    except RequestError:
        return False


def _number(value: Any) -> float | None:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return None


class Scorer:
    """Gives each row's scores as it is added, and in the end the file's. `SIGNATURES` says how each is computed."""

    def __init__(self, task: str, judge: Judge | None = None) -> None:
        self.task = TASKS[task]
        self.metrics, self.judge, self.rows = TASKS[task].metrics, judge, 0
        self.means: dict[str, MeanMetric] = defaultdict(lambda: MeanMetric(nan_strategy="disable"))
        self.bleu4, self.gleu = SacreBLEUScore(lowercase=True), Gleu()

    def add_all(self, outputs: Iterable[Output]) -> Iterator[Scores]:
        """Each one's scores. The judge sees several at a time."""
        waiting = iter(outputs)
        while batch := list(islice(waiting, _JUDGED_AT_ONCE)):
            answers = [self._answer(one.text, one.request) for one in batch if one.text]
            verdicts = iter(self.judge(answers) if self.judge and answers else ())
            for output in batch:
                yield self._add(output, next(verdicts, {}) if output.text else {})

    def _answer(self, text: str, request: Request) -> Answer:
        """Return a text for the judge, which must know whether its request revises toward a label."""
        return Answer(text, self.task.name, replace(request, revises=self.task.revises))

    def _goodness(self, found: Scores, source: str) -> Scores:
        """A row with no output is not good, or a method would gain by giving up."""
        if not self.judge or "fluent" not in self.judge.methods:
            return {}
        marks = {"fluent": 0.0, **({"faithful": 0.0} if source and self.task.rewrites and found["failed"] else {})}
        marks |= {name: found[name] for name in ("fluent", "faithful") if name in found}
        is_reworded = "ibleu" not in self.metrics or found.get("self_bleu", 0) < _REWORDED
        good = 100.0 * (is_reworded and all([found["constraints_kept"], *marks.values()]))
        return marks | ({"good": good} if "good" in self.metrics else {})

    def _add(self, output: Output, judged: Scores) -> Scores:
        text, source, references = output.text or "", output.request.source, output.references
        found = {
            "failed": 100.0 * (not text),
            "constraints_kept": 100.0 * bool(text and _obeys(self.task, output.request, text)),
            **({"caveats": 100.0 * bool(output.fields.get("caveat"))} if "method" in output.fields else {}),
            **judged,
        }
        if text:
            found |= {"words": count_words(text), "repetition": 100.0 * bool(repeated_bigrams(text))}
        own = {name: _number(output.fields.get(name)) for name in ("loss", "seconds", "evaluations")}
        if text or own["evaluations"]:  # a row that was refused before any search took no time to speak of
            found |= {name: value for name, value in own.items() if value is not None}
        if "unchanged" in self.metrics and source:
            tokens = paper_tokens if "ibleu" in self.metrics else treebank_tokens
            found["unchanged"] = 100.0 * (tokens(text) == tokens(source))
        if "self_bleu" in self.metrics and source:
            found["self_bleu"] = paper_bleu(text, [source])
        if "ibleu" in self.metrics:
            found |= {"bleu": paper_bleu(text, references), **rouge(text, references)} if references else {}
            found |= {"ibleu": 0.9 * found["bleu"] - 0.1 * found["self_bleu"]} if source and references else {}
        if "bleu4" in self.metrics and references:
            # Of two references equally near in length, sacreBLEU takes the shorter, and torchmetrics the first.
            self.bleu4.update([text], [sorted(references, key=lambda one: len(treebank_tokens(one)))])
        if "gleu" in self.metrics and source and references:
            self.gleu.update(text, source, references)
        found |= self._goodness(found, source)
        self.rows += 1
        for name, value in found.items():
            self.means[name].update(value)
        return found

    def totals(self) -> dict[str, float]:
        """Each score that the rows had the fields for."""
        found = {"rows": self.rows, **{name: float(mean.compute()) for name, mean in self.means.items()}}
        found |= {"bleu4": 100 * float(self.bleu4.compute())} if self.bleu4.update_called else {}
        found |= {"gleu": float(self.gleu.compute())} if self.gleu.update_called else {}
        return {name: found[name] for name in SIGNATURES if name in found}

    def methods(self) -> dict[str, str]:
        judged = self.judge.methods if self.judge else {}
        return SIGNATURES | {name: f"{SIGNATURES[name]}: {method}" for name, method in judged.items()}


def score(task: str, rows: Iterable[Row], defaults: Mapping[str, Any], judge: Judge | None = None) -> Scorer:
    """A scorer that has seen all these rows."""
    scorer = Scorer(task, judge)
    deque(scorer.add_all(read_outputs(rows, defaults, task)), maxlen=0)
    return scorer
