// A table or a chart is one stop for the Tab key, and the arrow keys move within it.

export function addArrowKeys(group) {
  const links = [...group.querySelectorAll("a")];
  for (const [at, link] of links.entries()) link.tabIndex = at ? -1 : 0;
  group.addEventListener("focusin", (event) => {
    if (links.includes(event.target)) for (const link of links) link.tabIndex = link === event.target ? 0 : -1;
  });
  group.addEventListener("keydown", (event) => {
    const shown = links.filter((link) => link.offsetParent);
    const at = shown.indexOf(event.target);
    const abreast = event.target.closest("tr")?.querySelectorAll("a").length ?? 1;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -abreast, ArrowDown: abreast, Home: -at, End: shown.length - 1 - at };
    if (event.altKey || !shown[at + steps[event.key]]) return;
    shown[at + steps[event.key]].focus();
    event.preventDefault();
  });
}
