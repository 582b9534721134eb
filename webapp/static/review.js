// A result on the page: its corrections, by button and by key, its explanations and its downloads.

import { Checking } from "./checking.js";
import { contentOf, corrected, Corrections, turned } from "./corrections.js";
import { Editor } from "./editor.js";
import { startMerging } from "./merging.js";
import { ask, asPage, complain, posting, token } from "./server.js";

const KEYS = { delete: "remove", backspace: "remove", r: "turn", e: "edit", a: "accept", c: "check", n: "add", m: "merge" };
const dialog = document.querySelector("dialog");

/** All that the browser keeps of the result that an element shows. */
export function resultIn(outcome) {
  const [{ documents }, work] = [".findings > script", "script.work"].map((script) => JSON.parse(outcome.querySelector(script).textContent));
  return { ...work, documents: work.documents.map((found, index) => ({ ...documents[index], ...found })) };
}

export class Review {
  #life = new AbortController();
  #resolving = null;
  /** The tables of entities before and after a step, so that undoing a merge need not wait. */
  #tables = new WeakMap();

  /** `onChange` hears the log after each step. */
  constructor(outcome, result, log, onChange) {
    const findings = new Findings(outcome.querySelector(".findings")), corrections = new Corrections(result, log);
    Object.assign(this, { findings, corrections, onChange, root: findings.root, table: findings.data.entities });
    this.editor = new Editor(findings, result, (...saved) => this.#save(...saved), this.#life.signal);
    this.checking = new Checking(findings, corrections, (step) => this.apply(step));
    startMerging(findings, this);
    this.#listen();
    findings.update(corrections.rows, this.table);
    this.#showControls();
    if (log.length) this.#resolve(0);
  }

  release() {
    this.#life.abort();
    this.#resolving?.abort();
    this.findings.graph.release();
  }

  /** `chosen` is the key of the row to choose afterwards. */
  apply(step, { chosen, expected } = {}) {
    if (expected) this.#tables.set(step, [this.table, expected]);
    this.corrections.apply(step);
    this.#changed(step, `已${step.title}。`, expected, chosen);
  }

  #changed(step, message, table = this.table, chosen = undefined) {
    this.table = table;
    if (step.rulings || Object.keys(step.triples ?? {}).length) {
      this.findings.update(this.corrections.rows, table, chosen);
      this.#resolve(250);
    }
    this.#showControls();
    say(message);
    this.onChange(this.corrections.log);
  }

