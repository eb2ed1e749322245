"""The cache of converted models: for each, a folder of safetensors files that are mapped into memory.

The folder is named for the model's place. Its `index.json`, written last, says from which files and in which
format it was made. Anything that does not match is made again.
"""

import hashlib
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from g2lc.files import replacing

FORMAT_VERSION = 2
_INDEX = "index.json"
_LATEST = 24
_ANNOUNCED_BYTES = 10**8

Tensors = dict[str, Tensor]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


class ModelCache:
    """What is kept between runs for the model in the folder `source`. Where nothing can be written, nothing is kept."""

    def __init__(self, name: str, source: Path) -> None:
        from huggingface_hub import constants

        self.name, place = name, _digest(str(source.resolve()))
        self.folder = Path(constants.HF_ASSETS_CACHE, "g2lc", f"{Path(name).name}-{place}")
        files = [source / "config.json", *sorted(source.glob("*.safetensors")), *source.glob("tokenizer.json")]
        sources = [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files]
        self._stamp = {"format_version": FORMAT_VERSION, "sources": sources}
        self._bytes = sum(file.stat().st_size for file in files)

    def weights(self, convert: Callable[[], Iterable[Tensors]]) -> Tensors:
        """The converted weights. `convert` gives them a layer at a time, and is called only if they are not here."""
        from filelock import FileLock

        if (found := self._read()) is not None:
            return found
        with suppress(OSError):
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.folder}.lock"):
                if self._read() is None:  # another process may have made it while we waited
                    self._write(convert())
        return self._read() or {name: tensor for part in convert() for name, tensor in part.items()}

    def _read(self) -> Tensors | None:
        try:
            index = json.loads((self.folder / _INDEX).read_bytes())
            if index["stamp"] != self._stamp:
                return None
            return {name: tensor for file in index["files"] for name, tensor in load_file(self.folder / file).items()}
        except (OSError, ValueError, KeyError, TypeError, SafetensorError):
            return None

    def _write(self, parts: Iterable[Tensors]) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        if self._bytes > _ANNOUNCED_BYTES:
            print(f"g2lc: converting {self.name} to 8 bits, once", file=sys.stderr)
        files: list[str] = []
        try:
            for part in parts:
                files.append(f"weights-{len(files)}.safetensors")
                _save(self.folder / files[-1], part)
            with replacing(self.folder / _INDEX) as draft:
                draft.write_text(json.dumps({"stamp": self._stamp, "files": files}), encoding="utf-8")
        except BaseException:  # a full disk is not left full
            shutil.rmtree(self.folder, ignore_errors=True)
            raise

    def derived(self, kind: str, key: object, compute: Callable[[], Tensors]) -> Tensors:
        """What takes a while to make from the model, such as a prompt's KV cache. The latest of each kind are kept."""
        path = self.folder / f"{kind}-{_digest((key, self._stamp))}.safetensors"
        with suppress(OSError, SafetensorError):
            return load_file(path)
        tensors = compute()
        with suppress(OSError):
            older = sorted(self.folder.glob(f"{kind}-*"), key=lambda file: -file.stat().st_mtime)
            for file in older[_LATEST - 1 :]:
                file.unlink()
            _save(path, tensors)
        return tensors


def _save(path: Path, tensors: Mapping[str, Tensor]) -> None:
    with replacing(path) as draft:
        draft.write_bytes(save({name: tensor.contiguous() for name, tensor in tensors.items()}))
