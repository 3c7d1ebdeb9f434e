"""Archives, workbooks and untidy text files give the cells that were written, or say what is wrong."""

import bz2
import gzip
import io
import lzma
import zipfile

import openpyxl
import pandas as pd
import pytest

from bayes_udf.core.errors import BayesError
from bayes_udf.hosts import HostError
from bayes_udf.report import csv_files
from bayes_udf.report.files import Reading, read_tables

TEXT, ROWS = b"v,x\nA,1\nB,0\n", [["v", "x"], ["A", "1"], ["B", "0"]]


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name.replace("_", "."), member)
    return content.getvalue()


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet():
    return pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_parquet()


@pytest.fixture
def read(tmp_path):
    def tables(files, **said):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return read_tables([tmp_path / name for name in files], Reading({"v", "x"}, **said))

    return tables


def cells(table):
    return [table.headings, *map(list, zip(*(column(None) for column in table.columns), strict=True))]


def test_every_kind_of_file_gives_its_table_under_its_name(read):
    book = workbook(Data=ROWS)
    members = {"h_csv": TEXT, "i_TSV": TEXT, "j_txt": TEXT, "k_parquet": parquet(), "l_xlsx": book}
    files = {
        "a.csv.gz": gzip.compress(TEXT),
        "b.csv.bz2": bz2.compress(TEXT),
        "c.csv.XZ": lzma.compress(TEXT),
    }
    files |= {"d.parquet": parquet(), "e.XLSX": book, "f.xlsm": book, "one.zip": zipped(g=TEXT, _hidden=b"")}
    tables = read(files | {"many.zip": zipped(**members, notes_md=b"Made up", _a_csv=b"")})
    assert [(table.name, cells(table)) for table in tables] == [(name, ROWS) for name in "abcdefghijkl"]
    assert [table.place.format(table.first_row) for table in tables[2:5]] == [
        "Row 2 of c.csv",
        "Row 1 of d.parquet",
        "Row 2 of e.XLSX",
    ]


def test_files_of_one_name_are_named_after_their_folders(read):
    tables = read({"old/{a}.csv": TEXT, "new/{a}.csv": TEXT})
    assert [table.name for table in tables] == ["old", "new"] and tables[0].place.format(
        5
    ) == "Row 5 of {a}.csv"


def test_the_sheet_that_has_the_columns_is_found(read):
    others = {"Notes": [["v"]], "Workings": [["v", "x", "x"]], "Old": ROWS}
    book = {"a.xlsx": workbook(["Old"], **others, Data=[[], ["Made up"], *ROWS])}
    [table] = read(book)
    assert (table.name, cells(table), table.place.format(table.first_row)) == ("Data", ROWS, "Row 4")
    assert [table.name for table in read(book, sheets=["OLD"])] == ["Old"]
    tables = read({"a.xlsx": workbook(A=ROWS, B=ROWS)}, is_by_sheet=True)
    assert [table.place.format(2) for table in tables] == ["Row 2 of A", "Row 2 of B"]


