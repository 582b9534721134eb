// The form that changes a triple or adds one, and the bar that gives it a stretch selected in the text.

import { corrected } from "./corrections.js";
import { endAt, evidenceFor, placeEnds } from "./placing.js";

const USUAL_QUALIFIERS = ["from", "until", "former=true"];

export class Editor {
  /** The row being changed, the passage, and the ends whose places are known. */
  #row = null;
  #passage = null;
  #ends = [];
  #selected = null;

  /** `onSave` hears the row (or null for a new one), the passage and the triple. */
  constructor(findings, result, onSave, signal) {
    const { root } = findings, { relations, types } = result.schema;
    Object.assign(this, { findings, result, onSave, form: root.querySelector(".editor"), bar: root.querySelector(".selecting") });
    this.fields = this.form.elements;
    this.relations = new Map(relations.map((relation) => [relation.name, relation]));
    this.types = [...new Set([...types, ...Object.keys(findings.data.colours)])].filter(Boolean);
    this.#listen(signal);
  }

  open(row = null) {
    const { fields, form } = this, triple = row?.triple;
    [this.#row, this.#passage, this.#ends] = [row, row?.passage ?? null, []];
    const names = new Set([...this.relations.keys(), ...this.findings.rows.map((one) => one.triple.relation)]);
    form.querySelector("datalist").replaceChildren(...[...names].map((name) => new Option(name)));
    SIDES.forEach((side, index) => this.#setEnd(index, triple?.[side]));
    fields.relation.value = triple?.relation ?? "";
    this.#offerQualifiers(triple?.qualifiers ?? {});
    this.#object("");
    form.hidden = false;
    const first = row ? fields.relation : fields.subject;
    first.focus();
    first.select();
  }

  close() {
    if (this.form.hidden) return;
    this.form.hidden = true;
    this.#select(null);
    this.findings.table.focus();
  }

  #object(message) {
    this.form.querySelector("[role=alert]").textContent = message;
  }

  #setEnd(index, end) {
    const side = SIDES[index], types = new Set([...this.types, end?.type || this.types[0]]);
    this.#ends[index] = end;
    this.fields[side].value = end?.name ?? "";
    this.fields[`${side}Type`].replaceChildren(new Option("自动", ""), ...[...types].map((type) => new Option(type)));
    this.fields[`${side}Type`].value = end?.type ?? "";
  }

