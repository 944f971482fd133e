/* A bar for each step, and a heat map of ranks by steps. They share their columns. */
/* global element, note, legend, choice, Surface, duration, percent, ticks, tickTime, clamp, sourceName */
/* exported stepsChart */
"use strict";

/* The figures of a cell of step_grid.c, after its row. */
const STEP_FIGURES = [["ink", "step time"], ["c0", "compute"], ["c1", "communication alone"], ["c2", "copies alone"],
  ["idle-bar", "idle"], ["unknown", "unknown (before the first recorded work)"]];
const GRID_LEFT = 64, WIDEST_STEP = 160, TALLEST_IN_MEDIANS = 5;

/** The longest time of any rank, and the mean of each part. */
function overallCell({cells}) {
  const mean = (figure) => cells.reduce((sum, cell) => sum + cell[figure], 0) / (cells.length || 1);
  return [null, Math.max(0, ...cells.map((cell) => cell[1])), ...[2, 3, 4, 5, 6].map(mean)];
}

/** Of STEP_FIGURES, those that some step has a visible share of, each with its place in a cell. */
function figuresIn({steps}) {
  return STEP_FIGURES.map((figure, index) => [...figure, index + 1])
    .filter(([, , at]) => at <= 2 || steps.some((step) => step.cells.some((cell) => cell[at] > cell[1] / 500)));
}

class StepColumns {
  constructor(data) {
    this.data = data;
  }

  layOut(surface) {
    this.pitch = Math.min(WIDEST_STEP, (surface.width - GRID_LEFT) / this.data.steps.length);
  }

  x(column) {
    return GRID_LEFT + column * this.pitch;
  }

  stepAt(x) {
    return this.data.steps[Math.floor((x - GRID_LEFT) / this.pitch)];
  }

  choose(x) {
    if (this.stepAt(x)) dispatchEvent(new CustomEvent("showstep", {detail: this.stepAt(x)}));
  }

  paintNumbers(surface) {
    const {steps} = this.data, y = surface.height - 8;
    const every = Math.ceil((surface.measure(`${steps[steps.length - 1].step}`) + 14) / this.pitch);
    surface.text("faint", "step", GRID_LEFT - 14, y, "right");
    steps.forEach(({step}, column) => column % every || surface.text("faint", step, this.x(column + 0.5), y, "center"));
  }

  facts(step, [row, wall, ...parts]) {
    const whole = parts.reduce((sum, ns) => sum + ns), {sources} = this.data;
    const where = sources.length > 1 && (row === null ? "all ranks" : sourceName(...sources[row]));
    const title = [`step ${step.step}`, where, step.phase, step.remark];
    return [title.filter(Boolean).join(", "), duration(wall),
      ...parts.map((ns, part) => ns > 0 && `${STEP_FIGURES[part + 1][1]}: ${duration(ns)}, ${percent(ns, whole)}`)];
  }
}

class StepBars extends StepColumns {
  /** A step that compiles, or a prefill among decodes, must not flatten the other bars. */
  constructor(data) {
    super(data);
    const walls = data.steps.map((step) => overallCell(step)[1]).sort((a, b) => b - a);
    this.most = Math.max(1, walls.find((wall) => wall <= TALLEST_IN_MEDIANS * walls[walls.length >> 1]));
    this.most = Math.min(1.3 * this.most, walls[0] || 1);
    this.isBroken = walls[0] > this.most;
  }

  height() {
    return 170;
  }

  /** Steps that overlap are busy for longer than they last, so the parts are scaled to the step's time. */
  paintBar(surface, step, column, y) {
    const [, wall, ...parts] = overallCell(step), top = Math.min(wall, this.most);
    const scale = top / parts.reduce((sum, ns) => sum + ns);
    const gap = this.pitch > 4 ? Math.max(1, this.pitch / 6) : 0, middle = this.x(column + 0.5);
    let below = 0;
    parts.forEach((ns, part) => {
      surface.box(STEP_FIGURES[part + 1][0], this.x(column) + gap / 2, y(below + ns * scale), this.pitch - gap,
        y(below) - y(below + ns * scale), step.remark === "partial" ? 0.45 : 1);
      below += ns * scale;
    });
    if (wall > top) surface.line("page", [[this.x(column), y(top) + 16], [this.x(column + 1), y(top) + 10]], 3);
    if (this.pitch > 56) surface.text(step.remark === "outlier" ? "bad" : "ink", duration(wall), middle, 7, "center");
    else if (step.remark === "outlier") surface.text("bad", "▾", middle, y(top) - 6, "center");
  }

