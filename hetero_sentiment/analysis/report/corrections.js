// The reader's corrections: applied to the page's data, and written as a codebook.
/* global clauseOf, mentionsOf, numberOf, POLARITIES */

/** `original` with each of `edits` applied. It shares the reviews, and is itself left as it was. */
export function corrected(original, edits) {
  const { themes, issues, codebook, mentions } = original;
  const data = { ...original, ...structuredClone({ themes, issues, codebook }), mentions: { ...mentions } };
  for (const name of ["theme", "issue", "polarity", "flags"]) data.mentions[name] = [...mentions[name]];
  const listed = new Map(data.codebook.themes);
  for (const theme of data.themes) {
    Object.assign(theme, { terms: [], examples: [], names: [theme.name] }, listed.get(theme.name));
  }
  for (const [at, issue] of data.issues.entries()) {
    Object.assign(issue, data.codebook.issues[at], { names: [issue.name] });
  }
  for (const edit of edits) ({ rename, move, dismiss })[edit.action](data, edit);
  return data;
}

/** To give a theme or an issue another's name is to merge it into that one. */
function rename(data, { list, number, name }) {
  const own = data[list][number];
  const into = data[list].findIndex((one) => one.name === name && one.into === undefined && one.kind === own.kind);
  if (into < 0 || into === number) {
    if (!own.examples.length && !own.overall) own.examples.push(own.name); // Its name was all that it listed.
    own.names.push(name);
    own.name = name;
    return;
  }
  const [target, { mentions }] = [data[list][into], data];
  own.into = into;
  target.automatic = false; // So that each example draws its like, and not only their mean.
  target.examples.push(...(own.examples.length ? own.examples : [own.name]));
  if (list === "themes") {
    target.terms.push(...own.terms);
    for (const issue of data.issues) if (issue.theme === number) issue.theme = into;
    mentions.theme = mentions.theme.map((theme) => (theme === number ? into : theme));
  } else {
    mentions.theme = mentions.theme.map((theme, at) => (mentions.issue[at] === number ? target.theme : theme));
    mentions.issue = mentions.issue.map((issue) => (issue === number ? into : issue));
  }
}

function move(data, { mention, theme: themeName, issue: issueName }) {
  const clause = clauseOf(data, mention);
  const kind = POLARITIES[data.mentions.polarity[mention]] === "positive" ? "strengths" : "issues";
  const add = (list, name, fields) => list.push({ name, names: [name], examples: [], ...fields }) - 1;
  let theme = numberOf(data.themes, themeName);
  if (theme < 0) theme = add(data.themes, themeName, { terms: [] });
  let issue = issueName ? numberOf(data.issues, issueName, (one) => one.theme === theme) : -1;
  if (issueName && issue < 0) issue = add(data.issues, issueName, { theme, kind });
  for (const one of [...data.themes, ...data.issues]) one.examples = one.examples.filter((text) => text !== clause);
  const entry = data.issues[issue] ?? data.themes[theme];
  Object.assign(entry, { examples: [clause, ...entry.examples], automatic: false });
  if (issue >= 0) judge(data, mention, data.issues[issue].kind === "issues" ? "negative" : "positive");
  for (const at of sameClause(data, mention)) [data.mentions.theme[at], data.mentions.issue[at]] = [theme, issue];
}

function dismiss(data, { mention }) {
  judge(data, mention, "neutral");
  for (const at of sameClause(data, mention)) if (!(data.mentions.flags[at] & 1)) data.mentions.issue[at] = -1;
}

function judge(data, mention, polarity) {
  const [clause, sides] = [clauseOf(data, mention), data.codebook.polarity];
  if (POLARITIES[data.mentions.polarity[mention]] === polarity) return;
  for (const side of POLARITIES) sides[side] = (sides[side] ?? []).filter((text) => text !== clause);
  sides[polarity].push(clause);
  for (const at of sameClause(data, mention)) data.mentions.polarity[at] = POLARITIES.indexOf(polarity);
}

/** A codebook lists clauses, so a clause moves with all its mentions. */
function sameClause(data, mention) {
  const clause = clauseOf(data, mention);
  return mentionsOf(data, data.mentions.review[mention]).filter((at) => clauseOf(data, at) === clause);
}

export function toToml(data) {
  const quoted = (text) => JSON.stringify(text.toWellFormed()).replaceAll("\x7f", "\\u007f");
  const table = (path, fields) => [
    `\n[${path}]`,
    ...Object.entries(fields).flatMap(([name, value]) => {
      if (value === true) return [`${name} = true`];
      return value?.length ? [`${name} = [`, ...value.map((text) => `  ${quoted(text)},`), "]"] : [];
    }),
  ];
  const lines = [data.codebook.heading];
  for (const [number, { name, into, overall, terms, examples, automatic }] of data.themes.entries()) {
    if (into !== undefined) continue;
    lines.push(...table(`themes.${quoted(name)}`, { overall, terms, examples, automatic }));
    const issues = new Map();
    for (const issue of data.issues.filter((one) => one.theme === number && one.into === undefined)) {
      const path = `themes.${quoted(name)}.${issue.kind}.${quoted(issue.name)}`;
      issues.set(path, { examples: [...(issues.get(path)?.examples ?? []), ...issue.examples], automatic: issue.automatic });
    }
    for (const [path, fields] of issues) lines.push(...table(path, fields));
  }
  return `${[...lines, ...table("polarity", data.codebook.polarity)].join("\n")}\n`;
}
