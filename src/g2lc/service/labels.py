"""The labels that a request may ask for with `toward`. They are found without loading the classifier."""

from collections.abc import Mapping

from g2lc.models.huggingface.hub import architecture, cached
from g2lc.models.loader import ModelLoader
from g2lc.models.trained.folder import read_config
from g2lc.objectives.terms.toward import SENTIMENT
from g2lc.recipe import Recipe

_SENTIMENT_LABELS = ("negative", "positive")
_UNNAMED_LABELS = {"0": "LABEL_0", "1": "LABEL_1"}  # as transformers names them where a config does not


def labels_of(recipe: Recipe, loader: ModelLoader) -> tuple[str, ...]:
    """Return the labels of the recipe's classifier, or none if it has no classifier.

    The default classifier is not downloaded for this. One that the user named is, as other named models are.
    """
    name = _classifier_of(recipe)
    if name is None:
        return ()
    if name == SENTIMENT and not cached(name):
        return _SENTIMENT_LABELS
    folder = loader.locate(name)
    if architecture(folder) != "classifier":
        return ()
    labels = read_config(folder).get("id2label") or _UNNAMED_LABELS
    return tuple(dict.fromkeys(str(label).lower() for label in labels.values()))


def _classifier_of(recipe: Recipe) -> str | None:
    """Return the model of the recipe's first term of the kind `toward`, or None if it has no such term."""
    for name, term in recipe.terms.items():
        if isinstance(term, Mapping) and term.get("kind", name) == "toward":
            return str(term.get("classifier", SENTIMENT))
    return None
