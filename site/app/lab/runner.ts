// The simulation of a lab. What is on show gives way only when its successor has a result, so a plot never blanks.

import { batch, signal } from "@preact/signals";
import type { RunOptions, RunResult, Simulation } from "../../lib/monro.ts";
import type { Model, Outcome } from "../view.ts";

interface Opened {
  model: Model;
  simulation: Simulation;
}

type Move = (opened: Opened, options: RunOptions) => Promise<RunResult>;

/** After a slider's move, progress is held back this many milliseconds: the first would be a nearly empty plot. */
const headStart = 50;

export class Runner {
  readonly shown = signal<(Opened & Outcome & { fraction: number }) | null>(null);
  readonly running = signal(false);

  /** The newest simulation, which may have shown nothing yet. Null once it has failed. */
  private latest: Opened | null = null;
  private moving = new AbortController();
  /** The move that `hold` may interrupt, and `resume` make again. Null unless the run is playing. */
  private playing: (() => Promise<void>) | null = null;

  constructor(private readonly onFault: (error: unknown, model: Model) => void) {}

  get alive(): boolean {
    return this.latest !== null;
  }

  /** Takes over a simulation at k = 0. The moves below resolve at their first result. */
  adopt(model: Model, simulation: Simulation): void {
    this.release();
    this.latest = { model, simulation };
  }

  /** Moves the horizon, and keeps the paths. */
  extend(steps: number): void {
    if (this.latest) this.latest = { ...this.latest, model: { ...this.latest.model, steps } };
  }

  /** Goes on to a step: by default, the horizon. */
  run(to?: number): Promise<void> {
    this.playing = () => this.run(to);
    return this.move(true, ({ model, simulation }, options) =>
      simulation.run({ ...options, steps: Math.max(to ?? model.steps, simulation.k) }),
    );
  }

  /**
   * Stops with every path at the k on show, and counts as running until then. The paths of a streamed run meet only at
   * its end, so it stops as it is.
   */
  pause(): Promise<void> {
    this.playing = null;
    return this.move(this.running.peek(), async ({ simulation }, { detail }) => {
      const run = await simulation.result({ detail });
      return run.partial && !simulation.streamed ? simulation.step(0, { detail }) : run;
    });
  }

  /** Frees the cores for a successor. The run still counts as running, so that `resume` goes on with it. */
  hold(): void {
    if (this.playing && this.running.peek()) this.moving.abort();
  }

  resume(): void {
    if (this.running.peek() && this.moving.signal.aborted) void this.playing?.();
  }

  /** Takes no signal, so that every one of several quick clicks counts. */
  step(): Promise<void> {
    this.playing = null;
    return this.move(false, ({ simulation }, { detail }) => simulation.step(1, { detail }));
  }

  close(): void {
    this.release();
    this.shown.peek()?.simulation.close();
  }

  private release(): void {
    this.moving.abort();
    if (this.latest?.simulation !== this.shown.peek()?.simulation) this.latest?.simulation.close();
    this.latest = null;
    this.playing = null;
    this.running.value = false;
  }

  private move(running: boolean, move: Move): Promise<void> {
    const opened = this.latest;
    if (!opened) return Promise.resolve();
    this.moving.abort();
    this.moving = new AbortController();
    const { signal } = this.moving;
    this.running.value = running;
    const shown = this.shown.peek();
    const rerun = shown?.simulation !== opened.simulation && shown?.model.text === opened.model.text;
    const due = performance.now() + (rerun ? headStart : 0);

    return new Promise((resolve) => {
      const show = (run: RunResult, fraction?: number): void => {
        resolve();
        if (!signal.aborted) this.show(opened, run, fraction);
      };
      const finish = (run: RunResult): void =>
        batch(() => {
          show(run);
          if (!signal.aborted) this.running.value = false;
        });
      const onProgress = (run: RunResult, fraction: number): unknown => performance.now() < due || show(run, fraction);
      move(opened, { detail: true, signal, onProgress }).then(finish, (error) => {
        resolve();
        if (signal.aborted) return;
        this.release();
        this.onFault(error, opened.model);
      });
    });
  }

  private show(opened: Opened, run: RunResult, fraction?: number): void {
    const previous = this.shown.peek()?.simulation;
    const { paths, steps } = opened.model;
    const done = steps === 0 ? 1 : Math.min(1, run.pathSteps / (paths * steps));
    this.shown.value = { ...opened, run, fraction: Math.max(done, fraction ?? 0) };
    if (previous !== opened.simulation) previous?.close();
  }
}
