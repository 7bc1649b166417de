"""Scans tables of one root into pyarrow. Arguments: the number of samples, and the tables' paths."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.flight as flight
from host import check, serve

import sarissa


def measure(scan: Callable[[], Iterable[pa.RecordBatch]], samples: int) -> dict[str, float]:
    """The median time, after as many runs to warm up."""
    times = []
    for _ in range(2 * samples):
        start, rows, size = time.perf_counter(), 0, 0
        for batch in scan():
            rows += batch.num_rows
            size += batch.get_total_buffer_size()
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times[samples:]), "rows": rows, "bytes": size}


def measure_transport(uri: str, table: str, samples: int) -> dict[str, float]:
    command = [sys.executable, str(Path(__file__).with_name("transport.py")), uri, table]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process,
        flight.connect(process.stdout.readline().strip(), generic_options=[("grpc.enable_http_proxy", 0)]) as client,
    ):
        return measure(lambda: (chunk.data for chunk in client.do_get(flight.Ticket(b""))), samples)


def compare(uri: str, table: sarissa.Table, samples: int) -> dict[str, float]:
    served = measure(lambda: table.scan(columns=["value"]), samples)
    transport = measure_transport(uri, table.name, samples)
    check("Rows", transport["rows"], served["rows"])
    return {**served, "transport_seconds": transport["seconds"]}


if __name__ == "__main__":
    paths = [Path(path) for path in sys.argv[2:]]
    with serve(str(paths[0].parent)) as uri, sarissa.connect(uri) as connection:
        print(json.dumps([compare(uri, connection.table(path.name), int(sys.argv[1])) for path in paths]))