  #qualifiers() {
    const filled = [...this.form.querySelectorAll(".qualifiers :is(input, select)")].filter((field) => field.value.trim());
    return Object.fromEntries(filled.map((field) => [field.dataset.name, field.value.trim()]));
  }

  /** A field for each qualifier that the relation takes or the triple has. One with fixed values is a list. */
  #offerQualifiers(given) {
    const choices = new Map();
    for (const qualifier of this.relations.get(this.fields.relation.value.trim())?.qualifiers ?? USUAL_QUALIFIERS) {
      const [name, value] = qualifier.split("=");
      choices.set(name, [...(choices.get(name) ?? []), ...(value ? [value] : [])]);
    }
    this.form.querySelector(".qualifiers").replaceChildren(...[...new Set([...choices.keys(), ...Object.keys(given)])].map((name) => {
      const value = own(given, name) ?? "", fixed = choices.get(name) ?? [];
      const options = [...new Set(["", ...fixed, value])].map((one) => new Option(one === "true" ? "是" : one || "—", one));
      const field = fixed.length ? element("select", {}, ...options) : element("input", { type: "text" });
      field.value = value;
      field.dataset.name = name;
      field.ariaLabel = own(this.findings.data.qualifiers, name) ?? name;
      return element("label", {}, field.ariaLabel, field);
    }));
  }

  #save() {
    const { fields, result } = this, old = this.#row?.triple;
    const [name, ...names] = ["relation", ...SIDES].map((field) => fields[field].value.trim());
    if (!name || !names.every(Boolean)) return this.#object("主体、关系和客体都要填。");
    const passages = this.#passage === null ? [this.findings.chosen?.passage ?? 0, ...result.documents.keys()] : [this.#passage];
    let ends = null;
    const passage = passages.find((index) => (ends = placeEnds(result.documents[index], names, this.#ends, old?.evidence)));
    if (!ends) return this.#object("同一份原文里找不到这两个名字。请照原文输入，或者在原文里选中。");

    const found = result.documents[passage], relation = this.relations.get(name);
    const [subject, object] = ends.map((end, index) => {
      const known = [...this.findings.nodes.values()].find((node) => node.count && node.names.has(end.name));
      const type = fields[`${SIDES[index]}Type`].value || end.type || known?.type || relation?.[`${SIDES[index]}s`][0] || "其他";
      return type === end.type ? end : { ...end, type, role: undefined };
    });
    const traits = name === old?.relation ? old : {
      symmetric: relation?.symmetric ?? false, open: !relation && (old?.open ?? result.open), alias: relation?.alias, single: relation?.single,
    };
    const evidence = evidenceFor(found, ends, old);
    const triple = { source: found.document.source, doc: found.document.id, ...traits, subject, relation: name, object, qualifiers: this.#qualifiers(), evidence };
    const row = this.#row;
    this.close();
    this.onSave(row, passage, corrected(triple));
  }

  /** Offers a stretch of the text as an end, or withdraws the offer. */
  #select(selected) {
    this.#selected = selected;
    this.bar.hidden = !selected;
    this.bar.previousElementSibling.hidden = Boolean(selected);
    this.bar.firstElementChild.textContent = selected?.end.text ?? "";
  }

  #readSelection() {
    const selection = getSelection(), { text } = this.findings;
    if (selection.isCollapsed) return;
    const range = selection.getRangeAt(0), whole = range.commonAncestorContainer;
    const holder = whole instanceof Element ? whole : whole.parentElement;
    if (!holder.closest(".passage")) return this.#select(null);
    const pieces = holder.dataset.start ? [holder] : [...holder.querySelectorAll("[data-start]")].filter((piece) => range.intersectsNode(piece));
    if (pieces.length === 0) return;
    const first = pieces[0], last = pieces.at(-1);
    const { passage, at: start } = text.locate(first, range.startContainer === first.firstChild ? range.startOffset : 0);
    const { at: stop } = text.locate(last, range.endContainer === last.firstChild ? range.endOffset : Infinity);
    const end = endAt(this.result.documents[passage], start, stop);
    this.#select(end.text ? { passage, end } : null);
  }

  #take(index) {
    const { passage, end } = this.#selected;
    if (this.form.hidden) this.open();
    if ((this.#row || this.#ends[1 - index]) && passage !== this.#passage) return this.#object("两端要在同一份文档里。");
    this.#passage = passage;
    this.#setEnd(index, end);
    this.#select(null);
    getSelection().removeAllRanges();
    const next = this.fields[SIDES[1 - index]];
    (next.value ? this.fields.relation : next).focus();
  }

  #listen(signal) {
    const { form, fields, findings: { root } } = this;
    form.addEventListener("submit", (event) => (event.preventDefault(), this.#save()));
    form.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && this.close());
    fields.cancel.addEventListener("click", () => this.close());
    fields.relation.addEventListener("input", () => this.#offerQualifiers(this.#qualifiers()));
    // A list offers only what fits the text, so the text steps aside for a click.
    fields.relation.addEventListener("pointerdown", () => {
      const { relation } = fields, { value } = relation;
      if (!this.relations.has(value)) return;
      relation.value = "";
      relation.addEventListener("blur", () => (relation.value ||= value), { once: true });
    });
    for (const side of SIDES) fields[side].addEventListener("input", () => (fields[`${side}Type`].value = ""));
    fields.swap.addEventListener("click", () => {
      const typed = SIDES.map((side) => [fields[side].value, fields[`${side}Type`].value]).reverse();
      this.#ends.toReversed().forEach((end, index) => {
        this.#setEnd(index, end);
        [fields[SIDES[index]].value, fields[`${SIDES[index]}Type`].value] = typed[index];
      });
    });

    document.addEventListener("selectionchange", () => this.#readSelection(), { signal });
    root.querySelector(".source .scroller").addEventListener("click", ({ target }) => {
      if (!target.matches(".mention") && getSelection().isCollapsed) this.#select(null);
    });
    root.addEventListener("mention", (event) => {
      this.#select(event.detail);
      if (!form.hidden) event.preventDefault();
    });
    this.bar.addEventListener("click", ({ target }) => target.dataset.take && this.#take(SIDES.indexOf(target.dataset.take)));
  }
}
