// Ties the text, the table and the graph together: choosing a triple or an entity in one shows it in the others.
"use strict";

document.documentElement.classList.add("script");

/**
 * Brings a `.findings` element to life. A row is `{key, passage, triple, state}`, and only one with no state counts.
 * The element sends "shown" after each change, and "mention", which can be cancelled, when a name in the text is clicked.
 */
class Findings {
  rows = [];
  /** The rows that pass the filters. */
  shown = [];
  chosen = null;
  /** The chosen entity as `[passage, end]`, which outlasts its node. */
  #anchor = null;

  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.querySelector(":scope > script").textContent);
    this.filters = new Filters(root.querySelector(".filters"));
    this.text = new SourceText(root.querySelector(".source"));
    this.table = new TripleTable(root.querySelector(".triples"), this.data);
    this.graph = drawGraph(root.querySelector(".graph"), this.data.colours, (tapped) => this.#tap(tapped));
    this.#listen();
  }

  get entity() {
    return this.#anchor && this.nodeOf(...this.#anchor);
  }

  /** Shows other rows. The choice stays with its key. */
  update(rows, entities, chosenKey = this.chosen?.key) {
    const first = !this.nodes;
    Object.assign(this, { rows }, resolve(rows, entities));
    this.chosen = rows.find((row) => row.key === chosenKey) ?? null;
    this.filters.offerKinds(rows);
    this.#refresh({ changed: true, afresh: first });
  }

  choose(row) {
    this.chosen = row;
    this.#light();
    this.graph.show({ row, node: this.entity });
    if (row) this.#showPanes();
  }

  /** Gives all its triples, whatever the filters were. */
  chooseEntity(node, row = null) {
    const { filters } = this;
    filters.fields.entity.value = "";
    const afresh = filters.narrowing;
    filters.clear();
    this.#setEntity(node);
    this.chosen = row;
    this.#refresh({ changed: afresh, afresh, toTop: true, grow: true });
    if (node) this.#showPanes();
  }

  #setEntity(node) {
    const row = node && this.rows.find((one) => one.nodes.includes(node));
    this.#anchor = row ? [row.passage, row.triple[SIDES[row.nodes.indexOf(node)]]] : null;
  }

  #refresh({ changed, afresh, toTop = afresh, grow }) {
    const { entity, root } = this, passing = this.filters.apply(this.rows);
    const focused = this.table.table.contains(document.activeElement);
    this.shown = entity ? passing.filter((row) => row.nodes.includes(entity)) : passing;
    if (!this.shown.includes(this.chosen)) this.chosen = null;
    this.filters.offerEntities(this.nodes, entity);
    root.querySelector(".filters [type=reset]").hidden = !this.filters.narrowing;
    this.#summarise();
    this.table.show(this.shown, toTop);
    root.dispatchEvent(new Event("shown"));
    this.#light();
    this.graph.show({ rows: changed ? passing : null, afresh, row: this.chosen, node: entity, grow });
    if (focused) this.table.focus();
  }

  #light() {
    this.table.mark(this.chosen);
    this.text.light(this.chosen ?? (this.entity && this.shown[0]));
  }

  #summarise() {
    const { root, entity } = this, counting = (rows) => rows.filter((row) => !row.state);
    const all = counting(this.rows), shown = counting(this.shown);
    const nodes = new Set(shown.flatMap((row) => (row.edge ? row.nodes : []))), relations = new Set(shown.map((row) => row.triple.relation));
    root.classList.toggle("empty", all.length + this.shown.length === 0);
    root.querySelector("h2").textContent = all.length ? `找到 ${all.length} 条三元组` : "没有找到三元组";
    root.querySelector(".counts").textContent = all.length
      ? `${this.filters.narrowing ? `筛选出 ${shown.length} 条 · ` : ""}${nodes.size} 个实体 · ${relations.size} 种关系` : "";

    const nameless = shown.filter((row) => row.nameless).length, note = root.querySelector(".nameless");
    note.hidden = nameless === 0;
    note.textContent = `有 ${nameless} 条的一端是不知所指的代词。图谱和 CSV、Excel 等合并的格式不含它们，JSON Lines 和纯文本里有。`;

    const about = root.querySelector(".about");
    about.hidden = !entity;
    root.classList.toggle("by-entity", Boolean(entity));
    if (!entity) return;
    const others = [...entity.names].slice(1);
    Object.assign(about.querySelector(".entity"), { textContent: entity.name, className: `entity colour-${own(this.data.colours, entity.type) ?? 6}` });
    about.querySelector(".hint").textContent = `${entity.type} · ${entity.count} 条三元组${others.length ? ` · 又作 ${others.join("、")}` : ""}`;
  }

  /** On a wide screen the three panes fit the window together. */
  #showPanes() {
    const panes = this.root.querySelector(".panes");
    if (panes.offsetHeight <= innerHeight) panes.scrollIntoView({ block: "nearest" });
  }

  /** An edge or a name may belong to several rows, and each click moves on to the next. */
  #next(rows) {
    return rows[(rows.indexOf(this.chosen) + 1) % rows.length] ?? null;
  }

  #tap({ node, edge }) {
    if (node) return this.chooseEntity(this.nodes.get(node.id));
    if (edge && !this.shown.includes(edge.rows[0])) this.chooseEntity(null);
    this.choose(edge ? this.#next(edge.rows) : null);
  }

  #clickMention(piece) {
    const { passage, at } = this.text.locate(piece), covers = (end) => end.start <= at && at < end.end;
    const { mentions, triples } = this.data.documents[passage];
    const stating = this.rows.filter((row) => row.passage === passage && !row.state && SIDES.some((side) => covers(row.triple[side])));
    const row = this.#next(stating), ends = (row ? [row.triple] : triples).flatMap((triple) => SIDES.map((side) => triple[side]));
    const [end] = (row ? ends : [...mentions, ...ends]).filter(covers).sort((a, b) => a.end - a.start - (b.end - b.start));
    if (!end || !this.root.dispatchEvent(new CustomEvent("mention", { cancelable: true, detail: { passage, end } }))) return;
    const node = this.nodeOf(passage, end);
    if (node.count) this.chooseEntity(node, row);
    else say(`“${end.name}”不在任何三元组里。`);
  }

  #listen() {
    const { root, filters: { form }, table } = this;
    const filter = ({ target, isComposing }) => {
      if (isComposing) return;
      if (target.name === "entity") this.#setEntity(this.nodes.get(target.value));
      const afresh = !["entity", "state"].includes(target.name);
      this.#refresh({ changed: afresh, afresh, toTop: true, grow: target.name === "entity" });
    };
    form.addEventListener("input", filter);
    form.addEventListener("compositionend", filter);
    form.elements.search.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && table.focus());
    for (const button of root.querySelectorAll(".filters [type=reset], .about > p > button")) {
      button.addEventListener("click", (event) => (event.preventDefault(), this.chooseEntity(null, this.chosen), table.focus()));
    }

    table.table.addEventListener("click", ({ target }) => {
      const row = table.rowAt(target);
      if (!row || target.closest("button")) return;
      if (target.dataset.side) this.chooseEntity(row.nodes[SIDES.indexOf(target.dataset.side)], row);
      else this.choose(row);
      if (!target.closest("a")) table.focus();
    });
    table.table.addEventListener("keydown", (event) => {
      const row = table.rowAt(event.target), step = (by) => this.choose(this.shown.at((this.shown.indexOf(row) + by) % this.shown.length));
      const action = own({
        ArrowDown: () => step(1),
        ArrowUp: () => step(-1),
        ArrowLeft: () => this.chooseEntity(row.nodes[0], row),
        ArrowRight: () => this.chooseEntity(row.nodes[1], row),
        Escape: () => (this.entity ? this.chooseEntity(null, this.chosen) : this.choose(null)),
      }, event.key);
      if (!row || !action || event.altKey || event.metaKey) return;
      event.preventDefault();
      action();
      if (this.chosen) table.focus();
    });
    root.querySelector(".source .scroller").addEventListener("click", ({ target }) => {
      if (target.matches(".mention") && getSelection().isCollapsed) this.#clickMention(target);
    });
  }
}

/** The offline file, where nothing changes. */
function showAsFound(root) {
  root.querySelector(".plain").remove();
  const findings = new Findings(root), { documents, entities } = findings.data;
  const rows = documents.flatMap(({ triples }, passage) => triples.map((triple, index) => ({ key: `${passage} ${index}`, passage, triple, state: "" })));
  findings.update(rows, entities);
}
