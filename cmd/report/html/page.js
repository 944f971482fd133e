/* Brings the page to life: its tabs, its index and its charts. */
/* global element, choice, fitTables, flameChart, rooflineChart, stepsChart, memoryChart, timelineChart */
"use strict";

const CHARTS = {
  flame: flameChart, roofline: rooflineChart, steps: stepsChart, memory: memoryChart, timeline: timelineChart,
};

/** Shows one of a section's panes at a time. Their headings become the tabs. */
function makeTabs(section) {
  const panes = [...section.querySelectorAll(".pane")], headings = panes.map((pane) => pane.querySelector("h3"));
  if (panes.length > 1) {
    panes[0].before(choice(headings.map((heading) => heading.textContent), (chosen) => {
      panes.forEach((pane, index) => pane.hidden = index !== chosen);
      if (document.readyState !== "loading") fitTables();
    }));
  }
  for (const heading of headings) heading.remove();
}

function makeIndex(headings) {
  const links = headings.map((heading) => element("a", {href: `#${heading.id}`}, heading.textContent));
  if (links.length > 2) document.querySelector(".headline").after(element("nav", {}, ...links));
}

document.querySelectorAll("section").forEach(makeTabs);
makeIndex([...document.querySelectorAll("h2")]);
for (const figure of document.querySelectorAll("figure"))
  CHARTS[figure.className](figure, JSON.parse(figure.firstChild.textContent));