  #showControls() {
    const { corrections, root } = this;
    this.checking.show();
    root.querySelector("[data-action=undo]").disabled = corrections.log.length === 0;
    root.querySelector("[data-action=redo]").disabled = !corrections.canRedo;
    for (const box of root.querySelectorAll(".filters [name=state]")) {
      const count = corrections.rows.filter((row) => row.state === box.value).length;
      box.nextElementSibling.textContent = count;
      box.parentElement.hidden = count === 0 && !box.checked;
    }
  }

  /** A correction may change which names are one entity. The server is asked once the user pauses. */
  async #resolve(pause) {
    this.#resolving?.abort();
    const { signal } = (this.#resolving = new AbortController());
    this.root.dataset.resolving = "";
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (signal.aborted) return;
    const table = await ask("entities", { ...posting(this.corrections.work({ text: false })), signal }, (response) => response.json(), say);
    if (signal.aborted) return;
    this.table = table ?? this.table;
    if (table && !confirms(table, this.findings.rows)) this.findings.update(this.corrections.rows, table);
    delete this.root.dataset.resolving;
  }

  #travel(back) {
    const step = back ? this.corrections.undo() : this.corrections.redo();
    this.editor.close();
    this.#changed(step, `已${back ? "撤销" : "重做"}：${step.title}。`, this.#tables.get(step)?.[back ? 0 : 1], Object.keys(step.triples ?? {})[0]);
  }

  #edit(verb, key, edit, chosen = key) {
    this.apply({ title: `${verb}“${titleOf(edit.triple)}”`, triples: { [key]: edit } }, { chosen });
  }

  #save(row, passage, triple) {
    const { corrections, findings } = this;
    const twin = corrections.rows.find((one) => one.passage === passage && contentOf(one.triple) === contentOf(triple));
    const key = (row ?? twin)?.key ?? `${corrections.keys[passage]}/${token()}`;
    // A new triple must not vanish behind a filter.
    if (!row && findings.filters.narrowing) findings.chooseEntity(null);
    this.#edit(row ? "修改" : "添加", key, { triple });
    findings.table.focus();
  }

  #act(name) {
    const { findings, corrections } = this, { chosen: row, shown } = findings, next = shown[shown.indexOf(row) + 1];
    const accept = () => {
      const asFound = corrections.found.some((found) => found.key === row.key && !found.state) && !row.triple.corrected;
      if (row.state) this.#edit(row.state === "removed" ? "恢复" : "采纳", row.key, { triple: asFound ? row.triple : corrected(row.triple) });
    };
    const onRow = row && {
      accept,
      restore: accept,
      edit: () => this.editor.open(row),
      turn: () => this.#edit("对调为", row.key, { triple: turned(row.triple) }),
      remove: () => row.state === "removed" || this.#edit("删除", row.key, { triple: row.triple, removed: true }, (next ?? shown.at(-2) ?? row).key),
      check: () => this.checking.toggle(row),
    };
    const actions = {
      ...onRow,
      add: () => this.editor.open(),
      undo: () => corrections.log.length && this.#travel(true),
      redo: () => corrections.canRedo && this.#travel(false),
      checkAll: () => this.checking.toggleAll(),
      merge: () => {
        if (!findings.entity && row) findings.chooseEntity(row.nodes[0], row);
        this.root.querySelector(".merging input").focus();
      },
    };
    actions[name]?.();
  }

  async #explain({ passage, triple }) {
    const { document, origins } = this.corrections.result.documents[passage];
    const page = await ask("why", posting({ documents: [{ document, origins, triples: [triple] }] }), asPage);
    if (!page) return;
    dialog.lastElementChild.replaceChildren(page.querySelector(".explanation"));
    dialog.showModal();
    dialog.scrollTop = 0;
  }

  async #download(name) {
    const menu = this.root.querySelector(".downloads"), { shown } = this.findings;
    menu.open = false;
    menu.querySelector("summary").focus();
    complain();
    const read = async (response) => [await response.blob(), response.headers];
    const [blob, headers] = (await ask(`download/${name}`, posting(this.corrections.work({ shown })), read)) ?? [];
    if (!blob) return;
    const count = Number(headers.get("X-Count")), left = shown.filter((row) => !row.state).length - count;
    const [done, none] = own({
      aliases: [`已下载 ${count} 条合并和分开的记录。`, "还没有合并或分开过实体，所以没有别名表可下载。"],
      labels: [`已下载 ${count} 段标注。`, "还没有修正过三元组，也没有核对过段落，所以没有标注可下载。"],
    }, name) ?? [`已下载 ${count} 条三元组${left ? `；另有 ${left} 条不进图谱，这种格式不含它们` : ""}。`];
    if (count === 0 && none) return say(none);
    const href = URL.createObjectURL(blob);
    element("a", { href, download: headers.get("Content-Disposition").split("filename=")[1] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(done);
  }

  #listen() {
    const { root, findings } = this;
    root.addEventListener("shown", () => (root.querySelector(".count").textContent = `${findings.shown.filter((row) => !row.state).length} 条`));
    root.addEventListener("click", (event) => {
      const control = event.target.closest("[data-action], a");
      if (!control) return;
      event.preventDefault();
      if (control.dataset.action) this.#act(control.dataset.action);
      else if (control.dataset.download) this.#download(control.dataset.download);
      else this.#explain(findings.chosen);
    });
    document.addEventListener("keydown", (event) => {
      const { target } = event, key = event.key?.toLowerCase();
      if (dialog.open || event.altKey || target.matches("textarea, input:not([type=radio], [type=checkbox])")) return;
      const command = event.ctrlKey || event.metaKey;
      const name = command ? own({ z: event.shiftKey ? "redo" : "undo", y: "redo" }, key) : root.contains(target) && !target.closest("form") && own(KEYS, key);
      // With no correction to undo, the key is the browser's, which brings back the text that a sample replaced.
      if (!name || (name === "undo" && this.corrections.log.length === 0)) return;
      event.preventDefault();
      this.#act(name);
    }, { signal: this.#life.signal });
  }
}

dialog.addEventListener("click", ({ target }) => (target === dialog || target.matches(".close")) && dialog.close());
