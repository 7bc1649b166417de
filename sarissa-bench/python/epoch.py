"""Shuffled epochs of the token lists in the table `epoch`, which tables.py has made. Prints the median rate."""

import json
import math
import statistics
import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from host import check
from tables import BATCH_ROWS, connect, parser, same, source

Batch = pa.RecordBatch | pa.Table


class Loader:
    side = "sarissa"

    def __init__(self, table: Any, column: str) -> None:
        self.table = table
        self.loader = table.loader([column], batch_size=BATCH_ROWS)

    def batches(self, epoch: int) -> Iterable[Batch]:
        self.loader.set_epoch(epoch)
        return self.loader

    def ids(self, epoch: int) -> np.ndarray:
        """The order depends on the size of a block, which by default depends on the column."""
        loader = self.table.loader(["id"], batch_size=BATCH_ROWS, block_rows=self.loader.state_dict()["block_rows"])
        loader.set_epoch(epoch)
        return concatenate(loader)


class Takes:
    side = "lance"

    def __init__(self, dataset: Any, column: str) -> None:
        self.dataset, self.column, self.rows = dataset, column, dataset.count_rows()

    def batches(self, epoch: int) -> Iterator[Batch]:
        order = self.ids(epoch)
        for start in range(0, self.rows, BATCH_ROWS):
            yield self.dataset.take(order[start : start + BATCH_ROWS].tolist(), columns=[self.column])

    def ids(self, epoch: int) -> np.ndarray:
        return np.random.default_rng(epoch).permutation(self.rows)


class Sampler:
    side = "lance"

    def __init__(self, dataset: Any, column: str) -> None:
        from lance.sampler import ShardedBatchSampler

        self.sampler, self.dataset, self.column = ShardedBatchSampler, dataset, column

    def batches(self, epoch: int, column: str | None = None) -> Iterable[Batch]:
        """Without a filter it ignores `set_epoch`, so the epoch is its seed."""
        sampler = self.sampler(0, 1, randomize=True, seed=epoch)
        return sampler(self.dataset, batch_size=BATCH_ROWS, columns=[column or self.column])

    def ids(self, epoch: int) -> np.ndarray:
        return concatenate(self.batches(epoch, "id"))


Way = Loader | Takes | Sampler
WAYS: dict[str, type[Way]] = {"loader": Loader, "takes": Takes, "sampler": Sampler}


def concatenate(batches: Iterable[Batch]) -> np.ndarray:
    """The ids of an epoch, which must hold each row once."""
    ids = np.concatenate([batch["id"].to_numpy() for batch in batches])
    check("Each row once", np.array_equal(np.sort(ids), np.arange(len(ids))), True)
    return ids


def until(limit: float, batches: Iterable[Batch]) -> Iterator[Batch]:
    deadline = time.perf_counter() + limit
    for batch in batches:
        yield batch
        if time.perf_counter() > deadline:
            return


def warm_up(way: Way, tokens: pa.RecordBatch, limit: float) -> None:
    """An epoch in which every value is checked."""
    ids, seen = way.ids(0), 0
    check("Rows", len(ids), len(tokens))
    for batch in until(limit, way.batches(0)):
        check("Values", same(batch, pa.table(tokens.take(ids[seen : seen + len(batch)]))), True)
        seen += len(batch)


def main() -> None:
    command = parser(__doc__, way=WAYS)
    command.add_argument("--epochs", type=int, default=3, help="timed epochs, after one that is checked")
    command.add_argument("--limit", type=float, default=math.inf, help="seconds after which an epoch is cut off")
    command.add_argument("--s3-port", type=int, help="reads from the S3 server at this loopback port")
    given = command.parse_args()
    kind = WAYS[given.way]
    way = kind(connect(kind.side, given.data, given.s3_port).open("epoch"), "tokens")
    (tokens,) = source(given.data, "epoch").select(["tokens"]).combine_chunks().to_batches()
    warm_up(way, tokens, given.limit)
    rates, cut_off = [], False
    for epoch in range(1, given.epochs + 1):
        start = time.perf_counter()
        rows = sum(len(batch) for batch in until(given.limit, way.batches(epoch)))
        seconds = time.perf_counter() - start
        if seconds < given.limit:
            check("Rows", rows, len(tokens))
        cut_off |= rows < len(tokens)
        rates.append(rows / seconds)
    print(json.dumps({"rate": statistics.median(rates), "cut_off": cut_off}))


if __name__ == "__main__":
    main()
