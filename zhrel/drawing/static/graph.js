// The graph, drawn by Cytoscape on a canvas, where a name can only ever be text.
"use strict";

const MAX_NODES = 400;
const MAX_LABEL = 14;
const LARGE_GRAPH = 40;
const READABLE_ZOOM = 0.9;

function shortened(text) {
  const characters = [...text];
  return characters.length > MAX_LABEL ? characters.slice(0, MAX_LABEL - 1).join("") + "…" : text;
}

/** As many edges as MAX_NODES allows: `first` and its neighbours, then those of the busiest nodes. */
function drawable(edges, first) {
  const degree = new Map();
  const ends = (edge) => [edge.source, edge.target];
  for (const end of edges.flatMap(ends)) degree.set(end, (degree.get(end) ?? 0) + 1);
  if (degree.size <= MAX_NODES) return edges;
  for (const end of first ? ends(first) : []) degree.set(end, edges.length);
  const weight = (edge) => degree.get(edge.source) + degree.get(edge.target);
  const kept = new Set();
  return edges.toSorted((a, b) => weight(b) - weight(a)).filter((edge) => {
    const added = ends(edge).filter((end) => !kept.has(end));
    if (kept.size + added.length > MAX_NODES) return false;
    for (const end of added) kept.add(end);
    return true;
  });
}

function graphStyle(page) {
  const colour = (name) => page.getPropertyValue(name).trim();
  const text = { "font-family": page.fontFamily, label: "data(label)" };
  return [
    { selector: "node", style: {
      ...text, "font-size": 14, color: colour("--ink"), "text-valign": "center",
      shape: "round-rectangle", width: "data(width)", height: 26,
      "background-color": "data(fill)", "border-color": "data(stroke)", "border-width": 1.2,
    } },
    { selector: "edge", style: {
      ...text, "font-size": 12, color: colour("--quiet"), "text-events": "yes",
      "text-background-color": colour("--paper"), "text-background-opacity": 0.9, "text-background-padding": 1,
      "curve-style": "bezier", "control-point-step-size": 44, width: 1.3, "line-color": "#aab3c2",
      "target-arrow-shape": "triangle", "target-arrow-color": "#aab3c2", "source-arrow-color": "#aab3c2",
    } },
    { selector: "edge[?symmetric]", style: { "source-arrow-shape": "triangle" } },
    { selector: ".faded", style: { opacity: 0.65 } },
    { selector: "node.lit", style: { "border-width": 2.5, "font-weight": "bold" } },
    { selector: "edge.lit", style: {
      width: 2.5, "z-index": 1, "font-weight": "bold", color: colour("--lit-edge"), "line-color": colour("--lit-edge"),
      "target-arrow-color": colour("--lit-edge"), "source-arrow-color": colour("--lit-edge"),
    } },
  ];
}

/** Draws the graph of a `.findings` element. `onEdge` hears the id of a tapped edge, or null for the background. */
function drawGraph(root, onEdge) {
  const canvas = root.querySelector(".canvas"), notice = root.querySelector(".partial");
  const data = JSON.parse(root.querySelector(".graph script").textContent);
  const page = getComputedStyle(root);
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `14px ${page.fontFamily}`;
  const nodes = new Map(data.nodes.map((node) => [node.id, node]));
  const cy = cytoscape({
    container: canvas, style: graphStyle(page), minZoom: 0.08, maxZoom: 3,
    boxSelectionEnabled: false, autounselectify: true,
  });
  let relation = "";

  function labelled(text, padding = 0) {
    const label = shortened(text);
    return { label, width: ruler.measureText(label).width + padding };
  }

  function nodeData({ id, name, colour }) {
    const swatch = getComputedStyle(root.querySelector(`.legend .colour-${colour}`));
    const [fill, stroke] = ["--fill", "--stroke"].map((part) => swatch.getPropertyValue(part).trim());
    return { id, name, fill, stroke, ...labelled(name, 16) };
  }

  function edgeData(edge) {
    const name = edge.titles.length ? `${edge.wording}（${edge.titles.join("、")}）` : edge.wording;
    return { ...edge, name, ...labelled(name) };
  }

  function zoomTo(level) {
    cy.zoom({ level, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  function fit() {
    cy.resize().fit(undefined, 16);
    if (cy.zoom() > 1.15) zoomTo(1.15);
  }

  function draw(firstEdge) {
    const wanted = data.edges.filter((edge) => relation === "" || edge.relation === relation);
    const edges = drawable(wanted, wanted.find((edge) => edge.id === firstEdge));
    const ids = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
    notice.hidden = edges.length === wanted.length;
    notice.textContent = `图太大，只画出 ${wanted.length} 条连线中的 ${edges.length} 条。筛选关系或选中一条三元组，可以看到其余部分。`;
    canvas.classList.toggle("large", ids.size > LARGE_GRAPH);
    cy.elements().remove();
    cy.add({
      nodes: [...ids].map((id) => ({ data: nodeData(nodes.get(id)) })),
      edges: edges.map((edge) => ({ data: edgeData(edge) })),
    });
    arrange(cy, canvas.clientWidth / canvas.clientHeight);
    fit();
  }

  function emphasise(elements) {
    cy.batch(() => {
      cy.elements().removeClass("lit faded");
      if (elements.nonempty()) elements.addClass("lit").absoluteComplement().addClass("faded");
    });
  }

  function light(id) {
    if (!id) return emphasise(cy.collection());
    if (cy.$id(id).empty()) draw(id);
    const fact = cy.$id(id).union(cy.$id(id).connectedNodes());
    emphasise(fact);
    const box = fact.renderedBoundingBox();
    const inView = box.x1 >= 0 && box.y1 >= 0 && box.x2 <= cy.width() && box.y2 <= cy.height();
    if (inView && cy.zoom() >= READABLE_ZOOM * 0.8) return;
    cy.fit(fact, 24);
    if (cy.zoom() > READABLE_ZOOM) zoomTo(READABLE_ZOOM);
  }

  const pan = (x, y) => () => cy.panBy({ x, y });
  const zoom = (factor) => () => zoomTo(cy.zoom() * factor);
  const keys = new Map([
    ["+", zoom(1.3)], ["=", zoom(1.3)], ["-", zoom(1 / 1.3)], ["0", fit],
    ["ArrowLeft", pan(60, 0)], ["ArrowRight", pan(-60, 0)], ["ArrowUp", pan(0, 60)], ["ArrowDown", pan(0, -60)],
  ]);
  canvas.addEventListener("keydown", (event) => {
    if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys.get(event.key)();
  });
  for (const button of root.querySelectorAll(".tools button")) button.addEventListener("click", keys.get(button.dataset.key));

  // The wheel scrolls the page until the graph has been clicked.
  canvas.addEventListener("click", () => canvas.focus({ preventScroll: true }));
  canvas.parentElement.addEventListener("wheel", (event) => {
    if (document.activeElement !== canvas && !event.ctrlKey) event.stopPropagation();
  }, { capture: true, passive: true });

  cy.on("tap", ({ target }) => {
    const element = target === cy ? cy.collection() : target;
    onEdge(element.isEdge() ? element.id() : null);
    if (element.isNode()) emphasise(element.closedNeighborhood());
  });
  cy.on("mouseover", "node, edge", ({ target }) => (canvas.title = target.data("name")));
  cy.on("mouseout", () => canvas.removeAttribute("title"));

  draw();
  return {
    light,
    show(name) {
      relation = name;
      draw();
    },
    release: () => cy.destroy(),
  };
}
