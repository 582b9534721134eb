// The graph, drawn by Cytoscape on a canvas, where a name can only ever be text.
"use strict";

const MAX_LABEL = 14;
const AREA_OF_A_NODE = 15_000; // square pixels, with its edge and room to be read
const ALWAYS_WHOLE = 20; // nodes
const FEWEST = 5;
const READABLE_ZOOM = 0.9;

function shortened(text) {
  const characters = [...text];
  return characters.length > MAX_LABEL ? characters.slice(0, MAX_LABEL - 1).join("") + "…" : text;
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
      "loop-direction": "0deg", "loop-sweep": "-40deg",
    } },
    { selector: "edge[?symmetric]", style: { "source-arrow-shape": "triangle" } },
    { selector: "edge[?corrected]", style: { "line-style": "dashed" } },
    { selector: ".faded", style: { opacity: 0.65 } },
    { selector: "node.lit", style: { "border-width": 2.5, "font-weight": "bold" } },
    { selector: "edge.lit", style: {
      width: 2.5, "z-index": 1, "font-weight": "bold", color: colour("--lit-edge"), "line-color": colour("--lit-edge"),
      "target-arrow-color": colour("--lit-edge"), "source-arrow-color": colour("--lit-edge"),
    } },
  ];
}

/** `onTap` hears of a tapped `{node}` or `{edge}`, or of neither for the background. */
function drawGraph(card, colours, onTap) {
  const canvas = card.querySelector(".canvas"), notice = card.querySelector(".partial");
  const page = getComputedStyle(card);
  const ruler = element("canvas").getContext("2d");
  ruler.font = `14px ${page.fontFamily}`;
  const cy = cytoscape({
    container: canvas, style: graphStyle(page), minZoom: 0.08, maxZoom: 3,
    boxSelectionEnabled: false, autounselectify: true,
  });
  const growth = new Growth();
  let edges = new Map(), nodes = new Map(), lit = cy.collection();

  const labelled = (label, padding = 0) => ({ label, width: ruler.measureText(label).width + padding });

  function nodeData({ id, name, type }) {
    const [fill, stroke] = ["fill", "stroke"].map((part) => page.getPropertyValue(`--${part}-${own(colours, type) ?? 6}`).trim());
    const more = growth.hidden(id).length;
    return { id, name, fill, stroke, ...labelled(shortened(name) + (more ? ` +${more}` : ""), 16) };
  }

  function edgeData({ id, nodes: [source, target], rows }) {
    const triples = rows.map((row) => row.triple), [{ relation, symmetric }] = triples;
    // An edge that leads back to its node gives that node another name.
    const details = [...new Set(triples.flatMap((triple) => (source === target ? triple.object.name : triple.qualifiers.title?.split("、") ?? [])))];
    const worded = (detail) => relationLabel(triples[0]) + (detail ? `（${detail}）` : "");
    const name = worded(details.join("、")), label = worded(details.length > 1 ? `${details[0]}等` : details[0]);
    const corrected = triples.some((triple) => triple.corrected);
    return { id, source: source.id, target: target.id, relation, symmetric, corrected, name, ...labelled(shortened(label)) };
  }

  function zoomTo(level) {
    cy.zoom({ level, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  function fit() {
    cy.resize().fit(undefined, 16);
    if (cy.zoom() > 1.15) zoomTo(1.15);
  }

  /** Makes the canvas show the open nodes. They stay where they are, unless many are new. */
  function draw() {
    const { open } = growth;
    const inside = [...edges.values()].filter((edge) => edge.nodes.every((node) => open.has(node.id)));
    const wanted = new Map([...[...open].map((id) => nodeData(nodes.get(id))), ...inside.map(edgeData)].map((data) => [data.id, data]));
    cy.elements().filter((drawn) => !wanted.has(drawn.id())).remove();
    cy.batch(() => cy.elements().forEach((drawn) => {
      const data = wanted.get(drawn.id());
      if (Object.entries(data).some(([name, value]) => drawn.data(name) !== value)) drawn.data(data);
      wanted.delete(drawn.id());
    }));
    const added = cy.add([...wanted.values()].map((data) => ({ data }))).nodes();
    notice.hidden = open.size === growth.size;
    notice.firstChild.textContent = `画出了 ${growth.size} 个实体中的 ${open.size} 个，点带 + 的节点可以展开。`;
    notice.lastChild.hidden = open.size >= MAX_NODES;
    if (added.empty()) return;
    if (added.length <= 2 && added.length < open.size) return squeezeIn(cy, added);
    arrange(cy, canvas.clientWidth / canvas.clientHeight || 1);
    fit();
  }

  /** Starts again from some nodes, or from the busiest, with as many others as can be read. */
  function reopen(ids) {
    const roomFor = Math.round((canvas.clientWidth * canvas.clientHeight) / AREA_OF_A_NODE);
    let count = growth.size <= Math.max(ALWAYS_WHOLE, roomFor) ? growth.size : Math.max(FEWEST, roomFor);
    for (let tries = 3; tries > 0; tries--) {
      growth.open = new Set(ids);
      growth.fill(count);
      cy.elements().remove();
      draw();
      // Long names and many edges take more room.
      const readable = cy.zoom() / (0.8 * READABLE_ZOOM);
      if (readable >= 1 || growth.size <= ALWAYS_WHOLE || count === FEWEST) return;
      count = Math.max(FEWEST, Math.floor(count * Math.min(0.8, readable)));
    }
  }

  function bringIntoView() {
    const box = lit.renderedBoundingBox();
    const inView = box.x1 >= 0 && box.y1 >= 0 && box.x2 <= cy.width() && box.y2 <= cy.height();
    if (lit.empty() || (inView && cy.zoom() >= READABLE_ZOOM * 0.7)) return;
    cy.fit(lit, 16);
    if (cy.zoom() > READABLE_ZOOM) zoomTo(READABLE_ZOOM);
  }

  /**
   * Lights a row's edge, or else a node's neighbours, and draws them if need be. With `rows`, those are the graph from
   * now on, and `afresh` opens it anew. `grow` adds neighbours to the node.
   */
  function show({ rows, afresh, row, node, grow }) {
    const wasWhole = growth.open.size === growth.size;
    if (rows) {
      edges = edgesOf(rows);
      nodes = new Map([...edges.values()].flatMap((edge) => edge.nodes.map((end) => [end.id, end])));
      growth.follow(edges);
    }
    const edge = edges.get(row?.edge), centre = growth.has(node?.id) ? node : null;
    const ids = (edge?.nodes ?? (centre ? [centre] : [])).map((end) => end.id), before = growth.open.size;
    const far = ids.length > 0 && !ids.some((id) => growth.open.has(id));
    const small = wasWhole && !afresh && growth.size <= before + GROWTH;
    const anew = !small && (afresh || far || before === 0 || (grow && before + GROWTH > MAX_NODES));
    if (anew) reopen(ids);
    else {
      if (small) growth.fill(growth.size);
      for (const id of ids) growth.open.add(id);
      if (centre && grow) growth.grow(centre.id);
      if (rows || growth.open.size !== before) draw();
    }

    const chosen = cy.$id(edge?.id ?? centre?.id ?? "");
    lit = edge ? chosen.union(chosen.connectedNodes()) : chosen.closedNeighborhood();
    cy.batch(() => {
      cy.elements(".lit").difference(lit).removeClass("lit");
      lit.addClass("lit").removeClass("faded").absoluteComplement().toggleClass("faded", lit.nonempty());
    });
    bringIntoView();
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
  for (const button of card.querySelectorAll(".tools [data-key]")) button.addEventListener("click", keys.get(button.dataset.key));

  // The wheel scrolls the page until the graph has been clicked.
  canvas.addEventListener("click", () => canvas.focus({ preventScroll: true }));
  canvas.parentElement.addEventListener("wheel", (event) => {
    if (document.activeElement !== canvas && !event.ctrlKey) event.stopPropagation();
  }, { capture: true, passive: true });

  notice.lastChild.addEventListener("click", () => {
    growth.fill(4 * growth.open.size);
    draw();
  });
  card.querySelector(".widen").addEventListener("click", ({ target }) => (target.ariaPressed = String(card.parentElement.classList.toggle("wide"))));
  cy.on("tap", ({ target }) => onTap(target === cy ? {} : { node: nodes.get(target.id()), edge: edges.get(target.id()) }));
  cy.on("mouseover", "node, edge", ({ target }) => (canvas.title = target.data("name")));
  cy.on("mouseout", () => canvas.removeAttribute("title"));

  let width = canvas.clientWidth, height = canvas.clientHeight;
  const resizing = new ResizeObserver(() => {
    const changed = canvas.clientWidth !== width || canvas.clientHeight !== height;
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (changed) fit();
  });
  resizing.observe(canvas);
  return { show, release: () => (resizing.disconnect(), cy.destroy()) };
}
