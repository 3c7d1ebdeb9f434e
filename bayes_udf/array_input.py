"""What Python passes, as the cells of a range. Numbers stay arrays, and whatever is missing or masked is blank."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from bayes_udf import arrow_input
from bayes_udf.cells.declaration import Argument
from bayes_udf.cells.reading.columns import Group, RowNumber, Stratum
from bayes_udf.cells.reading.kinds import Number
from bayes_udf.cells.reading.raw_tables import named_headings
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import Cells, Coded
from bayes_udf.core.distributions.parametric import Parametric
from bayes_udf.core.errors import VALUE, BayesError, require


def flattened(argument: Argument, value: Any) -> tuple[Any, tuple[int, ...]]:
    """Return the cells row by row, in a form that a Block holds, and their shape."""
    kind = argument.kind
    if isinstance(value, Parametric):
        return value.flattened(value.shape), value.shape
    if isinstance(kind, Group | RowNumber) and _is_arrow(value) and not _is_table(value):
        return arrow_input.cells_of(pa.chunked_array([value] if isinstance(value, pa.Array) else value)), (
            len(value),
        )
    if hasattr(value, "__array__") and not isinstance(value, pd.DataFrame) and not hasattr(value, "dtype"):
        value = np.asarray(value)
    if isinstance(kind, Number) and _dtype_kinds(value) <= set(
        "fiub" if isinstance(kind, RowNumber) else "fiu"
    ):
        numbers = _as_floats(value)
        return numbers.ravel(), numbers.shape
    if isinstance(kind, Group | RowNumber) and getattr(value, "ndim", 0) == 1:
        return _cells(pd.Series(value, copy=False), isinstance(kind, Stratum)), value.shape
    cells = as_objects(value)
    return cells.ravel().tolist(), cells.shape


def as_objects(value: Any) -> NDArray[np.object_]:
    """Return anything array-like as an array of cell values."""
    if isinstance(value, Parametric):
        cells = np.fromiter(value.flattened(value.shape), object, math.prod(value.shape))
        return cells.reshape(value.shape)
    types = set(map(type, value)) if isinstance(value, list | tuple) else set()
    if types & {np.datetime64, np.timedelta64}:
        value = pd.Series(value)
    elif any(map(_is_nested, types)):
        if types <= {list, tuple} and len(set(map(len, value))) == 1:
            cells = as_objects([cell for row in value for cell in row])
            return cells.reshape(len(value), len(value[0]), *cells.shape[1:])
        rows = [as_objects(item) for item in value]
        require(len({row.shape for row in rows}) == 1, "A list must have rows of equal length.", VALUE)
        return np.stack(rows)
    # NumPy would turn dates and durations into integers.
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        return as_objects(pd.Series(value.ravel())).reshape(value.shape)
    if isinstance(value, dict | set):
        raise BayesError(
            f"A {type(value).__name__} is not a range. Give a list, an array or a Series.", VALUE
        )
    cells = np.array(value, dtype=object)
    return np.where(pd.isna(cells) | np.ma.getmask(value), np.array(None), cells)


def _is_nested(kind: type) -> bool:
    return hasattr(kind, "__len__") and not issubclass(kind, str | bytes)


def _dtype_kinds(value: Any) -> set[str]:
    dtypes = value.dtypes if isinstance(value, pd.DataFrame) else [getattr(value, "dtype", None)]
    return {getattr(dtype, "kind", "O") for dtype in dtypes}


def _as_floats(value: Any) -> NDArray[np.float64]:
    if isinstance(value, np.ndarray | np.generic):
        return np.asarray(np.ma.filled(value.astype(float, copy=False), np.nan))
    return value.to_numpy(float, na_value=np.nan)


def as_table(value: Any) -> Any:
    """Return a DataFrame, a Polars or Arrow table, or a dict of columns as a RawTable; a list of them likewise.

    Anything else stays as it is.
    """
    if isinstance(value, list | tuple) and value and all(map(_is_table, value)):
        return list(map(as_table, value))
    if not _is_table(value):
        return value
    if _is_arrow(value):
        return arrow_input.raw_table(pa.table(value))
    if isinstance(value, dict):
        sizes = {len(cells) if _is_nested(type(cells)) else None for cells in value.values()}
        require(len(sizes) == 1 and None not in sizes, "A dict must hold columns of equal length.", VALUE)
        series = [cells.to_pandas() if _is_arrow(cells) else pd.Series(cells) for cells in value.values()]
    else:
        value = (
            value.reset_index()
            if any(value.index.names) and not set(value.index.names) & set(value)
            else value
        )
        series = [column for _, column in value.items()]

    def read(column: pd.Series, rows: Any) -> Cells:
        return _cells(column if rows is None else column.iloc[rows], keeps_times=True)

    columns: list[ReadColumn] = [partial(read, column) for column in series]
    zoned = (
        pair for pair in zip(value, series, strict=True) if isinstance(pair[1].dtype, pd.DatetimeTZDtype)
    )
    first = arrow_input.zoned(pa.table({str(name): column for name, column in zoned}))
    return RawTable(
        "", named_headings(list(value)), columns, len(series[0]) if series else 0, first_texts=first
    )


def _is_table(value: Any) -> bool:
    return isinstance(value, dict | pd.DataFrame) or (_is_arrow(value) and hasattr(value, "schema"))


def _is_arrow(value: Any) -> bool:
    speaks_arrow = hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")
    return speaks_arrow and not isinstance(value, pd.DataFrame | pd.Series)


def _cells(column: pd.Series, keeps_times: bool) -> Cells:
    """A time keeps the date and the hour that it shows in its own zone."""
    if keeps_times and column.dtype.kind == "M":
        if isinstance(column.dtype, pd.ArrowDtype):
            return arrow_input.cells_of(pa.chunked_array(column))
        return column.dt.tz_localize(None).to_numpy("datetime64[us]")
    if keeps_times and column.dtype.kind == "f":
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype == np.intp and len(column):
        numbers = column.to_numpy()
        if numbers.min() == 0 and numbers.max() == 1:  # such a column is its own codes
            return Coded([0, 1], numbers)
    codes, distinct = column.factorize()
    cells = distinct.tolist()
    if codes.min(initial=0) < 0:
        codes, cells = codes + 1, [None, *cells]
    return Coded(cells, codes)
