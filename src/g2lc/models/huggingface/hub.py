"""Finds a Hugging Face model's folder, by its name or its path, and says what kind of model it is."""

import errno
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from g2lc.errors import G2LCError, ModelError, first_line
from g2lc.models.huggingface.revisions import PINNED
from g2lc.models.trained.folder import CONFIG, read_config
from g2lc.models.weight_files import weight_files
from g2lc.support.files import expanded

_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.jinja", "model.safetensors", "model*-of-*.safetensors"]
_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
_CONVERTER, _CONVERSION = "SFconvertbot", "Adding `safetensors` variant of this model"  # the hub's own, and its title


class Download(NamedTuple):
    """What is known of a model before its weights are downloaded."""

    missing: int  # the bytes that are still to come
    weights: int  # the bytes of all its weight files
    config: Mapping[str, Any]  # its `config.json`; a GGUF file has none


class _Address(NamedTuple):
    """Where a model is on the hub."""

    repository: str
    revision: str | None
    gguf: str  # the one file that is wanted, if any

    @classmethod
    def of(cls, name: str) -> "_Address":
        place, _, revision = name.partition("@")
        repository, _, gguf = place.rpartition("/") if place.endswith(".gguf") else (place, "", "")
        return cls(repository, revision or None, gguf)

    @property
    def pinned(self) -> "_Address":
        """The same model at the commit that the shipped recipes were tuned on, unless a revision was named."""
        return self._replace(revision=self.revision or PINNED.get(self.repository))

    @property
    def converted(self) -> "_Address":
        """Our name in the cache for the revision's copy in safetensors."""
        return self._replace(revision=f"safetensors-of-{self.revision or 'main'}".replace("/", "-"))

    def snapshot(self, only: str = "", **options: Any) -> Any:
        """Call `snapshot_download` for the files that g2lc reads, or `only` for one of them."""
        from huggingface_hub import snapshot_download

        files = [only or self.gguf] if only or self.gguf else _FILES
        return snapshot_download(
            self.repository, revision=self.revision, allow_patterns=files, ignore_patterns=["*/*"], **options
        )


def locate(name: str, approve: Callable[[Download], None] = lambda download: None) -> Path:
    """The model's folder, or its GGUF file. A model that is already in the cache needs no network.

    A name on the hub may end in `@revision`, and names a GGUF file as `owner/repository/file.gguf`. Without a
    revision, a model of the shipped recipes is downloaded at its pinned commit. A cache that holds only its main
    branch is used as it is.

    `approve` is called before a download, and raises a `G2LCError` to prevent it.
    """
    place = cached(name)
    if place:
        return place
    try:
        with _without_warnings():
            return _download(name, approve)
    except G2LCError:
        raise
    except Exception as error:  # the hub's client raises its own kinds and its HTTP library's
        raise ModelError(_not_downloaded(name, error)) from None


def cached(name: str) -> Path | None:
    """As `locate`, but None for a model that would have to be downloaded."""
    path, address = expanded(name), _Address.of(name)
    if path.is_dir() or (path.is_file() and path.suffix == ".gguf"):
        return path
    if path.exists() or path.is_absolute() or name.startswith((".", "~", "runs/")) or address.repository.count("/") > 1:
        raise ModelError(f"there is no model folder at {name}")
    for own in dict.fromkeys([address.pinned, address, address.converted]):
        with suppress(OSError, ValueError, ModelError):
            place = Path(own.snapshot(local_files_only=True)) / own.gguf
            if place.exists() if own.gguf else _is_whole(place):
                return place
    return None


def _conversion(address: _Address) -> _Address:
    """The pull request in which the hub has converted a revision's pickled weights. Nobody else's is trusted."""
    from huggingface_hub import HfApi

    api, repository = HfApi(), address.repository
    commit = api.model_info(repository, revision=address.revision).sha
    for one in api.get_repo_discussions(repository, author=_CONVERTER, discussion_type="pull_request"):
        if (one.author, one.title) == (_CONVERTER, _CONVERSION):
            own, *parents = api.list_repo_commits(repository, revision=one.git_reference)
            if parents and parents[0].commit_id == commit:
                return address._replace(revision=own.commit_id)
    raise ModelError(
        f"{repository} has no weights in safetensors, and pickled ones can run code; load it with transformers, save "
        "it with `save_pretrained`, and name that folder"
    )


def _serves_pinned(address: _Address) -> bool:
    """Return True if the model has a pinned commit, and the hub has it. A mirror may have only the main branch."""
    from huggingface_hub import errors

    if address.pinned == address:
        return False
    try:
        address.pinned.snapshot(CONFIG, dry_run=True, tqdm_class=_hidden_bar(lambda done: None))
    except (errors.HfHubHTTPError, errors.DryRunError) as error:
        if _status(error) not in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            raise
        return False
    return True


