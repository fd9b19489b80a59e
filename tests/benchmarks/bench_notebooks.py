"""Each notebook by itself in a real JupyterLab: running it, and then using its widgets."""

import re

import pytest
from playwright.sync_api import expect
from timing import MOVE, in_browser

from book.tools import ROOT, execute

# The label of each of a widget's controls, and how many values it has.
CONTROLS = """widget => [
    ...widget.querySelectorAll(".irl-controls :is([type=range], [role=radiogroup])"),
].map(c => [c.ariaLabel, c.type === "range" ? +c.max + 1 : c.querySelectorAll("input").length])"""


def moves(widget):
    """Move each control to each of its other values, with the rest left at the start."""
    widget.scroll_into_view_if_needed()
    start = map(int, widget.get_attribute("data-setting").split(","))
    for c, (home, (label, count)) in enumerate(zip(start, widget.evaluate(CONTROLS))):
        for i in sorted(set(range(count)) - {home}):
            busy, answer = widget.evaluate(MOVE, [c, [i]])
            yield answer, busy, label
        widget.evaluate(MOVE, [c, [home]])


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb")))
def measure(page, run_in_lab, record_property, name):
    cells = list(execute.code_cells(execute.read(ROOT / f"notebooks/{name}.ipynb")))
    row = {"Notebook": name, "Run all (s)": round(run_in_lab(cells), 1)}
    assert not page.locator("[data-mime-type='application/vnd.jupyter.error']").count()
    widgets = page.locator(".irl-widget[data-setting]")
    expect(widgets).to_have_count(
        sum(bool(re.search(r"\bexplorer?\(", cell.source)) for cell in cells),
        timeout=60_000,
    )
    times = [move for widget in widgets.all() for move in moves(widget)]
    answers = sorted(answer for answer, _, _ in times)
    row |= {
        "Moves": len(times),
        "Slowest busy sign (s)": round(max(busy for _, busy, _ in times), 2) if times else "",
        "Median answer (s)": round(answers[len(times) // 2], 2) if times else "",
        "Slowest (s)": round(answers[-1], 2) if times else "",
        "Its control": max(times)[2] if times else "",
    }
    record_property("row", row)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def tables():
    yield "Each notebook in JupyterLab, and each move of its widgets", in_browser(__file__)
