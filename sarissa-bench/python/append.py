"""Clients with a connection each append small batches through one server. Argument: the seconds to count."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
from host import check, serve

import sarissa

CLIENTS = 200
ROWS = pa.record_batch({"id": range(10)})


def client(uri: str, start: float, end: float) -> tuple[int, int, int]:
    """All its appends, those that ended between the two times, and its failures. It retries nothing."""
    appends = counted = failures = 0
    with sarissa.connect(uri, retry_for=0) as connection:
        table = connection.table("table")
        while time.monotonic() < end:
            try:
                table.append(ROWS)
            except sarissa.SarissaError as error:
                print(error, file=sys.stderr)
                failures += 1
                continue
            appends += 1
            counted += start <= time.monotonic() < end
    return appends, counted, failures


def main(seconds: int) -> None:
    with serve("memory://root", 100) as uri, sarissa.connect(uri) as connection:
        table = connection.create_table("table", ROWS)
        start = time.monotonic() + seconds
        with ThreadPoolExecutor(CLIENTS) as threads:
            tallies = list(threads.map(lambda _: client(uri, start, start + seconds), range(CLIENTS)))
        appends, counted, failures = map(sum, zip(*tallies, strict=True))
        check("Rows", table.count(), (appends + 1) * ROWS.num_rows)
    print(json.dumps({"rate": counted / seconds, "failures": failures}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
