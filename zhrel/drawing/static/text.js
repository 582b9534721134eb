// The documents' text. Each piece carries its offset, and offsets count code points, as everywhere in zhrel.
"use strict";

const startOf = (piece) => Number(piece.dataset.start);
const lengthOf = (text) => [...text].length;

class SourceText {
  #lit = [];
  #pieces = new Map();

  constructor(card) {
    this.passages = [...card.querySelectorAll(".passage")];
  }

  /** In order. A cell merged down a column is drawn in each of its rows, so pieces may share an offset. */
  #piecesOf(passage) {
    if (!this.#pieces.has(passage)) {
      const pieces = [...this.passages[passage].querySelectorAll("[data-start]")].map((span) => ({ span, start: startOf(span) }));
      this.#pieces.set(passage, pieces.sort((a, b) => a.start - b.start));
    }
    return this.#pieces.get(passage);
  }

  /** The index of the first piece at or after an offset, once the piece that holds the offset is cut there. */
  #cutAt(pieces, offset) {
    let low = 0, high = pieces.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pieces[middle].start < offset) low = middle + 1;
      else high = middle;
    }
    if (low === 0 || pieces[low]?.start === offset) return low;
    const { span, start } = pieces[low - 1], characters = [...span.textContent];
    if (offset - start >= characters.length) return low;
    const rest = span.cloneNode();
    rest.dataset.start = offset;
    rest.textContent = characters.splice(offset - start).join("");
    span.textContent = characters.join("");
    span.after(rest);
    pieces.splice(low, 0, { span: rest, start: offset });
    return low;
  }

  /** The elements that hold exactly a stretch. */
  spans(passage, { start, end }) {
    const pieces = this.#piecesOf(passage), first = this.#cutAt(pieces, start);
    return pieces.slice(first, this.#cutAt(pieces, end)).map(({ span }) => span);
  }

  /** The passage and the offset of a point in the DOM, such as one end of a selection. */
  locate(piece, units = 0) {
    return { passage: this.passages.indexOf(piece.closest(".passage")), at: startOf(piece) + lengthOf(piece.textContent.slice(0, units)) };
  }

  light(row) {
    for (const span of this.#lit) span.classList.remove("evidence", "argument");
    this.#lit = [];
    if (!row) return;
    const { subject, object, evidence } = row.triple;
    const stretches = [...[evidence, ...(evidence.context ?? [])].map((part) => [part, "evidence"]), [subject, "argument"], [object, "argument"]];
    // All the cuts come first, or a later one would copy a class to a piece that nothing unlights.
    for (const [stretch] of stretches) this.spans(row.passage, stretch);
    for (const [stretch, name] of stretches) {
      for (const span of this.spans(row.passage, stretch)) this.#lit.push(span), span.classList.add(name);
    }
    const [stating] = [subject, object].filter((end) => end.start >= evidence.start && end.end <= evidence.end).sort((a, b) => b.start - a.start);
    const [first] = this.spans(row.passage, stating ?? evidence);
    if (!first) return;
    // Its section must be laid out, however far off it is.
    first.closest(".passage > *").classList.add("visited");
    reveal(first, 6);
  }
}
