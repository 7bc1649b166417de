"""A loader's batches as PyTorch's tensors."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import torch

from ._errors import InvalidInputError

if TYPE_CHECKING:
    from ._loader import Loader


class TorchBatches(torch.utils.data.IterableDataset):  # type: ignore[misc]
    def __init__(self, loader: "Loader") -> None:
        self._loader = loader

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if torch.utils.data.get_worker_info() is not None:
            raise InvalidInputError(
                "Each worker of a DataLoader would give every batch, and keep the state to itself. "
                "Give num_workers=0: the loader reads ahead on threads of its own."
            )
        return ({name: _converted(name, batch[name]) for name in batch.schema.names} for batch in self._loader)

    def set_epoch(self, epoch: int) -> None:
        self._loader.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        return self._loader.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._loader.load_state_dict(state)


def _converted(name: str, values: pa.Array) -> Any:
    """A column's form follows from its type alone, so that it is the same in every batch."""
    kind = values.type
    if _is_dense(kind):
        return _tensor(name, values)
    if pa.types.is_struct(kind):
        fields = zip(kind, values.flatten(), strict=True)
        return {field.name: _converted(f"{name}.{field.name}", child) for field, child in fields}
    if (pa.types.is_list(kind) or pa.types.is_large_list(kind)) and _is_dense(kind.value_type):
        lengths = pc.list_value_length(values).to_pylist()
        pieces = _tensor(name, values.flatten()).split([length or 0 for length in lengths]) if lengths else ()
        return [None if length is None else piece for length, piece in zip(lengths, pieces, strict=True)]
    return values.to_pylist()


def _is_dense(kind: pa.DataType) -> bool:
    if isinstance(kind, pa.FixedShapeTensorType) or pa.types.is_fixed_size_list(kind):
        return _is_dense(kind.value_type)
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind))


def _tensor(name: str, values: pa.Array) -> Any:
    if values.null_count:
        raise InvalidInputError(
            f"'{name}' has a null, which a tensor cannot hold. Leave it out, as with where=\"{name} IS NOT NULL\"."
        )
    kind = values.type
    if isinstance(kind, pa.FixedShapeTensorType):
        stored = _tensor(name, values.storage).reshape(len(values), *kind.shape)
        return stored.permute(0, *(1 + axis for axis in kind.permutation)) if kind.permutation else stored
    if pa.types.is_fixed_size_list(kind):
        items = _tensor(name, values.flatten())
        return items.reshape(len(values), kind.list_size, *items.shape[1:])
    # A tensor can be written to, so it must not share Arrow's memory.
    return torch.from_numpy(values.to_numpy(zero_copy_only=False, writable=True))
