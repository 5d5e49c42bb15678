"""Catalogues as delimited text, as archives and spreadsheets save them. astropy reads the rows."""

import re
from itertools import pairwise
from typing import Any

import numpy as np

from .._errors import InputError
from ._columns import Column, column_of
from ._names import labels, understand, words_of

TELLING_COUNT = 4
MOST_LINES_OF_TEXT = 10_000
COMMENT = re.compile(rf"\s*(?!{'|'.join(map(re.escape, labels('error')))})[#%!]+(\s*)")
NUMBER = re.compile(r"[-+.\"\N{MINUS SIGN}]*\d")
WITHOUT_NUMBERS = dict.fromkeys(b"0123456789.,-+")
DECIMAL = re.compile(r"\d[.,]\d")


class NativeFormat(InputError):
    """If the file holds stars, it is the executable that reads them."""


def sections_of(lines: list[str]) -> dict[str, list[str]]:
    """VizieR puts a line "#Table NAME:" before each of a file's tables."""
    starts = [k for k, line in enumerate(lines) if line.startswith(("#Table\t", "#Table "))]
    if len(starts) < 2:
        return {"1": lines}
    return {
        lines[start].removeprefix("#Table").strip(" \t:"): lines[start:end]
        for start, end in pairwise([*starts, len(lines)])
    }


def cells_of(line: str, delimiter: str) -> list[str]:
    """Of a line above the rows. A unit in brackets stays with its name."""
    line = COMMENT.sub("", line, count=1) if COMMENT.match(line) else line
    if delimiter == " ":
        cells = re.findall(r'"[^"]*"|\S+(?:\s+[\[(][^\])]*[\])])?', line)
    else:
        cells = re.findall(rf' *("[^"]*" *|[^{delimiter}]*)[{delimiter}]', line + delimiter)
    return [cell.strip().strip('"') for cell in cells]


def find_header(lines: list[str]) -> tuple[int, str] | None:
    """The line with the most known names, and its delimiter. Titles and comments may precede it."""
    best, most = None, TELLING_COUNT
    for k, line in enumerate(lines[:MOST_LINES_OF_TEXT]):
        if best and not COMMENT.match(line) and len(DECIMAL.findall(line)) >= TELLING_COUNT:
            break
        for delimiter in " ,|\t;":
            names = map(understand, cells_of(line, delimiter))
            if (count := len({name.quantity for name in names if name})) >= most:
                best, most = (k, delimiter), count
    return best


def star_lines(lines: list[str], delimiter: str, names: list[str]) -> list[str]:
    """Without comments, empty rows, and the line of dashes that VizieR rules."""
    first = understand(names[0])
    begins_with_label = first is None or first.quantity in ("id", "component")
    rows = []
    for line in lines:
        if not (comment := COMMENT.match(line)):
            if line.strip(' \t,;|"-\x1a'):
                rows.append(line.partition(" # ")[0] if '"' not in line else line)
        elif begins_with_label and not comment[1]:
            cells = cells_of(line, delimiter)
            numbers = sum(bool(NUMBER.match(cell)) for cell in cells)
            if len(cells) == len(names) and numbers >= TELLING_COUNT:
                raise InputError(
                    f"{line[:60]!r} could be a star or a comment; put its first cell in quotes, or "
                    "a space after the sign"
                )
    return rows


def refuse_summaries(rows: list[str], delimiter: str) -> None:
    ranks = labels("summary")
    hint = re.compile("|".join(ranks))
    for number, row in enumerate(rows, 1):
        is_hinted = hint.search(row.translate(WITHOUT_NUMBERS).lower())
        for k, cell in enumerate(filter(None, cells_of(row, delimiter)) if is_hinted else ()):
            if ranks.get("".join(words_of(cell)), 2) <= (k == 0):
                raise InputError(
                    f"row {number} is a summary ({cell}) and not a star; remove it, or that word "
                    "if it is a star"
                )


def parsed(rows: list[str], delimiter: str, width: int) -> Any:
    from astropy.io import ascii

    if delimiter == " ":
        rows = [row.replace("\t", " ") for row in rows]
    names = delimiter.join(f"c{k}" for k in range(width))
    style = {"format": "tab"} if delimiter == "\t" else {"format": "basic", "delimiter": delimiter}
    try:
        return ascii.read([names, *rows], guess=False, comment=None, **style)
    except ascii.InconsistentTableError as error:
        for number, row in enumerate(rows, 1):
            if (count := len(cells_of(row, delimiter))) != width:
                problem = f"row {number} has {count} cells, but there are {width} names"
                raise InputError(problem) from error
        raise


def read_text(lines: list[str]) -> list[Column]:
    if (header := find_header(lines)) is None:
        raise NativeFormat("it has no line with names such as ra, dec and parallax")
    start, delimiter = header
    names = cells_of(lines[start], delimiter)
    rows = star_lines(lines[start + 1 :], delimiter, names)
    units = cells_of(rows[0], delimiter) if rows else []
    if any(map(NUMBER.match, units)) or len(units) != len(names):
        units = [""] * len(names)
    else:
        del rows[0]
    if not rows:
        raise InputError("it holds no stars")
    refuse_summaries(rows, delimiter)
    if all(len(cells_of(row, delimiter)) < len(names) for row in rows):
        raise NativeFormat(f"no row has a cell for each of the {len(names)} words of its header")

    # Spreadsheets fill the rows up with empty cells, as far as the widest one reaches.
    first = cells_of(rows[0], delimiter)
    width = len(names) if any(first[len(names) :]) else max(len(first), len(names))
    table = parsed(rows, delimiter, width)
    columns = []
    for name, unit, data in zip(names, units, table.itercols(), strict=False):
        values = column_of(name, data).values
        # Semicolons separate cells just where the comma is the decimal mark.
        if (
            delimiter == ";"
            and values.dtype.kind == "U"
            and understand(name) != ("component", 0, None)
        ):
            text = values.filled("")
            if (np.char.find(text, ".") < 0).all():
                values = np.char.replace(text, ",", ".")
        columns.append(Column(name, values, unit.strip("[]()") or None))
    return columns
