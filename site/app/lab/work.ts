// Work that a view asks of the engine: cancelled as soon as it is stale, and stopped by Pause.

import { useEffect, useState } from "preact/hooks";
import type { Model, ViewLab } from "../view.ts";
import type { Monitor } from "./tasks.ts";

export interface WorkContext<T> {
  model: Model;
  /** Aborts when the model or a dependency changes, on Pause, or when the view leaves. Pass it to every verb. */
  signal: AbortSignal;
  /** Shows a partial result. */
  report(value: T): void;
  /** Tells the lab how any sampling is going. */
  monitor: Monitor;
}

export interface Work<T> {
  /** The latest result. While `stale`, it belongs to an earlier model or earlier dependencies. */
  value: T | null;
  stale: boolean;
  busy: boolean;
  /** Whether Pause stopped it short. Run starts it again. */
  paused: boolean;
  error: string | null;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/**
 * Calls `start`, which must not reject, now and whenever a dependency changes. The lab's Pause aborts it and its Run
 * calls it again. Returns whether it is paused.
 */
export function usePausable(
  lab: ViewLab,
  start: ((signal: AbortSignal, monitor: Monitor) => Promise<unknown>) | null,
  dependencies: readonly unknown[],
): boolean {
  const [paused, onPause] = useState(false);
  useEffect(() => (start ? lab.tasks.add({ start, onPause }) : undefined), dependencies);
  return paused && start !== null;
}

/**
 * Runs `task` now, and again whenever the lab's model or one of `dependencies` changes. With a null task nothing
 * runs and there is no value.
 */
export function useWork<T>(
  lab: ViewLab,
  task: ((context: WorkContext<T>) => Promise<T>) | null,
  dependencies: readonly unknown[],
): Work<T> {
  const model = lab.model.value;
  const inputs = [model, task === null, ...dependencies];
  const [last, setLast] = useState({ inputs: [] as unknown[], value: null as T | null, error: "", busy: true });

  const start = async (signal: AbortSignal, monitor: Monitor): Promise<void> => {
    const show = (value: T | null, busy: boolean, error = ""): void => {
      if (!signal.aborted) setLast({ inputs, value, error, busy });
    };
    await task?.({ model, signal, monitor, report: (value) => show(value, true) }).then(
      (value) => show(value, false),
      (error) => {
        monitor.fail(messageOf(error));
        show(null, false, messageOf(error));
      },
    );
  };
  const paused = usePausable(lab, task && start, inputs);

  if (!task) return { value: null, stale: false, busy: false, paused, error: null };
  const stale = inputs.some((input, i) => !Object.is(input, last.inputs[i]));
  // An earlier model's result stands in only while its successor is on the way.
  const value = stale && paused ? null : last.value;
  return { value, stale, busy: stale || last.busy, paused, error: (!stale && last.error) || null };
}
