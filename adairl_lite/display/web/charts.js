// Lines, bars and scatter plots. Each returns its legend and its drawing, for a given width.

function axisOf(panel, name, values, options) {
  const rules = panel[name === "x" ? "vlines" : "hlines"].map(([, value]) => value);
  return axis([...values, ...rules], panel[`${name}lim`], { log: panel[`log${name}`], ...options });
}

function drawLines(panel, width) {
  const xs = panel.series.flatMap((line) => line.x);
  const ys = panel.series.flatMap((line) => line.y);
  const xAxis = axisOf(panel, "x", xs, { count: width / 80, whole: xs.every(Number.isInteger) });
  const yAxis = axisOf(panel, "y", ys, { count: 4, pad: 0.05 });
  const stroke = (line, d) =>
    svg("path", {
      d,
      class: "irl-line",
      style: `stroke: ${themed(line.colour)}`,
      "stroke-dasharray": line.dashed ? "4 5" : undefined,
    });

  const draw = (x, y) =>
    panel.series.map((line) => {
      const curve = line.y.map((value, i) => [x(line.x[i]), y(value)]);
      const drawn = (i) => curve[i]?.every(Number.isFinite);
      const dots = curve
        .filter((_, i) => drawn(i) && !(drawn(i - 1) || drawn(i + 1))) // a lone point makes no line
        .map(([cx, cy]) => svg("circle", { cx, cy, r: 3.2, style: `fill: ${themed(line.colour)}` }));
      return [stroke(line, trace(curve)), dots];
    });
  return [legend(panel.series, (line) => stroke(line, "M-7 0H8")), chart(panel, width, xAxis, yAxis, draw)];
}

// Ticks for named bars: wrapped to the room that each has, and thinned out if they still collide.
function barTicks(labels, room) {
  const letters = Math.max(3, Math.floor(room / 6.3));
  const wrapped = labels.map((text) =>
    text.replace(new RegExp(`(.{1,${letters}}|\\S+)(?: |$)`, "g"), "$1\n").trimEnd(),
  );
  const widest = Math.max(...wrapped.flatMap((text) => text.split("\n").map(textWidth)));
  const every = Math.ceil((0.9 * widest) / room) || 1;
  return wrapped.map((text, i) => [i + 1, text]).filter((_, i) => i % every === 0);
}

function drawBars(panel, width) {
  const count = panel.series[0].y.length;
  const xAxis = axis([], [0.5, count + 0.5], { count: width / 60, whole: true });
  if (panel.labels) xAxis.ticks = barTicks(panel.labels, (width - 60) / count);
  const ys = [0, ...panel.series.flatMap((bars) => bars.y)];
  const yAxis = axisOf(panel, "y", ys, { count: 4, pad: 0.05 });

  const draw = (x, y, box) => {
    const slot = x(2) - x(1);
    const group = slot < 4 ? slot : Math.min(0.78 * slot, 56 * panel.series.length);
    const bar = group / panel.series.length;
    const inside = (pixel) => clamp(pixel, box.top, box.bottom);
    const base = inside(panel.logy ? box.bottom : y(0));
    return panel.series.map((bars, s) =>
      bars.y.map((value, i) => {
        const end = inside(y(value));
        if (Number.isNaN(end)) return null;
        return svg("rect", {
          x: x(i + 1) - group / 2 + s * bar,
          y: Math.min(base, end),
          width: slot < 4 ? bar + 0.1 : bar, // thin bars touch, with no seam
          height: Math.abs(base - end),
          "shape-rendering": slot < 4 ? "crispEdges" : undefined,
          style: `fill: ${themed(bars.fills[i])}`,
        });
      }),
    );
  };
  const swatch = ({ colour }) => svg("path", { d: "M-4-5h11v10H-4z", style: `fill: ${themed(colour)}` });
  return [legend(panel.series, swatch), chart(panel, width, xAxis, yAxis, draw)];
}

// Groups differ in shape as well as in colour: circle, square, diamond, triangle.
const SHAPES = [
  "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "M-.89-.89H.89V.89H-.89z",
  "M0-1.25L1.25 0 0 1.25-1.25 0z",
  "M0-1.4L1.3.9H-1.3z",
];

function drawScatter(panel, width) {
  const along = (name, count) =>
    axisOf(panel, name, panel.series.flatMap((group) => group[name]), { count, pad: 0.06 });
  const dot = (group, s, x, y, radius) =>
    svg("path", {
      d: SHAPES[s % SHAPES.length],
      class: "irl-dot",
      transform: `translate(${round(x)} ${round(y)}) scale(${round(radius)})`,
      style: `fill: ${themed(group.colour)}`,
    });

  const draw = (x, y, box) => [
    panel.background && cells(panel.background, box),
    panel.series.map((group, s) =>
      group.x.map((_, i) => {
        const [cx, cy, radius] = [x(group.x[i]), y(group.y[i]), 3.6 * Math.sqrt(group.sizes[i])];
        if (!Number.isFinite(cx + cy + radius)) return null;
        const ring = group.rings[i] && svg("circle", { cx, cy, r: radius + 3.5, class: "irl-ring" });
        return [dot(group, s, cx, cy, Math.max(radius, 1.2)), ring];
      }),
    ),
  ];
  return [
    legend(panel.series, (group, s) => dot(group, s, 2, 0, 4.2)),
    chart(panel, width, along("x", width / 80), along("y", 5), draw),
  ];
}
