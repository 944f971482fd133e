"use strict";

/** Numbers carry their exact value in data-v. @param {HTMLTableCellElement} cell */
function sortKey(cell) {
  return cell.classList.contains("num") ? Number(cell.dataset.v ?? -Infinity) : cell.textContent;
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const was = heading.getAttribute("aria-sort");
  const descending = was ? was === "ascending" : heading.classList.contains("num");
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows].sort((a, b) => {
    const x = sortKey(a.cells[heading.cellIndex]), y = sortKey(b.cells[heading.cellIndex]);
    const order = typeof x === "number" ? Math.sign(x - y) || 0 : x.localeCompare(y, "en", {numeric: true});
    return descending ? -order : order;
  });
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  body.append(...rows);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}

/** @param {HTMLTableElement} table @param {number} index @param {boolean} hidden */
function hideColumn(table, index, hidden) {
  for (const row of table.rows) row.cells[index].hidden = hidden;
}

/**
 * Hides the columns that matter least until the table fits, and offers them back.
 * @param {HTMLTableElement} table
 */
function fit(table) {
  const frame = table.parentElement, headings = [...table.rows[0].cells];
  const button = frame.querySelector(".more") ?? frame.appendChild(document.createElement("button"));
  const showAll = () => {
    for (const heading of headings) hideColumn(table, heading.cellIndex, false);
    button.hidden = true;
  };
  showAll();
  const spare = headings.filter((h) => h.dataset.rank > 0 || (h.cellIndex > 1 && !h.matches(".name, .prose")));
  spare.sort((a, b) => a.dataset.rank - b.dataset.rank);
  while (spare.length && frame.scrollWidth > frame.clientWidth) {
    hideColumn(table, spare.pop().cellIndex, true);
    button.hidden = false;
  }
  Object.assign(button, {className: "more", textContent: "Show all columns", onclick: showAll});
}

let fittedWidth;
function fitTables() {
  if (fittedWidth !== innerWidth) document.querySelectorAll("table").forEach(fit);
  fittedWidth = innerWidth;
}
addEventListener("resize", fitTables);
fitTables();
