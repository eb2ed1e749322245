"""One timing of a task, loading included, through the public API."""

import json
import resource
import sys
import time

if __name__ == "__main__":
    job, began = json.load(sys.stdin), time.perf_counter()
    import g2lc

    rows = [result.to_row() for result in g2lc.load(config=job["config"]).run(job["task"], job["rows"])]
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    json.dump({"rows": rows, "seconds": seconds, "peak": peak}, sys.stdout)
