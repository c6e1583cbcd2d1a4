/** The rows of a unified diff. */

export type Row = {
  sign: " " | "+" | "-";
  text: string;
  /** In the file as it is now. A removed row has the nearest line that is left; in a deleted file, its own. */
  line: number;
};

export type Hunks = { hunks: Row[][]; isCut: boolean };

const HEADER = /^@@ -(\d+),\d+ \+(\d+),(\d+) @@/;

export function hunksOf(diff: string): Hunks {
  const hunks: Row[][] = [];
  let [before, after, last] = [0, 0, 0];
  const lines = diff.split("\n").slice(2, -1);
  for (const line of lines) {
    const [sign, header] = [line[0], HEADER.exec(line)];
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      last = after + Number(header[3]) - 1;
      hunks.push([]);
    } else if (sign === " " || sign === "+" || sign === "-") {
      hunks.at(-1)?.push({ sign, text: line.slice(1), line: last < 1 ? before : Math.min(after, last) });
      if (sign !== "+") before++;
      if (sign !== "-") after++;
    }
  }
  return { hunks, isCut: lines.at(-1)?.startsWith("\\ The rest") ?? false };
}
