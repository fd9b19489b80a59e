"""Panels on paper: what `web/` draws in the browser, drawn by matplotlib."""

import base64
import io
import math
import textwrap
from itertools import cycle
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
from PIL import Image

from .figures import show_frame
from .style import PALETTE
from .text import as_text

Data = dict[str, Any]


def still(*panels: Any) -> Figure:
    """Lay panels out as a widget does, in one matplotlib figure. A film shows its last frames."""
    across = 3 if sum(not panel.data["wide"] for panel in panels) == 3 else 2
    rows: list[list[Any]] = []
    for panel in panels:
        if not rows or panel.data["wide"] or rows[-1][0].data["wide"] or len(rows[-1]) == across:
            rows.append([])
        rows[-1].append(panel)
    heights = [{"Note": 0.45, "Film": 2.2}.get(row[0].data["kind"], 2.7) for row in rows]
    fig = plt.figure(figsize=(7.4, sum(heights)))
    for row, strip in zip(
        rows, fig.subfigures(len(rows), height_ratios=heights, squeeze=False).flat
    ):
        for panel, cell in zip(row, strip.subfigures(1, len(row), squeeze=False).flat):
            data = panel.data
            if data["kind"] == "Note":
                cell.text(
                    0.01, 0.5, textwrap.fill(data["text"], 110), va="center", parse_math=False
                )
            elif data["kind"] == "Film":
                axes = cell.subplots(1, len(panel.last_frames), squeeze=False).flat
                for ax, (name, frame) in zip(axes, panel.last_frames.items()):
                    show_frame(ax, frame, str(name).replace("$", r"\$"))
            else:
                plot(cell.subplots(), data)
    return fig


def plot(ax: Axes, data: Data) -> None:
    """Draw one chart from its data."""
    for scale in ax.xaxis, ax.yaxis:
        scale.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    with plt.rc_context({"text.parse_math": False}):
        {"Lines": _lines, "Bars": _bars, "Scatter": _scatter, "Heatmap": _heatmap}[data["kind"]](
            ax, data
        )
        for label, y in data.get("hlines", []):
            ax.axhline(y, color=PALETTE["grey"], linewidth=1, linestyle=":")
            ax.text(
                1, y, label, transform=ax.get_yaxis_transform(), ha="right", va="bottom", size=8
            )
        for label, x in data.get("vlines", []):
            ax.axvline(x, color=PALETTE["grey"], linewidth=1, linestyle=":")
            ax.text(x, 1, f" {label}", transform=ax.get_xaxis_transform(), va="top", size=8)
        named = sum(bool(series["name"]) for series in data["series"])
        columns = 3 if named < 4 and sum(len(one["name"]) for one in data["series"]) < 30 else 2
        if named:  # between the title and the chart, where it hides nothing
            tight: Data = {"borderpad": 0, "borderaxespad": 0.3, "columnspacing": 1}
            ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, fontsize=8, **tight)
    ax.set_title(data["title"], pad=6 + 12 * math.ceil(named / columns), parse_math=False)
    ax.set_xlabel(data["xlabel"], parse_math=False)
    ax.set_ylabel(data["ylabel"], parse_math=False)
    for axis in "xy":
        if data.get(f"log{axis}"):
            ax.set(**{f"{axis}scale": "log"})
            getattr(ax, f"{axis}axis").set_major_formatter(lambda value, _: as_text(value))
        if data.get(f"{axis}lim"):
            ax.set(**{f"{axis}lim": data[f"{axis}lim"]})


def _floats(values: Any) -> np.ndarray:
    return np.array(values, float)  # None becomes NaN


def _lines(ax: Axes, data: Data) -> None:
    for line in data["series"]:
        x, colour = _floats(line["x"]), line["colour"]
        style = ("o" if len(x) == 1 else "") + ("--" if line["dashed"] else "-")
        ax.plot(x, _floats(line["y"]), style, color=colour, label=line["name"])


def _bars(ax: Axes, data: Data) -> None:
    width = 0.8 / len(data["series"])
    for i, bars in enumerate(data["series"]):
        x = np.arange(1, len(bars["y"]) + 1)
        left = x - 0.4 + i * width
        ax.bar(
            left, _floats(bars["y"]), width, align="edge", color=bars["fills"], label=bars["name"]
        )
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if data["labels"]:
        every = math.ceil(len(x) / 12)
        labels = [textwrap.fill(text, 12) for text in data["labels"][::every]]
        ax.set_xticks(x[::every], labels, parse_math=False)


def _picture(url: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def _scatter(ax: Axes, data: Data) -> None:
    if data["background"]:
        extent = (*data["xlim"], *data["ylim"])
        ax.imshow(_picture(data["background"]), extent=extent, aspect="auto")
        ax.grid(False)
    for points, marker in zip(data["series"], cycle("osD^")):
        x, y, sizes, rings = (_floats(points[key]) for key in ("x", "y", "sizes", "rings"))
        ax.scatter(x, y, 22 * sizes, points["colour"], marker=marker, lw=0)
        ax.plot([], [], marker, color=points["colour"], label=points["name"])  # for the legend
        ax.scatter(x, y, rings * (np.sqrt(22 * sizes) + 5) ** 2, "none", edgecolors="k", lw=rings)


def _heatmap(ax: Axes, data: Data) -> None:
    ax.imshow(_picture(data["image"]), aspect=1 if data["square"] else "auto", interpolation="none")
    ax.set(frame_on=False, autoscale_on=False)
    ax.grid(False)
    if data["arrows"]:
        row, column, down, right, ink = zip(*data["arrows"])
        units: Data = {"angles": "xy", "scale_units": "xy", "units": "xy", "scale": 1.6}
        ax.quiver(column, row, right, down, color=ink, pivot="middle", width=0.06, **units)
    for i, path in enumerate(data["series"]):
        width = max((2 if data["square"] else 1.1) - 0.7 * i, 0.8)
        edge = [withStroke(linewidth=width + 1, foreground="white")]
        line = {"color": path["colour"], "label": path["name"], "path_effects": edge}
        ax.plot(path["x"], path["y"], "o-", markevery=[0], linewidth=width, **line)
    for row, column, text, ink in data["marks"]:
        ax.text(column, row, text, color=ink, ha="center", va="center", size=8)
    # The colour bar hangs from the right edge, at a width that does not depend on the map's.
    edge_at = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, cast(Any, ax.transAxes))
    bar = ax.inset_axes(
        (0.07, 0, 0.09, 1), transform=blended_transform_factory(edge_at, ax.transAxes)
    )
    bar.imshow(_picture(data["ramp"]), extent=(0, 1, 0, 1), aspect="auto")
    bar.set(frame_on=False, xticks=[], ylabel=data["label"])
    bar.grid(False)
    bar.yaxis.set(ticks_position="right", label_position="right")
    for axis, key in (ax.xaxis, "xticks"), (ax.yaxis, "yticks"), (bar.yaxis, "ticks"):
        axis.set_ticks(
            [at for at, _ in data[key]], [text for _, text in data[key]], parse_math=False
        )
