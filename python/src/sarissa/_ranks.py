"""Lets the ranks of a `torch.distributed` job read one version, though the table changes while they start."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator

_loaders: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)


def agreed_version(table_id: str, version: int, rank: int, world_size: int) -> int:
    """The version that the first rank to make this loader saw, or `version` outside such a job.

    Each rank's n-th loader of a table goes with the others'. The job's store decides, so no rank waits for another.
    """
    distributed = sys.modules.get("torch.distributed")
    if world_size == 1 or distributed is None or not (distributed.is_available() and distributed.is_initialized()):
        return version
    if (rank, world_size) != (distributed.get_rank(), distributed.get_world_size()):
        return version
    store = distributed.distributed_c10d._get_default_store()
    return int(store.compare_set(f"sarissa/{table_id}/{next(_loaders[table_id])}", "", str(version)))
