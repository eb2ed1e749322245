"""`g2lc serve` in a process of its own."""

import os
import re
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

from conftest import command


@contextmanager
def serving(*arguments):
    """Gives the process and its address."""
    with subprocess.Popen(
        command("serve", "--port", 0, *arguments),
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"G2LC_TOKEN": ""},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        watchdog = threading.Timer(400, process.kill)
        watchdog.start()
        try:
            yield process, re.search(r"http://127\S+", process.stderr.readline())[0]
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


def wait_until(holds):
    """Whether it comes to hold. The limit only keeps a failure from hanging."""
    for _ in range(3000):
        if holds():
            return True
        time.sleep(0.02)
    return False
