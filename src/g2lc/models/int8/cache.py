"""The cache of converted models: for each, a folder of safetensors files that are mapped into memory.

The folder is named for the model. Its `index.json`, written last, says from which weights and in which format it was
made, and each file's name holds its checksum. Anything that does not match is made again.
"""

import hashlib
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import xxhash
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from g2lc.models.weight_files import weight_files
from g2lc.support.files import replacing

FORMAT_VERSION = 3
_INDEX = "index.json"
_LATEST = 24
_READERS = 4  # threads
_ANNOUNCED_BYTES = 10**8

Tensors = dict[str, Tensor]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _checksum(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _checksums(paths: Iterable[Path]) -> list[str]:
    with ThreadPoolExecutor(_READERS) as pool:
        return list(pool.map(_checksum, paths))


def _loaded(paths: Sequence[Path]) -> Tensors:
    """Raises `ValueError` if a file's bytes are not those that its name gives the checksum of."""
    if [path.stem.rpartition(".")[2] for path in paths] != _checksums(paths):
        raise ValueError("damaged")
    return {name: tensor for path in paths for name, tensor in load_file(path).items()}


class ModelCache:
    """What is kept between runs for the model in the folder `source`. Where nothing can be written, nothing is kept."""

    def __init__(self, name: str, source: Path) -> None:
        from huggingface_hub import constants

        source, self.name = source.resolve(), name
        files = [source / "config.json", *weight_files(source), *source.glob("tokenizer.json")]
        # A snapshot of the hub is known by its revision, wherever it is copied to. Other folders are read to be sure.
        is_snapshot = source.parent.name == "snapshots" and re.fullmatch("[0-9a-f]{40}", source.name)
        place = source.parents[1].name if is_snapshot else str(source)
        self.folder = Path(constants.HF_ASSETS_CACHE, "g2lc", f"{Path(name).name}-{_digest(place)}")
        sources = [source.name, *(file.stat().st_size for file in files)] if is_snapshot else _checksums(files)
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
            return _loaded([self.folder / file for file in index["files"]])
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
                files.append(_save(self.folder, f"weights-{len(files)}", part))
            with replacing(self.folder / _INDEX) as draft:
                draft.write_text(json.dumps({"stamp": self._stamp, "files": files}), encoding="utf-8")
        except BaseException:  # a full disk is not left full
            shutil.rmtree(self.folder, ignore_errors=True)
            raise

    def derived(self, kind: str, key: object, compute: Callable[[], Tensors]) -> Tensors:
        """What takes a while to make from the model, such as a prompt's KV cache. The latest of each kind are kept."""
        stem = f"{kind}-{_digest((key, self._stamp))}"
        for path in self.folder.glob(f"{stem}.*.safetensors"):
            with suppress(OSError, ValueError, SafetensorError):
                return _loaded([path])
        tensors = compute()
        with suppress(OSError):
            older = sorted(self.folder.glob(f"{kind}-*"), key=lambda file: -file.stat().st_mtime)
            for file in older[_LATEST - 1 :]:
                file.unlink()
            _save(self.folder, stem, tensors)
        return tensors


def _save(folder: Path, stem: str, tensors: Mapping[str, Tensor]) -> str:
    """Gives the file's name."""
    content = save({name: tensor.contiguous() for name, tensor in tensors.items()})
    name = f"{stem}.{xxhash.xxh3_64_hexdigest(content)}.safetensors"
    with replacing(folder / name) as draft:
        draft.write_bytes(content)
    return name
