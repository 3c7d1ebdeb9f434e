"""The tables in exported files: text, perhaps compressed; Parquet; or a workbook's sheets."""

import bz2
import csv
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

import pyarrow as pa

from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.arrow_input import MANY_ROWS, zoned
from bayes_udf.cells import CellError
from bayes_udf.cells.reading.metric_text import columns_in
from bayes_udf.cells.reading.number_columns import Marks
from bayes_udf.cells.reading.raw_tables import HEADINGS_WITHIN, named_headings, table_of
from bayes_udf.cells.reading.sheet import RawTable
from bayes_udf.hosts import HostError
from bayes_udf.printing import printable
from bayes_udf.report.csv_files import Open, read_csv
from bayes_udf.report.long_columns import Uses, read_columns

_WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_TEXT = ".csv", ".tsv", ".txt"
_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UNREADABLE = (
    csv.Error,
    UnicodeError,
    pa.ArrowInvalid,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
)


class Reading(NamedTuple):
    """What was said about the files."""

    mentioned: set[str]  # the headings that the request could mean
    sheets: Sequence[str] = ()
    encoding: str | None = None
    decimal: str | None = None
    is_by_sheet: bool = False  # whether each sheet that has the columns is a variant
    compared: Set[str] = frozenset()  # the headings whose cells may have to match exactly

    @property
    def marks(self) -> Marks:
        return Marks(self.decimal, "Give --decimal . or --decimal , to say which mark is the decimal one.")

    @property
    def uses(self) -> Uses:
        return Uses(self.mentioned, self.compared, self.marks)


def read_tables(paths: Sequence[Path], reading: Reading) -> list[RawTable]:
    """Return the tables in the files. Each is named after its file or, if several share a workbook, its sheet."""
    files = [file for path in paths for file in _files(path)]
    tables: list[RawTable] = []
    for path, open_file in files:
        try:
            tables += _tables(path, open_file, reading, len(files) > 1)
        except _UNREADABLE as error:
            raise _unreadable(path, error) from None
    # Files of one name, such as control/data.csv and new/data.csv, are named after their folders.
    if len({table.name for table in tables}) < len(tables) == len(files):
        tables = [
            replace(table, name=path.parent.name or table.name)
            for table, (path, _) in zip(tables, files, strict=True)
        ]
    # The name of one of several tables stands for a column of ones in it, so that having a row there can be counted.
    names = reading.mentioned.difference(heading_key(name) for table in tables for name in table.headings)
    for place, table in enumerate(tables if len(tables) > 1 else ()):
        if heading_key(table.name) in names:
            tables[place] = table.with_columns({table.name: table.constant(1.0)})
    return [replace(table, marks=reading.marks) for table in tables]


def _unreadable(path: PurePath, error: Exception) -> HostError:
    hint = " If it is in another encoding, give --encoding." if isinstance(error, UnicodeError) else ""
    return HostError(printable(f"{path} cannot be read as a table: {str(error)[:200].rstrip('.')}.{hint}"))


def _files(path: Path) -> Iterator[tuple[PurePath, Open]]:
    """Yield each file's name, which says what it is, and a way to open it afresh. An archive gives all its tables."""
    suffix = path.suffix.lower()
    if str(path) == "-":
        yield PurePath("standard input"), partial(io.BytesIO, sys.stdin.buffer.read())
    elif suffix in _COMPRESSED:
        yield path.with_suffix(""), partial(_COMPRESSED[suffix], path)
    elif suffix == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise _unreadable(path, error) from None
        names = [name for name in archive.namelist() if not PurePath(name).name.startswith(".")]
        tables = [name for name in names if name.lower().endswith((*_TEXT, *_WORKBOOKS, ".parquet"))]
        members = names if len(names) == 1 else tables
        if not members:
            raise HostError(f"{path} holds no .csv, .xlsx or .parquet file.")
        yield from ((PurePath(name), partial(archive.open, name)) for name in members)
    elif path.is_file():
        yield path, lambda: path.open("rb")
    else:  # a pipe can be read only once, and anything else fails here with its own reason
        yield path, partial(io.BytesIO, path.read_bytes())


def _tables(path: PurePath, open_file: Open, reading: Reading, is_one_of_several: bool) -> list[RawTable]:
    suffix = path.suffix.lower()
    place = "Row {}" + f" of {_literal(path.name)}" * is_one_of_several
    if suffix == ".parquet":
        return [_parquet(open_file, path.stem, place, reading.uses)]
    if suffix not in _WORKBOOKS:
        return [read_csv(open_file, path.stem, place, reading.uses, reading.encoding)]
    with open_file() as file:
        sheets = _sheets(path, file, reading)
    tables = [table_of(rows, "the sheet", reading.mentioned, name) for name, rows in sheets.items()]
    if len(tables) == 1:
        return [replace(tables[0], name=path.stem if is_one_of_several else tables[0].name, place=place)]
    return [replace(table, place=f"Row {{}} of {_literal(table.name)}") for table in tables]


