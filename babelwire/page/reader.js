// A hit beside the query, with the matching sentences linked.

import { byline, element, newsText } from "./elements.js";

// Sentences come back with their hard wrapping undone, so white space is left out of the comparison.
function spansOf(sentences, text) {
  const places = [...text.matchAll(/\S/g)].map((found) => found.index);
  const squeezed = text.replace(/\s/g, "");
  const spans = [];
  for (const sentence of new Set(sentences)) {
    const wanted = sentence.replace(/\s/g, "");
    const at = squeezed.indexOf(wanted);
    if (at >= 0) spans.push({ sentence, start: places[at], end: places[at + wanted.length - 1] + 1 });
  }
  return spans.sort((a, b) => a.start - b.start);
}

function marked(text, matches, side) {
  const nodes = [];
  let end = 0;
  for (const span of spansOf(matches.map((match) => match[side]), text)) {
    if (span.start < end) continue;
    const pairs = matches.flatMap((match, number) => (match[side] === span.sentence ? [number + 1] : []));
    const share = pairs.reduce((sum, number) => sum + matches[number - 1].weight, 0);
    const mark = element("mark", { tabIndex: 0, title: `${Math.round(100 * share)}% of the match` },
      text.slice(span.start, span.end), element("sup", {}, pairs.join(" ")));
    mark.dataset.pairs = pairs.join(" ");
    nodes.push(text.slice(end, span.start), mark);
    end = span.end;
  }
  return [...nodes, text.slice(end)];
}

const column = (heading, article, matches, side) => element("article", { className: side },
  element("h2", {}, heading),
  byline(article),
  article.title && newsText("h3", article.lang, ...marked(article.title, matches, side)),
  newsText("div", article.lang, ...marked(article.body, matches, side)));

function link(panel) {
  const marks = [...panel.querySelectorAll("mark")];
  for (const mark of marks) {
    const pairs = mark.dataset.pairs.split(" ");
    const partners = marks.filter((other) => other.dataset.pairs.split(" ").some((pair) => pairs.includes(pair)));
    const light = (isOn) => () => partners.forEach((each) => each.classList.toggle("linked", isOn));
    const follow = () => partners.find((each) => each.closest("article") !== mark.closest("article"))?.focus();
    Object.assign(mark, { onmouseenter: light(true), onfocus: light(true), onmouseleave: light(false), onblur: light(false) });
    mark.onclick = follow;
    mark.onkeydown = (event) => event.key === "Enter" && follow();
  }
}

export function showBeside(panel, query, article, matches, actions) {
  panel.replaceChildren(
    element("div", { className: "tools" },
      element("button", { onclick: actions.findSimilar }, "Find similar"),
      element("button", { onclick: actions.close }, "Close")),
    element("div", { className: "columns" },
      column("Your query", query, matches, "query_sentence"),
      column("Match", article, matches, "sentence")));
  link(panel);
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}
