"""The Python interface. Models and PyTorch are loaded when they are first needed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, overload

from g2lc.data.training.fetching import FOLDER
from g2lc.engine.pairs import VerifiedRow
from g2lc.errors import ConfigError, RequestError
from g2lc.models.chat.choice import chosen_writer
from g2lc.models.chat.writer import Message
from g2lc.models.hardware import Hardware, Precision
from g2lc.models.roles import Models
from g2lc.recipe import TRAINABLE, VERIFY, Options
from g2lc.result import Result, Verification
from g2lc.searchers.interface import Searcher
from g2lc.session import Session
from g2lc.support import settings
from g2lc.support.files import expanded
from g2lc.support.settings import Config

Name = str | PathLike[str]
Keywords = str | Sequence[str | Sequence[str]]


class Editor:
    """Writes text under constraints, with a method for each task. Get one from `g2lc.load`.

    The method of each task takes these constraints as keyword arguments, and names any that only it takes.
    A result obeys all of them, or the call raises.

    Constraints:
        keywords: Words or phrases that must occur, as typed. A string is one keyword. An item that is a list
            means any one of its members.
        avoid: Words, phrases or marks that must not occur, in any letter case. A string is split at its commas.
        ordered: Whether the keywords must occur in the order given.
        inflect: Whether any inflection counts, for `keywords` and `avoid` alike.
        prefix: The result starts with exactly this.
        suffix: The result ends with exactly this.
        min_words: The fewest words in the result.
        max_words: The most words in the result.
        min_chars: The fewest characters in the result, spaces included.
        max_chars: The most characters in the result, spaces included.
        n_best: How many different results to give, in `Result.alternatives`.
        allow_fewer: Whether `n_best` is only an upper bound.
        instruction: What to write about, or how. A prompted model is told it, but it is not guaranteed.
        drafts: Texts of your own. The best that passes the checks is returned, and they are repaired if none does.

    Every task but `correct` also takes `toward`. That is a label that the classifier must give the result, such as
    "positive", or a function from a text to a probability, which must give the result at least 0.5.

    Any call may also raise `ModelError`, if a model cannot be loaded, or `ConfigError`, if the editor's options do
    not suit the task.
    """

    def __init__(self, session: Session) -> None:
        self.session = session

    def keywords(self, keywords: Keywords = (), *, trace: bool = False, **constraints: Any) -> Result:
        """Write a sentence that contains the keywords.

        Args:
            keywords: The words or phrases. A string is one keyword, and an item that is a list means any one of
                its members.
            trace: Whether to record each step of the search, in `Result.trace`.
            **constraints: Any of those that `Editor` lists, and this one.
                toward: A label or a function to steer by, as `Editor` describes.

        Returns:
            The result, whose `output` is the sentence.

        Raises:
            RequestError: An argument is unknown, wrong or past a limit, or the constraints exclude each other.
            RejectedError: The constraints hold only in sentences that fail a check.

        Example:
            >>> editor.keywords(["coffee", ["morning", "evening"]], max_words=10).output
        """
        return self.session.answer("keywords", {"keywords": keywords, **constraints}, trace)

    def paraphrase(self, source: str, *, keywords: Keywords = (), trace: bool = False, **constraints: Any) -> Result:
        """Say what a text says, in other words.

        Args:
            source: The text. Its names, numbers and markup are kept.
            keywords: Words or phrases that the paraphrase must contain.
            trace: Whether to record each step of the search, in `Result.trace`.
            **constraints: Any of those that `Editor` lists, and these.
                novelty: How far the wording should move, from 0 to 1. It is not guaranteed.
                toward: A label or a function to steer by, as `Editor` describes.

        Returns:
            The result, whose `output` is the paraphrase. If none passes the checks, and the source obeys the
            constraints, it is the source with a `caveat`.

        Raises:
            RequestError: An argument is unknown, wrong or past a limit, or the constraints exclude each other.
            RejectedError: The constraints hold only in texts that fail a check, such as that of the meaning.

        Example:
            >>> editor.paraphrase("How can I learn Chinese?", n_best=3).alternatives
        """
        return self.session.answer("paraphrase", {"source": source, "keywords": keywords, **constraints}, trace)

    def correct(self, source: str, *, keywords: Keywords = (), trace: bool = False, **constraints: Any) -> Result:
        """Correct a text's spelling and grammar, with as few edits as possible.

        Args:
            source: The text.
            keywords: Words or phrases that the corrected text must contain.
            trace: Whether to record each step of the search, in `Result.trace`.
            **constraints: Any of those that `Editor` lists.

        Returns:
            The result, whose `output` is the corrected text and whose `changes` are the edits.

        Raises:
            RequestError: An argument is unknown, wrong or past a limit, or the constraints exclude each other.
            RejectedError: The constraints hold only in texts that fail a check.

        Example:
            >>> editor.correct("She go to school every days.").changes
        """
        return self.session.answer("correct", {"source": source, "keywords": keywords, **constraints}, trace)

    def revise(self, source: str, *, keywords: Keywords = (), trace: bool = False, **constraints: Any) -> Result:
        """Change a text only as much as its constraints demand.

        Args:
            source: The text, which may be a long document.
            keywords: Words or phrases that the revised text must contain.
            trace: Whether to record each step of the search, in `Result.trace`.
            **constraints: Any of those that `Editor` lists, and these.
                glossary: Terms and their replacements, as a mapping, a file's path or a list of paths.
                toward: A label or a function to steer by, as `Editor` describes.

        Returns:
            The result, whose `output` is the revised text. Each of its `changes` names the rule behind it, and
            `skipped` lists the glossary's terms that were left, with the reason.

        Raises:
            RequestError: An argument is unknown, wrong or past a limit, or the constraints exclude each other.
            RejectedError: The constraints hold only in texts that fail a check, or a term cannot be replaced.
            DataError: A glossary's file cannot be read.

        Example:
            >>> editor.revise("We utilize very old tools.", glossary={"utilize": "use"}, avoid="very").output
        """
        return self.session.answer("revise", {"source": source, "keywords": keywords, **constraints}, trace)

    def generate(
        self,
        instruction: str = "",
        *,
        source: str = "",
        keywords: Keywords = (),
        trace: bool = False,
        **constraints: Any,
    ) -> Result:
        """Write a new text to an instruction.

        Args:
            instruction: What to write.
            source: A text to write from, such as one to summarise.
            keywords: Words or phrases that the text must contain.
            trace: Whether to record each step of the search, in `Result.trace`.
            **constraints: Any of those that `Editor` lists, and these.
                glossary: Terms and their replacements, as a mapping, a file's path or a list of paths.
                max_sentences: The most sentences in the result.
                toward: A label or a function to steer by, as `Editor` describes.

        Returns:
            The result, whose `output` is the text.

        Raises:
            RequestError: An argument is unknown, wrong or past a limit, or the constraints exclude each other.
            RejectedError: The constraints hold only in texts that fail a check.
            DataError: A glossary's file cannot be read.

        Example:
            >>> editor.generate("Write a headline for a dog food.", keywords="Velmo", max_chars=30).output
        """
        texts = {"instruction": instruction, "source": source}
        given = {name: text for name, text in texts.items() if text != ""}
        return self.session.answer("generate", {**given, "keywords": keywords, **constraints}, trace)

    def verify(self, source: str, text: str, allow_omissions: bool = False) -> Verification:
        """Check whether a text says what its source does. Only the entailment model is loaded.

        Args:
            source: The original.
            text: The text that should say the same, from any writer.
            allow_omissions: Whether the text may leave details out, as a summary does.

        Returns:
            The verdict: `faithful`, its `confidence`, and as `meaning_changes` the words that were lost or added.

        Raises:
            RequestError: A text is empty or past a limit.

        Example:
            >>> editor.verify("Most shops close at six.", "Shops close at six.").meaning_changes
        """
        return self.session.verify(source, text, allow_omissions)

    @overload
    def run(  # type: ignore[overload-overlap]
        self, task: Literal["verify"], rows: Iterable[Any], *, allow_omissions: bool = False
    ) -> Iterator[VerifiedRow]: ...

    @overload
    def run(
        self, task: str, rows: Iterable[Any], *, keywords: Keywords = (), trace: bool = False, **constraints: Any
    ) -> Iterator[Result]: ...

    def run(
        self, task: str, rows: Iterable[Any], *, keywords: Keywords = (), trace: bool = False, **constraints: Any
    ) -> Iterator[Result] | Iterator[VerifiedRow]:
        """Answer many rows. They are searched in batches, which is faster than a call for each.

        In an instruction, a keyword or a ban, `{name}` stands for the row's value of that name.

        Args:
            task: "keywords", "paraphrase", "correct", "revise", "generate" or "verify".
            rows: Any iterable. A row is a mapping of fields, or just what the task's method takes first. A string
                in a row is read as a table's cell is. For "verify", a row has a `source` and an `output`.
            keywords: Words or phrases that every result must contain.
            trace: Whether to record each step of the search, in `Result.trace`.
            **constraints: As the task's method takes them, for every row. A row's keywords, bans and glossary add
                to these, and its other fields win. For "verify", the one option is `allow_omissions`.

        Returns:
            An iterator with a result for each row, in order. A bad row gives a result with an `error`, and the
            others go on. The work is done as the iterator is read.

        Raises:
            RequestError: An argument is unknown, wrong or past a limit, or `rows` is a single row.
            ConfigError: There is no such task.

        Example:
            >>> rows = [{"product": "kettle", "brand": "Velmo"}, {"product": "lamp", "brand": "Lumo"}]
            >>> for result in editor.run("generate", rows, instruction="Sell a {product}.", keywords="{brand}"):
            ...     print(result.output or result.error)
        """
        if isinstance(rows, str | Mapping):
            raise RequestError("rows must be a list or another iterable of rows, not a single row")
        if task != VERIFY:
            return self.session.run(task, rows, {"keywords": keywords, **constraints}, trace)
        allow_omissions = constraints.pop("allow_omissions", False)
        refused = [name for name, value in {"keywords": keywords, "trace": trace}.items() if value]
        refused.extend(constraints)
        if refused:
            raise RequestError(f"verify takes no {refused[0]}; its one option is allow_omissions", refused[0])
        return self.session.verify_rows(rows, allow_omissions)


def load(
    *,
    method: str | type[Searcher] | Searcher | None = None,
    lm: Name | None = None,
    backward_lm: Name | None = None,
    generator: Name | Callable[[list[Message]], str] | None = None,
    recognizer: Name | None = None,
    config: Config | None = None,
    steps: int | None = None,
    seed: int | None = None,
    accelerator: str = "auto",
    precision: Precision | None = None,
    classifier: Name | None = None,
    server: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
) -> Editor:
    """Return an editor on the pretrained defaults, or on the models that are named.

    A model is a folder or a Hugging Face name, and replaces the default in its role. With an `lm` and no generator,
    or with a generator that was trained here, only the named models run.

    Models that are named here or in `config` are loaded now, so that a mistake shows at once. Otherwise a model is
    loaded when a request first needs it. It then stays in memory.

    Args:
        method: The search method, such as "g2lc" (the default) or "cgmh". One of your own is a subclass of
            `Searcher`, an instance of one, or "file.py:Class".
        lm: The language model.
        backward_lm: A language model that reads from right to left, for the methods that use one.
        generator: The model that writes: one that takes a prompt, or a trained generator or VAE. With a
            `server`, it is the name of a model there. It may also be a function from chat messages to a string.
        recognizer: The entailment model, which checks meaning.
        config: A shipped recipe's name, a YAML file or a mapping. It is laid over each task's recipe.
        steps: How many editing steps a search may take.
        seed: The seed of every search.
        accelerator: "auto", "cpu", "gpu" or "mps".
        precision: The arithmetic of pretrained models: "auto", 8, 16 or 32.
        classifier: The model that gives the labels of `toward`.
        server: The base URL of an OpenAI-compatible server that is to write. Its key is read from `G2LC_API_KEY`.
        concurrency: The most calls at once: by default 16 of a server, and 1 of a function.
        timeout: The seconds after which a call of the server is given up.

    Returns:
        The editor.

    Raises:
        ConfigError: An option or the recipe is wrong.
        ModelError: A named model is missing, damaged or of the wrong kind.

    Example:
        >>> editor = g2lc.load(lm="runs/lm", method="cgmh")
    """
    named = generator if callable(generator) else _as_text(generator)
    writer = chosen_writer(server, named, concurrency, timeout)
    models = Models(
        lm=_as_text(lm),
        backward_lm=_as_text(backward_lm),
        generator=None if writer or callable(named) else named,
        recognizer=_as_text(recognizer),
    )
    options = Options(
        method=method,
        models=models,
        config=config,
        steps=steps,
        seed=seed,
        precision=precision,
        classifier=_as_text(classifier),
        writer=writer,
    )
    session = Session(options, settings.build(Hardware, {"accelerator": accelerator}))
    _check_options(session)
    return Editor(session)


def _as_text(name: Name | None) -> str | None:
    return None if name is None else fspath(name)


def _check_options(session: Session) -> None:
    """Load the models that the user chose, or else build one recipe, so that a mistake in the options shows now."""
    task = session.options.first_task()
    if task is None:
        session.recipe("keywords")
    elif task == VERIFY:
        session.verifier()
    else:
        session.engine(task)


def train(
    model: Literal["lm", "recognizer", "generator", "vae"],
    data: Name | None = None,
    out: Name | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    config: Config | None = None,
    seed: int | None = None,
    accelerator: str | None = None,
    devices: int | None = None,
    nodes: int | None = None,
    overwrite: bool = False,
) -> dict[str, float]:
    """Train a model into a folder, or go on with the run that was cut off there.

    The recipe is the GPU one where there is a GPU and no `data`, and otherwise the CPU one.

    Args:
        model: What to train: "lm", "recognizer", "generator" or "vae".
        data: A file, a folder with train and valid files, or a data set on the hub. By default it is what
            `g2lc data` fetched, or else the recipe's.
        out: The folder that gets the model. By default it is `runs/MODEL`.
        minutes: The budget in minutes, in place of the recipe's.
        steps: The budget in steps, in place of the recipe's.
        config: A shipped recipe's name, a YAML file or a mapping. It is laid over the model's recipe.
        seed: The seed of the run.
        accelerator: "auto", "cpu", "gpu" or "mps".
        devices: The number of GPUs or CPU processes on each node.
        nodes: The number of machines, each of which makes the same call.
        overwrite: Whether to replace a model or an unfinished run in `out`.

    Returns:
        The validation scores, by name.

    Raises:
        ConfigError: An option or the recipe is wrong, or `out` holds something else.
        DataError: The data cannot be read.

    Example:
        >>> g2lc.train("lm", "corpus.txt", "runs/lm", minutes=20)
    """
    if model not in TRAINABLE:
        raise ConfigError(f"cannot train {model!r}; {settings.suggest(model, TRAINABLE)}")
    from g2lc.research.training.fit import train_model
    from g2lc.research.training.recipes import read_recipe

    on_gpu = data is None and settings.build(Hardware, {"accelerator": accelerator or "auto"}).device() == "cuda"
    recipe = read_recipe(model, config or {}, on_gpu)
    if data is None:
        data = _fetched_data(model, config or {})

    hardware = {"accelerator": accelerator, "devices": devices, "nodes": nodes}
    options: dict[str, Any] = {"hardware": {key: value for key, value in hardware.items() if value is not None}}
    if data is not None:
        options["data"] = {"source": fspath(data)}
    if seed is not None:
        options["seed"] = seed
    if minutes is not None or steps is not None:
        options["schedule"] = {"minutes": minutes, "steps": steps}
    folder = expanded(fspath(out or f"runs/{model}"))
    return train_model(model, settings.merge(recipe, options), folder, overwrite)


def _fetched_data(model: str, config: Config) -> Path | None:
    """Return the folder that `g2lc data` fetched for a model, unless there is none or `config` names other data.

    It is preferred to the hub's copy, since it lacks the rows that the study is scored on.
    """
    configured = settings.read(config, "train").get("data") or {}
    folder = FOLDER / ("news" if model == "lm" else "quora")
    if "source" not in configured and (folder / ".whole").exists():
        return folder
    return None
