// Ties the text, the table and the graph together: choosing a triple in one lights it in the others.
"use strict";

document.documentElement.classList.add("script");

/** Brings a `.findings` element to life, and returns a function that releases it. */
function showFindings(root) {
  const table = root.querySelector(".triples table");
  if (!table) return () => {};
  const rows = [...table.tBodies];
  const passages = [...root.querySelectorAll(".passage")];
  const filter = root.querySelector(".filter select");
  let chosen = null;

  const covers = (row, part, piece) => {
    const [start, end] = row.dataset[part].split(" ").map(Number);
    return start <= Number(piece.dataset.start) && Number(piece.dataset.start) < end;
  };
  const isArgument = (row, piece) => covers(row, "subject", piece) || covers(row, "object", piece);

  // Scrolls the card alone. scrollIntoView would move the page from under the pointer too.
  function reveal(element, frames = 4) {
    const scroller = element.closest(".scroller");
    const box = element.getBoundingClientRect(), frame = scroller.getBoundingClientRect();
    if (box.top < frame.top + 32 || box.bottom > frame.bottom) scroller.scrollTop += box.top - frame.top - frame.height / 3;
    // In a long text, blocks take their true height only once they are in view.
    if (frames > 0) requestAnimationFrame(() => element.isConnected && reveal(element, frames - 1));
  }

  // Only the chosen row's link is a tab stop, so that one Tab leaves a table of any length.
  function mark(row, on) {
    row.classList.toggle("chosen", on);
    row.querySelector("input").checked = on;
    row.querySelector("a")?.setAttribute("tabindex", on ? "0" : "-1");
  }

  function choose(row) {
    if (chosen) mark(chosen, false);
    for (const piece of root.querySelectorAll(".evidence, .argument")) piece.classList.remove("evidence", "argument");
    chosen = row;
    graph.light(row?.dataset.edge);
    if (!row) return;
    mark(row, true);
    let last = null;
    for (const piece of passages[row.dataset.passage].querySelectorAll("span")) {
      if (covers(row, "evidence", piece)) piece.classList.add("evidence");
      if (isArgument(row, piece)) (last = piece).classList.add("argument");
    }
    if (last) reveal(last);
    reveal(row);
  }

  // An edge or a name may belong to several triples, and each click moves on to the next.
  function chooseNext(belongs) {
    const found = rows.filter((row) => !row.hidden && belongs(row));
    choose(found[(found.indexOf(chosen) + 1) % found.length] ?? null);
  }

  const graph = drawGraph(root, (edge) => chooseNext((row) => row.dataset.edge === edge));
  for (const row of rows) mark(row, false);

  table.addEventListener("click", (event) => {
    const row = event.target.closest("tbody");
    if (!row) return;
    choose(row);
    if (!event.target.closest("a")) row.querySelector("input").focus({ preventScroll: true });
  });
  table.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
  root.querySelector(".source").addEventListener("click", ({ target }) => {
    if (!target.matches(".mention")) return;
    const passage = String(passages.indexOf(target.closest(".passage")));
    chooseNext((row) => row.dataset.passage === passage && isArgument(row, target));
  });
  filter.addEventListener("change", () => {
    choose(null);
    for (const row of rows) row.hidden = filter.value !== "" && row.dataset.relation !== filter.value;
    graph.show(filter.value);
  });
  return graph.release;
}

let releaseFindings = () => {};
document.addEventListener("DOMContentLoaded", () => {
  const root = document.querySelector(".findings");
  if (root) releaseFindings = showFindings(root);
});
