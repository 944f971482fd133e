/* Tables that sort, filter, and fit their width. */
/* global element, button, counted, duration, bytes, percent */
"use strict";

const phone = matchMedia("(max-width: 700px)");
const FIRST_ROWS = phone.matches ? 8 : 12, FILTERED_FROM_ROWS = 5, PHONE_COLUMN = 72;

function sortBy(table, heading) {
  const was = heading.getAttribute("aria-sort"), isNumber = heading.classList.contains("num");
  const descending = was ? was === "ascending" : isNumber;
  const keyOf = (cell) => isNumber ? Number(cell.dataset.v || -Infinity) : cell.textContent;
  const compare = isNumber ? (x, y) => Math.sign(x - y) || 0 : new Intl.Collator("en", {numeric: true}).compare;
  const keyed = [...table.tBodies[0].rows].map((row) => [keyOf(row.cells[heading.cellIndex]), row]);
  keyed.sort(([x], [y]) => descending ? compare(y, x) : compare(x, y));
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  table.tBodies[0].append(...keyed.map(([, row]) => row));
}

function showColumns(table, isHidden) {
  for (const row of table.rows)
    for (const cell of row.cells) cell.hidden = isHidden(cell.cellIndex);
}

/** The columns that must go for the table to fit: those that matter least. */
function columnsToDrop(table) {
  const headings = [...table.rows[0].cells], room = table.parentElement.clientWidth;
  const ownsLine = (heading) => heading.matches(".name, .prose");
  const widthOf = (heading) => !phone.matches ? heading.offsetWidth : ownsLine(heading) ? 0 : PHONE_COLUMN;
  const spare = headings.filter((heading) => heading.dataset.rank > 0 || (heading.cellIndex > 1 && !ownsLine(heading)));
  const dropped = new Set();
  spare.sort((a, b) => a.dataset.rank - b.dataset.rank);
  for (let width = headings.reduce((sum, heading) => sum + widthOf(heading), 0); width > room + 8 && spare.length;) {
    const heading = spare.pop();
    dropped.add(heading.cellIndex);
    width -= widthOf(heading);
  }
  return dropped;
}

/** Gives a function that fits the table, if its width has changed. */
function fitter(table, more) {
  let fittedWidth = 0;
  more.onclick = () => {
    showColumns(table, () => false);
    table.classList.add("wide");
    more.hidden = true;
  };
  return () => {
    if (fittedWidth === table.parentElement.clientWidth || !table.parentElement.clientWidth) return;
    fittedWidth = table.parentElement.clientWidth;
    table.classList.remove("wide");
    showColumns(table, () => false);
    const dropped = columnsToDrop(table);
    showColumns(table, (index) => dropped.has(index));
    more.hidden = !dropped.size;
  };
}

function fillWithSum(cell, heading, rows) {
  const spell = {ns: duration, bytes, percent, count: (count) => count.toLocaleString("en")}[heading.dataset.sum];
  const values = rows.map((row) => row.cells[heading.cellIndex].dataset.v).filter(Boolean);
  const sum = values.reduce((total, value) => total + Number(value), 0);
  cell.textContent = spell && values.length ? ("signed" in heading.dataset && sum > 0 ? "+" : "") + spell(sum) : "";
}

/** Gives a function that sums hidden rows in a row for the rest, with those that the page does not have. */
function restSummer(table) {
  const headings = [...table.rows[0].cells], foot = table.createTFoot();
  const countOf = (row) => Number((row.textContent.match(/\((\d+) more\)/) || [])[1]);
  const lacking = [...foot.rows].filter(countOf), rest = foot.insertRow(0);
  const labelled = headings.find((heading) => heading.matches(".name[data-rank='0']")) || headings[0];
  rest.append(...headings.map((heading) => element("td", {className: `${heading.className} dim`})));
  return (hidden, isFiltered) => {
    for (const row of foot.rows)
      row.hidden = isFiltered || (row === rest ? !hidden.length : hidden.length > 0 && lacking.includes(row));
    headings.forEach((heading, at) => fillWithSum(rest.cells[at], heading, [...hidden, ...lacking]));
    rest.cells[labelled.cellIndex].textContent = `(${hidden.length + (lacking.map(countOf)[0] || 0)} more)`;
  };
}

/** Gives a function that shows the first rows that hold every word of the filter. */
function rowShower(table, filter, more, status) {
  let most = FIRST_ROWS;
  const sumRest = restSummer(table);
  const textOf = (row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
  function show() {
    const words = filter.value.toLowerCase().split(" ").filter(Boolean), rows = [...table.tBodies[0].rows];
    let found = 0;
    for (const row of rows) row.hidden = !words.every((word) => textOf(row).includes(word)) || ++found > most;
    sumRest(rows.filter((row) => row.hidden), words.length > 0);
    Object.assign(more, {hidden: found <= most, textContent: `Show ${counted(found - most, "more row")}`});
    status.textContent = words.length ? `${found} of the ${counted(rows.length, "row")} on this page` : "";
  }
  filter.oninput = show;
  more.onclick = () => {
    most = Infinity;
    show();
  };
  return show;
}

/** Gives a function to call when the table's width may have changed. */
function enliven(table) {
  const filter = element("input", {type: "search", placeholder: "Filter", ariaLabel: "Filter the rows"});
  const status = element("span", {role: "status"}), moreRows = button(""), moreColumns = button("Show all columns");
  const showRows = rowShower(table, filter, moreRows, status);
  if (table.tBodies[0].rows.length >= FILTERED_FROM_ROWS && table.querySelector("th.name"))
    table.parentElement.before(element("div", {className: "tools filter"}, status, filter));
  table.parentElement.after(element("div", {className: "more"}, moreRows, moreColumns));
  for (const heading of table.rows[0].cells) {
    heading.tabIndex = 0;
    heading.onkeydown = (event) => event.key === "Enter" && heading.click();
    heading.onclick = () => {
      sortBy(table, heading);
      showRows();
    };
  }
  table.onpointerover = ({target}) => {
    if (target.matches("td.name, summary") && target.scrollWidth > target.clientWidth) target.title = target.innerText;
  };
  showRows();
  return fitter(table, moreColumns);
}

const fitters = [...document.querySelectorAll("table")].map(enliven);

function fitTables() {
  for (const fit of fitters) fit();
}

addEventListener("DOMContentLoaded", fitTables);
addEventListener("resize", fitTables);
addEventListener("toggle", fitTables, true);
