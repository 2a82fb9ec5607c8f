// The page is complete without this script, which adds the search, the filters and the keys.
"use strict";

const MOST_HIGHLIGHTED = 100;
const root = document.documentElement;
const form = document.getElementById("filters");
const all = (selector, inside = document) => [...inside.querySelectorAll(selector)];

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || preferred) === "dark" ? "light" : "dark";
});

if (form) {
  const { words, show, cluster, fold, found } = form.elements;
  const objects = all(".object");
  const texts = new Map();
  let shown = objects;

  const isOn = (element) => !cluster.value || element.dataset.on.split(" ").includes(cluster.value);

  const textOf = (object) => {
    if (!texts.has(object)) {
      const title = object.closest(".part").querySelector("h3").textContent;
      texts.set(object, `${title} ${object.textContent}`.toLowerCase());
    }
    return texts.get(object);
  };

  const matches = (object, wanted) =>
    (!show.value || (show.value === "risky" ? "risky" in object.dataset : object.dataset.action === show.value)) &&
    isOn(object) &&
    wanted.every((word) => textOf(object).includes(word));

  const highlight = (wanted) => {
    const marks = new Highlight();
    for (const object of wanted.length ? shown.slice(0, MOST_HIGHLIGHTED) : []) {
      const walker = document.createTreeWalker(object, NodeFilter.SHOW_TEXT);
      while (walker.nextNode() && marks.size < 20 * MOST_HIGHLIGHTED) {
        const node = walker.currentNode;
        for (const word of wanted) {
          const at = node.data.toLowerCase().indexOf(word);
          if (at >= 0) {
            marks.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length }));
          }
        }
      }
    }
    CSS.highlights.set("found", marks);
  };

  const nameTheFold = () => {
    fold.textContent = shown.length && shown.every((object) => object.open) ? "Close all" : "Open all";
  };

  const filter = () => {
    const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isFiltered = Boolean(wanted.length || show.value || cluster.value);
    shown = objects.filter((object) => !object.toggleAttribute("hidden", !matches(object, wanted)));
    for (const changes of all(".only")) changes.hidden = !isOn(changes);
    for (const batch of all(".part .batch")) {
      const rows = all(":scope > :not([hidden])", batch).length;
      batch.style.setProperty("--rows", rows);
      // An empty batch would count as in sight, and be laid out at once when it fills again.
      batch.hidden = !rows;
    }
    for (const part of all(".part")) part.hidden = isFiltered && !part.querySelector(".object:not([hidden])");
    document.getElementById("nothing").hidden = !isFiltered || shown.length > 0;
    found.value = isFiltered ? `${shown.length.toLocaleString("en")} of ${objects.length.toLocaleString("en")}` : "";
    nameTheFold();
    if (CSS.highlights) highlight(wanted);
  };

  // A link to an object shows it, whatever the filters hide.
  const reveal = (id) => {
    const target = document.getElementById(id);
    if (!target?.matches(".object, .part")) return;
    if (target.hidden) {
      form.reset();
      filter();
    }
    if (target.matches(".object")) target.open = true;
  };

  const step = (direction) => {
    const current = shown.indexOf(document.activeElement.closest(".object"));
    shown[current < 0 ? 0 : current + direction]?.querySelector("summary").focus();
  };

  form.hidden = document.getElementById("keys").hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    step(1);
  });
  fold.addEventListener("click", () => {
    const open = !shown.every((object) => object.open);
    for (const object of shown) object.open = open;
    nameTheFold();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link) reveal(link.hash.slice(1));
    if (event.target.closest(".object > summary")) setTimeout(nameTheFold);
  });
  document.addEventListener("keydown", (event) => {
    const act = { "/": () => words.focus(), j: () => step(1), k: () => step(-1) }[event.key];
    if (act && !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"))) {
      event.preventDefault();
      act();
    }
  });
  reveal(location.hash.slice(1));
  nameTheFold();
}