def test_a_workbooks_errors_stay_errors_and_a_merged_number_counts_once(read):
    book = openpyxl.Workbook()
    for row in (["v", "x"], ["A", 5], ["A"], ["B", "#DIV/0!"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(content := io.BytesIO())
    first, second, error = read({"a.xlsx": content.getvalue()})[0].columns[1](None)
    assert (first, second, error.code) == (5, "", "#DIV/0!")


@pytest.mark.parametrize(
    ("name", "content", "said", "named"),
    [
        ("a.zip", TEXT, {}, "a.zip cannot be read"),
        ("a.zip", zipped(a_md=b"", b_md=b""), {}, "a.zip holds no"),
        ("a.csv.gz", TEXT, {}, "a.csv cannot be read"),
        ("a.csv.xz", lzma.compress(TEXT)[:30], {}, "a.csv cannot be read"),
        ("a.parquet", TEXT, {}, "a.parquet cannot be read"),
        ("a.xlsx", TEXT, {}, "a.xlsx cannot be read"),
        ("a.csv", b"v,x\n\xe9,1\n", {"encoding": "utf-8"}, "--encoding"),
        ("a.xlsx", workbook(A=ROWS, B=ROWS), {}, "--sheet .* A, B"),
        ("a.xlsx", workbook(A=[["p"]], B=[["q"]]), {"is_by_sheet": True}, "--sheet"),
        ("a.xlsx", workbook(A=ROWS), {"sheets": ["A", "C"]}, "--sheet"),
        ("a.xlsm", workbook(A=[*ROWS, ["B", "=1"]]), {}, "a.xlsm .* no results"),
        ("a.csv", b"", {}, "no data"),
        ("a.csv", b"Made up\nv,x\nA,1\nB,1,5\n", {}, "Row 4 has 3 cells under 2"),
        ("a.csv", b"v,x\n" + b"A,1,\n" * 1100 + b"B,1,5\n", {}, "Row 1102 has 3 cells under 2"),
        ("a.csv", b'v,x\nA,1\n"A,1\nB,0\nB,1\n', {}, "Row 3 .* quotation mark"),
        ("a.csv", b'v,x,c\nA,1,p\nA,1,"p\nB,0,q"\n', {}, "Row 3 .* quotation mark"),
        ("a.csv", b'v,x,c\nA,1,"p\nB,0,q,r\nB,0,q\nB,0,q"\n', {}, "Row 2 .* quotation mark"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read, name, content, said, named):
    with pytest.raises((HostError, BayesError), match=named):
        read({name: content}, **said)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        *((TEXT.replace(b",", mark), ROWS) for mark in (b";", b"\t", b"|")),
        (TEXT.replace(b"\n", b"\r"), ROWS),
        (b"\xef\xbb\xbf" + TEXT, ROWS),
        *((TEXT.decode().encode(code), ROWS) for code in ("utf-16", "utf-16-le", "utf-16-be")),
        (b'"Made\nup"\n\n' + TEXT, ROWS),
        (b"v,x\nA,1,\nB,0,\n", ROWS),
        (b"v,x\nA,1,,\nB,0\n", ROWS),
        (b'"v", "x"\n"A", "1"\n"B", "0"\n', ROWS),
        (b"v,x\n", ROWS[:1]),
        (b"v,x\nA\n\nA,1\nB\nB,0", [ROWS[0], ["A", ""], ["", ""], ROWS[1], ["B", ""], ROWS[2]]),
        (b"v,x\n" + b"A\nB,0\n" * 1001, [ROWS[0], *[["A", ""], ROWS[2]] * 1001]),
        (b'v,x\nA,"p,q,r\ns,t"\n', [ROWS[0], ["A", "p,q,r\ns,t"]]),
    ],
    ids=lambda value: repr(value[:24]) if isinstance(value, bytes) else "",
)
def test_an_untidy_text_file_keeps_its_rows_in_order(read, content, rows):
    assert cells(read({"a.csv": content})[0]) == rows


@pytest.mark.parametrize(
    ("last", "encoding"),
    [("Größe für Änderung", "cp1252"), ("Новая страница оплаты", "cp1251"), ("é\n", "utf-8")],
)
def test_an_accent_or_a_quote_far_down_a_file_is_noticed(read, monkeypatch, last, encoding):
    monkeypatch.setattr(csv_files, "_TOP_BYTES", 62)
    content = "v,x\n" + "A,1\n" * 40 + f'B,"{last}"\n' * 5
    assert cells(read({"a.csv": content.encode(encoding)})[0])[40:] == [ROWS[1], *[["B", last]] * 5]


def test_a_lone_euro_sign_is_not_taken_for_a_letter(command):
    rows = [f"{100_001 + i};K{1_033_241 + 977 * i};{'AB'[i % 2]};{i},50 €" for i in range(4000)]
    export = "\n".join(["Bestellnr;Kundennummer;Variante;Umsatz", *rows]).encode("cp1252")
    assert command(export, "--goal mean(Umsatz)").means == [1999.5, 2000.5]


@pytest.mark.parametrize("mark", ",;\t|")
def test_whole_lines_in_one_column_are_parted(read, mark):
    lines = [line.replace(",", mark) for line in ("My test", "v,x,note", 'A,1,"a,b"', "B,0,")]
    quoted = pd.Series(lines).to_csv(index=False, header=False, quoting=1).encode("utf-8-sig")
    files = {"a.csv": quoted, "b.xlsx": workbook(Data=[[line, None] for line in lines])}
    expected = [["v", "x", "note"], ["A", "1", f"a{mark}b"], ["B", "0", ""]]
    assert [cells(table) for table in read(files)] == [expected, expected]


@pytest.mark.parametrize("odd", [["B;1", 5], [1.5]])
def test_lines_of_which_a_spreadsheet_has_changed_some_are_not_parted(read, odd):
    (table,) = read({"a.xlsx": workbook(Data=[["v;x"], *[["A;1"]] * 40, odd])})
    assert table.headings[0] == "v;x"


def test_a_sheet_whose_name_is_the_metric_is_read(tmp_path):
    book = workbook(Users=[["id", "v"], [1, "A"]], Notes=[["hello"]], Tickets=[["id"], [1]])
    (tmp_path / "a.xlsx").write_bytes(book)
    assert [table.name for table in read_tables([tmp_path / "a.xlsx"], Reading({"v", "tickets"}))] == [
        "Users",
        "Tickets",
    ]
