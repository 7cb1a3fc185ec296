// Joins the page's parts. The address says what is shown: the report, a list, or one review.
/* global addArrowKeys, clauseOf, corrected, counted, download, fillFilters, heading, listItem, nameOptions, readFilters,
   select, subjectOf, toCsv, toToml, unpack, wholeReview */

const AT_ONCE = 50;
const part = (selector) => document.querySelector(selector);
const viewAt = (address) => (address.startsWith("#reviews") ? new URLSearchParams(address.slice("#reviews?".length)) : null);

for (const group of document.querySelectorAll("[data-arrows]:not([data-arrows] *)")) addArrowKeys(group);

const packed = part("#payload").textContent;
const original = await unpack(packed);
const isSample = original.reviews.text.length < original.total;
const storageKey = `hsent corrections ${packed.length} ${packed.slice(-24)}`; // gzip ends with a checksum.
const edits = JSON.parse(withStorage((storage) => storage.getItem(storageKey)) ?? "[]");
const places = new Map();
let data = corrected(original, edits);
let found = new Map();
let shownAt = null;

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // A browser may deny it to a file. The corrections then last until the page is closed.
  }
}

function show(least = AT_ONCE) {
  const view = viewAt(location.hash);
  [part("#report").hidden, part("#view").hidden] = [Boolean(view), !view];
  if (!view) return;
  const review = Number(view.get("review") ?? Number.NaN);
  const isWhole = review in data.reviews.text;
  view.delete("review");
  found = select(data, view);
  part("#view").classList.toggle("one", isWhole);
  part("#view h2").textContent = heading(data, view);
  Object.assign(part("#to-report"), isWhole ? { href: `#reviews?${view}`, text: "← The list" } : { href: "#", text: "← The report" });
  const count = counted(found.size, "review");
  const whole = [...document.querySelectorAll("a[data-reviews]")].find((link) => link.hash === location.hash)?.dataset.reviews;
  const outOf = whole ? `the ${Number(whole).toLocaleString("en")}` : `those among all ${data.total.toLocaleString("en")}`;
  part("#count").textContent = isSample ? `${count}: a sample of ${outOf}` : count;
  fillFilters(part("#filters"), data, view);
  const renamed = toRename(view);
  part("#rename").hidden = !renamed;
  if (renamed) {
    part("#rename").elements.name.value = data[renamed.list][renamed.number].name;
    part("#names").replaceChildren(...nameOptions(data[renamed.list]));
  }
  part("#list").replaceChildren(...(isWhole ? [wholeReview(data, view, review, found.get(review) ?? [])] : []));
  if (!isWhole) showMore(least);
}

function showMore(count) {
  const [list, view] = [part("#list"), viewAt(location.hash)];
  const next = [...found].slice(list.children.length, list.children.length + count);
  list.append(...next.map(([review, mentions]) => listItem(data, view, review, mentions)));
  part("#show-more").hidden = list.children.length >= found.size;
  part("#show-more").textContent = `Show more (${list.children.length.toLocaleString("en")} shown)`;
}

/** Other has no name of its own to change. */
function toRename(view) {
  const { theme, issue } = subjectOf(data, view);
  if (issue >= 0) return { list: "issues", number: issue };
  return theme >= 0 && data.themes[theme].names[0] !== "Other" ? { list: "themes", number: theme } : null;
}

/** Coming back to the report or to a list, the reader finds their place again. */
function arrive() {
  const key = viewAt(location.hash) ? location.hash : "";
  const wasReport = shownAt === "";
  if (shownAt !== null) places.set(shownAt, { top: scrollY, focus: document.activeElement, length: part("#list").children.length });
  shownAt = key;
  const place = places.get(key);
  show(Math.max(AT_ONCE, place?.length ?? 0));
  if (!key && wasReport) return;
  if (key && !part("#filters").contains(document.activeElement)) part("#view h2").focus({ preventScroll: true });
  if (!key) place?.focus.focus({ preventScroll: true });
  if (place || key) scrollTo(0, place?.top ?? 0);
}

function changeEdits(change) {
  change();
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(edits)));
  data = corrected(original, edits);
  showEdits();
  show(Math.max(AT_ONCE, part("#list").children.length));
}

