"""Trajectories from a CSV, as a spreadsheet, pandas or a person writes it."""

import csv
import io
import json
import re
from collections.abc import Callable
from itertools import compress, islice
from pathlib import Path

import numpy as np

from ..demonstrations import Trajectory

MAX_BYTES = 50_000_000
REQUIRED = ("episode", "state", "action")
ALIASES = {f"{name}s": name for name in REQUIRED} | {"t": "step", "timestep": "step"}
BLANK = {"", "-", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"}
NO_NUMBER = -1


def read(path: Path) -> list[Trajectory]:
    """Group the rows by episode, in the order of the step column or else of the file."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"It is over the limit of {MAX_BYTES / 1e6:g} MB. Split it by episode.")
    data = path.read_bytes()
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise ValueError("It is a workbook or an archive, not text. Save the sheet as CSV.")
    # Only numbers and three English words matter, so a legacy code page need not be named.
    lines, cells = _columns(data.decode(json.detect_encoding(data), "surrogateescape"))
    numbers = _checked_numbers(lines, cells)
    _, first_rows, labels = np.unique(numbers["episode"], return_index=True, return_inverse=True)
    episodes = first_rows[labels]  # each is named by its first row, which keeps them in order
    order = np.lexsort((numbers.get("step", lines), episodes))
    lines, states, actions = lines[order], numbers["state"][order], numbers["action"][order]
    goes_on = np.diff(episodes[order]) == 0
    if "step" in numbers:
        _check_steps(numbers["step"][order], goes_on, lines)
    for i in np.flatnonzero(goes_on & (actions[:-1] == NO_NUMBER)):
        raise ValueError(
            f"Line {lines[i]} has no action, but its episode goes on at line {lines[i + 1]}. "
            "Only an episode's last row may go without."
        )
    starts = np.flatnonzero(~goes_on) + 1
    pieces = zip(np.split(states, starts), np.split(actions, starts))
    return [Trajectory(visited, taken[taken != NO_NUMBER]) for visited, taken in pieces]


def _columns(text: str) -> tuple[np.ndarray, dict[str, list[str]]]:
    """The line number of each row that holds data, and the cells of each column that matters."""
    above, separator, header = _header(text)
    names = [name for name in (*REQUIRED, "step") if name in header]
    for name in names:
        if header.count(name) > 1:
            raise ValueError(f"Line {above}: two columns give the {name}. Rename one.")
    below = islice(io.StringIO(text, newline=None), above, None)
    reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = dict((above + reader.line_num, tuple(row)) for row in reader)
    except csv.Error as error:
        raise ValueError(f"Line {above + reader.line_num}: a quote is broken ({error}).") from None
    lines, widths = np.fromiter(rows, int), np.fromiter(map(len, rows.values()), int)
    for line in lines[widths != len(header)].tolist():
        if "".join(rows[line][len(header) :]).strip():
            raise ValueError(f"Line {line} has more cells than the header's {len(header)}.")
        if len(rows[line]) == 1 and rows[line][0].strip().startswith(("#", "```")):
            rows[line] = ()  # a remark
    cells = {
        name: [row[k] if k < len(row) else "" for row in rows.values()]
        for name, k in zip(names, map(header.index, names))
    }
    filled = ~np.all([_each(_is_blank, cells[name]) for name in REQUIRED], axis=0)
    if not filled.any():
        raise ValueError("It has a header but no rows.")
    short = lines[filled & (widths <= header.index("action"))].tolist()
    if short == [lines[-1]] and not text.endswith(("\n", "\r")):
        raise ValueError(f"It looks cut short in line {short[0]}. If it is whole, end that line.")
    return lines[filled], {name: [*compress(cells[name], filled.tolist())] for name in names}


def _header(text: str) -> tuple[int, str, list[str]]:
    """The line that names the columns, the separator that it uses, and the names."""
    if not text.strip():
        raise ValueError("The file is empty.")
    top = [line[:100_000] for line in islice(io.StringIO(text, newline=None), 100)]
    nearest: set[str] = set()
    for separator in ",;\t| ":
        for number, line in enumerate(top, 1):
            cells = next(csv.reader([line.lstrip("#")], delimiter=separator, skipinitialspace=True))
            names = [ALIASES.get(name := cell.strip().casefold(), name) for cell in cells]
            if set(REQUIRED) <= set(names):
                return number, separator, names
            nearest = max(nearest, set(REQUIRED) & set(names), key=len)
    missing = " or ".join(name for name in REQUIRED if name not in nearest)
    raise ValueError(f"No column is named {missing}. The header must have episode, state, action.")


def _checked_numbers(lines: np.ndarray, cells: dict[str, list[str]]) -> dict[str, np.ndarray]:
    """Each column as whole numbers. Only an action may be missing."""
    numbers = {name: _numbers(column) for name, column in cells.items()}
    if (numbers["episode"] == NO_NUMBER).all():  # episodes have names
        codes = {cell.strip(): i for i, cell in enumerate(set(cells["episode"]))}
        numbers["episode"] = _each(
            lambda cell: NO_NUMBER if _is_blank(cell) else codes[cell], cells["episode"]
        )
    if "step" in numbers:
        unread = set(compress(cells["step"], numbers["step"] == NO_NUMBER))
        if any(re.search(r"\d[.,:]\d", cell) for cell in unread):
            del numbers["step"]  # a clock, and so one more extra column
    for name, column in numbers.items():
        for i in np.flatnonzero(column == NO_NUMBER):
            cell = cells[name][i].strip()
            if not (name == "action" and _is_blank(cell)):
                raise ValueError(
                    f"Line {lines[i]}: the {name} is {repr(cell[:40]) if cell else 'blank'}. Each "
                    "row needs a whole number from 0 up, with no thousands separator. Remove any "
                    "totals, notes and repeated headers."
                )
    return numbers


def _numbers(column: list[str]) -> np.ndarray:
    """Each cell as a whole number from 0 up, if it is one. 2.000 is 2 if the whole column is so."""
    decimals = all(re.search(r"[.,]000\s*$", cell) or _is_blank(cell) for cell in set(column))

    def number(cell: str) -> int:
        digits = re.sub(r"['\s](?=\d{3}\b)", "", cell).replace(",", ".")
        thousands = not decimals and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits)
        if thousands or not re.fullmatch(r"\+?\d+(\.\d*)?([eE][+-]?\d+)?", digits):
            return NO_NUMBER
        value = float(digits)
        return int(value) if value.is_integer() and value < 2**53 else NO_NUMBER

    return _each(number, column)


def _each(function: Callable[[str], int], column: list[str]) -> np.ndarray:
    """``function`` of each cell, stripped. It is called once for all the cells that are alike."""
    known = {cell: function(cell.strip()) for cell in set(column)}
    return np.fromiter(map(known.__getitem__, column), int)


def _is_blank(cell: str) -> bool:
    return cell.strip().casefold() in BLANK


def _check_steps(steps: np.ndarray, goes_on: np.ndarray, lines: np.ndarray) -> None:
    """Refuse a repeated step, and a gap in steps that otherwise count in ones."""
    jumps = np.diff(steps)
    in_ones = (jumps[goes_on] == 1).any()
    for i in np.flatnonzero(goes_on & ((jumps == 0) | (in_ones & (jumps > 1)))):
        raise ValueError(
            f"Lines {lines[i]} and {lines[i + 1]}: an episode goes from step {steps[i]} to step "
            f"{steps[i + 1]}. Give each step one row, or rename that column."
        )
