/* The timeline's controls: zooming, panning and selecting, by pointer and by key. */
/* global element, button, note, legend, hideTip, Surface, LaneChart, CAUSES, HOST_KINDS, selectionPanel */
/* global duration, counted, clamp, stripShares */
/* exported timelineChart */
"use strict";

const SHORTEST_VIEW_NS = 50, DRAG_PIXELS = 4;
const TIMELINE_KEYS = "Timeline. Plus and minus zoom, the arrows pan, Enter selects the view, Space opens all lanes.";

class Timeline {
  constructor(frame, data) {
    this.data = data;
    this.chart = new LaneChart(data);
    this.surface = new Surface(frame, TIMELINE_KEYS, this.chart);
    [this.panel, this.showSelection] = selectionPanel(data, (selection) => this.zoomAround(selection));
    const canvas = this.surface.canvas;
    canvas.onpointerdown = (event) => event.button === 0 && this.press(event);
    canvas.ondblclick = () => this.chart.selection && this.zoomAround(this.chart.selection);
    canvas.onkeydown = (event) => this.key(event);
    canvas.addEventListener("wheel", (event) => this.wheel(event), {passive: false});
  }

  get span() {
    return this.chart.to - this.chart.from;
  }

  show(from, span) {
    span = Math.min(Math.max(span, SHORTEST_VIEW_NS), this.data.to - this.data.from);
    from = clamp(from, this.data.from, this.data.to - span);
    Object.assign(this.chart, {from, to: from + span});
    hideTip();
    this.surface.paintSoon();
  }

  zoomAround({from, to}) {
    this.show(from - 0.02 * (to - from), 1.04 * (to - from));
  }

  zoom(factor, fixed = this.chart.from + this.span / 2) {
    factor = Math.max(factor, SHORTEST_VIEW_NS / this.span);
    this.show(fixed - (fixed - this.chart.from) * factor, this.span * factor);
  }

  pan(share) {
    this.show(this.chart.from + share * this.span, this.span);
  }

  select(selection) {
    this.chart.selection = selection;
    this.showSelection(selection);
    this.surface.paintSoon();
  }

  showStep({step, from, to}) {
    this.zoomAround({from, to});
    this.select(null);
    this.showSelection({step, from, to});
  }

  click(x, y) {
    const {chart} = this, lane = chart.laneAt(y) || {};
    const step = lane.type === "steps" && chart.stepAt(x), slice = lane.rows && chart.sliceAt(lane, x, y);
    if (lane.lanes && (x < chart.left || lane.type === "title")) {
      lane.isOpen = !lane.isOpen;
      this.surface.paintSoon();
    } else if (step) {
      this.select({step: step[0], from: step[1], to: step[2]});
    } else {
      this.select(slice ? {from: slice.from, to: slice.to, isOnHost: lane.layer === "host"} : null);
    }
  }

