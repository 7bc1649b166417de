"""Lets the ranks of a `torch.distributed` job read one version, though the table changes while they start."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterator

from ._errors import InvalidInputError

_loaders: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)


def agreed_version(table_id: str, version: int, rank: int, world_size: int) -> int:
    """The version that the first rank to make this loader saw. Ranks that have no way to agree are refused.

    Each rank's n-th loader of a table goes with the others'. The job's store decides, so no rank waits for another.
    """
    if world_size == 1:
        return version
    distributed = sys.modules.get("torch.distributed")
    if not (
        distributed is not None
        and distributed.is_available()
        and distributed.is_initialized()
        and (rank, world_size) == (distributed.get_rank(), distributed.get_world_size())
    ):
        raise InvalidInputError(
            f"Rank {rank} of {world_size} is not this process's in torch.distributed, so the ranks cannot agree on a "
            "version, and a commit between their starts would repeat or skip rows. Call table.tag('run-1') once, "
            "before they start, and give each version='run-1'. Or call init_process_group first."
        )
    store = distributed.distributed_c10d._get_default_store()
    return int(store.compare_set(f"sarissa/{table_id}/{next(_loaders[table_id])}", "", str(version)))
