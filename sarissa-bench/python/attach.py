"""Times Lance's `merge`, which only its Python package has. Takes a dataset and an Arrow stream of keyed values."""

import json
import sys
import time

import lance
import pyarrow as pa


def main() -> None:
    location, file = sys.argv[1:]
    with pa.OSFile(file) as source:
        labels = pa.ipc.open_stream(source).read_all()
    dataset = lance.dataset(location)
    start = time.perf_counter()
    dataset.merge(labels, left_on="id")
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "labelled": dataset.count_rows("label = id % 7")}))


if __name__ == "__main__":
    main()