  /** A drag selects, or with Shift pans. */
  press(down) {
    const {chart, surface} = this, canvas = surface.canvas, [x, y] = surface.pointOf(down);
    const start = chart.timeAt(x), from = chart.from, isOnHost = (chart.laneAt(y) || {}).layer === "host";
    let isDrag = false;
    if (down.isTrusted) canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => {
      const [now] = surface.pointOf(move), end = chart.timeAt(now);
      if (!(isDrag = isDrag || Math.abs(now - x) > DRAG_PIXELS)) return;
      hideTip();
      if (down.shiftKey) this.show(from - (now - x) / chart.width * this.span, this.span);
      else this.select({from: Math.min(start, end), to: Math.max(start, end), isOnHost});
    };
    canvas.onpointerup = canvas.onpointercancel = (up) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      if (!isDrag && up.type === "pointerup") this.click(x, y);
    };
  }

  /** The plain wheel is left to scroll the page. A pinch comes as the wheel with Control. */
  wheel(event) {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), this.chart.timeAt(this.surface.pointOf(event)[0]));
    else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) this.pan(sideways / this.chart.width);
    else return;
    event.preventDefault();
  }

  toggleAll() {
    const isOpen = this.chart.groups.some((group) => group.lanes.length && !group.isOpen);
    for (const group of this.chart.groups) group.isOpen = isOpen;
    this.surface.paintSoon();
  }

  key(event) {
    const action = [
      [["+", "=", "w"], () => this.zoom(0.5)],
      [["-", "s"], () => this.zoom(2)],
      [["ArrowLeft", "a"], () => this.pan(-0.2)],
      [["ArrowRight", "d"], () => this.pan(0.2)],
      [["0", "Home"], () => this.zoom(1e30)],
      [["Enter"], () => this.select({from: this.chart.from, to: this.chart.to})],
      [["Escape"], () => this.select(null)],
      [[" "], () => this.toggleAll()],
    ].find(([keys]) => keys.includes(event.key));
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action[1]();
  }

  tools() {
    const search = element("input", {type: "search", placeholder: "Highlight", ariaLabel: "Highlight slices"});
    search.oninput = () => {
      this.chart.search = search.value.toLowerCase();
      this.surface.paintSoon();
    };
    return element("div", {className: "tools"}, button("Whole run", () => this.zoom(1e30)),
      ...this.data.foci.map((focus) => button(`${focus.title} (${focus.step})`, () => this.showStep(focus))),
      element("div", {className: "choice"},
        button("+", () => this.zoom(0.5), "Zoom in"), button("−", () => this.zoom(2), "Zoom out"),
        button("←", () => this.pan(-0.4), "Earlier"), button("→", () => this.pan(0.4), "Later")), search);
  }
}

/** What the page leaves out. */
function timelineLimits({layers, devices, deviceCount}) {
  const nouns = {work: "device event", host: "host event", path: "path segment"}, sentences = [];
  for (const [name, {slices, count, leftOut, longestLeftOut}] of Object.entries(layers))
    if (slices.length < count)
      sentences.push(`${slices.length.toLocaleString("en")} of ${counted(count, nouns[name])} are drawn${
        leftOut ? `; where there is detail, none left out is over ${duration(longestLeftOut)}` : ""}.`);
  if (sentences.length)
    sentences.push("The strips count everything. For all of a stretch, cut it out and report on that.");
  if (devices.length < deviceCount)
    sentences.push(`${devices.length} of ${counted(deviceCount, "device")} are shown.`);
  return sentences.join(" ");
}

function isDrawn(data, cause) {
  const strips = [...data.devices.map(({strip}) => ({strip, parts: 3})),
    {strip: data.path || "", parts: CAUSES.length}];
  return [data.layers.work, data.layers.path].some(({slices}) => slices.some((slice) => slice[4] >> 1 === cause)) ||
    strips.map((lane) => stripShares(lane, 0, lane.strip.length)).some((sums) => sums[cause] > (sums[cause - 1] || 0));
}

function timelineChart(figure, data) {
  const frame = element("div", {className: "lanes"}), timeline = new Timeline(frame, data);
  const hostKinds = HOST_KINDS.filter((_, kind) => data.layers.host.slices.some((slice) => slice[4] >> 1 === kind));
  const causes = [...CAUSES.filter((_, cause) => isDrawn(data, cause)),
    ...data.path ? [["critical", "on the path"]] : []];
  figure.append(timeline.tools(), frame, timeline.panel,
    legend([...causes, ["idle", "idle"], ...hostKinds]),
    note("Drag to select, and to get the command that cuts it out. Ctrl and the wheel, or W and S, zoom; ",
      "Shift and a drag, or A and D, pan. A click on a name opens its lanes."), note(timelineLimits(data)));
  addEventListener("showstep", ({detail}) => {
    timeline.showStep(detail);
    figure.parentElement.scrollIntoView();
  });
  timeline.surface.paint();
}
