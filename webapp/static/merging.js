// Merges the chosen entity with another, or parts it. Each makes rulings, which the server resolves as `--aliases` would;
// `expected` is what its table of entities should then be, to show until it answers.

import { corrected } from "./corrections.js";
import { token } from "./server.js";

const MOST_TARGETS = 30;

const rowsOf = (findings, node) => findings.rows.filter((row) => !row.state && row.nodes.includes(node));
const ruling = (same, name, other, type, document = "") => ({ name, other, same, type, document });
const described = ({ id, name, type, plain }) => ({ id, name, type, plain });

/** For each passage, the names that it calls a node by. */
function namesByPassage(findings, node) {
  const names = new Map();
  for (const row of rowsOf(findings, node)) {
    const own = names.get(row.passage) ?? names.set(row.passage, new Set()).get(row.passage);
    SIDES.forEach((side, index) => row.nodes[index] === node && own.add(row.triple[side].name));
  }
  return names;
}

function merged(findings, table, rulings, from, to) {
  const { type } = to, both = (name) => from.names.has(name) || to.names.has(name);
  const kept = rulings
    .filter((old) => old.same || !(both(old.name) && both(old.other)))
    .map((old) => (old.same && old.name === from.name && old.type === from.type ? { ...old, name: to.name, type } : old))
    .filter((old) => !old.same || old.other !== to.name || old.name === to.name);
  // A name that a third entity bears too is merged only in this one's documents.
  const shared = (name) => name !== to.name && [...findings.nodes.values()].some((node) => node.count && node !== from && node !== to && node.type === type && node.names.has(name));
  const byPassage = [...namesByPassage(findings, from)];
  const added = [...from.names].flatMap((name) => (shared(name) ? byPassage.map(([passage]) => table.labels[passage] ?? "") : [""])
    .map((document) => ruling(true, to.name, name, type, document)));
  const replaced = (old) => added.some((one) => old.same && one.other === old.other && one.type === old.type && one.document === old.document);

  // A node has one type, so the merged triples take it.
  const retyped = from.type === type ? [] : rowsOf(findings, from).map((row) => {
    const ends = SIDES.map((side, index) => [side, row.nodes[index] === from ? { ...row.triple[side], type, role: undefined } : row.triple[side]]);
    return [row.key, { triple: corrected({ ...row.triple, ...Object.fromEntries(ends) }) }];
  });
  const uses = byPassage.flatMap(([passage, names]) => [...names].map((name) => [passage, type, name, "", to.id]));
  const moved = table.uses.map((use) => (use[4] === from.id ? use.with(4, to.id) : use));
  return {
    step: { title: `把“${from.name}”合并到“${to.name}”`, rulings: [...kept.filter((old) => !replaced(old)), ...added], triples: Object.fromEntries(retyped) },
    expected: { ...table, nodes: [...table.nodes, described(to)], uses: [...moved, ...uses] },
  };
}

function parted(table, node, title, rulings, leaves, name = node.name) {
  const alone = { id: token(), name, type: node.type, plain: name };
  const uses = table.uses.map((use) => (use[4] === node.id && leaves(use) ? use.with(4, alone.id) : use));
  return { step: { title, rulings }, expected: { ...table, nodes: [...table.nodes, alone], uses } };
}

function withoutName(table, rulings, node, name) {
  const kept = rulings.filter((old) => !(old.same && old.other === name && old.name === node.name));
  const apart = [...kept, ruling(false, node.name, name, node.type)];
  return parted(table, node, `把“${name}”从“${node.name}”分开`, apart, (use) => use[2] === name, name);
}

/** A name that differs from itself in a document is kept to that document. */
function withoutPassage(table, rulings, node, passage, names) {
  const apart = [...new Set([node.name, ...names])].map((name) => ruling(false, name, name, node.type, table.labels[passage]));
  return parted(table, node, `把一份文档里的“${node.name}”分开`, [...rulings, ...apart], (use) => use[0] === passage);
}

/** `review` has the present `table` and `corrections`, and can `apply` a step. */
export function startMerging(findings, review) {
  const form = findings.root.querySelector(".merging"), { target, part, parting } = form.elements;
  const titleOfPassage = (passage) => findings.data.documents[passage].title || `第 ${passage + 1} 份文档`;
  let targets = new Map(), partings = [];

  function offerTargets() {
    const typed = searchable(target.value.trim()), { entity } = findings;
    if (targets.has(target.value)) return;
    const others = [...findings.nodes.values()].filter((node) => node.count && node !== entity && searchTextOf(node).includes(typed));
    const likeness = (node) => 99 * node.names.has(target.value.trim()) + 9 * (node.type === entity.type) + [...entity.name].filter((c) => node.name.includes(c)).length;
    const listed = others.map((node) => [likeness(node), node]).sort((a, b) => b[0] - a[0]).slice(0, MOST_TARGETS).map(([, node]) => node);
    targets = new Map(listed.map((node) => {
      const alone = !listed.some((other) => other !== node && other.name === node.name);
      return [alone ? node.name : `${node.name}（${node.type}，${titleOfPassage(rowsOf(findings, node)[0].passage)}）`, node];
    }));
    form.querySelector("datalist").replaceChildren(...[...targets].map(([label, node]) => new Option(`${node.type} · ${node.count} 条`, label)));
  }

  findings.root.addEventListener("shown", () => {
    const node = findings.entity;
    targets = new Map();
    if (!node) return;
    const passages = [...namesByPassage(findings, node)].filter(([passage]) => passage in review.table.labels);
    // Two spellings of one name, such as 陳山 and 陈山, cannot be parted.
    const spellings = new Set(review.table.uses.filter((use) => use[5] === node.plain).map((use) => use[2]));
    partings = [
      ...[...node.names].slice(1).filter((name) => !spellings.has(name)).map((name) => [`“${name}”是另一个`, (...state) => withoutName(...state, node, name)]),
      ...(passages.length > 1 ? passages : []).slice(0, MOST_OPTIONS).map(([passage, names]) =>
        [`${titleOfPassage(passage)} 里的是另一个`, (...state) => withoutPassage(...state, node, passage, names)]),
    ];
    const was = part.value;
    part.replaceChildren(...partings.map(([label]) => new Option(label, label, false, label === was)));
    part.hidden = parting.hidden = partings.length === 0;
  });

  const apply = ({ step, expected }) => (review.apply(step, { expected }), findings.table.focus());
  target.addEventListener("focus", offerTargets);
  target.addEventListener("input", offerTargets);
  parting.addEventListener("click", () => apply(partings[part.selectedIndex][1](review.table, review.corrections.rulings)));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    offerTargets();
    const name = target.value.trim(), named = [...targets.values()].filter((node) => node.names.has(name));
    const to = targets.get(name) ?? (named.length === 1 && named[0]);
    if (!to) return say(named.length ? `有几个实体都叫“${name}”，请从列表里选一个。` : `没有另一个叫“${name}”的实体。`);
    target.value = "";
    apply(merged(findings, review.table, review.corrections.rulings, findings.entity, to));
  });
}
