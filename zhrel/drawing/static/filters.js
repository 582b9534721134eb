// The search box and the filters: what they offer, and which rows they let through.
"use strict";

const MOST_OPTIONS = 200;
const OTHERS = "\n"; // the value of an option that cannot be chosen
const NARROWING = ["search", "entity", "type", "relation", "score"];

function counted(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([value, count]) => [value, `${value || "未分类"}（${count}）`]);
}

class Filters {
  constructor(form) {
    this.form = form;
    this.fields = form.elements;
  }

  get terms() {
    return searchable(this.fields.search.value).split(/\s+/).filter(Boolean);
  }

  /** All but the entity, which narrows the table and leaves the graph whole. A checkbox named for a state shows its rows. */
  apply(rows) {
    const { terms, fields } = this, [type, relation] = [fields.type.value, fields.relation.value];
    const least = Number(fields.score.value), states = new Set(["", ...new FormData(this.form).getAll("state")]);
    return rows.filter(({ triple, nodes, state }) =>
      states.has(state) && triple.score >= least &&
      (!relation || triple.relation === relation) &&
      (!type || nodes.some((node) => node.type === type)) &&
      terms.every((term) => nodes.some((node) => searchTextOf(node).includes(term))));
  }

  get narrowing() {
    return NARROWING.some((name) => this.fields[name].value);
  }

  clear() {
    for (const name of NARROWING) this.fields[name].value = "";
  }

  offerKinds(rows) {
    const kept = rows.filter((row) => !row.state);
    this.#offer("relation", counted(kept.map((row) => row.triple.relation)));
    this.#offer("type", counted(kept.flatMap(({ nodes: [a, b] }) => (a.type === b.type ? [a.type] : [a.type, b.type]))));
  }

  /** The busiest of those that fit the search and the type. */
  offerEntities(nodes, chosen) {
    const { terms } = this, type = this.fields.type.value;
    const fits = (node) => (!type || node.type === type) && (!terms.length || terms.some((term) => searchTextOf(node).includes(term)));
    const found = [...nodes.values()].filter((node) => node.count && fits(node)).sort((a, b) => b.count - a.count);
    const listed = new Set([...found.slice(0, MOST_OPTIONS), ...(chosen ? [chosen] : [])]);
    const options = [...listed].map((node) => [node.id, `${node.name}（${node.count}）`]);
    this.#offer("entity", found.length > listed.size ? [...options, [OTHERS, "其余的请搜索"]] : options, chosen?.id ?? "");
  }

  #offer(name, options, value = this.fields[name].value) {
    const select = this.fields[name];
    if (value && !options.some(([offered]) => offered === value)) options.push([value, `${value}（0）`]);
    // Options stay where they can: that is quicker, and an open list stays open.
    options.forEach(([offered, text], index) => {
      const option = select.options[index + 1] ?? select.appendChild(new Option());
      if (option.value !== offered || option.text !== text) Object.assign(option, { value: offered, text, disabled: offered === OTHERS });
    });
    select.length = options.length + 1;
    select.value = value;
  }
}
