"""A session whose loader records when it downloads or loads a model, so that waiting clients can be told."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from g2lc.models.hardware import Hardware
from g2lc.models.huggingface.hub import Download, locate
from g2lc.models.loader import ModelLoader
from g2lc.session import Session


@dataclass
class ModelActivity:
    """What the loader is doing now. The worker's thread writes it, and others read it."""

    stage: Literal["downloading", "loading"] | None = None
    download_bytes: int = 0  # of the latest download


class _RecordingLoader(ModelLoader):
    """A loader that keeps `activity` up to date. Its copies for each recipe share that."""

    def __init__(self, hardware: Hardware, activity: ModelActivity) -> None:
        super().__init__(hardware.device(), hardware)
        self._activity = activity

    def locate(self, name: str) -> Path:
        def approve(download: Download) -> None:
            self._room_for(name).before_download(download)
            self._activity.download_bytes = download.missing
            self._activity.stage = "downloading"

        earlier_stage = self._activity.stage
        try:
            return locate(name, approve)
        finally:
            self._activity.stage = earlier_stage

    def _load(self, name: str, role: str, *fitting: str) -> tuple[str, Any]:
        self._activity.stage = "loading"
        try:
            return super()._load(name, role, *fitting)
        finally:
            self._activity.stage = None


class RecordingSession(Session):
    """A new session with another's options and hardware, whose loader records its work in `activity`."""

    def __init__(self, session: Session, activity: ModelActivity) -> None:
        super().__init__(session.options, session.hardware)
        self._loader = _RecordingLoader(session.hardware, activity)
