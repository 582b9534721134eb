// Finds where in a document a corrected triple stands: its two ends, and the sentences that are its evidence.

const LONGEST_EVIDENCE = 1000;
const MOST_OCCURRENCES = 500;

const characters = new WeakMap();
const charactersOf = (found) => characters.get(found) ?? characters.set(found, [...found.document.text]).get(found);
const slice = (found, start, end) => charactersOf(found).slice(start, end).join("");
const inside = (part, whole) => whole.start <= part.start && part.end <= whole.end;
const gap = (a, b) => Math.max(0, a.start - b.end, b.start - a.end);

/** The end for a stretch: the mention there if the model found one, and else the text less its spaces. */
export function endAt(found, start, end) {
  const whole = slice(found, start, end), text = whole.trim();
  start += lengthOf(whole) - lengthOf(whole.trimStart());
  end = start + lengthOf(text);
  return found.mentions.find((mention) => mention.start === start && mention.end === end) ?? { name: text.replace(/\s*\n\s*/g, ""), type: "", text, start, end };
}

/** Everywhere that a document has a name, or a word that means it. */
function occurrences(found, name) {
  const ends = found.mentions.filter((mention) => mention.name === name);
  const all = found.document.text.includes(name) ? charactersOf(found) : [], wanted = [...name];
  for (let at = all.indexOf(wanted[0]); at >= 0 && ends.length < MOST_OCCURRENCES; at = all.indexOf(wanted[0], at + 1)) {
    if (wanted.every((character, index) => all[at + index] === character)) ends.push({ name, type: "", text: name, start: at, end: at + wanted.length });
  }
  return ends;
}

function sentenceAt(found, offset) {
  const [start, end] = found.paragraphs.flat().find(([, stop]) => offset < stop) ?? [offset, offset];
  return { start, end };
}

/** Where an end that was `old` may stand under another name. */
function renamed(found, name, old) {
  const places = occurrences(found, name);
  if (!old) return places;
  const near = places.filter((place) => inside(place, sentenceAt(found, old.start)));
  // A pronoun that was taken for the wrong person stays, as does a mention that is given a name from outside the text.
  const stays = places.length === 0 || (old.text !== old.name && near.length === 0);
  return stays ? [{ name, type: "", text: old.text, start: old.start, end: old.end }] : places;
}

/** The closest two ends with these names, or null. `known` are the ends so far, which stay if their names do. */
export function placeEnds(found, names, known, evidence) {
  const [subjects, objects] = names.map((name, index) => {
    const same = [known[index], known[1 - index]].find((end) => end?.name === name);
    return same ? [same] : renamed(found, name, known[index]);
  });
  let best = null, least = Infinity;
  for (const subject of subjects) {
    for (const object of objects) {
      const cost = gap(subject, object) + (evidence ? gap(subject, evidence) + gap(object, evidence) : 0);
      if (cost < least && (subject.start !== object.start || subject.end !== object.end)) [best, least] = [[subject, object], cost];
    }
  }
  return best;
}

/** That of `old` if it still holds every end that has moved. */
export function evidenceFor(found, ends, old) {
  const stayed = (end) => SIDES.some((side) => old[side].start === end.start && old[side].end === end.end);
  if (old && ends.every((end) => stayed(end) || inside(end, old.evidence))) return old.evidence;
  const from = Math.min(...ends.map((one) => one.start)), to = Math.max(...ends.map((one) => one.end));
  const first = sentenceAt(found, from), last = sentenceAt(found, to - 1), end = Math.max(to, last.end);
  const start = end - first.start <= LONGEST_EVIDENCE ? Math.min(from, first.start) : last.start;
  const place = found.document.places.findLast(([at]) => at <= last.start)?.[1];
  return { text: slice(found, start, end), start, end, ...(place && { place }) };
}
