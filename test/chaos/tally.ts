/** Counts of what happened, by heading and name. */
export class Tally {
  readonly headings: Record<string, Record<string, number>> = {};

  count(name: string, amount = 1, heading = "totals"): void {
    this.headings[heading] ??= {};
    this.headings[heading][name] = (this.headings[heading][name] ?? 0) + amount;
  }

  add({ headings }: Tally): void {
    for (const [heading, counts] of Object.entries(headings)) {
      for (const [name, amount] of Object.entries(counts)) this.count(name, amount, heading);
    }
  }

  toString(): string {
    const lines = Object.entries(this.headings).flatMap(([heading, counts]) => [
      `\n${heading}`,
      ...Object.keys(counts)
        .sort()
        .map((name) => `${String(counts[name]).padStart(8)}  ${name}`),
    ]);
    return lines.join("\n");
  }
}
