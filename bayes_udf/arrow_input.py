"""Arrow's columns as cells. A file, a Polars frame and an Arrow table all come this way."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.arrow_buffers import as_arrow, as_numpy
from bayes_udf.cells.reading.raw_tables import named_headings
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import Cells, Coded
from bayes_udf.core.numerics.arrays import Indices
from bayes_udf.fingerprints import Numbering, plain_labels

MANY_ROWS = 100_000  # from which a column is taken in batches, of about that many rows
_ZONED = 20  # times, evenly spread, which show summer time too
_MANY_LABELS = 2_000_000  # rows from which fingerprints are quicker than Arrow's own coding


def raw_table(table: pa.Table) -> RawTable:
    columns: list[ReadColumn] = [partial(cells_of, column) for column in table.columns]
    return RawTable("", named_headings(table.column_names), columns, table.num_rows, first_texts=zoned(table))


def zoned(table: pa.Table | pa.RecordBatch) -> dict[str, list[str]]:
    """Return a few times of each column that has a zone, as texts that state it, by the key of its heading."""
    step = max(table.num_rows // _ZONED, 1)
    return {
        heading_key(name): pc.strftime(
            column.take(as_arrow(np.arange(0, table.num_rows, step))), "%T%z"
        ).to_pylist()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if getattr(column.type, "tz", None)
    }


def cells_of(column: pa.ChunkedArray, rows: Indices | None = None) -> Cells:
    """Return the cells of those rows, or of all. A time keeps the date and the hour that it shows in its own zone."""
    if rows is not None:
        column = _taken(column, rows)
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        local = pc.local_timestamp(column) if getattr(kind, "tz", None) else column
        unit = getattr(kind, "unit", "s")
        ticks = local.cast(pa.timestamp(unit)).cast(pa.int64())
        return as_numpy(ticks, np.iinfo(np.int64).min).view(f"datetime64[{unit}]")
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return as_numpy(column.cast(pa.float64()), np.nan)
    if pa.types.is_nested(kind) or pa.types.is_null(kind) or not len(column):
        return [None if cell is None else str(cell) for cell in column.to_pylist()]
    if pa.types.is_dictionary(kind) and (
        rows is not None or column.null_count or kind.index_type != pa.int32()
    ):
        column = column.cast(
            pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        )
    is_coded = pa.types.is_dictionary(column.type)
    if len(column) >= _MANY_LABELS and not is_coded and plain_labels(column.chunk(0)[:0]) is not None:
        numbering, starts = Numbering(), range(0, len(column), MANY_ROWS)
        parts = [numbering.numbers(column[start : start + MANY_ROWS].combine_chunks()) for start in starts]
        return Coded(numbering.distinct(), np.concatenate(parts, dtype=np.intp))
    encoded = column.unify_dictionaries() if is_coded else pc.dictionary_encode(column)
    distinct = encoded.chunks[-1].dictionary.to_pylist()
    codes = as_numpy(pa.chunked_array([chunk.indices for chunk in encoded.chunks]), len(distinct), np.intp)
    return Coded([*distinct, None] if column.null_count else distinct, codes)


def _taken(column: pa.ChunkedArray, rows: Indices) -> pa.ChunkedArray:
    """Take rows in rising order, chunk by chunk, since Arrow's own way would first copy the whole column."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    kind = pa.large_string() if pa.types.is_string_view(kind) else kind
    starts = np.cumsum([0, *map(len, column.chunks)])
    ends, parts = rows.searchsorted(starts), []
    for chunk, start, first, last in zip(column.chunks, starts, ends, ends[1:], strict=False):
        if last > first:
            indices = as_arrow(rows[first:last] - start)
            parts.append(
                (chunk if chunk.type != pa.string_view() else chunk.cast(kind)).take(indices).cast(kind)
            )
    return pa.chunked_array(parts, kind)
