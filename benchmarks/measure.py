"""One measurement for `bench.py`, in a process of its own: a job as JSON on standard input, and its figures out."""

import json
import resource
import sys
import time
from typing import Any

import g2lc
from g2lc.constraints.fields import read_fields
from g2lc.constraints.request import Request
from g2lc.text.sentence import Sentence


def measure(job: dict[str, Any]) -> dict[str, Any]:
    """Loading is not timed, nor are the `warm_up` rows. Rows that come with an `output` are only given their loss."""
    import torch

    editor, task = g2lc.load(**job["options"]), job.get("task", "keywords")
    if "output" in job["rows"][0]:
        pairs = [(Request(**read_fields(row)), Sentence(row["output"])) for row in job["rows"]]
        losses = zip(*(term.losses(pairs) for term in editor._engine(task).objective.terms), strict=True)
        return {"rows": [{**row, "loss": sum(terms)} for row, terms in zip(job["rows"], losses, strict=True)]}
    list(editor.run(task, job["warm_up"]))
    began = time.perf_counter()
    rows = [result.to_row() for result in editor.run(task, job["rows"], trace=True)]
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    found = {"seconds": time.perf_counter() - began, "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}
    return {"rows": rows, **found}


if __name__ == "__main__":
    json.dump(measure(json.load(sys.stdin)), sys.stdout)