def _parquet(open_file: Open, name: str, place: str, uses: Uses) -> RawTable:
    import pyarrow.parquet

    with open_file() as file:
        parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
        names = named_headings(parquet.schema_arrow.names)
        columns = read_columns(
            lambda: (batch.columns for batch in parquet.iter_batches(MANY_ROWS)), names, uses
        )
        has_zones = any(getattr(kind, "tz", None) for kind in parquet.schema_arrow.types)
        first = next(map(zoned, parquet.iter_batches(MANY_ROWS)), {}) if has_zones else {}
    return RawTable(name, names, *columns, 1, place, first_texts=first)


def _literal(name: str) -> str:
    return name.replace("{", "{{").replace("}", "}}")


def _sheets(path: PurePath, file: IO[bytes], reading: Reading) -> dict[str, list[list[Any]]]:
    """Return the rows of the sheets that were named, or else of those that have the columns mentioned."""
    import python_calamine as calamine

    content = file.read()
    try:
        book = calamine.load_workbook(io.BytesIO(content))
        visible = [
            one.name for one in book.sheets_metadata if one.visible == calamine.SheetVisibleEnum.Visible
        ]
        by_key = {name.casefold(): name for name in book.sheet_names}
        names = [by_key.get(name.casefold(), "") for name in reading.sheets] or visible
        merged = path.suffix.lower() != ".ods"
        sheets = [book.get_sheet_by_name(name, load_merged_cells=merged) for name in names if name]
        sheets = [sheet for sheet in sheets if sheet.height]
    except calamine.CalamineError as error:
        raise _unreadable(path, error) from None
    if len(sheets) > 1 and not reading.sheets:
        tops = [sheet.to_python(skip_empty_area=False, nrows=HEADINGS_WITHIN) for sheet in sheets]
        found = [
            max((_named_once(row, reading.mentioned) for row in top), key=len, default=set()) for top in tops
        ]
        unfound = reading.mentioned.difference(*found)  # a sheet's name may stand for its rows
        found = [
            own | (unfound & {heading_key(sheet.name)}) for own, sheet in zip(found, sheets, strict=True)
        ]
        places = _sheets_needed(found, reading.is_by_sheet)
        sheets = [sheets[place] for place in places]
        names = [sheet.name for sheet in sheets]
    if not sheets or not all(names or [""]):
        raise HostError(
            printable(f"Say with --sheet which sheets of {path.name} hold the export: {', '.join(visible)}.")
        )
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        _refuse_formulas_with_no_results(path, content, [sheet.name for sheet in sheets])
    tables = {}
    for sheet in sheets:
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        if any(calamine.CellError in map(type, row) for row in rows):
            rows = [
                [CellError(cell.value) if type(cell) is calamine.CellError else cell for cell in row]
                for row in rows
            ]
        # A label merged down its rows belongs to each of them. A number does not.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                if left < len(row) and not isinstance(rows[top][left], float):
                    row[left] = rows[top][left]
        tables[sheet.name] = rows
    return tables


def _named_once(row: list[Any], mentioned: set[str]) -> set[str]:
    """Return those of the headings that it has. One that stands twice, as in a sheet of workings, is of no use."""
    keys = Counter(map(heading_key, row))
    return {name for name in mentioned if keys[name] == 1}


def _sheets_needed(found: list[set[str]], is_by_sheet: bool) -> list[int]:
    """Return the sheet with the most of the headings, and others for those it lacks; or none, if two would do as well.

    With `is_by_sheet`, sheets that do as well are a variant each.
    """
    places, lacking = list[int](), set().union(*found)
    while lacking:
        most = max((own & lacking for own in found), key=len)
        alike = [place for place, own in enumerate(found) if own & lacking == most]
        if len(alike) > 1 and not is_by_sheet:
            return []
        places += alike
        # A sheet of workings may have a heading such as revenue / sessions, whose parts have just been found.
        lacking = {name for name in lacking - most if most.isdisjoint(columns_in(name))}
    return sorted(places)


def _refuse_formulas_with_no_results(path: PurePath, content: bytes, sheets: list[str]) -> None:
    from bayes_udf.hosts.package import Package

    if Package.read(io.BytesIO(content)).was_never_calculated(sheets):
        raise HostError(
            f"{path.name} was written by a program, and its formulas have no results yet. "
            "Open it in Excel or Calc and save it."
        )