  paint(surface) {
    const {steps, median} = this.data, {most} = this;
    const y = (ns) => 18 + (surface.height - 38) * (1 - ns / most), marks = ticks(0, most, 4);
    this.layOut(surface);
    for (const ns of marks) {
      surface.box("line", GRID_LEFT, y(ns), steps.length * this.pitch, 1);
      surface.text("faint", tickTime(ns, marks), GRID_LEFT - 6, y(ns), "right");
    }
    steps.forEach((step, column) => this.paintBar(surface, step, column, y));
    if (median)
      surface.line("faint", [[GRID_LEFT, y(median)], [this.x(steps.length), y(median)]], 1, [4, 4]);
    this.paintNumbers(surface);
  }

  describe(x) {
    return this.stepAt(x) && this.facts(this.stepAt(x), overallCell(this.stepAt(x)));
  }
}

/** Colour is how far a rank is above the median of the ranks, in that step. */
class HeatMap extends StepColumns {
  constructor(data, scale) {
    super(data);
    Object.assign(this, {scale, figure: 2, rowHeight: clamp(Math.floor(340 / data.sources.length), 2, 20)});
  }

  height() {
    return this.data.sources.length * this.rowHeight + 24;
  }

  excesses(step) {
    const values = step.cells.map((cell) => cell[this.figure]).sort((a, b) => a - b);
    return step.cells.map((cell) => cell[this.figure] - values[(values.length - 1) >> 1]);
  }

  paint(surface) {
    const {steps, median} = this.data, {rowHeight} = this, excesses = steps.map((step) => this.excesses(step));
    /* Noise stays pale: full colour takes a twentieth of a step at least. */
    const full = Math.max(1, median / 20, ...excesses.map((column) => Math.max(...column)));
    this.layOut(surface);
    steps.forEach((step, column) => step.cells.forEach(([row], index) => {
      const cell = [this.x(column), 4 + row * rowHeight, this.pitch - (this.pitch > 6), rowHeight - (rowHeight > 4)];
      surface.box("idle", ...cell);
      surface.box("heat", ...cell, Math.max(0, excesses[column][index]) / full);
    }));
    this.paintRanks(surface, excesses);
    this.paintNumbers(surface);
    this.scale.textContent = `Colour is the time above the median rank of that step. Full colour: ${duration(full)}.`;
  }

  /** Where not all have room for a name, the hottest still gets its own. */
  paintRanks(surface, excesses) {
    const {steps, sources} = this.data, totals = sources.map(() => 0), every = Math.ceil(14 / this.rowHeight);
    steps.forEach((step, column) => step.cells.forEach(([row], index) => totals[row] += excesses[column][index]));
    const hottest = totals.indexOf(Math.max(...totals));
    sources.forEach((source, row) => {
      const y = 5 + (row + 0.5) * this.rowHeight;
      if (row === hottest || (row % every === 0 && Math.abs(row - hottest) >= every))
        surface.text(row === hottest ? "ink" : "faint", sourceName(...source), GRID_LEFT - 6, y, "right");
    });
  }

  describe(x, y) {
    const step = this.stepAt(x), row = Math.floor((y - 4) / this.rowHeight);
    const cell = step && step.cells.find(([own]) => own === row);
    return cell && this.facts(step, cell);
  }
}

function heatMap(figure, data) {
  const scale = note(), frame = element("div"), chart = new HeatMap(data, scale);
  const surface = new Surface(frame, "Heat map of ranks by steps", chart);
  const offered = figuresIn(data), figures = choice(offered.map(([, title]) => title), (chosen) => {
    chart.figure = offered[chosen][2];
    surface.paint();
  }, 1);
  surface.walkWithKeys(() => [data.steps.length, data.sources.length],
    (column, row) => [chart.x(column + 0.5), 4 + (row + 0.5) * chart.rowHeight]);
  figure.append(element("h3", {}, "Ranks by steps"), figures, frame, scale);
  if (data.sourceCount > data.sources.length)
    figure.append(note(`Of ${data.sourceCount} ranks, the ${data.sources.length} that compute most are shown.`));
  surface.paint();
}

function stepsChart(figure, data) {
  if (data.isOnHost) STEP_FIGURES.find(([, title]) => title === "idle")[1] = "outside the operators";
  const chart = new StepBars(data), surface = new Surface(figure, "The time of each step", chart);
  surface.walkWithKeys(() => [data.steps.length, 1], (column) => [chart.x(column + 0.5), 40]);
  figure.append(legend(figuresIn(data).slice(1)), note(
    data.stride > 1 ? `Each bar is the slowest of ${data.stride} steps. ` : "",
    data.sources.length > 1 ? "A bar is as tall as its slowest rank, and split by the mean of all. " : "",
    chart.isBroken ? "A broken bar is taller than the axis, and split in proportion. " : "",
    data.steps.some((step) => step.remark === "partial") ? "Pale steps are partial. " : "",
    "The dashed line is the median. Click a step to see it in the timeline."));
  surface.paint();
  if (data.sources.length > 1) heatMap(figure, data);
}
