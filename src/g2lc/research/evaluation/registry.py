"""From a judge's name to the judge."""

from pathlib import Path

from g2lc.models.hardware import Hardware
from g2lc.models.loader import ModelLoader
from g2lc.research.evaluation.judge import ARPA, Judge, KenlmJudge, NeuralJudge
from g2lc.research.evaluation.panel import Panel, PanelRecipe
from g2lc.support import settings
from g2lc.support.files import expanded


def open_judge(name: str, hardware: Hardware | None = None, memory: Path | None = None) -> Judge:
    """Return the judge of a panel's recipe, a folder that `build_judge` made, a KenLM file, or any language model.

    A panel is slow, so it runs on the `hardware`, and keeps its verdicts in the file `memory`.
    """
    path = expanded(name)
    if name in settings.shipped("judges") or path.suffix in (".yaml", ".yml"):
        values = settings.read(name if path.name == name else path, "judges")
        return Panel(settings.build(PanelRecipe, values), hardware or Hardware(), memory)
    if (path / ARPA).is_file():
        return KenlmJudge(path / ARPA)
    if path.is_file():
        return KenlmJudge(path)
    return NeuralJudge(name, ModelLoader())
