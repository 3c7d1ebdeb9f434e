"""main.py for xlwings Lite: a function for each declaration, and the package's own source as a zip."""

import ast
import base64
import bz2
import io
import zipfile
import zlib
from functools import cache
from pathlib import Path

import bayes_udf
from bayes_udf.catalogue import BUTTONS
from bayes_udf.cells import FUNCTIONS, Function
from bayes_udf.hosts import HostError
from bayes_udf.hosts.excel.terms import XLWINGS_VERSION, parameter_name
from bayes_udf.version import VERSION
from bayes_udf.whole_file import write_whole

# Lite itself needs the first four.
REQUIREMENTS = (f"xlwings=={XLWINGS_VERSION}", "python-dotenv", "pyodide-http", "black", "numpy", "scipy")
FIRST_WORDS = "# The Bayes functions, from bayes_udf"
_SOURCES = (
    *(f"{layer}/**/*.py" for layer in ("core", "analysis", "cells")),
    *("__init__.py", "version.py", "catalogue.py", "whole_file.py", "hosts/__init__.py"),
    *("hosts/excel/__init__.py", "hosts/excel/terms.py", "hosts/lite/__init__.py", "hosts/lite/runtime.py"),
)
_LINE = 1000  # characters of the encoded package, few enough for an editor

_MAIN = '''\
{first_words} {version}. This file is generated. Its requirements.txt needs numpy and scipy.
# PACKAGE is the library's Python source, zipped. The functions calculate on what they are given, and
# nothing reads your files or uses the network.
import base64
import bz2
import pathlib
import sys
import tempfile

import xlwings as xw
from xlwings import arg, func, ret, script


@script(name={refresh!r})
async def refresh_simulations(book: "xw.BookAsync"):
    await runtime.refresh_simulations(book)


@script(name={explain!r})
async def explain_error(book: "xw.BookAsync"):
    runtime.explain_error()

{functions}

PACKAGE = """
{package}
"""
archive = pathlib.Path(tempfile.gettempdir(), "bayes_udf-{checksum:08x}.zip")
if str(archive) not in sys.path:  # Lite may run this file again for every call.
    archive.write_bytes(bz2.decompress(base64.b64decode(PACKAGE)))
    sys.path.insert(0, str(archive))
    for earlier in [name for name in sys.modules if name.partition(".")[0] == "bayes_udf"]:
        del sys.modules[earlier]

from bayes_udf.hosts.lite import runtime
'''


def build(path: Path) -> None:
    """Write the code alone, to paste into Lite's editor. Replace no file but an earlier build."""
    if path.suffix.lower() != ".py":
        raise HostError(f"The name of the code for xlwings Lite must end in .py, and {path.name} does not.")
    is_ours = path.is_file() and path.read_bytes().startswith(FIRST_WORDS.encode())
    write_whole(path, main_py().encode(), replace=is_ours)


@cache
def main_py() -> str:
    encoded = base64.b64encode(_package()).decode()
    return _MAIN.format(
        first_words=FIRST_WORDS,
        version=VERSION,
        checksum=zlib.crc32(encoded.encode()),
        refresh=BUTTONS["refresh"].label,
        explain=BUTTONS["explain"].label,
        functions="\n".join(map(_function, FUNCTIONS.values())),
        package="\n".join(encoded[start : start + _LINE] for start in range(0, len(encoded), _LINE)),
    )


def _function(function: Function) -> str:
    arguments = {parameter_name(function.name, argument.name): argument for argument in function.arguments}
    parameters = (f"{name}=None" if argument.optional else name for name, argument in arguments.items())
    lines = (
        "\n@func",
        *(f'@arg("{name}", "raw", doc={argument.help!r})' for name, argument in arguments.items()),
        '@ret("raw")',
        f"def {function.name}({', '.join(parameters)}):",
        f"    {function.help!r}",
        f"    return runtime.call({', '.join([repr(function.name), *arguments])})\n",
    )
    return "\n".join(lines)


def _package() -> bytes:
    """Return the package compressed as a whole with bzip2, the smallest form that every Pyodide opens unaided."""
    root, file = Path(bayes_udf.__file__).parent, io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path in sorted(path for pattern in _SOURCES for path in root.glob(pattern)):
            archive.writestr(zipfile.ZipInfo(path.relative_to(root.parent).as_posix()), _shortened(path))
    return bz2.compress(file.getvalue())


def _shortened(path: Path) -> str:
    """Return the source without its comments, and without the docstrings that are no function's help."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree) if path.parent.name != "functions" else ():
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return ast.unparse(tree)
