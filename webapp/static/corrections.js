// The corrections to a result: a log of steps, which is replayed over the model's triples, so that undo is one step less.
//
// A step has a `title`, and any of `triples` (row key → {triple, removed}), `checked` (paragraph key → boolean)
// and `rulings` (all the merges and partings so far, as the alias file has them). Keys come from the text, so a step
// still holds when the same document is extracted again.

export const contentOf = ({ subject, relation, object }) => [subject.start, subject.end, object.start, object.end, relation].join(" ");

/** A triple that the user vouches for. */
export const corrected = (triple) => ({ ...triple, score: 1, corrected: true });

export function turned(triple) {
  const mirrored = { objectRole: "subjectRole", subjectRole: "objectRole" };
  const qualifiers = Object.fromEntries(Object.entries(triple.qualifiers).map(([name, value]) => [own(mirrored, name) ?? name, value]));
  return corrected({ ...triple, subject: triple.object, object: triple.subject, qualifiers });
}

function numberer() {
  const counts = new Map();
  return (key) => `${key} ${counts.set(key, (counts.get(key) ?? 0) + 1).get(key)}`;
}

/** One for each document, even where two have one text. */
export function documentKeys({ documents, open }) {
  const numbered = numberer();
  return documents.map(({ key }) => numbered(open ? `${key}-open` : key));
}

/** The steps that concern the documents with these keys. Paragraphs stay checked only if their triples are the same. */
export function stepsFor(keys, log, sameTriples) {
  const only = (table = {}) => Object.fromEntries(Object.entries(table).filter(([key]) => keys.has(key.split("/")[0])));
  return log
    .map((step) => ({ ...step, triples: only(step.triples), checked: only(sameTriples ? step.checked : {}) }))
    .filter(({ triples, checked, rulings }) => rulings || Object.keys(triples).length || Object.keys(checked).length);
}

export class Corrections {
  #undone = [];

  /** `result.documents` are as `Reviewed` in work.py has them. */
  constructor(result, log) {
    Object.assign(this, { result, log, keys: documentKeys(result) });
    const numbered = numberer();
    this.found = result.documents.flatMap(({ triples, candidates }, passage) =>
      [[triples, ""], [candidates, "candidate"]].flatMap(([some, state]) =>
        some.map((triple) => ({ key: numbered(`${this.keys[passage]}/${contentOf(triple)}`), passage, triple, state, original: triple }))));
    this.#replay();
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  paragraphKey(passage, start) {
    return `${this.keys[passage]}/${start}`;
  }

  apply(step) {
    this.#undone = [];
    this.log.push(step);
    this.#replay();
  }

  undo() {
    return this.#move(this.log, this.#undone);
  }

  redo() {
    return this.#move(this.#undone, this.log);
  }

  #move(from, to) {
    to.push(from.pop());
    this.#replay();
    return to.at(-1);
  }

  #replay() {
    const all = (part) => new Map(this.log.flatMap((step) => Object.entries(step[part] ?? {})));
    const edits = all("triples"), passages = new Map(this.keys.map((key, passage) => [key, passage]));
    const edited = (row, { triple, removed }) => ({ ...row, triple, state: removed ? "removed" : "" });
    this.rows = this.found.map((row) => {
      const edit = edits.get(row.key);
      return edits.delete(row.key) ? edited(row, edit) : row;
    });
    for (const [key, edit] of edits) this.rows.push(edited({ key, passage: passages.get(key.split("/")[0]) }, edit));
    const place = (row) => (row.original ?? row.triple).evidence.end;
    this.rows.sort((a, b) => a.passage - b.passage || place(a) - place(b));
    this.checked = new Set([...all("checked")].filter(([, on]) => on).map(([key]) => key));
    this.rulings = this.log.findLast((step) => step.rulings)?.rulings ?? [];
  }

  /** The work as it stands, for the server. `shown` are the rows that pass the filters. */
  work({ shown = this.rows, text = true } = {}) {
    const visible = new Set(shown.map((row) => row.key));
    const documents = this.result.documents.map(({ document, digest, mentions, origins, paragraphs }, passage) => ({
      triples: [], rejected: [], hidden: [], digest, document: { text: "" },
      ...(text && { document, mentions, origins, checked: paragraphs.map(([[start]]) => start).filter((start) => this.checked.has(this.paragraphKey(passage, start))) }),
    }));
    for (const row of this.rows) {
      const { triples, rejected, hidden } = documents[row.passage];
      if (row.original && (row.state === "removed" || row.triple.corrected)) rejected.push(row.original);
      if (row.state) continue;
      if (!visible.has(row.key)) hidden.push(triples.length);
      triples.push(row.triple);
    }
    return { documents, rulings: this.rulings };
  }
}
