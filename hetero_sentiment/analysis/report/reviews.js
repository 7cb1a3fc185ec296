// Drawing a view: its filters, its list, and one whole review. Users' text only ever becomes text nodes.
/* global clauseOf, dateOf, mentionsOf, NO_ISSUE, offsets, POLARITIES, searchWords, subjectOf */

const AROUND_A_WORD = 120;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const standing = (list) => list.filter((one) => one.into === undefined);
export const nameOptions = (list) => [...new Set(standing(list).map((one) => one.name))].map((name) => new Option(name, name));

export function heading(data, view) {
  const { theme, issue } = subjectOf(data, view);
  const parts = [
    data.issues[issue]?.name,
    data.themes[theme]?.name,
    { negative: "complaints", positive: "praise" }[view.get("polarity")],
    { request: "requests", leaving: "leaving", reason: "reasons for leaving" }[view.get("intent")],
    view.get("value"),
    view.has("rating") && `rated ${view.get("rating")}`,
    view.has("from") && `from ${view.get("from")}`,
    view.has("until") && `until ${view.get("until")}`,
    view.get("q") && `“${view.get("q")}”`,
  ];
  return parts.filter(Boolean).join(" · ") || "All reviews";
}

export function fillFilters(form, data, view) {
  const { theme, issue } = subjectOf(data, view);
  const fill = (name, options, value) => {
    form.elements[name].replaceChildren(new Option("Any", ""), ...options);
    form.elements[name].value = value ?? "";
    form.elements[name].closest("label").hidden = !options.length;
  };
  const issues = data.issues.filter((one) => theme === undefined || one.theme === theme);
  const segments = data.columns.map(({ name, values }) =>
    element("optgroup", { label: name }, ...values.filter(Boolean).map((value) => new Option(value, JSON.stringify([name, value])))),
  );
  const ratings = [...new Set(data.reviews.rating)].filter((rating) => rating !== null).sort((a, b) => a - b);
  fill("theme", nameOptions(data.themes), data.themes[theme]?.name);
  fill("issue", [...nameOptions(issues), new Option("In no issue", NO_ISSUE)], issue === -1 ? NO_ISSUE : data.issues[issue]?.name);
  fill("segment", segments, view.has("column") ? JSON.stringify([view.get("column"), view.get("value")]) : "");
  fill("rating", ratings.map((rating) => new Option(rating, rating)), view.get("rating"));
  for (const name of ["q", "polarity", "intent", "from", "until"]) {
    if (form.elements[name] !== document.activeElement) form.elements[name].value = view.get(name) ?? "";
  }
}

export function readFilters(form) {
  const view = new URLSearchParams([...new FormData(form)].filter(([name, value]) => value && name !== "segment"));
  const [column, value] = JSON.parse(form.elements.segment.value || "[]");
  if (column !== undefined) for (const [name, text] of Object.entries({ column, value })) view.set(name, text);
  return view;
}

/** A review in a list: the sentences that match, each a link to the whole. */
export function listItem(data, view, review, mentions) {
  const letters = [...data.reviews.text[review]];
  const href = `#reviews?${new URLSearchParams([...view, ["review", review]])}`;
  const sentences = new Map(mentions.map((at) => [offsets(data, at)[0], at]));
  const item = element("li", {}, facts(data, review));
  for (const [start, at] of sentences) {
    const own = mentions.filter((other) => offsets(data, other)[0] === start);
    const text = marked(data, view, letters, [start, offsets(data, at)[3]], own);
    item.append(element("p", { dir: "auto" }, element("a", { href, draggable: false }, ...text), " ", correctButton(own[0])));
  }
  if (!mentions.length) {
    const found = data.reviews.lower?.[review].indexOf(searchWords(view)[0]) ?? 0;
    const start = Math.max(0, [...data.reviews.text[review].slice(0, Math.max(0, found))].length - AROUND_A_WORD);
    const end = Math.min(letters.length, start + 3 * AROUND_A_WORD);
    const text = [start ? "…" : "", ...marked(data, view, letters, [start, end], []), end < letters.length ? "…" : ""];
    item.append(element("p", { dir: "auto" }, element("a", { href, draggable: false }, ...text)));
  }
  return item;
}

/** The whole text, with the view's clauses marked, and below it how each of its clauses was sorted. */
export function wholeReview(data, view, review, mentions) {
  const letters = [...data.reviews.text[review]];
  const sorted = mentionsOf(data, review).map((at) => {
    const { theme, issue, polarity } = data.mentions;
    const place = [["Complaint", "Praise", "Neither"][polarity[at]], data.themes[theme[at]].name, data.issues[issue[at]]?.name];
    const said = element("bdi", {}, clauseOf(data, at));
    return element("p", {}, said, " ", element("small", {}, place.filter(Boolean).join(" · ")), " ", correctButton(at));
  });
  const text = element("p", { className: "whole", dir: "auto" }, ...marked(data, view, letters, [0, letters.length], mentions));
  return element("li", {}, facts(data, review), text, ...(sorted.length ? [element("h3", {}, "How it was sorted")] : []), ...sorted);
}

/** A cell that a spreadsheet would take for a formula gets an apostrophe. */
export function toCsv(data, found) {
  const { reviews } = data;
  const cell = (value) => `"${String(value ?? "").replace(/^(?=\s*[=+\-@]|[\t\r])(?!-?[\d.]+$)/, "'").replaceAll('"', '""')}"`;
  const rows = [...found].map(([at, mentions]) => [
    ...[reviews.sheet_row[at], reviews.id[at], productOf(data, at), dateOf(data, at), reviews.rating[at]],
    mentions.map((mention) => clauseOf(data, mention)).join(" | "),
    reviews.text[at],
  ]);
  const header = ["row", "id", "product", "date", "rating", "clauses", "text"];
  return `\ufeff${[header, ...rows].map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
}

const productOf = ({ reviews }, at) => reviews.product.values[reviews.product.codes[at]];

function facts(data, at) {
  const { id, rating, sheet_row: rows } = data.reviews;
  const known = [
    productOf(data, at),
    ...data.columns.map((column) => column.values[column.codes[at]]),
    dateOf(data, at),
    rating[at] !== null && `rated ${rating[at]}`,
    `row ${rows[at]}`,
    id[at] && `id ${id[at]}`,
  ];
  return element("p", { className: "note facts" }, [...new Set(known.filter(Boolean))].join(" · "));
}

function correctButton(mention) {
  return element("button", { className: "correct screen", value: mention }, "Fix");
}

/** Nodes for the letters from `start` to `end`, with the clauses of `mentions` marked. */
function marked(data, view, letters, [start, end], mentions) {
  const nodes = [];
  const words = (from, to) => withWords(letters.slice(from, to).join(""), searchWords(view));
  let done = start;
  for (const at of mentions.toSorted((a, b) => offsets(data, a)[1] - offsets(data, b)[1])) {
    const [, first, last] = offsets(data, at);
    if (last <= done) continue;
    const className = POLARITIES[data.mentions.polarity[at]];
    nodes.push(...words(done, first), element("mark", { className }, ...words(Math.max(first, done), last)));
    done = last;
  }
  return [...nodes, ...words(done, end)];
}

function withWords(text, words) {
  if (!words.length) return [text];
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, at) => (at % 2 ? element("b", {}, part) : part));
}
