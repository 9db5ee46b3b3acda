// The work that a lab's views have under way, so that Pause stops it with the run.

import { batch, computed, signal } from "@preact/signals";
import type { Origin } from "../../lib/monro.ts";

/** How some sampling is going, as far as that bears on the choice of a processor. */
export interface Pace extends Origin {
  seconds: number;
  fraction: number;
  error?: string;
}

/** Where a task that samples tells its lab how that is going. */
export interface Monitor {
  progress(result: Origin, fraction: number): void;
  fail(message: string): void;
}

interface Task {
  start(signal: AbortSignal, monitor: Monitor): Promise<unknown>;
  onPause(paused: boolean): void;
}

export class Tasks {
  /** Each unfinished task, with its controller, or null while it is paused. */
  private readonly all = signal<ReadonlyMap<Task, AbortController | null>>(new Map());
  readonly busy = computed(() => [...this.all.value.values()].some((controller) => controller !== null));
  readonly paused = computed(() => [...this.all.value.values()].includes(null));
  /** The latest news of sampling, until the view that asked for it moves on. */
  readonly pace = signal<(Pace & { task: Task }) | null>(null);

  /** Starts a task, whose promise must not reject. Returns a function that cancels it. */
  add(task: Task): () => void {
    this.start(task);
    return () => {
      this.remove(task);
      if (this.pace.peek()?.task === task) this.pace.value = null;
    };
  }

  pause(): void {
    batch(() => {
      for (const [task, controller] of this.all.peek()) {
        controller?.abort();
        this.all.value = new Map(this.all.peek()).set(task, null);
        task.onPause(true);
      }
    });
  }

  /** Starts each paused task again, from its beginning. */
  resume(): void {
    for (const [task, controller] of this.all.peek()) if (!controller) this.start(task);
  }

  private start(task: Task): void {
    const controller = new AbortController();
    this.all.value = new Map(this.all.peek()).set(task, controller);
    task.onPause(false);
    const began = performance.now();
    const tell = (news: Omit<Pace, "seconds">): void => {
      if (!controller.signal.aborted) this.pace.value = { ...news, task, seconds: (performance.now() - began) / 1000 };
    };
    const monitor: Monitor = {
      progress: ({ emulated }, fraction) => tell({ emulated, fraction }),
      fail: (error) => tell({ error, fraction: 1 }),
    };
    void task.start(controller.signal, monitor).finally(() => controller.signal.aborted || this.remove(task));
  }

  private remove(task: Task): void {
    const rest = new Map(this.all.peek());
    rest.get(task)?.abort();
    if (rest.delete(task)) this.all.value = rest;
  }
}
