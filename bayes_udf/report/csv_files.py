"""A text file parsed by Arrow into batches of rows, in which every cell is a text."""

import codecs
import csv
import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.arrow_buffers import as_arrow, as_numpy, text_bounds, texts_as_arrow
from bayes_udf.cells.reading.raw_tables import (
    DELIMITERS,
    HEADINGS_WITHIN,
    fitted,
    heading_row,
    heading_score,
    headings_at,
    lacking_headings,
    lines_parted,
    table_of,
)
from bayes_udf.cells.reading.sheet import RawTable
from bayes_udf.core.errors import VALUE, BayesError
from bayes_udf.report.long_columns import Uses, read_columns

Open = Callable[[], IO[bytes]]

# What programs and spreadsheets save. Offered every code page, chardet takes a few accents for Chinese or Hebrew.
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932"
_BLOCK = 1 << 22  # bytes that are read at a time
_TOP_BYTES = 1 << 18  # from which the headings are found
_SAMPLED_ROWS = 1_000  # under the headings, from which the separator is judged


@dataclass
class _Format:
    encoding: str
    is_ascii: bool
    has_quotes: bool
    delimiter: str
    top: list[list[str]]  # the first rows
    lines: list[int]  # how many lines of the file there are up to the end of each; 0 for added headings
    heading_row: int


def read_csv(open_file: Open, name: str, place: str, uses: Uses, encoding: str | None) -> RawTable:
    """Return the table in a text file, whose encoding, separator and row of headings are found from its top."""
    found = _format(open_file, uses.mentioned, encoding)
    if lines_parted(found.top, uses.mentioned):  # each whole line is in quotes
        with io.TextIOWrapper(open_file(), found.encoding, newline="") as file:
            rows = list(csv.reader(file, delimiter=found.delimiter, strict=True))
        return replace(table_of(rows, "the file", uses.mentioned, name), place=place)
    names, first_row = (
        headings_at(found.top, found.heading_row),
        found.heading_row + 2 - (found.lines[0] == 0),
    )
    batches = partial(_batches, open_file, found, lambda row: place.format(first_row + row))
    first = dict(zip(map(heading_key, names), zip_longest(*found.top[found.heading_row + 1 :]), strict=False))
    return RawTable(name, names, *read_columns(batches, names, uses), first_row, place, first_texts=first)


def _format(open_file: Open, mentioned: set[str], encoding: str | None) -> _Format:
    """Return how the file is written. Its separator is the one that makes some top row most like the headings."""
    with open_file() as file:
        top = telling = file.read(_TOP_BYTES)
        has_quotes = b'"' in top[top.find(b"\n") + 1 :]  # quotes around the headings alone cost nothing
        for block in iter(partial(file.read, _BLOCK), b""):
            has_quotes = has_quotes or b'"' in block
            if telling.isascii() and not block.isascii():
                telling = block[block.find(b"\n") + 1 : block.rfind(b"\n")] or block
    encoding = encoding or _encoding(telling)
    text = codecs.getincrementaldecoder(encoding)().decode(top).removeprefix("\ufeff")
    if len(top) == _TOP_BYTES:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
    formats = []
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        read = [(row, reader.line_num) for row in islice(reader, HEADINGS_WITHIN + _SAMPLED_ROWS)]
        read[:0] = [(row, 0) for row in lacking_headings([row for row, _ in read], mentioned)]
        rows, lines = [row for row, _ in read], [line for _, line in read]
        formats.append(
            _Format(
                encoding, telling.isascii(), has_quotes, delimiter, rows, lines, heading_row(rows, mentioned)
            )
        )
    return max(formats, key=lambda one: heading_score(one.top[one.heading_row], mentioned))


