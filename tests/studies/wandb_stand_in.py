"""A stand-in for the W&B server on the loopback address: as much of it as runs and reports need."""

import gzip
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ENTITY = "team"


class StandIn(ThreadingHTTPServer):
    """Keeps the runs and the reports that it is sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs = {}  # each one's fields, by its id
        self.history = {}  # each one's logged rows, by its id
        self.reports = []
        self.takes_reports = True

    def graphql(self, query, variables):
        project = {"id": "1", "internalId": "1", "name": "g2lc", "entityName": ENTITY, "entity": {"name": ENTITY}}
        if "upsertBucket" in query:
            name = variables.get("name") or variables["id"]
            run = self.runs.setdefault(name, {})
            run.update({key: value for key, value in variables.items() if value is not None})
            bucket = {"id": name, "name": name, "displayName": run.get("displayName"), "project": project}
            return {"data": {"upsertBucket": {"bucket": bucket, "inserted": True}}}
        if "upsertView" in query:
            if not self.takes_reports:
                return {"errors": [{"message": "reports are turned off"}]}
            self.reports.append(variables)
            view = variables | {"id": "report1", "project": project}
            return {"data": {"upsertView": {"view": view, "inserted": True}}}
        if "createRunFiles" in query:
            return {"data": {"createRunFiles": {"runID": "1", "uploadHeaders": [], "files": []}}}
        viewer = {"id": "1", "entity": ENTITY, "username": ENTITY, "name": ENTITY, "email": None, "admin": False}
        viewer |= {"flags": "{}", "deletedAt": None, "teams": {"edges": []}, "apiKeys": {"edges": []}}
        projects = {"edges": [], "pageInfo": {"endCursor": None, "hasNextPage": False}}
        answers = {
            "viewer": viewer,
            "serverInfo": {"features": []},
            "project": project,
            "models": projects,
            "upsertModel": {"project": project, "model": project, "inserted": True},
        }
        return {"data": {field: value for field, value in answers.items() if re.search(rf"\b{field}\s*[({{]", query)}}

    def file_stream(self, run, files):
        lines = files.get("wandb-history.jsonl", {}).get("content", [])
        self.history.setdefault(run, []).extend(map(json.loads, lines))
        return {"exitcode": None, "limits": {}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        request = json.loads(body)
        if self.path == "/graphql":
            answer = self.server.graphql(request["query"], request.get("variables") or {})
        elif self.path.endswith("/file_stream"):
            answer = self.server.file_stream(self.path.split("/")[-2], request.get("files") or {})
        else:
            self.send_error(404)
            return
        content = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
