/** What the pieces of markdown mean as they are spelled: escapes, entities, addresses, labels and tags. */

import { HTML_TAGS, type TaskStatus } from "../../wire";

export const ALERT = /^\s*>\s?\[!(note|tip|important|warning|caution)\](?=[ \t]*$)/im;
export const LINE_BREAKS = /<br ?\/?>/gi;
const ENTITIES = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" }),
);

const SIGNS: Record<string, TaskStatus> = {
  " ": "todo",
  "-": "doing",
  "~": "doing",
  "/": "dropped",
  ">": "later",
  "?": "question",
};

/** Of a box such as `[x]`. */
export const statusOf = (box: string): TaskStatus => SIGNS[box.charAt(1)] ?? "done";

export function meaningOfEntity(entity: string): string {
  const number = /^&#(\d{1,7}|x[\da-f]{1,6});$/i.exec(entity)?.[1];
  if (number) {
    const code = Number(`0${number}`);
    return code > 0 && code <= 0x10ffff
      ? String.fromCodePoint(code).replace(/\p{Surrogate}/u, "\ufffd")
      : "\ufffd";
  }
  const known = ENTITIES.get(entity.slice(1, -1));
  if (known || entity[1] === "#" || typeof DOMParser === "undefined") return known ?? entity;
  // In an attribute, the browser takes only a whole name for an entity.
  return new DOMParser().parseFromString(`<body id="${entity}">`, "text/html").body.id;
}

export function unescaped(text: string): string {
  return text.replace(/\\([!-/:-@[-`{-~])|&#?\w+;/g, (entity, escaped) => escaped ?? meaningOfEntity(entity));
}

export const addressOf = (written: string): string => unescaped(written.replace(/^<(.*)>$/, "$1"));

/** The whole address for one that stands for itself. */
export const withScheme = (written: string): string =>
  (written.startsWith("www.") ? "https://" : /^[^:/]+@/.test(written) ? "mailto:" : "") + written;

/** What a `[label]` is matched by. */
export const labelOf = (written: string): string =>
  written.slice(1, -1).trim().replace(/\s+/g, " ").toLowerCase().replaceAll("ß", "ss");

/** The address in full if the page may open it, which rules out `javascript:` and its kin. */
export function openable(url: string): string | null {
  if (!URL.canParse(url)) return null;
  const { protocol, href } = new URL(url);
  return ["http:", "https:", "mailto:"].includes(protocol) ? href : null;
}

/** Undoes percent-encoding; a stray `%` is taken as written. */
export function decoded(url: string): string {
  try {
    return decodeURIComponent(url);
  } catch {
    return url;
  }
}

/** Which of the headings GitHub would give this anchor, or -1. */
export function headingIndex(titles: readonly string[], anchor: string): number {
  const seen = new Map<string, number>();
  const wanted = decoded(anchor).toLowerCase();
  return titles.findIndex((title) => {
    const slug = title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}\p{M} _-]/gu, "")
      .replaceAll(" ", "-");
    const earlier = seen.get(slug) ?? 0;
    seen.set(slug, earlier + 1);
    return wanted === (earlier > 0 ? `${slug}-${earlier}` : slug);
  });
}

/** The name of the tag that a text starts with. Null unless it is one that is drawn: `Vec<String>` stays text. */
export function tagName(text: string): string | null {
  const name = /^<\/?([a-z][a-z\d]*)(?=[\s/>])/i.exec(text)?.[1]?.toLowerCase();
  return name && HTML_TAGS.includes(name) ? name : null;
}

/** The page keeps the look of `ins` and `del` for suggestions. */
export const drawnTag = (name: string): string => (name === "ins" ? "u" : name === "del" ? "s" : name);
