"""Scans tables of one root into pyarrow. Arguments: the number of samples, and the tables' paths."""

import json
import statistics
import sys
import time
from pathlib import Path

from host import serve

import sarissa


def measure(table: sarissa.Table, samples: int) -> dict[str, float]:
    """The median time, after as many runs to warm up."""
    times = []
    for _ in range(2 * samples):
        start, rows, size = time.perf_counter(), 0, 0
        for batch in table.scan(columns=["value"]):
            rows += batch.num_rows
            size += batch.get_total_buffer_size()
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times[samples:]), "rows": rows, "bytes": size}


if __name__ == "__main__":
    paths = [Path(path) for path in sys.argv[2:]]
    with serve(str(paths[0].parent)) as uri, sarissa.connect(uri) as connection:
        print(json.dumps([measure(connection.table(path.name), int(sys.argv[1])) for path in paths]))
