// Small pieces of the page. News text only ever becomes a text node.

const languageNames = new Intl.DisplayNames(["en"], { type: "language" });
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const newsText = (tag, lang, ...children) => element(tag, { dir: "auto", lang: lang ?? "" }, ...children);

export function languageName(code) {
  try {
    return code === "und" ? "Unknown" : languageNames.of(code);
  } catch {
    return code;
  }
}

export function byline(article) {
  const isWebAddress = /^https?:\/\//i.test(article.url ?? "");
  return element("p", { className: "byline" },
    article.lang && element("span", { className: "language" }, languageName(article.lang)),
    article.source && element("bdi", {}, article.source),
    article.published && element("time", { dateTime: article.published }, days.format(new Date(article.published))),
    isWebAddress && element("a", { href: article.url, target: "_blank", rel: "noopener noreferrer" }, "Original"));
}
