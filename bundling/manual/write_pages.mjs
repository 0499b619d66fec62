/**
 * Its arguments are the folder of the docs, the template of a page, and the folder to write to. The pages lie beside
 * the site's others, since those find their parts, and are kept offline, by names without a folder.
 */

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { toHtml } from "./markdown.mjs";

const [docs, templateFile, folder] = process.argv.slice(2);
const template = readFileSync(templateFile, "utf8");

const CONTENTS = "README.md";
/** A page with fewer sections than this does not list them. */
const FEWEST_LISTED = 4;

const pageOf = (file) => (file === CONTENTS ? "manual.html" : `manual-${path.basename(file, ".md")}.html`);

/** A link in `file` leads to another origin, a page of the manual, a page of the site, or a file of the source. */
function linkFrom(file, href, label) {
  if (/^(https?:|#)/.test(href)) return `<a href="${href}">${label}</a>`;
  const [relative, anchor] = href.split(/(?=#)/);
  const target = path.posix.join("docs", path.posix.dirname(file), relative);
  const to = (page) => `<a href="${page}${anchor ?? ""}">${label}</a>`;
  if (target.startsWith("docs/")) return to(pageOf(target.slice("docs/".length)));
  if (target === "web/pages/index.html") return to("./");
  if (/^web\/pages\/.*\.html$/.test(target)) return to(path.posix.basename(target));
  return `${label} (in the source, <code>${target}</code>)`;
}

const read = (file) =>
  toHtml(readFileSync(path.join(docs, file), "utf8"), (href, label) => linkFrom(file, href, label));

/** The list beside every page: each section of the contents, with the pages that begin the rows of its table. */
function navigation(contents, current) {
  const sections = contents.html.split(/(?=<h2)/).slice(1);
  const groups = sections.map((section) => {
    const links = [...section.matchAll(/<tr>\s*<td[^>]*>(<a .*?<\/a>)/g)];
    const items = links.map(([, link]) => `<li>${link.replace(`href="${current}"`, '$& aria-current="page"')}</li>`);
    // bundling/course lists the essays under the course.
    if (links.some(([, link]) => link.includes('href="course.html"'))) items.push("<!-- essays -->");
    return `<p>${/>(.*?)<\/h2>/.exec(section)[1]}</p><ul>${items.join("")}</ul>`;
  });
  return groups.join("\n");
}

/** The page's text, with a list of its sections before the first of them. */
function withOutline({ html, headings }) {
  const sections = headings.filter(({ level }) => level === 2);
  if (sections.length < FEWEST_LISTED) return html;
  const items = sections.map(({ id, text }) => `<li><a href="#${id}">${text}</a></li>`);
  return html.replace(
    "<h2",
    () => `<nav class="outline" aria-label="On this page"><ul>${items.join("")}</ul></nav>\n<h2`,
  );
}

const files = readdirSync(docs, { recursive: true })
  .filter((file) => file.endsWith(".md"))
  .map((file) => file.replaceAll(path.sep, "/"));
const contents = read(CONTENTS);
for (const file of files) {
  const page = read(file);
  const values = { title: page.headings[0].text, text: withOutline(page), pages: navigation(contents, pageOf(file)) };
  const html = template.replace(/\{\{(\w+)\}\}/g, (_, name) => values[name]);
  // Two files of one name, in different folders, would make one page. The flag refuses the second.
  writeFileSync(path.join(folder, pageOf(file)), html, { flag: "wx" });
}
