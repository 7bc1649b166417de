"""Turns the dates, times and durations of Python, NumPy and pandas into Arrow arrays, by whole nanoseconds."""

import datetime
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from ._optional import is_a

_EPOCH = datetime.datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=datetime.timezone.utc)
_SECOND = 10**9
_DAY = 86_400 * _SECOND
_UNITS = {"W": 7 * _DAY, "D": _DAY, "h": 3600 * _SECOND, "m": 60 * _SECOND, "s": _SECOND, "ms": 10**6, "us": 1000}
_FINE_UNITS = {"ns": 1, "ps": 1000, "fs": 10**6, "as": 10**9}

_DATE, _LOCAL, _INSTANT, _TIME, _DURATION = "dates", "naive datetimes", "aware datetimes", "times", "durations"


def to_arrow(values: Sequence[Any], keeps_zone: bool) -> pa.Array:
    """In microseconds, unless a value is finer. Instants are in UTC, or with `keeps_zone` in the first one's zone."""
    measured = [(None, None) if value is None else _measure(value) for value in values]
    kinds = {kind for kind, _ in measured if kind is not None}
    if len(kinds) > 1 and kinds != {_DATE, _LOCAL}:
        raise ValueError(f"they mix {' and '.join(sorted(kinds))}")
    if not kinds:
        return pa.nulls(len(values))
    nanos = [count for _, count in measured]
    unit, tick = ("ns", 1) if any(count and count % 1000 for count in nanos) else ("us", 1000)
    if kinds == {_DATE}:
        kind, tick = pa.date32(), _DAY
    elif kinds == {_INSTANT}:
        kind = pa.timestamp(unit, _zone(next(filter(None, values))) if keeps_zone else "UTC")
    else:
        kind = pa.time64(unit) if _TIME in kinds else pa.duration(unit) if _DURATION in kinds else pa.timestamp(unit)
    ticks = [None if count is None else count // tick for count in nanos]
    try:
        return pa.array(ticks, pa.int32() if tick == _DAY else pa.int64()).view(kind)
    except (OverflowError, pa.ArrowInvalid):
        raise ValueError(f"one is beyond the range of {kind}") from None


def _zone(instant: datetime.datetime) -> str:
    try:
        return str(pa.scalar(instant).type.tz)
    except (pa.ArrowException, TypeError):
        return "UTC"


def _measure(value: Any) -> tuple[str, int] | tuple[None, None]:
    """What kind of time it is, and its nanoseconds."""
    if is_a(value, "pandas", "Timestamp", "Timedelta"):
        kind, count = _measure_numpy(value.asm8)
        return (_INSTANT, count) if getattr(value, "tzinfo", None) else (kind, count)
    if isinstance(value, datetime.datetime):
        kind, epoch = (_LOCAL, _EPOCH) if value.utcoffset() is None else (_INSTANT, _UTC_EPOCH)
        return kind, _nanos(datetime.datetime.__sub__(value, epoch))
    if isinstance(value, datetime.date):
        return _DATE, (value.toordinal() - _EPOCH.toordinal()) * _DAY
    if isinstance(value, datetime.timedelta):
        return _DURATION, _nanos(value)
    if isinstance(value, datetime.time):
        if value.tzinfo is not None:
            raise ValueError(f"the time {value} has a time zone, which no column of times has")
        return _TIME, _nanos(datetime.datetime.combine(_EPOCH, value) - _EPOCH)
    return (None, None) if value != value else _measure_numpy(value)


def _nanos(span: datetime.timedelta) -> int:
    return span.days * _DAY + span.seconds * _SECOND + span.microseconds * 1000


def _measure_numpy(value: Any) -> tuple[str, int]:
    import numpy as np

    unit, step = np.datetime_data(value.dtype)
    count = int(value.astype("int64")) * step
    kind = _DURATION if value.dtype.kind == "m" else _DATE if unit in ("Y", "M", "W", "D") else _LOCAL
    if kind == _DATE and unit in ("Y", "M"):
        years, month = divmod(count * 12 if unit == "Y" else count, 12)
        return kind, (datetime.date(1970 + years, 1 + month, 1) - _EPOCH.date()).days * _DAY
    if unit in _UNITS:
        return kind, count * _UNITS[unit]
    if unit not in _FINE_UNITS or count % _FINE_UNITS[unit]:
        raise ValueError(f"{value!r} is no whole number of nanoseconds")
    return kind, count // _FINE_UNITS[unit]
