"""Streams the table `stream`, whose fragments all hold the rows of `embedding`. Prints the peak resident bytes."""

import json
import re
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from host import check
from tables import BATCH_ROWS, connect, parser, source


def digest(batch: pa.RecordBatch) -> int:
    """The sum of the bits of each vector's first float, which no order changes."""
    floats = batch.column(0).flatten().to_numpy()
    return int(floats.view(np.uint32)[:: batch.schema[0].type.list_size].sum(dtype=np.uint64))


def peak_bytes() -> int:
    """Unlike `getrusage`, this does not start at the peak of the parent process."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    given = parser(__doc__, way=("scan", "loader")).parse_args()
    table = connect("sarissa", given.data).open("stream")
    start, rows, size, total = time.perf_counter(), 0, 0, 0
    for batch in table.scan() if given.way == "scan" else table.loader(batch_size=BATCH_ROWS):
        rows += len(batch)
        size += len(batch) * batch.schema[0].type.list_size * 4
        total += digest(batch)
    result = {"seconds": time.perf_counter() - start, "bytes": size, "peak": peak_bytes()}
    fragment = source(given.data, "embedding")
    check("Rows", rows, table.count())
    check("Values", total, rows // len(fragment) * sum(map(digest, fragment.to_batches())))
    print(json.dumps(result))


if __name__ == "__main__":
    main()