def _encoding(telling: bytes) -> str:
    # chardet would take a tenth of a second to be sure of this, and takes a lone € for a Serbian letter.
    if telling.replace("€".encode("cp1252"), b"").isascii() and b"\0" not in telling:
        return "ascii" if telling.isascii() else "cp1252"
    import chardet

    whole_lines = (
        telling if len(telling) < _TOP_BYTES else telling[: max(telling.rfind(b"\n"), 0) // 2 * 2 or None]
    )
    encoding = chardet.detect(whole_lines, max_bytes=_BLOCK, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise UnicodeError("it is not text")
    return encoding


def _batches(open_file: Open, found: _Format, place: Callable[[int], str]) -> Iterator[list[pa.Array]]:
    """Yield the rows under the headings as columns of texts, some thousands of rows at a time."""
    width, sample = len(found.top[found.heading_row]), found.top[found.heading_row + 1 :]
    # Lines that all end in a separator have one cell more than the headings.
    widths = {len(row) for row in sample if row}
    read_width = widths.pop() if len(widths) == 1 and not any(any(row[width:]) for row in sample) else width
    start = 0
    for columns in _parsed(open_file, found, max(read_width, width), place) if sample else ():
        if found.has_quotes:
            for texts in columns:
                for row in _swallowing_rows(texts, found.delimiter, len(columns)):
                    raise _stray_quote(place(start + row))
            columns = list(map(_unquoted, columns))
        for extra in columns[width:]:
            for row in np.flatnonzero(as_numpy(pc.binary_length(pc.utf8_trim_whitespace(extra))))[:1]:
                fitted([""] * width + [extra[row].as_py()], width, place(start + row))
        start += len(columns[0])
        yield _without_headings(columns[:width], found.top[found.heading_row])


def _without_headings(columns: list[pa.Array], headings: list[str]) -> list[pa.Array]:
    """Blank the rows that repeat the headings, as in files put end to end, so that they stop no column's conversion."""
    texts = texts_as_arrow(["", *headings])
    repeats = pc.equal(columns[-1], texts[-1])
    if len(columns) < 3 or not pc.any(repeats).as_py():
        return columns
    for cells, heading in zip(columns[1:], texts[2:], strict=True):  # the first may have a byte order mark
        repeats = pc.and_(repeats, pc.equal(cells, heading))
    return [pc.if_else(repeats, texts[0], cells) for cells in columns]


def _parsed(
    open_file: Open, found: _Format, width: int, place: Callable[[int], str]
) -> Iterator[list[pa.Array]]:
    """Yield Arrow's batches. The rows that it passes over, for too few or too many cells, are fitted and put back."""
    names, skipped = list(map(str, range(width))), found.lines[found.heading_row]
    is_utf8 = codecs.lookup(found.encoding).name in ("ascii", "utf-8", "utf-8-sig")
    ragged: deque[tuple[int, str]] = deque()

    def set_aside(row: Any) -> str:
        ragged.append((row.number - skipped - 1, row.text))
        return "skip"

    def cells_of(position: int, line: str) -> Sequence[str]:
        if line.count('"') % 2 and "\n" in line.strip():
            raise _stray_quote(place(position))
        row = next(csv.reader([line], delimiter=found.delimiter, skipinitialspace=True), [])
        return fitted(row, width, place(position))

    with open_file() as file:
        reader = pyarrow.csv.open_csv(
            file,
            pyarrow.csv.ReadOptions(
                use_threads=False,  # or Arrow would not know each row's number
                block_size=_BLOCK,
                skip_rows=skipped,
                column_names=names,
                encoding="utf8" if is_utf8 else found.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=found.delimiter,
                newlines_in_values=found.has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=not found.is_ascii
            ),
        )
        start = 0

        def following() -> list[pa.Array] | None:
            try:
                return next((batch.columns for batch in reader), None)
            except pa.ArrowInvalid as error:  # a cell that is longer than a block straddles two
                raise _stray_quote(place(start + len(ragged))) if "straddl" in str(error) else error from None

        for columns in chain(iter(following, None), [[texts_as_arrow([])] * width]):
            size, positions, rows = len(columns[0]), [], []
            while ragged and ragged[0][0] <= start + size:
                positions.append(ragged[0][0] - start)
                rows.append(cells_of(*ragged.popleft()))
                size += 1
            if rows:
                order = as_arrow(np.argsort(np.append(np.delete(np.arange(size), positions), positions)))
                mended = zip(columns, map(texts_as_arrow, zip(*rows, strict=True)), strict=True)
                columns = [pa.concat_arrays(parts).take(order) for parts in mended]
            start += size
            yield columns


def _holds(texts: pa.Array, character: str) -> bool:
    """Return whether any of the texts has the character. Their bytes are searched all at once."""
    return character.encode() in text_bounds(texts)[0].tobytes()


def _swallowing_rows(texts: pa.Array, delimiter: str, width: int) -> Iterator[int]:
    """Yield the rows whose cell opens a quote by mistake, and so takes in the rows up to the next quote."""
    for text in texts.filter(pc.match_substring(texts, "\n")).to_pylist() if _holds(texts, "\n") else ():
        breaks, marks = text.rstrip("\r\n").count("\n"), text.count(delimiter)
        if breaks and (marks == breaks * (width - 1) or (breaks > 2 and marks > breaks * (width - 1))):
            yield texts.to_pylist().index(text)


def _unquoted(texts: pa.Array) -> pa.Array:
    """With a space after each separator, Arrow leaves the quotes on."""
    return pc.replace_substring_regex(texts, r'(?s)^ "(.*?)"?\s*$', r"\1") if _holds(texts, '"') else texts


def _stray_quote(place: str) -> BayesError:
    return BayesError(
        f"{place} has a cell that starts with a quotation mark and does not end with one, so the rows after it cannot "
        "be read. Remove that mark.",
        VALUE,
    )
