"""The entry point of `g2lc` and of `python -m g2lc`."""

import gc
import os
import sys
import threading


def program() -> None:
    """Run the command in a process of its own. The garbage collector is spared the libraries' millions of objects."""
    gc.set_threshold(200_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or every installed package's metadata is read
    _name_the_main_module()
    from g2lc.cli.main import main

    status = main()
    if any(thread.name == "g2lc-worker" for thread in threading.enumerate()):
        os._exit(status)  # the service was stopped inside a model, where Python's own way out would wait and then abort
    gc.freeze()  # or they are all swept on the way out
    sys.exit(status)


def _name_the_main_module() -> None:
    """Let Lightning start the other ranks of `g2lc.exe`.

    It starts them with `python -m` and the main module's name. The launcher on Windows is a zip archive, whose main
    module has no name but `__main__`.
    """
    main = sys.modules["__main__"]
    if main.__spec__ is not None and main.__spec__.name == "__main__":
        main.__spec__ = __spec__


if __name__ == "__main__":
    program()
