/** YAML front matter. `text/src/markdown.rs` has the same rule. */

const MOST_LINES = 400;
const CLOSE = /^(?:---|\.\.\.)\s*$/;
/** A `key:` at the start of a line of YAML. */
export const FRONT_MATTER_KEY = /^[^\s#:-][^:]*:(?=\s|$)/;

/** Where the closing line ends, or 0. A rule above ordinary text is not front matter. */
export function frontMatterEnd(lines: Iterable<string>): number {
  let [count, end, keyed, gapped] = [0, -1, false, false];
  for (const line of lines) {
    end += line.length + 1;
    if (count++ === 0) {
      if (line.trimEnd() !== "---") return 0;
    } else if (CLOSE.test(line)) return keyed ? end : 0;
    else if (FRONT_MATTER_KEY.test(line)) keyed = true;
    else if (line.trim() === "") gapped ||= !keyed;
    // After a gap it is more often a rule, so then every line must look like YAML.
    else if (gapped ? !keyed || !/^(?:\s|- )/.test(line) : !keyed && !line.startsWith("#")) return 0;
    if (count > MOST_LINES) return 0;
  }
  return 0;
}
