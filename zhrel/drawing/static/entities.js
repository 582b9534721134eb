// Which ends are one node. The server decides that; a name that it has not seen yet joins its namesake, or stands alone.
"use strict";

const searchable = (text) => text.normalize("NFKC").toLowerCase();

/** `table` is what `view.entity_table` gives. Sets each row's `nodes` and `edge`, and returns the nodes by id. */
function resolve(rows, table) {
  const nodes = new Map(), byUse = new Map(), byName = new Map(), nameless = new Set(table.nameless);
  const add = (node) => nodes.set(node.id, { ...node, names: new Set([node.name]), count: 0 }).get(node.id);
  table.nodes.forEach(add);
  for (const [passage, type, name, fullName, id] of table.uses) {
    byUse.set(`${passage}\n${type}\n${name}\n${fullName}`, nodes.get(id));
    byName.set(`${type}\n${name}`, nodes.get(id));
  }
  function nodeOf(passage, { type, name, full_name = "" }) {
    const id = `${type}\n${name}`;
    return byUse.get(`${passage}\n${id}\n${full_name}`) ?? byName.get(id) ?? nodes.get(id) ?? add({ id, name, type, plain: name });
  }

  for (const row of rows) {
    const { triple } = row;
    row.nodes = SIDES.map((side) => nodeOf(row.passage, triple[side]));
    row.nameless = triple.open && nameless.has(titleOf(triple));
    const ends = row.nodes.map((node) => node.id);
    // A post that has ended is drawn apart from one that goes on.
    row.edge = row.state || row.nameless ? null : [relationLabel(triple), ...(triple.symmetric ? ends.sort() : ends)].join("\n");
    if (row.state) continue;
    row.nodes.forEach((node, index) => node.names.add(triple[SIDES[index]].name));
    for (const node of new Set(row.nodes)) node.count++;
  }
  return { nodes, nodeOf };
}

/** Whether a table gives the rows that count the nodes that they have. */
function confirms(table, rows) {
  const ids = new Map(table.uses.map((use) => [use.slice(0, 4).join("\n"), use[4]]));
  const idOf = (passage, { type, name, full_name = "" }) => ids.get(`${passage}\n${type}\n${name}\n${full_name}`);
  return rows.every(({ state, nameless, passage, triple, nodes }) =>
    state || nameless || SIDES.every((side, index) => idOf(passage, triple[side]) === nodes[index].id));
}

/** A node's names as a search reads them. `plain` is in simplified characters. */
const searchTextOf = (node) => (node.searchText ??= searchable([node.plain, ...node.names].join("\n")));

/** The edges of some rows by id, each with its rows. */
function edgesOf(rows) {
  const edges = new Map();
  for (const row of rows) {
    if (!row.edge) continue;
    if (!edges.has(row.edge)) edges.set(row.edge, { id: row.edge, nodes: row.nodes, rows: [] });
    edges.get(row.edge).rows.push(row);
  }
  return edges;
}
