"""Restores the meaning of a filter that DuckDB has written for pyarrow. DuckDB does not test the rows again.

To DuckDB, a NaN equals itself and is above every number, and -0.0 equals 0.0 even in a list.
"""

import functools
import math
import operator
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._arrow_filters import COMPARISONS, Call, parse
from ._errors import InvalidInputError, UnsupportedFeatureError

_PLAIN = {*COMPARISONS, "and_kleene", "or_kleene", "invert", "is_nan", "is_valid"}


class DuckDbFilter:
    """`fields` are the columns that DuckDB has asked for, which include those of its filter.

    DuckDB writes `x <= 'NaN'` as a bare TRUE, which would keep a null and no longer names x. It is taken to mean that
    one of the floats is not null, which is exact unless a row has both a null float and another.

    Attributes:
        expression: Keeps the rows that DuckDB would keep.
    """

    def __init__(self, given: Any, fields: Iterable[pa.Field]) -> None:
        self._floats = _floats((), fields)
        self._lacks_column = False
        self.expression = self._restored(parse(given)) if self._floats else given

    def check(self, kept: pa.Table) -> None:
        """Refuses rows that the expression has kept, and that DuckDB might not."""
        if not self._lacks_column:
            return
        for path in self._floats:
            if kept.filter(pc.field(*path).is_null()).num_rows:
                raise InvalidInputError(
                    "DuckDB does not tell which float column it has compared by <= with NaN, as it also does to join "
                    f"on a NaN, and '{'.'.join(path)}' has a null. Write IS NOT NULL for that comparison, or first "
                    "copy the rows into a table of DuckDB's."
                )

    def _restored(self, node: Any) -> Any:
        match node:
            case tuple():
                return pc.field(*node)
            case pa.BooleanScalar() if node.as_py():
                self._lacks_column = True
                return _any(pc.field(*path).is_valid() for path in self._floats)
            case pa.Scalar():
                return pc.scalar(node)
            case Call("greater" | "greater_equal", [tuple() as path, pa.Scalar() as value]) if path in self._floats:
                return getattr(pc, node.function)(pc.field(*path), value) | pc.field(*path).is_nan()
            case Call(name, [tuple() as path, pa.Scalar() as value]) if name in COMPARISONS:
                return getattr(pc, name)(pc.field(*path), value)
            case Call("is_in", [tuple() as path]):
                return self._is_in(path, node.options["value_set"].values)
            case Call("is_null", [operand]):
                return self._restored(operand).is_null()
            case Call(name, arguments, None) if name in _PLAIN:
                return getattr(pc, name)(*map(self._restored, arguments))
        raise UnsupportedFeatureError(
            "This release of DuckDB has given a filter that Sarissa cannot read. Give the condition to "
            "table.dataset(where=...)."
        )

    def _is_in(self, path: tuple[str, ...], values: pa.Array) -> Any:
        """Arrow looks a float up by its bits, of which a zero and a NaN have several."""
        field = pc.field(*path)
        numbers = values.drop_null().to_pylist() if path in self._floats else []
        zero = [field == 0.0] if 0 in numbers else []
        nan = [field.is_nan()] if any(map(math.isnan, numbers)) else []
        return _any([field.isin(values), *zero, *nan])


def _floats(parent: tuple[str, ...], fields: Iterable[pa.Field]) -> list[tuple[str, ...]]:
    found = []
    for field in fields:
        if pa.types.is_struct(field.type):
            found += _floats((*parent, field.name), field.type)
        elif pa.types.is_floating(field.type):
            found.append((*parent, field.name))
    return found


def _any(conditions: Iterable[Any]) -> Any:
    return functools.reduce(operator.or_, conditions)
