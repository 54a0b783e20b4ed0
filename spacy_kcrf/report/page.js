"use strict";

const VERDICTS = ["works", "fails", "unknown"];
const HEADINGS = { works: "Works", fails: "Fails", unknown: "Unknown" };
const FIRST = { products: 10, worst: 6, named: 8, generic: 3, sentences: 10 };
const MORE = 50;

const byId = (id) => document.getElementById(id);
const readJson = (id) => JSON.parse(byId(id).textContent);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const squash = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}.]/gu, "");
const collator = new Intl.Collator("en", { numeric: true });

const products = readJson("products").map((product, block) => {
  product.block = block;
  product.key = squash(product.name);
  product.rows = product.rows.map(
    ([name, works, fails, unknown, risk, generic, likely, names], index) => ({
      product, index, name, works, fails, unknown, risk, generic, names,
      total: works + fails + unknown,
      likely: likely && !generic,
    }),
  );
  return product;
});

/** Strings among the children become text nodes: nothing is ever read as HTML. */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Draw the first items into `parent`, and return a button that draws more. */
function paged(parent, items, first, noun, draw) {
  const button = element("button", { class: "more" });
  let shown = 0;
  function show(count) {
    const nodes = items.slice(shown, shown + count).map(draw);
    parent.append(...nodes);
    shown += nodes.length;
    const left = items.length - shown;
    button.hidden = left === 0;
    button.textContent = `Show ${counted(Math.min(left, MORE), `more ${noun}`)}`;
    if (left > MORE) button.textContent += ` of ${number(left)}`;
    return nodes;
  }
  button.addEventListener("click", () => {
    const [next] = show(MORE);
    next.tabIndex = -1; // the keyboard carries on from the first new item
    next.focus({ preventScroll: true });
  });
  show(first);
  return button;
}

function drawSentences(row, verdict) {
  row.product.sentences ??= readJson(`sentences-${row.product.block}`);
  const sentences = row.product.sentences[row.index][VERDICTS.indexOf(verdict)];
  const list = element("ul", {});
  const more = paged(list, sentences, FIRST.sentences, "sentence", ([id, before, name, after]) =>
    element("li", {}, before, element("mark", {}, name), after, " ", element("small", {}, `Review ${id}`)),
  );
  const kept = sentences.length < row[verdict] ? `, the first ${number(sentences.length)} below` : "";
  const title = `${HEADINGS[verdict]}: ${counted(row[verdict], "review")}${kept}`;
  const cell = element("td", { colspan: 5 }, element("b", {}, title), list, more);
  if (row.names.length > 1) {
    const rest = row.names.length > 12 ? `, and ${number(row.names.length - 12)} more` : "";
    cell.append(element("p", {}, `Written as: ${row.names.slice(0, 12).join(", ")}${rest}`));
  }
  return element("tr", { class: `sentences ${verdict}` }, cell);
}

function drawCount(row, verdict, body) {
  if (!row[verdict]) return element("td", { class: "count none" }, "0");
  const label = `${number(row[verdict])} ${verdict}, ${row.name}: sentences`;
  const button = element(
    "button", { class: verdict, "aria-expanded": false, "aria-label": label }, number(row[verdict]),
  );
  button.addEventListener("click", () => {
    const open = body.querySelector("[aria-expanded=true]");
    open?.setAttribute("aria-expanded", false);
    body.querySelector(".sentences")?.remove();
    if (open === button) return;
    button.setAttribute("aria-expanded", true);
    body.append(drawSentences(row, verdict));
  });
  return element("td", { class: "count" }, button);
}

function drawRow(row, withProduct) {
  const name = element("th", { scope: "row" }, row.name);
  if (withProduct) name.append(element("small", {}, `with ${row.product.name}`));
  const bar = element("div", { "aria-hidden": true });
  for (const verdict of VERDICTS.filter((verdict) => row[verdict])) {
    const part = bar.appendChild(element("span", { class: `fill ${verdict}` }));
    part.style.setProperty("--count", row[verdict]);
  }
  const body = element("tbody", {});
  const counts = VERDICTS.map((verdict) => drawCount(row, verdict, body));
  body.append(element("tr", { class: "row" }, name, element("td", { class: "bar" }, bar), ...counts));
  return body;
}

