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
