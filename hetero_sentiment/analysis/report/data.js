// The reviews and mentions in the page, and those that a view selects. views.py counts the same ones.

const POLARITIES = ["negative", "positive", "neutral"];
const INTENTS = { request: 1, leaving: 2, reason: 4 };
const NO_ISSUE = "-";
const DAY = 86_400_000;

export async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const data = await new Response(stream).json();
  let review = 0;
  data.mentions.review = data.mentions.step.map((step) => {
    review += step;
    return review;
  });
  return data;
}

/** A theme's or an issue's number. An address keeps working after a renaming or a merging. */
export function numberOf(list, name, fits = () => true) {
  let number = list.findIndex((one) => one.name === name && one.into === undefined && fits(one));
  if (number < 0) number = list.findIndex((one) => one.names?.includes(name) && fits(one));
  while (list[number]?.into !== undefined) number = list[number].into;
  return number;
}

/** The numbers that a view's theme and issue stand for, or undefined for any. */
export function subjectOf(data, view) {
  const theme = view.has("theme") ? numberOf(data.themes, view.get("theme")) : undefined;
  if (!view.has("issue")) return { theme };
  if (view.get("issue") === NO_ISSUE) return { theme, issue: -1 };
  let issue = numberOf(data.issues, view.get("issue"), (one) => one.theme === theme);
  if (issue < 0) issue = numberOf(data.issues, view.get("issue"));
  return issue < 0 ? { theme: -1 } : { theme: data.issues[issue].theme, issue };
}

export function searchWords(view) {
  return (view.get("q") ?? "").toLowerCase().match(/"[^"]+"|[^\s"]+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
}

/** A map from each review of the view to its mentions that match. */
export function select(data, view) {
  const { mentions, reviews } = data;
  const passes = reviewTest(data, view);
  const found = new Map();
  if (!["theme", "issue", "polarity", "intent"].some((name) => view.has(name))) {
    for (const review of reviews.text.keys()) if (passes(review)) found.set(review, []);
    return found;
  }
  const { theme, issue } = subjectOf(data, view);
  const polarity = POLARITIES.indexOf(view.get("polarity"));
  const flag = INTENTS[view.get("intent")];
  for (let at = 0; at < mentions.review.length; at++) {
    if (theme !== undefined && mentions.theme[at] !== theme) continue;
    if (issue !== undefined && mentions.issue[at] !== issue) continue;
    if (polarity >= 0 && mentions.polarity[at] !== polarity) continue;
    if (flag && !(mentions.flags[at] & flag)) continue;
    const review = mentions.review[at];
    if (found.has(review)) found.get(review).push(at);
    else if (passes(review)) found.set(review, [at]);
  }
  return found;
}

function reviewTest(data, view) {
  const { reviews } = data;
  const tests = [];
  const day = (name) => Date.parse(view.get(name)) / DAY;
  const [first, last, words] = [day("from"), day("until"), searchWords(view)];
  if (view.has("from")) tests.push((at) => reviews.day[at] !== null && reviews.day[at] >= first);
  if (view.has("until")) tests.push((at) => reviews.day[at] !== null && reviews.day[at] <= last);
  if (view.has("rating")) tests.push((at) => String(reviews.rating[at]) === view.get("rating"));
  if (view.has("column")) {
    const column = data.columns.find((one) => one.name === view.get("column"));
    const code = column?.values.indexOf(view.get("value"));
    tests.push((at) => column && column.codes[at] === code);
  }
  if (words.length) {
    reviews.lower ??= reviews.text.map((text) => text.toLowerCase());
    tests.push((at) => words.every((word) => reviews.lower[at].includes(word)));
  }
  return (at) => tests.every((test) => test(at));
}

/** Where a mention's sentence starts, its clause starts, its clause ends and its sentence ends, in code points. */
export function offsets({ mentions }, at) {
  const start = mentions.sentence[at] + mentions.before[at];
  return [mentions.sentence[at], start, start + mentions.length[at], start + mentions.length[at] + mentions.after[at]];
}

export function clauseOf(data, at) {
  const [, start, end] = offsets(data, at);
  return [...data.reviews.text[data.mentions.review[at]]].slice(start, end).join("");
}

export function mentionsOf({ mentions }, review) {
  const first = mentions.review.indexOf(review);
  const last = mentions.review.lastIndexOf(review);
  return first < 0 ? [] : Array.from({ length: last - first + 1 }, (_, step) => first + step);
}

export function dateOf({ reviews }, at) {
  return reviews.day[at] === null ? "" : new Date(reviews.day[at] * DAY).toISOString().slice(0, 10);
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
