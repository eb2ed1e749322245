"""The service in a thread of the tests' own process, and gates at which a test holds its work."""

import socket
import threading
from contextlib import contextmanager

from served import wait_until

from g2lc.engine import answering
from g2lc.service.access import Access
from g2lc.service.server import Server
from g2lc.service.worker import Worker

_PATIENCE = 60  # seconds. It only keeps a failure from hanging


@contextmanager
def live_service(editor, access=None):
    """Serve an editor's tasks on the loopback address. Gives the address and the worker."""
    worker = Worker(editor.session)
    server = Server(worker, access or Access())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            assert wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", worker
        finally:
            worker.close()
            server.should_exit = True
            thread.join(_PATIENCE)


class Gate:
    """Holds the worker's thread until the test lets it through."""

    def __init__(self):
        self._passes = threading.Semaphore(0)
        self.arrivals = 0

    def wait(self):
        self.arrivals += 1
        assert self._passes.acquire(timeout=_PATIENCE)

    def let_one_through(self):
        self._passes.release()

    def open(self):
        self._passes.release(100_000)


@contextmanager
def gate_after_each_sentence(monkeypatch):
    """Give a gate at which the real search of each sentence waits before it ends."""
    gate = Gate()
    search = answering._search

    async def held(problem, searcher):
        findings = await search(problem, searcher)
        gate.wait()
        return findings

    monkeypatch.setattr(answering, "_search", held)
    try:
        yield gate
    finally:
        gate.open()
