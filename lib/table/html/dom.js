/* Elements, and the one tooltip. Text only ever becomes a text node. */
/* exported element, button, note, legend, choice, showTip, hideTip */
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(text, onclick, title = "") {
  return element("button", {type: "button", onclick, title}, text);
}

function note(...children) {
  return element("p", {className: "note"}, ...children);
}

/** From pairs of a colour's name and its meaning. */
function legend(entries) {
  const entry = ([colour, text]) => element("span", {}, element("i", {style: `background: var(--${colour})`}), text);
  return element("p", {className: "legend"}, ...entries.map(entry));
}

/** Buttons of which one is pressed. `onchoose` gets its index, also for the one pressed at the start. */
function choice(titles, onchoose, first = 0) {
  const buttons = titles.map((title, index) => button(title, () => choose(index)));
  function choose(chosen) {
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", index === chosen));
    onchoose(chosen);
  }
  choose(first);
  return element("div", {className: "choice"}, ...buttons);
}

const tip = document.body.appendChild(element("div", {className: "tip", role: "status", hidden: true}));

/** Near a point of the window. The first line is a name, which may break after its punctuation. */
function showTip(x, y, [title, ...lines]) {
  const words = title.match(/[^_:/,<(]*[_:/,<(]*/g).flatMap((word) => [word, element("wbr")]);
  tip.replaceChildren(element("b", {}, ...words), ...lines.filter(Boolean).map((line) => element("div", {}, line)));
  Object.assign(tip, {hidden: false, style: "left: 0; top: 0"});
  const room = document.documentElement.clientWidth - tip.offsetWidth - 6;
  const fitsBelow = y + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(6, Math.min(x + 12, room))}px`;
  tip.style.top = `${fitsBelow ? y + 18 : Math.max(0, y - 12 - tip.offsetHeight)}px`;
}

function hideTip() {
  tip.hidden = true;
}

addEventListener("scroll", hideTip);
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
