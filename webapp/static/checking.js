// A box before each paragraph, to say that its triples are right and that none is missing.

export class Checking {
  #boxes = new Map();

  /** `onStep` hears each change as a step of the corrections. */
  constructor(findings, corrections, onStep) {
    Object.assign(this, { corrections, onStep, button: findings.root.querySelector("[data-action=checkAll]") });
    corrections.result.documents.forEach(({ paragraphs }, passage) => {
      for (const [[start, end]] of paragraphs) {
        const box = element("input", { type: "checkbox", tabIndex: this.#boxes.size ? -1 : 0, title: "这一段已核对" });
        findings.text.spans(passage, { start, end })[0]?.before(box);
        this.#boxes.set(box, corrections.paragraphKey(passage, start));
      }
    });
    const scroller = findings.root.querySelector(".source .scroller"), boxes = [...this.#boxes.keys()];
    scroller.addEventListener("change", ({ target }) => this.#set([this.#boxes.get(target)], target.checked));
    // One tab stop serves them all.
    scroller.addEventListener("keydown", (event) => {
      const step = own({ ArrowUp: -1, ArrowDown: 1 }, event.key);
      if (!step || !this.#boxes.has(event.target)) return;
      event.preventDefault();
      boxes[boxes.indexOf(event.target) + step]?.focus();
    });
  }

  show() {
    const { checked } = this.corrections, all = this.#boxes.size;
    for (const [box, key] of this.#boxes) if (box.checked !== checked.has(key)) box.checked = !box.checked;
    this.button.textContent = `已核对 ${checked.size}/${all} 段 · ${checked.size === all ? "全不选" : "全选"}`;
  }

  toggleAll() {
    this.#set([...this.#boxes.values()], this.corrections.checked.size < this.#boxes.size);
  }

  /** The paragraph that states a row. */
  toggle({ passage, triple }) {
    const { corrections } = this, at = Math.max(triple.subject.start, triple.object.start);
    const paragraph = corrections.result.documents[passage].paragraphs.findLast(([[start]]) => start <= at);
    const key = paragraph && corrections.paragraphKey(passage, paragraph[0][0]);
    if (key) this.#set([key], !corrections.checked.has(key));
  }

  #set(keys, on) {
    this.onStep({ title: `${on ? "核对" : "取消核对"} ${keys.length} 段`, checked: Object.fromEntries(keys.map((key) => [key, on])) });
  }
}
