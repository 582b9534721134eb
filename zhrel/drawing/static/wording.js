// How a triple is worded, and the small helpers that every script shares. Users' text only ever becomes text nodes.
"use strict";

const SIDES = ["subject", "object"];

const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

/** Looks up a name that a user may have chosen, such as "constructor". */
const own = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);

const titleOf = (triple) => `${triple.subject.name}-${triple.relation}-${triple.object.name}`;

/** 曾任职于, 曾任董事长 or 前配偶 for what has ended. */
function relationLabel({ relation, qualifiers, symmetric }) {
  if (qualifiers.former !== "true") return relation;
  return symmetric ? `前${relation}` : `曾任${relation.replace(/^任/, "")}`;
}

function notesOf({ qualifiers, symmetric }, names) {
  const ended = symmetric ? "关系已结束" : "曾任";
  return Object.entries(qualifiers).map(([name, value]) =>
    name === "former" && value === "true" ? ended : `${own(names, name) ?? name}：${value}`);
}

/** Shows a line at the foot of the window for a while. */
function say(...parts) {
  const line = element("p", {}, ...parts);
  document.getElementById("toast").replaceChildren(line);
  setTimeout(() => line.remove(), line.querySelector("button") ? 20_000 : 6_000);
}

/** Scrolls its card alone. scrollIntoView would move the page from under the pointer too. */
function reveal(target, frames = 3) {
  const scroller = target.closest(".scroller");
  const box = target.getBoundingClientRect(), frame = scroller.getBoundingClientRect();
  if (box.top < frame.top + 32 || box.bottom > frame.bottom) scroller.scrollTop += box.top - frame.top - frame.height / 3;
  // In a long text, sections take their true height only once they are in view.
  if (frames > 0) requestAnimationFrame(() => target.isConnected && reveal(target, frames - 1));
}
