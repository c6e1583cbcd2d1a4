/** Rounds' figures, and the tables that show their medians. */

export function quantile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)] ?? Number.NaN;
}

export const median = (samples: number[]): number => quantile(samples, 0.5);

export function shown(figure: number): string {
  if (!Number.isFinite(figure)) return "";
  return figure.toFixed(figure < 1 ? 3 : figure < 10 ? 2 : figure < 100 ? 1 : 0);
}

export function printTable(heading: string[], rows: string[][]): void {
  const lines = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`${lines.join("\n")}\n`);
}

/** One input's figures: a row for each thing measured, and a column for each server. */
export class Figures<Row extends string> {
  private readonly rounds = new Map<Row, Map<string, number[]>>();
  /** The columns, in order. */
  readonly servers = new Set<string>();

  constructor(private readonly labels: Record<Row, string>) {}

  add(server: string, round: Partial<Record<Row, number>>): void {
    for (const [row, figure] of Object.entries(round) as [Row, number][]) {
      const cells = this.rounds.get(row) ?? new Map<string, number[]>();
      this.rounds.set(row, cells.set(server, [...(cells.get(server) ?? []), figure]));
    }
  }

  /** The median of the rounds, or NaN if it was not measured. */
  of(row: Row, server: string): number {
    return median(this.rounds.get(row)?.get(server) ?? []);
  }

  print(title: string): void {
    const servers = [...this.servers];
    const rows = (Object.keys(this.labels) as Row[]).filter((row) => this.rounds.has(row));
    const cells = (row: Row): string[] => servers.map((server) => shown(this.of(row, server)));
    printTable(
      [title, ...servers],
      rows.map((row) => [this.labels[row], ...cells(row)]),
    );
  }
}
