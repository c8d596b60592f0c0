import { createHash } from "node:crypto";

function draw(...words: unknown[]): number {
  return createHash("sha256").update(words.join(" ")).digest().readUInt32BE() / 2 ** 32;
}

/** A stream of random numbers that its name fixes. */
export function randomStream(...name: unknown[]): () => number {
  let draws = 0;
  return () => draw(...name, draws++);
}

export function oneOf<T>(options: readonly T[], random: () => number): T {
  return options[Math.floor(random() * options.length)];
}

const EDIT_CHANCE = 0.3;
const RARE_EDIT_CHANCE = 0.08;

/** Named choices. Each keeps its value until a round throws it again, so a configuration is edited and not redrawn. */
export class Dice {
  constructor(
    private readonly seed: number,
    private readonly round: number,
  ) {}

  /** How often this choice has been thrown again, for values that may only grow. */
  count(name: string, chance = EDIT_CHANCE): number {
    return Array.from({ length: this.round }, (_, round) => draw(this.seed, name, round)).filter((n) => n < chance)
      .length;
  }

  pick<T>(name: string, options: readonly T[]): T {
    return oneOf(options, () => draw(this.seed, name, "value", this.count(name)));
  }

  flag(name: string): boolean {
    return this.pick(name, [true, false]);
  }

  /** Whether a resource is in the configuration, which it mostly is. */
  has(name: string): boolean {
    return this.pick(`${name} exists`, [true, true, true, false]);
  }

  some<T>(name: string, options: readonly T[]): T[] {
    return options.filter((option) => this.flag(`${name} ${option}`));
  }

  /** A name that changes now and then, which replaces its resource. */
  name(stem: string): string {
    return `${stem}${this.count(`${stem} name`, RARE_EDIT_CHANCE)}`;
  }

  /** A choice that lasts for the whole story. */
  fixed<T>(name: string, options: readonly T[]): T {
    return oneOf(options, () => draw(this.seed, name));
  }
}
