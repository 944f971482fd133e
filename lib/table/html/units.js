/* Numbers for people, spelt as the tables spell them. */
/* exported duration, exactTime, bytes, percent, counted, ticks, tickTime, clamp */
"use strict";

const TIME_UNITS = ["ns", "us", "ms", "s"];

function scaled(value, units) {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= 999.5; unit++) value /= 1000;
  const size = Math.abs(value);
  return `${value.toFixed(!unit || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

function duration(ns) {
  return scaled(ns, TIME_UNITS);
}

function bytes(count) {
  return scaled(count, ["B", "kB", "MB", "GB", "TB", "PB"]);
}

function timeUnit(ns) {
  return clamp(Math.floor(Math.log10(Math.abs(ns)) / 3), 0, TIME_UNITS.length - 1);
}

/** To the nanosecond, as an option takes it. */
function exactTime(ns) {
  const unit = timeUnit(ns), text = (ns / 1000 ** unit).toFixed(3 * unit);
  return (unit ? text.replace(/\.?0+$/, "") : text) + TIME_UNITS[unit];
}

/** One of the `marks` that ticks() gave, with the digits that tell it from the next. */
function tickTime(ns, marks) {
  const unit = timeUnit(marks[marks.length - 1] / 5);
  const digits = clamp(3 * unit - Math.floor(Math.log10(marks.step) + 1e-9), 0, 9);
  return `${(ns / 1000 ** unit).toFixed(digits)} ${TIME_UNITS[unit]}`;
}

function percent(part, whole = 100) {
  return `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** At most about `most` round whole numbers between two others. */
function ticks(from, to, most) {
  const least = Math.max(1, (to - from) / Math.max(most, 1)), power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= least);
  const first = Math.ceil(from / step), count = Math.floor(to / step) - first + 1;
  return Object.assign(Array.from({length: clamp(count, 0, 99)}, (_, index) => (first + index) * step), {step});
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