/** The report's names and counts follow the corrections. A sample cannot give the counts. */
function showEdits() {
  part("#corrections").hidden = !edits.length;
  part("#corrections b").textContent = `${counted(edits.length, "correction")}.${isSample ? " The counts are still the old ones." : ""}`;
  for (const label of document.querySelectorAll("[data-theme]")) {
    const theme = original.themes.findIndex((one) => one.name === label.dataset.theme);
    const issue = original.issues.findIndex((one) => one.theme === theme && one.name === label.dataset.issue);
    const own = data.issues[issue] ?? data.themes[theme];
    label.textContent = (data.issues[issue] ?? data.themes[subjectOf(data, new URLSearchParams({ theme: own.name })).theme]).name;
    const row = label.closest("[data-row]");
    if (row?.querySelector("[data-theme]") === label) row.hidden = own.into !== undefined && !isSample;
  }
  for (const link of isSample ? [] : document.querySelectorAll("a[data-reviews]")) {
    const count = select(data, viewAt(link.hash)).size;
    const share = count / Math.max(1, link.dataset.of);
    const texts = { count: count.toLocaleString("en"), share: `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%` };
    link.dataset.reviews = count;
    if (link.dataset.full) link.style.setProperty("--size", Math.min(1, count / link.dataset.full));
    for (const figure of link.querySelectorAll("[data-shows]")) figure.textContent = texts[figure.dataset.shows];
  }
}

function askWhere(mention) {
  const [dialog, { theme, issue, polarity }] = [part("dialog"), data.mentions];
  const fields = part("dialog form").elements;
  part("dialog blockquote").textContent = clauseOf(data, mention);
  part("dialog [value=neutral]").textContent = polarity[mention] === 1 ? "It is no praise" : "It is no complaint";
  [fields.theme.value, fields.issue.value] = [data.themes[theme[mention]].name, data.issues[issue[mention]]?.name ?? ""];
  part("#theme-names").replaceChildren(...nameOptions(data.themes));
  part("#issue-names").replaceChildren(...nameOptions(data.issues));
  fields.theme.oninput = () => {
    if (fields.issue.value === data.issues[issue[mention]]?.name) fields.issue.value = "";
  };
  fields.issue.oninput = () => {
    const known = data.issues.find((one) => one.name === fields.issue.value && one.into === undefined);
    if (known) fields.theme.value = data.themes[known.theme].name;
  };
  dialog.returnValue = "";
  dialog.onclose = () => {
    const place = { theme: fields.theme.value.trim() || "Other", issue: fields.issue.value.trim() };
    const edit = { move: { action: "move", ...place }, neutral: { action: "dismiss" } }[dialog.returnValue];
    if (edit) changeEdits(() => edits.push({ ...edit, mention }));
  };
  dialog.showModal();
}

function onSubmit(selector, act) {
  part(selector).addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.target);
  });
}

function applyFilters(form) {
  location.hash = `#reviews?${readFilters(form)}`;
}

onSubmit("#search", (form) => {
  const view = Object.entries({ from: form.dataset.from, q: form.elements.q.value }).filter(([, value]) => value);
  location.hash = `#reviews?${new URLSearchParams(view)}`;
});
onSubmit("#filters", applyFilters);
onSubmit("#rename", (form) => {
  const name = form.elements.name.value.trim();
  if (name) changeEdits(() => edits.push({ action: "rename", ...toRename(viewAt(location.hash)), name }));
});
part("#filters").addEventListener("change", ({ target }) => {
  if (target.name === "theme") target.form.elements.issue.value = "";
  applyFilters(target.form);
});
part("#list").addEventListener("click", (event) => {
  if (event.target.matches(".correct")) askWhere(Number(event.target.value));
  else if (event.detail && String(getSelection())) event.preventDefault(); // The reader is selecting a quotation.
});
part("#show-more").addEventListener("click", () => showMore(4 * AT_ONCE));
part("#save-list").addEventListener("click", () => download("reviews.csv", toCsv(data, found)));
part("#save-codebook").addEventListener("click", () => download("themes.toml", toToml(data)));
part("#undo").addEventListener("click", () => changeEdits(() => edits.pop()));
part("#filters details").open = innerWidth > 600;
history.scrollRestoration = "manual";
addEventListener("hashchange", arrive);
if (edits.length) showEdits();
arrive();
document.body.dataset.ready = "";
