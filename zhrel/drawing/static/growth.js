// Which nodes of a large graph are drawn: a readable few at first, and more around each node that the user chooses.
"use strict";

const MAX_NODES = 400;
const GROWTH = 12;

class Growth {
  /** The ids of the nodes to draw. */
  open = new Set();
  /** For each node's id, those of its neighbours. */
  #near = new Map();

  get size() {
    return this.#near.size;
  }

  /** Keeps what was drawn, as far as it is still there. */
  follow(edges) {
    this.#near = new Map();
    const join = (a, b) => (this.#near.get(a) ?? this.#near.set(a, new Set()).get(a)).add(b);
    for (const { nodes: [a, b] } of edges.values()) join(a.id, b.id), join(b.id, a.id);
    this.open = new Set([...this.open].filter((id) => this.#near.has(id)));
  }

  has(id) {
    return this.#near.has(id);
  }

  /** A node's neighbours that are not drawn. */
  hidden(id) {
    return [...this.#near.get(id)].filter((other) => !this.open.has(other));
  }

  grow(id, most = GROWTH) {
    this.open.add(id);
    for (const other of this.#busiestFirst(this.hidden(id)).slice(0, most)) this.open.add(other);
  }

  /** Grows outwards from what is drawn, and then from the busiest of the other nodes, up to `count` nodes. */
  fill(count) {
    count = Math.min(count, MAX_NODES, this.size);
    const others = this.#busiestFirst([...this.#near.keys()]).values();
    while (this.open.size < count) {
      const before = this.open.size;
      // A set's iterator also visits what is added on the way.
      for (const id of this.open) this.grow(id, Math.min(GROWTH, count - this.open.size));
      if (this.open.size === before) this.grow(others.next().value, 1);
    }
  }

  #busiestFirst(ids) {
    return ids.sort((a, b) => this.#near.get(b).size - this.#near.get(a).size);
  }
}
