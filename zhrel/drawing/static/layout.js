// Where the nodes go. Cytoscape's own layouts treat a node as a point and ignore edge labels, so wide names cover
// each other. Here every name and every relation is a box, and the same graph always gives the same picture.
"use strict";

const STRETCH = 1.8; // names are wide and low, so the picture is stretched sideways
const EDGE_LENGTH = 70;
const ISLAND_GAP = 18;
const SMALL_ISLAND = 40; // up to this many nodes, several starts are tried and the least tangled is kept

/** The shortest distance between every two nodes. Edges are longer around a busy node, to give its neighbours room. */
function distances(boxes, links) {
  const table = boxes.map((_, from) => Float32Array.from(boxes, (_, to) => (from === to ? 0 : Infinity)));
  for (const { a, b } of links) {
    table[a.index][b.index] = table[b.index][a.index] = EDGE_LENGTH * Math.sqrt(Math.max(1, a.degree / 5, b.degree / 5));
  }
  table.forEach((via, middle) => {
    for (const row of table) for (let to = 0; to < row.length; to++) row[to] = Math.min(row[to], row[middle] + via[to]);
  });
  return table;
}

/** Makes distances on the page match those in the graph, by stochastic gradient descent on the stress. */
function unfold(boxes, links, seed) {
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  const table = distances(boxes, links);
  const pairs = boxes.flatMap((a) => boxes.slice(0, a.index).map((b) => ({ a, b, far: table[a.index][b.index], order: random() })));
  pairs.sort((p, q) => p.order - q.order);
  for (const box of boxes) [box.x, box.y] = [random(), random()];
  const farthest = pairs.reduce((most, { far }) => Math.max(most, far), EDGE_LENGTH);
  for (let rate = farthest ** 2; rate > EDGE_LENGTH ** 2 / 50; rate *= 0.8) {
    for (const { a, b, far } of pairs) {
      const dx = a.x - b.x, dy = a.y - b.y, length = Math.sqrt(dx * dx + dy * dy) || 1;
      const step = (Math.min(1, rate / (far * far)) * (length - far)) / length / 2;
      a.x -= step * dx; a.y -= step * dy;
      b.x += step * dx; b.y += step * dy;
    }
  }
}