def _download(name: str, approve: Callable[[Download], None]) -> Path:
    from huggingface_hub.utils import are_progress_bars_disabled
    from tqdm import tqdm

    asked = _Address.of(name)
    address = asked.pinned if _serves_pinned(asked) else asked
    silent = _hidden_bar(lambda done: None)
    files = address.snapshot(dry_run=True, tqdm_class=silent)
    if address.gguf and not files:
        raise ModelError(f"{address.repository} has no file {address.gguf}")
    is_pickled = not any(file.filename.endswith((".safetensors", ".gguf")) for file in files)
    if is_pickled:
        address = _conversion(address)
        files = address.snapshot(dry_run=True, tqdm_class=silent)
    missing = sum(file.file_size or 0 for file in files if file.will_download)
    weights = sum(file.file_size or 0 for file in files if file.filename.endswith((".safetensors", ".gguf")))
    has_config = any(file.filename == CONFIG for file in files)
    config = read_config(Path(address.snapshot(CONFIG, tqdm_class=silent))) if has_config else {}
    approve(Download(missing, weights, config))
    print(f"g2lc: downloading {name} ({in_words(missing)}), once", file=sys.stderr)
    if address == asked != asked.pinned:
        print(f"g2lc: the hub has no commit {asked.pinned.revision}, so this is its main branch", file=sys.stderr)
    hidden = not sys.stderr.isatty() or are_progress_bars_disabled()
    with tqdm(total=missing, unit="B", unit_scale=True, leave=False, disable=hidden) as bar:
        feeding = _hidden_bar(lambda done: bar.update(max(0, min(done, missing) - bar.n)))
        folder = Path(address.snapshot(tqdm_class=feeding))
    if is_pickled:  # so that it is found again with no network
        (references := folder.parents[1] / "refs").mkdir(exist_ok=True)
        (references / str(asked.converted.revision)).write_text(folder.name, encoding="utf-8")
    return folder / address.gguf


def _hidden_bar(report: Callable[[float], object]) -> type:
    """A class for the hub client's several progress bars. They show nothing, and each reports its bytes so far."""
    from tqdm import tqdm

    class HiddenBar(tqdm):
        def __init__(self, *given: Any, **options: Any) -> None:
            self._counts_bytes = options.get("unit") == "B"
            options.pop("name", None)
            options["disable"] = True
            super().__init__(*given, **options)

        def update(self, n: float | None = 1) -> None:
            if self._counts_bytes:
                with self.get_lock():  # files come on several threads
                    self.n += n or 0
                    report(self.n)

    return HiddenBar


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Silence the hub client's advice and its notes of retries. A download that fails raises all the same."""
    from huggingface_hub import logging

    verbosity = logging.get_verbosity()
    if verbosity == logging.WARNING:  # any other level is the user's choice
        logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def in_words(size: float) -> str:
    """A number of bytes as a message gives it."""
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else "under 1 MB"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The hub's client wraps what went wrong in "not found in the cache"."""
    while error is not None:
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int:
    """Return the HTTP status behind an error of the hub's client, or 0 if the hub did not answer."""
    from huggingface_hub import errors

    return next((one.response.status_code for one in _causes(error) if isinstance(one, errors.HfHubHTTPError)), 0)


def _not_downloaded(name: str, error: BaseException) -> str:
    from huggingface_hub import constants, errors

    *_, cause = causes = list(_causes(error))
    status = _status(error)
    kinds = {
        errors.GatedRepoError: "it is gated, so accept its licence there and log in with `hf auth login`",
        errors.RevisionNotFoundError: f"it has no revision {_Address.of(name).revision or 'main'}",
        errors.DisabledRepoError: "it has been disabled",
        errors.RepositoryNotFoundError: "no model has that name, or it is private and needs `hf auth login`",
        errors.HFValidationError: "a name there is OWNER/MODEL",
        errors.OfflineModeIsEnabled: "HF_HUB_OFFLINE is set",
    }
    why = next((why for kind, why in kinds.items() if any(isinstance(one, kind) for one in causes)), None)
    if isinstance(cause, OSError) and cause.errno in _OF_THE_DISK:
        return f"cannot store {name} in {constants.HF_HUB_CACHE}: {cause.strerror}; HF_HOME names another place"
    if not why and status:
        why = f"it answered {status}, so " + ("try again later" if status == 429 or status >= 500 else "check the name")
    is_a_path = Path(name).parent.name and Path(name).parent.is_dir()
    folder = f"there is no model folder at {name}" if is_a_path else f"{name} is not a folder"
    why = why or f"check the network ({first_line(cause)})"
    return f"{folder}, and it cannot be downloaded from huggingface.co: {why}"


def _is_whole(folder: Path) -> bool:
    has_tokenizer = any(any(folder.glob(pattern)) for pattern in ("tokenizer.*", "vocab.*", "*.model"))
    return has_tokenizer and (folder / CONFIG).exists() and bool(weight_files(folder))


def architecture(folder: Path) -> str:
    """One of "causal", "seq2seq", "classifier", "masked" and "other"."""
    if folder.is_file():
        return "causal"
    config = read_config(folder)
    classes = " ".join(map(str, config.get("architectures") or ()))
    if "SequenceClassification" in classes:
        return "classifier"
    if config.get("is_encoder_decoder"):
        return "seq2seq"
    if "CausalLM" in classes or "LMHeadModel" in classes:
        return "causal"
    if "MaskedLM" in classes:
        return "masked"
    if "ForConditionalGeneration" in classes:  # a model that also takes pictures, such as Gemma 3
        from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

        return "causal" if config.get("model_type") in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES else "other"
    return "other"
