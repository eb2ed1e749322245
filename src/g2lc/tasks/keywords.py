"""The task `keywords`: a new sentence that holds the given words."""

from dataclasses import replace

from g2lc.tasks.task import Task

KEYWORDS = Task(
    name="keywords",
    summary="write a sentence that holds the keywords",
    main_field="keywords",
    metrics=("good", "loss", "loss_at_step", "nll", "unknown", "constraints_kept", "words", "repetition", "bleu4"),
    needs=("keywords", "prefix", "suffix"),
    own_fields=("toward",),
    rewrites=False,
    keeping=lambda request, keep: replace(request, source=""),
)