function crossings(links) {
  const side = ({ a, b }, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
  const parts = (p, q) => side(p, q.a) * side(p, q.b) < 0;
  return links.reduce((count, p) => count + links.filter((q) => parts(p, q) && parts(q, p)).length, 0) / 2;
}

/** Turns the nodes so that their longest axis is level, or upright on a phone, and stretches them sideways. */
function turn(boxes, upright) {
  const mean = (value) => boxes.reduce((sum, box) => sum + value(box), 0) / boxes.length;
  const cx = mean((box) => box.x), cy = mean((box) => box.y);
  const angle = Math.atan2(2 * mean(({ x, y }) => (x - cx) * (y - cy)), mean(({ x, y }) => (x - cx) ** 2 - (y - cy) ** 2)) / 2;
  const [cos, sin] = upright ? [-Math.sin(angle), Math.cos(angle)] : [Math.cos(angle), Math.sin(angle)];
  for (const box of boxes) [box.x, box.y] = [(box.x * cos + box.y * sin) * STRETCH, box.y * cos - box.x * sin];
}

/** Pushes apart the boxes that overlap. An edge's label sits at its middle, and moves by moving both ends. */
function separate(labels) {
  for (let round = 0, moved = true; moved && round < 300; round++) {
    moved = false;
    for (const label of labels) [label.x, label.y] = [(label.a.x + label.b.x) / 2, (label.a.y + label.b.y) / 2];
    labels.sort((p, q) => p.y - q.y);
    labels.forEach((p, index) => {
      for (let next = index + 1; next < labels.length && labels[next].y - p.y < 44; next++) {
        const q = labels[next];
        const across = (p.w + q.w) / 2 - Math.abs(q.x - p.x), down = (p.h + q.h) / 2 - (q.y - p.y);
        if (across < 1 || down < 1) continue;
        const [axis, push] = across < down * STRETCH ? ["x", across * (Math.sign(q.x - p.x) || 1)] : ["y", down];
        for (const end of [p.a, p.b]) end[axis] -= push / 4;
        for (const end of [q.a, q.b]) end[axis] += push / 4;
        moved = true;
      }
    });
  }
}

function settle(island, upright) {
  const nodes = island.nodes();
  const boxes = nodes.map((node, index) => ({ index, x: 0, y: 0, degree: node.degree() }));
  const boxOf = (node) => boxes[nodes.indexOf(node)];
  // Edges between the same two nodes fan out around one middle.
  const links = island.edges().filter((edge) => !edge.isLoop() && edge.same(edge.parallelEdges()[0])).map((edge) => ({
    a: boxOf(edge.source()), b: boxOf(edge.target()),
    w: edge.data("width") + 24 * edge.parallelEdges().length, h: 22 * Math.min(2, edge.parallelEdges().length),
  }));
  const seeds = Array.from({ length: boxes.length <= SMALL_ISLAND ? 8 : 1 }, (_, index) => index + 1);
  const tangles = seeds.map((seed) => (unfold(boxes, links, seed), crossings(links)));
  if (seeds.length > 1) unfold(boxes, links, seeds[tangles.indexOf(Math.min(...tangles))]);
  turn(boxes, upright);
  separate([...links, ...boxes.map((box) => ({ a: box, b: box, w: nodes[box.index].data("width") + 12, h: 38 }))]);
  nodes.positions((_, index) => ({ x: boxes[index].x, y: boxes[index].y }));
}

/** Puts each island as high as it fits within `width`, and returns the places with the size that they take. */
function pack(islands, width) {
  const places = [];
  for (const { w, h } of islands) {
    const top = (x) => places.reduce((y, p) => (p.x < x + w && x < p.x + p.w ? Math.max(y, p.y + p.h) : y), 0);
    const lefts = new Set([0, ...places.map((p) => p.x + p.w).filter((x) => x + w <= width)]);
    const [best] = [...lefts].map((x) => ({ x, y: top(x), w, h })).sort((p, q) => p.y - q.y || p.x - q.x);
    places.push(best);
  }
  return { places, w: Math.max(...places.map((p) => p.x + p.w)), h: Math.max(...places.map((p) => p.y + p.h)) };
}

/** Lays out each connected part of `cy` alone, then packs them in a shape `aspect` times as wide as it is high. */
function arrange(cy, aspect) {
  const islands = cy.elements().components().map((elements) => {
    settle(elements, aspect < 1);
    const { x1, y1, w, h } = elements.boundingBox();
    return { elements, x1, y1, w: w + ISLAND_GAP * STRETCH, h: h + ISLAND_GAP };
  });
  islands.sort((a, b) => b.w * b.h - a.w * a.h);
  const width = Math.sqrt(aspect * islands.reduce((area, { w, h }) => area + w * h, 0));
  const size = ({ w, h }) => Math.max(w, h * aspect);
  const [{ places }] = [0.9, 1, 1.1, 1.2, 1.35].map((slack) => pack(islands, width * slack)).sort((p, q) => size(p) - size(q));
  islands.forEach(({ elements, x1, y1 }, index) => elements.nodes().shift({ x: places[index].x - x1, y: places[index].y - y1 }));
}

/** Puts each new node in the nearest free place around a neighbour, and moves no other. */
function squeezeIn(cy, added) {
  let placed = cy.nodes().difference(added);
  for (const node of added.toArray()) {
    const [neighbour] = node.neighborhood().intersection(placed).toArray();
    const all = placed.boundingBox(), centre = neighbour?.position() ?? { x: all.x1 + all.w / 2, y: all.y2 };
    const taken = [
      ...placed.map((other) => ({ ...other.position(), w: other.data("width") })),
      ...placed.edgesWith(placed).map((edge) => ({ ...edge.midpoint(), w: edge.data("width") })),
    ];
    const free = (x, y, w) => taken.every((box) => Math.abs(box.x - x) > (box.w + w) / 2 + 12 || Math.abs(box.y - y) > 30);
    const label = Math.max(0, ...node.connectedEdges().map((edge) => edge.data("width")));
    const widths = (node.data("width") + (neighbour?.data("width") ?? 0)) / 2 + label + 40;
    for (let step = 0; ; step++) {
      const far = EDGE_LENGTH + step, dx = Math.cos(step * 2.4) * far * STRETCH, dy = Math.sin(step * 2.4) * far;
      const longEnough = Math.abs(dy) > EDGE_LENGTH || Math.abs(dx) > widths;
      const labelFits = step > 200 || free(centre.x + dx / 2, centre.y + dy / 2, label);
      if (!longEnough || !labelFits || !free(centre.x + dx, centre.y + dy, node.data("width"))) continue;
      node.position({ x: centre.x + dx, y: centre.y + dy });
      break;
    }
    placed = placed.union(node);
  }
}
