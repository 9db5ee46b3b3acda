// The frame of a view: its controls, then its figures in a grid.

import type { ComponentChildren, JSX } from "preact";
import type { ViewLab } from "../app/view.ts";
import { type Description, Figure } from "../figure/index.ts";

interface PanelProps {
  lab: ViewLab;
  controls?: ComponentChildren;
  /** The figures by name, in order. One that has nothing to show is null. */
  figures: Record<string, Description | null>;
  /** The names of the figures that take a whole row. */
  wide?: readonly string[];
  /** Whether the figures are an earlier model's. They then fade, and cannot be saved under this one's settings. */
  stale?: boolean;
  /** Why figures are missing. It is shown where `only` hides the controls, which would say it. */
  problem?: string | null;
  /** What goes right under a figure, by the figure's name. */
  under?: Record<string, ComponentChildren>;
  /** What takes the grid's last cell. */
  beside?: ComponentChildren;
  /** What follows the figures. */
  children?: ComponentChildren;
}

/** With the option `only`, which lists names between commas, it shows those figures and nothing else. */
export function Panel(props: PanelProps): JSX.Element {
  const { lab, controls, figures, wide = [], stale, problem, under, beside, children } = props;
  const only = lab.option("only", "").split(",").filter(Boolean);
  const whole = only.length === 0;
  const shown = Object.entries(figures).filter(([name]) => whole || only.includes(name));
  return (
    <>
      {whole && controls && <div class="controls">{controls}</div>}
      {!whole && problem && (
        <p class="problem" role="status">
          {problem}
        </p>
      )}
      <div class={stale ? "figures stale" : "figures"} inert={stale}>
        {shown.map(
          ([name, figure]) =>
            figure && (
              <div key={name} data-figure={name} class={only.length === 1 || wide.includes(name) ? "wide" : undefined}>
                <Figure figure={figure} name={name} />
                {under?.[name]}
              </div>
            ),
        )}
        {whole && beside && <div>{beside}</div>}
      </div>
      {whole && children}
    </>
  );
}
