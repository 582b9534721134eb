// What every script shares. Users' text only ever becomes text nodes.
"use strict";

const SIDES = ["subject", "object"];

const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

/** Looks up a name that a user may have chosen, such as "constructor". */
const own = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);

/** Shows a line at the foot of the window for a while. */
function say(...parts) {
  const line = element("p", {}, ...parts);
  document.getElementById("toast").replaceChildren(line);
  setTimeout(() => line.remove(), line.querySelector("button") ? 20_000 : 6_000);
}

const revealing = new WeakMap();

/**
 * Scrolls its card alone: scrollIntoView would move the page from under the pointer too. In a long text, sections take
 * their true height only once they are near, so this goes on until the target has stayed in view for some frames.
 */
function reveal(target, calm = 0) {
  const scroller = target.closest(".scroller");
  cancelAnimationFrame(revealing.get(scroller));
  (function look(left, tries) {
    if (!target.isConnected) return;
    const box = target.getBoundingClientRect(), frame = scroller.getBoundingClientRect(), before = scroller.scrollTop;
    if (box.top < frame.top + 32 || box.bottom > frame.bottom) scroller.scrollTop += box.top - frame.top - frame.height / 3;
    if (box.left < frame.left || box.right > frame.right) target.closest(".grid")?.scrollBy(box.left - frame.left - frame.width / 3, 0);
    const next = scroller.scrollTop === before ? left - 1 : calm;
    if (next > 0 && tries > 0) revealing.set(scroller, requestAnimationFrame(() => look(next, tries - 1)));
  })(calm, 40);
}
