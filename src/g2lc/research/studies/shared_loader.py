"""The one loader of a comparison."""

import gc
from collections.abc import Sequence
from dataclasses import asdict

from g2lc.models.loader import ModelLoader
from g2lc.models.trained.generator import GeneratorModel
from g2lc.recipe import Recipe, model_names


class SharedLoader(ModelLoader):
    """Loads each model once for all entries, and frees it after the last entry that needs it.

    Each entry's engine takes its own view of it with `at`, so a run's fingerprint lists that entry's networks alone.
    """

    def keep_only(self, recipes: Sequence[Recipe]) -> None:
        """Free every model that none of these recipes would load, in the same precision and for the same device."""
        loaded = {key.name for key in self._loaded}
        needed = set()
        for recipe in recipes:
            view = self.at(recipe.precision_of)
            names = model_names({"models": asdict(recipe.models), "terms": recipe.terms})
            needed |= {view._key(name) for name in names & loaded}
        # A trained generator remembers the sources that it has encoded, which would flatter the next entry's time.
        needed -= {key for key, model in self._loaded.items() if isinstance(model, GeneratorModel)}
        for key in self._loaded.keys() - needed:
            del self._loaded[key]
        gc.collect()  # an engine that has ended holds its models in reference cycles
