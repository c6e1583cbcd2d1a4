/** For markdown that holds HTML of its own. */

import DOMPurify from "dompurify";
import { HTML_TAGS } from "../../wire";

const ATTRIBUTES = "align alt colspan height href open rowspan src start title width".split(" ");
/** `text/markdown` writes these. Forged, they draw nothing that markdown could not. */
const OURS = ["anchor", "at", "kind", "language", "math", "task"].map((name) => `data-${name}`);

/** The result belongs to a document that runs and loads nothing. */
export function sanitised(html: string): DocumentFragment {
  const safe = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: HTML_TAGS,
    ALLOWED_ATTR: [...ATTRIBUTES, ...OURS],
    ADD_URI_SAFE_ATTR: OURS,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  return safe ?? new DocumentFragment();
}
