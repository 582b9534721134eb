// The table of triples, a page at a time, so that its length costs nothing.
"use strict";

const PAGE = 50;
const QUOTED = 60; // characters of evidence that stay on each side of an end
const STATES = { candidate: "候选", removed: "已删除" };

/** The evidence with both ends marked, and what lies far from them left out. */
function quotation({ subject, object, evidence }) {
  const characters = [...evidence.text], parts = [];
  const shorten = (from, to) => {
    const between = characters.slice(from, to);
    return (between.length > 2 * QUOTED + 9 ? [...between.slice(0, QUOTED), " …… ", ...between.slice(-QUOTED)] : between).join("");
  };
  let at = 0;
  for (const end of [subject, object].sort((a, b) => a.start - b.start)) {
    const from = end.start - evidence.start, to = end.end - evidence.start;
    if (from < at || to > characters.length || from === to) continue;
    parts.push(shorten(at, from), element("mark", {}, characters.slice(from, to).join("")));
    at = to;
  }
  return [...parts, shorten(at)];
}

class TripleTable {
  #rows = [];
  #page = 0;
  #drawn = new Map();

  /** `data` has the wording and the colours. */
  constructor(card, data) {
    Object.assign(this, { card, data, table: card.querySelector(".rows"), pages: card.querySelector(".pages") });
    this.template = card.querySelector(":scope > template").content.firstElementChild;
    this.pages.addEventListener("click", ({ target }) => target.dataset.step && this.#turnTo(this.#page + Number(target.dataset.step)));
  }

  rowAt(target) {
    const body = target.closest("tbody");
    return [...this.#drawn].find(([, drawn]) => drawn === body)?.[0];
  }

  /** Stays on its page unless `afresh`. */
  show(rows, afresh) {
    this.#rows = rows;
    this.#turnTo(afresh ? 0 : this.#page, afresh);
  }

  mark(row) {
    const page = Math.floor(this.#rows.indexOf(row) / PAGE);
    if (page >= 0 && page !== this.#page) this.#turnTo(page);
    for (const [own, body] of this.#drawn) {
      if (own !== row && !body.classList.contains("chosen")) continue;
      body.querySelector("input").checked = body.classList.toggle("chosen", own === row);
      // Only the chosen row's link is a tab stop, so that one Tab leaves a table of any length.
      body.querySelector("a")?.setAttribute("tabindex", own === row ? "0" : "-1");
    }
    if (this.#drawn.has(row)) reveal(this.#drawn.get(row));
  }

  focus() {
    (this.table.querySelector(".chosen input") ?? this.table.querySelector("input") ?? this.card.closest(".findings").querySelector("h2")).focus({ preventScroll: true });
  }

  #turnTo(page, toTop = true) {
    const rows = this.#rows, last = Math.max(0, Math.ceil(rows.length / PAGE) - 1);
    const first = (this.#page = Math.min(page, last)) * PAGE;
    this.#drawn = new Map(rows.slice(first, first + PAGE).map((row) => [row, this.#draw(row)]));
    this.table.replaceChildren(this.table.tHead, ...this.#drawn.values());
    this.card.querySelector(".none").hidden = rows.length > 0;
    const [back, range, on] = this.pages.children;
    this.pages.hidden = last === 0;
    range.textContent = `第 ${first + 1}–${first + this.#drawn.size} 条，共 ${rows.length} 条`;
    [back.disabled, on.disabled] = [this.#page === 0, this.#page === last];
    if (toTop) this.table.parentElement.scrollTop = 0;
  }

  #draw(row) {
    const { triple } = row, { data } = this, body = this.template.cloneNode(true);
    body.dataset.state = row.state;
    body.querySelector("input").ariaLabel = titleOf(triple);
    const small = (text, className = "") => element("small", { className }, text);
    body.querySelectorAll(".entity").forEach((chip, index) => {
      const end = triple[SIDES[index]], node = row.nodes[index];
      // A declared alias is the same node as its subject.
      const name = row.nodes[0] === row.nodes[1] ? end.name : node.name;
      Object.assign(chip, { textContent: name, title: node.type, className: `entity colour-${own(data.colours, node.type) ?? 6}` });
      if (end.name !== name) chip.after(small(`原文：${end.name}`));
    });
    body.querySelector("b").textContent = triple.relation;
    const badges = [STATES[row.state], triple.corrected && !row.state && "已修正", row.nameless && "不进图谱"].filter(Boolean);
    body.querySelector(".relation").append(...notesOf(triple, data.qualifiers).map((note) => small(note)), ...badges.map((badge) => small(badge, "badge")));
    body.querySelector(".score").textContent = triple.score.toFixed(2);
    const { place, context = [] } = triple.evidence;
    const where = [data.documents.length > 1 && data.documents[row.passage].title, place && (own(data.places, place) ?? place)].filter(Boolean);
    const above = context.map(({ kind, text }) => small(`${own(data.contexts, kind) ?? kind}：${text.slice(0, 2 * QUOTED)}`));
    body.querySelector(".quote td").append(...above, ...quotation(triple), where.length ? `（${where.join("，")}）` : "");
    return body;
  }
}