function drawTable(kind, title, rows, withProduct = false) {
  if (!rows.length) return [];
  const headings = VERDICTS.map((verdict) =>
    element("th", { scope: "col", class: "count" },
      element("span", { class: `fill ${verdict}` }), HEADINGS[verdict]),
  );
  const head = element("tr", { class: "row" },
    element("th", { scope: "col" }, title), element("td", { class: "bar" }), ...headings);
  const table = element("table", { class: kind, "aria-label": title }, element("thead", {}, head));
  let longest = 0; // of the rows drawn so far
  function drawToScale(row) {
    longest = Math.max(longest, row.total);
    table.style.setProperty("--longest", longest);
    return drawRow(row, withProduct);
  }
  const noun = kind === "generic" ? "noun" : "device";
  return [table, paged(table, rows, FIRST[kind], noun, drawToScale)];
}

function drawProduct({ product, rows }, order) {
  const worst = rows.filter((row) => order === "risk" && row.likely);
  const named = rows.filter((row) => !row.generic && !worst.includes(row));
  return element("section", { class: "product" },
    element("h2", {}, product.name, " ", element("small", {}, counted(product.reviews, "review"))),
    ...(rows.length ? [] : [element("p", {}, "No review names something that it is used with.")]),
    ...drawTable("worst", "Likely incompatibilities", worst),
    ...drawTable("named", worst.length ? "Other named devices" : "Named devices", named),
    ...drawTable("generic", "Generic nouns", rows.filter((row) => row.generic)),
  );
}

/** What a row sorts by, highest first. Rows that are no worry go by their mentions. */
function weight(row, order) {
  if (order === "risk") return row.likely ? row.risk : 0;
  return row[order];
}

function compare(a, b, order) {
  const byName = collator.compare(a.name, b.name);
  if (order === "name") return byName;
  return weight(b, order) - weight(a, order) || b.total - a.total || b.fails - a.fails || byName;
}

/** A product's rows that hold every word of the search, and the sums it sorts by. */
function matching(product, words) {
  const rest = words.filter((word) => !product.key.includes(word));
  const rows = product.rows.filter((row) =>
    rest.every((word) => (row.key ??= [row.name, ...row.names].map(squash).join(" ")).includes(word)),
  );
  if (rest.length && !rows.length) return [];
  const sums = { product, rows, name: product.name, likely: true, risk: 0, total: 0, works: 0, fails: 0 };
  for (const row of rows) {
    for (const count of ["total", "works", "fails"]) sums[count] += row[count];
    if (row.likely) sums.risk = Math.max(sums.risk, row.risk);
  }
  return [sums];
}

function draw() {
  const order = byId("sort").value;
  const words = byId("search").value.split(/\s+/).map(squash).filter(Boolean);
  const inOrder = (items) => items.sort((a, b) => compare(a, b, order));
  const found = inOrder(products.flatMap((product) => matching(product, words)));
  const sections = [];
  const worst = found.flatMap(({ rows }) => rows.filter((row) => row.likely));
  if (order === "risk" && worst.length && found.length > 1) {
    sections.push(element("section", { id: "overview" },
      element("h2", {}, "Across all products"),
      ...drawTable("worst", "Likely incompatibilities", inOrder(worst), true),
    ));
  }
  const list = element("div", {});
  const more = paged(list, found, FIRST.products, "product", (item) =>
    drawProduct({ ...item, rows: inOrder(item.rows) }, order),
  );
  byId("results").replaceChildren(...sections, list, more);
  const likely = worst.length === 1 ? "incompatibility" : "incompatibilities";
  byId("status").textContent = found.length
    ? `${counted(found.length, "product")}, ${number(worst.length)} likely ${likely} with named devices`
    : "No product or device matches.";
}

byId("search").addEventListener("input", draw);
byId("sort").addEventListener("change", draw);
draw();
