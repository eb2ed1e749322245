"""The entry point of `g2lc` and of `python -m g2lc`."""

import gc
import os
import sys
import threading


def program() -> None:
    """Run the command in a process of its own. The garbage collector is spared the libraries' millions of objects."""
    gc.set_threshold(200_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or every installed package's metadata is read
    from g2lc.cli.main import main

    status = main()
    if any(thread.name == "g2lc-worker" for thread in threading.enumerate()):
        os._exit(status)  # the service was stopped inside a model, where Python's own way out would wait and then abort
    gc.freeze()  # or they are all swept on the way out
    sys.exit(status)


if __name__ == "__main__":
    program()
