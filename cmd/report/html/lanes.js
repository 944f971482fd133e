/* The timeline's data as lanes: a strip for the path and for each device, and slices under them. */
/* exported CAUSES, HOST_KINDS, ROOMY_UP_TO, laneGroups, stripShares, firstEndingAfter, sourceName */
"use strict";

/* A colour and a meaning, in the order of causes.h. */
const CAUSES = [["c0", "compute"], ["c1", "communication"], ["c2", "memory"],
  ["host", "host"], ["launch", "launch"], ["profiler", "profiler"], ["unknown", "unknown"]];
const HOST_KINDS = [["op", "operator or module"], ["call", "call"], ["wait", "wait"], ["range", "range"],
  ["frame", "Python frame"]];
const PLAIN_FRAME = 4, FILLS_FROM = 0.9;

const LEVEL_ZERO = "?".charCodeAt(0), LEVELS = 28, ROOMY_UP_TO = 8;
const MOST_LANES = {work: 8, host: 5}, MOST_DEPTH = {work: 4, host: 64, path: 1};

function sourceName(source, rank) {
  return rank === null ? `src ${source}` : `rank ${rank}`;
}

/** The mean share of each part over some bins of a strip. Each share includes those before it. */
function stripShares({strip, parts}, first, last) {
  const shares = new Array(parts).fill(0);
  for (let bin = first; bin <= last && bin * parts < strip.length; bin++)
    for (let part = 0; part < parts; part++)
      shares[part] += (strip.charCodeAt(bin * parts + part) - LEVEL_ZERO) / LEVELS / (last - first + 1);
  return shares;
}

/** An index into a row of slices. `reach` is the latest end up to a slice. */
function firstEndingAfter(row, time) {
  let low = 0;
  for (let high = row.length; low < high;) {
    const middle = (low + high) >> 1;
    if (row[middle].reach < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function outermostFirst(a, b) {
  return a.from - b.from || b.to - a.to;
}

/** Puts each slice in the first row that is free. Those that lie too deep share the last. */
function stack(slices, layer) {
  const rows = [], reachOf = (row) => row[row.length - 1].reach;
  for (const slice of slices.sort(outermostFirst)) {
    let depth = rows.findIndex((row) => reachOf(row) <= slice.from);
    if (depth < 0 && rows.length < MOST_DEPTH[layer]) depth = rows.push([]) - 1;
    const row = rows[depth < 0 ? rows.length - 1 : depth];
    slice.reach = row.length ? Math.max(reachOf(row), slice.to) : slice.to;
    row.push(slice);
  }
  return rows;
}

/**
 * A frame that only wraps tells nothing: it lasts for all of the timeline, or one scope fills it, or
 * it fills a scope that stays, as `forward` does its module.
 */
function withoutWrappers(slices, data) {
  const open = [], fills = (inner, outer) => inner.to - inner.from >= FILLS_FROM * (outer.to - outer.from);
  for (const slice of slices.sort(outermostFirst)) {
    while (open.length && open[open.length - 1].to < slice.to) open.pop();
    const outer = open[open.length - 1], fillsOuter = outer && fills(slice, outer);
    if (fillsOuter && outer.sort === PLAIN_FRAME) outer.wraps = true;
    slice.wraps = slice.sort === PLAIN_FRAME &&
      (fillsOuter && outer.sort !== PLAIN_FRAME || slice.from <= data.from && slice.to >= data.to);
    open.push(slice);
  }
  return slices.filter((slice) => !slice.wraps);
}

/** "thread 7 (python)" is too long for the margin. */
function threadName(name = "") {
  return name.replace(/^thread (\d+) \((.+)\)$/, "$2 $1");
}

/** The lanes of one layer that have slices, busiest first. */
function tracksOf(data, layer) {
  const tracks = new Map();
  for (const [lane, from, length, name, sort, lead, op] of data.layers[layer].slices) {
    const [source, rank, place, track, title] = data.lanes[lane];
    if (!tracks.has(lane))
      tracks.set(lane, {source, rank, place, track, title: threadName(data.names[title]), slices: []});
    tracks.get(lane).slices.push({layer, from, to: from + length, name: data.names[name] || "", shade: name,
      sort: sort >> 1, isCritical: sort & 1, launch: from - lead, op: data.names[op], source, rank});
  }
  if (layer === "host") tracks.forEach((track) => track.slices = withoutWrappers(track.slices, data));
  return [...tracks.values()].filter((track) => track.slices.length).sort((a, b) => b.slices.length - a.slices.length);
}

function sliceLanes(tracks, layer) {
  const lane = (label, slices) => ({type: "slices", layer, label, rows: stack(slices, layer)});
  const labelOf = ({title, track}) => title || [layer === "work" ? "stream" : "thread", track].join(" ");
  const rest = tracks.slice(MOST_LANES[layer]);
  return [...tracks.slice(0, MOST_LANES[layer]).map((track) => lane(labelOf(track), track.slices)),
    ...rest.length ? [lane(`${rest.length} more`, rest.flatMap((track) => track.slices))] : []];
}

/** Groups of a head and the lanes that open under it. The first device of the data starts open, with its host. */
function laneGroups(data) {
  const work = tracksOf(data, "work"), host = tracksOf(data, "host"), groups = [];
  const inOrder = (all) => [...all].sort((a, b) => a.rank - b.rank || a.source - b.source || a.device - b.device);
  const devices = inOrder(data.devices), [first] = [...data.devices, ...host];
  /* Below many strips, the open lanes would lie a screen away from the ruler and the path. */
  const listed = devices.length > ROOMY_UP_TO ? [first, ...devices] : devices.length ? devices : inOrder(host);
  const sources = [...new Set(listed.map((each) => each.source))];
  if (data.path) {
    const slices = tracksOf(data, "path").flatMap((track) => track.slices);
    groups.push({type: "strip", label: "critical path", strip: data.path, parts: CAUSES.length, isOpen: true,
      lanes: slices.length ? [{type: "slices", layer: "path", label: "", rows: stack(slices, "path")}] : []});
  }
  for (const source of sources) {
    const threads = host.filter((track) => track.source === source);
    for (const device of devices.filter((each) => each.source === source)) {
      const streams = work.filter((track) => track.source === source && track.place === device.device);
      const isOpen = device === first || devices.length <= 2;
      groups.push({...device, type: "strip", parts: 3, isOpen, lanes: sliceLanes(streams, "work")});
    }
    if (threads.length && (sources.length <= ROOMY_UP_TO || source === first.source))
      groups.push({type: "title", isOpen: source === first.source, lanes: sliceLanes(threads, "host"),
        label: sources.length > 1 ? `${sourceName(source, threads[0].rank)} host` : "host"});
  }
  return groups;
}
