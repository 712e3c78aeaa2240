// The graph explorer. Terms reach the page through textContent alone, so they stay text.
"use strict";
const data = JSON.parse(document.getElementById("graphs").textContent);
const [search, chooser, matches] = ["search", "candidate", "matches"].map((id) => document.getElementById(id));
const SHOWN = 14, ROW = 22, WIDTH = 540, LABEL = 185, LONGEST = 20;
let current = 0, showAll = false;

const graphs = data.graphs.map((graph) => {
  const nodes = new Map(graph.nodes.map(([term, type, count, denied]) => [term, { type, count, denied, in: [], out: [] }]));
  for (const [source, target, relation, count] of graph.edges) {
    nodes.get(source).out.push({ term: target, relation: graph.relations[relation], count });
    nodes.get(target).in.push({ term: source, relation: graph.relations[relation], count });
  }
  return { name: graph.name, nodes };
});

function add(parent, tag, text, attributes = {}) {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = parent.appendChild(document.createElementNS(space, tag));
  element.textContent = text;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const nameOf = (term) => data.terms[term][0];
const short = (text) => (text.length > LONGEST ? `${text.slice(0, LONGEST - 1)}…` : text);
const number = (count) => count.toLocaleString("en");

function find(query) {
  const wanted = query.trim().toLowerCase();
  const tests = [(name) => name === wanted, (name) => name.startsWith(wanted), (name) => name.includes(wanted)];
  const passing = (test) => data.terms.flatMap((names, term) => (names.some((name) => test(name.toLowerCase())) ? [term] : []));
  return [...new Set(tests.flatMap(passing))].slice(0, 10);
}

function drawNeighbours(svg, edges, known, side, height, most) {
  edges.forEach((edge, at) => {
    const y = height / 2 + (at - (edges.length - 1) / 2) * ROW, x = side === "in" ? LABEL : WIDTH - LABEL;
    const lacking = !known.has(edge.term), bend = (x + WIDTH / 2) / 2;
    const group = add(svg, "g", "", { class: lacking ? "lacking" : "", tabindex: 0, role: "link" });
    const ends = [nameOf(edge.term), nameOf(current)];
    add(group, "title", (side === "in" ? ends : ends.reverse()).join(` ${edge.relation} `));
    add(group, "path", "", {
      d: `M${x} ${y}C${bend} ${y} ${bend} ${height / 2} ${WIDTH / 2} ${height / 2}`,
      "stroke-width": 1 + 4 * Math.sqrt(edge.count / most),
    });
    add(group, "text", `${lacking ? "◆ " : ""}${short(nameOf(edge.term))} ${number(edge.count)}`, {
      x: side === "in" ? x - 5 : x + 5, y: y + 4, "text-anchor": side === "in" ? "end" : "start",
    });
    group.onclick = () => go(edge.term);
    group.onkeydown = (event) => event.key === "Enter" && go(edge.term);
  });
}

function drawSide(panel, graph, other) {
  panel.replaceChildren();
  add(panel, "h3", graph.name);
  const node = graph.nodes.get(current);
  if (!node) return add(panel, "p", `“${nameOf(current)}” is not in this graph.`, { class: "note" });
  const denied = node.denied ? `, ${number(node.denied)} of them denied` : "";
  const neighbours = number(node.in.length + node.out.length);
  add(panel, "p", `${node.type} · mentions: ${number(node.count)}${denied} · relations: ${neighbours}`, { class: "note" });
  const shown = (side) => node[side].sort((a, b) => b.count - a.count).slice(0, showAll ? Infinity : SHOWN);
  const edges = { in: shown("in"), out: shown("out") };
  const height = Math.max(edges.in.length, edges.out.length, 2) * ROW;
  const most = Math.max(edges.in[0]?.count ?? 1, edges.out[0]?.count ?? 1);
  const svg = add(panel, "svg", "", { viewBox: `0 0 ${WIDTH} ${height}` });
  for (const side of ["in", "out"]) {
    const known = new Set(other.nodes.get(current)?.[side].map((edge) => edge.term));
    drawNeighbours(svg, edges[side], known, side, height, most);
  }
  add(svg, "text", short(nameOf(current)), { class: "centre", x: WIDTH / 2, y: height / 2 + 4, "text-anchor": "middle" });
  if (Math.max(node.in.length, node.out.length) > SHOWN) {
    add(panel, "button", showAll ? "Show fewer" : `Show all ${neighbours}`).onclick = () => {
      showAll = !showAll;
      draw();
    };
  }
}

function drawDescriptors(panel) {
  panel.replaceChildren();
  const rows = data.descriptors[current];
  if (!rows) return;
  add(panel, "h3", `Descriptors of ${nameOf(current)}, in mentions`);
  const table = add(add(panel, "div", "", { class: "scroll" }), "table", ""), head = add(table, "tr", "");
  for (const title of ["Category", "Descriptor"]) add(head, "th", title);
  for (const corpus of data.corpora) add(head, "th", corpus, { class: "number" });
  for (const [category, descriptor, ...counts] of rows) {
    const row = add(table, "tr", "");
    for (const text of [category, descriptor]) add(row, "td", text);
    for (const count of counts) add(row, "td", count ? number(count) : "-", { class: count ? "number used" : "number" });
  }
}

function draw() {
  drawDescriptors(document.getElementById("descriptors"));
  const candidate = graphs[chooser.selectedIndex + 1] ?? graphs[0];
  drawSide(document.getElementById("reference-side"), graphs[0], candidate);
  drawSide(document.getElementById("candidate-side"), candidate, graphs[0]);
}

function offer(terms, chosen) {
  matches.replaceChildren();
  if (!terms.length) {
    for (const side of document.querySelectorAll(".sides > div, #descriptors")) side.replaceChildren();
    return add(matches, "span", "No graph has such a term.", { class: "note" });
  }
  for (const term of terms) {
    add(matches, "button", nameOf(term), { "aria-pressed": term === chosen }).onclick = () => offer(terms, term);
  }
  [current, showAll] = [chosen, false];
  draw();
}

function go(term) {
  search.value = nameOf(term);
  offer([...new Set([term, ...find(search.value)])], term);
}

function lookUp() {
  const terms = find(search.value);
  offer(terms, terms[0]);
}

for (const graph of graphs.slice(1)) add(chooser, "option", graph.name);
chooser.onchange = () => matches.querySelector("button") && draw();
search.oninput = lookUp;
for (const link of document.querySelectorAll("a.term")) {
  link.onclick = () => {
    const owner = link.closest("article, details").querySelector("h3, summary b").textContent;
    chooser.selectedIndex = graphs.slice(1).findIndex((graph) => graph.name === owner);
    search.value = link.textContent;
    lookUp();
  };
}
const [firstDisorder] = [...graphs[0].nodes].filter(([, node]) => node.type === "disorder").sort(([a], [b]) => a - b);
if (data.terms.length) go(firstDisorder?.[0] ?? 0);
