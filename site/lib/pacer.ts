// Keeps the shares of a watched run near one another.
//
// Such a run may be paused at any time, and its paths are at one k only once the slowest share has caught up with the
// quickest. Holding the quickest back does not delay the run's end, which the slowest decides.

import type { Progress } from "./results/job.ts";

/** How many slices' work a share may be ahead of another. */
const longestLead = 12;

export class Pacer {
  readonly #progress: readonly Progress[];
  /** The largest fraction of its work that each share has done in one slice. */
  readonly #gains: number[] = [];
  readonly #waiting: (() => void)[] = [];

  /** The caller keeps `progress` up to date. */
  constructor(progress: readonly Progress[]) {
    this.#progress = progress;
  }

  /** The slowest share never is, so some slice is always under way. */
  isAhead(share: number): boolean {
    const { fraction, streamed } = this.#progress[share];
    const least = Math.min(...this.#progress.map((other) => (other.done ? 1 : other.fraction)));
    return !streamed && fraction - least > longestLead * (this.#gains[share] ?? Number.POSITIVE_INFINITY);
  }

  /** Resolves when any share's slice has ended. */
  nextSlice(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  noteSlice(share: number, gain: number): void {
    this.#gains[share] = Math.max(this.#gains[share] ?? 0, gain);
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
