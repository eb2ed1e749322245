"""A stand-in for the program llama-server. Its model file is a JSON plan of how to behave.

The plan has `texts`, one for each seed, and may have `together`, a number of requests that must all arrive before any
is answered, or `fault`. Beside the plan it writes requests.jsonl: first how it was started, and then each completion.
"""

import json
import os
import sys
import threading
from argparse import ArgumentParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

parser = ArgumentParser(allow_abbrev=False)
parser.add_argument("--model", type=Path)
parser.add_argument("--host")
parser.add_argument("--port", type=int)
parser.add_argument("--parallel", type=int)
options, _ = parser.parse_known_args()
plan = json.loads(options.model.read_text())
caches = [[] for _ in range(options.parallel)]
saved = {}
lock = threading.Lock()
first_requests = threading.Semaphore(plan.get("together", 1))
barrier = threading.Barrier(plan.get("together", 1), timeout=20)


def record(entry):
    with lock, options.model.with_name("requests.jsonl").open("a") as file:
        print(json.dumps(entry), file=file)


def complete(body):
    slot = body["id_slot"]
    pairs = zip(caches[slot], body["prompt"], strict=False)
    cached = list(takewhile(lambda pair: pair[0] == pair[1], pairs))
    caches[slot] = body["prompt"]
    record(body | {"cached": len(cached)})
    if not body["n_predict"]:
        return 200, {"content": ""}
    if plan.get("fault") == "refuses":
        return 400, {"error": {"message": "the prompt is too long"}}
    if plan.get("fault") == "crashes":
        print("out of memory", flush=True)
        os._exit(1)
    if first_requests.acquire(blocking=False):
        barrier.wait()
    return 200, {"content": f" {plan['texts'][body['seed']]}\n"}


def copy_slot(url, body):
    slot = int(url.path.removeprefix("/slots/"))
    if url.query == "action=save":
        saved[body["filename"]] = caches[slot]
    else:
        caches[slot] = saved[body["filename"]]
    return 200, {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, answer = complete(body) if url.path == "/completion" else copy_slot(url, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


record({"pid": os.getpid(), "build": Path(sys.argv[0]).parent.name, "host": options.host, "slots": options.parallel})
if plan.get("fault") == "does not start":
    sys.exit("the model is damaged")
server = ThreadingHTTPServer(("127.0.0.1", options.port), Handler)
print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
