"use strict";

const PAGE = 100;
const FILTERS = ["search", "status", "cause", "operator"];
const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

// Strings become text nodes, so nothing that a user wrote is ever read as markup.
function element(selector, ...children) {
  const [tag, className] = selector.split(".");
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

async function readCases() {
  let text = byId("data").textContent;
  if (!text.startsWith("[")) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  }
  const cases = JSON.parse(text).map(([name, status, operator, cause, shapes, dtypes, note, details]) => ({
    name, status, operator, cause, shapes, dtypes, note, details,
  }));
  return [...cases.filter((each) => each.details), ...cases.filter((each) => !each.details)];
}

function errorMap({ grid, folded: [rows, columns] }) {
  const canvas = Object.assign(element("canvas"), { width: grid[0].length, height: grid.length });
  const cell = (room, cells) => Math.max(1, Math.min(24, Math.floor(room / cells))) * cells + "px";
  Object.assign(canvas.style, { width: cell(320, canvas.width), height: cell(160, canvas.height) });
  const pen = canvas.getContext("2d");
  grid.forEach((row, y) => [...row].forEach((ninths, x) => {
    pen.fillStyle = ninths === "0" ? "#e8edf2" : `hsl(${38 - 5 * ninths} 85% ${74 - 3.6 * ninths}%)`;
    pen.fillRect(x, y, 1, 1);
  }));
  const caption = `Where, as ${number(rows)} by ${number(columns)}. Grey is right; orange to red, a few to all wrong.`;
  return element("figure", canvas, element("figcaption", caption));
}

function histogram(bins) {
  const counts = new Map(bins), most = Math.max(...counts.values()), last = Math.max(8, ...counts.keys());
  const first = Math.min(0, ...counts.keys()), step = Math.ceil((last - first + 1) / 40);
  const bars = element("div.histogram");
  for (let power = first; power <= last; power += step) {
    const count = bins.reduce((sum, [at, n]) => sum + (at >= power && at < power + step ? n : 0), 0);
    const bar = bars.appendChild(element("i"));
    bar.style.height = `${count && Math.min(100, Math.max(2, (100 * count) / most))}%`;
    bar.title = `${number(count)} of up to 2^${power + step - 1} ulps`;
  }
  const label = (power) => element("span", "2", element("sup", String(power)));
  const caption = element("figcaption", "How large the errors are, in ulps.");
  return element("figure", bars, element("div.ends", label(first), label(last)), caption);
}

function output(wrong) {
  const row = (tag, ...cells) => element("tr", ...cells.map((cell) => element(tag, cell)));
  const worst = wrong.worst.map(([index, actual, expected, allowed]) =>
    row("td", `[${index.join(", ")}]`, actual, expected, allowed === null ? "" : Number(allowed).toPrecision(3)));
  return element("div",
    element("h3", `${wrong.title}: ${number(wrong.wrong)} wrong`),
    element("div.output",
      wrong.grid.length && errorMap(wrong),
      wrong.histogram.length && histogram(wrong.histogram),
      element("table", row("th", "worst", "actual", "expected", "allowed"), ...worst)));
}

function finding([kind, confidence, evidence, nextStep, detail]) {
  return element("div.finding",
    element("h3", kind, element("small", confidence)),
    element("p", evidence),
    detail && element("pre", detail),
    element("p.muted", `Next: ${nextStep}`));
}

function detail({ name, operator, shapes, dtypes, note, details }) {
  const facts = Object.entries({ name, result: note, ...(details?.facts ?? { operator, shapes, dtypes }) })
    .filter(([, value]) => value)
    .map(([key, value]) => element("tr", element("th", key), element("td", element("code", value))));
  const titled = (title, text) => text && element("div", element("h3", title), element("pre", text));
  return element("div.detail",
    ...(details?.findings.map(finding) ?? []),
    ...(details?.outputs.map(output) ?? []),
    element("div", element("table", ...facts)),
    titled("The end of its log", details?.log),
    titled("Reproduce", details?.reproduce));
}

function line(each) {
  const made = element(`details.${each.status}`, element("summary",
    element("span.badge", each.status),
    element("span.name", each.name),
    element("code.muted", each.operator),
    element("code.muted", `${each.dtypes.replace(/[()'"[\]]|,\s*\)$/g, "")} ${each.shapes}`),
    element("span", each.cause && element("b", each.cause), each.note)));
  made.addEventListener("toggle", () => made.append(detail(each)), { once: true });
  return made;
}

function show(cases) {
  let matching;
  const extend = () => {
    const list = byId("list");
    list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE).map(line));
    byId("more").hidden = list.childElementCount === matching.length;
  };
  const filter = () => {
    const [search, ...chosen] = FILTERS.map((id) => byId(id).value);
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const text = (c) => (c.text ??= [c.name, c.operator, c.cause, c.shapes, c.dtypes, c.note].join(" ").toLowerCase());
    matching = cases.filter((each) =>
      chosen.every((value, at) => !value || each[FILTERS[at + 1]] === value) &&
      words.every((word) => text(each).includes(word)));
    byId("shown").textContent = `${number(matching.length)} of ${number(cases.length)}`;
    byId("list").replaceChildren();
    extend();
  };

  for (const id of FILTERS.slice(1)) {
    const values = [...new Set(cases.map((each) => each[id]))].filter(Boolean).sort();
    values.forEach((value) => byId(id).add(new Option(value, value)));
  }
  FILTERS.forEach((id) => byId(id).addEventListener("input", filter));
  byId("more").addEventListener("click", extend);
  for (const button of document.querySelectorAll("button[data-status]")) {
    button.addEventListener("click", () => {
      FILTERS.forEach((id) => (byId(id).value = button.dataset[id] ?? ""));
      filter();
      byId("cases").scrollIntoView();
    });
  }
  filter();
}

const ready = readCases().then(show);
