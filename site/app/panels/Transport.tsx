// Run, Pause, Step, Reset and Pin, and how far the run has come.

import type { JSX } from "preact";
import { numeral, plain, Rich } from "../../figure/index.ts";
import type { Lab } from "../lab/lab.ts";
import { parameterValue } from "../lab/overrides.ts";
import type { Model } from "../view.ts";
import { runViews, tabsOf } from "../views.ts";
import { Icon } from "../widgets/index.ts";
import { BackendOffer } from "./Backend.tsx";

const count = (n: number): string => n.toLocaleString("en-US");

/** Turns to a view of the run, unless one is in front, so that a button's effect is seen. */
function inSight(lab: Lab): Lab {
  if (!runViews.includes(tabsOf(lab.model.peek(), lab.view.peek()).front.id)) lab.show(runViews[0]);
  return lab;
}

function Status({ lab }: { lab: Lab }): JSX.Element {
  const run = lab.run.value;
  if (!run) return <p class="run-status" />;
  const { paths, steps } = lab.model.value;
  const k = run.k.at(-1) ?? 0;
  const speed =
    run.seconds > 0.05 ? `${plain(numeral(run.pathSteps / run.seconds / 1e6, 3))} million path-steps a second` : "";
  return (
    <p class="run-status" title={speed} data-k={k}>
      {run.diverged > 0 && <strong class="problem">{count(run.diverged)} diverged</strong>}
      <span>
        <i>k</i> = {count(k)}
        {k < steps && ` of ${count(steps)}`}
      </span>
      <span>{paths === 1 ? "1 path" : `${count(paths)} paths`}</span>
      {run.backend === "gpu" && <span>GPU</span>}
    </p>
  );
}

function Progress({ lab }: { lab: Lab }): JSX.Element {
  return <progress class="run-progress" aria-label="The run's progress" value={lab.fraction.value} />;
}

function PlayButton({ lab }: { lab: Lab }): JSX.Element {
  const running = lab.running.value || lab.tasks.busy.value;
  const finished = !running && !lab.tasks.paused.value && lab.fraction.value >= 1;
  const play = (): void => {
    if (running) lab.pause();
    else if (finished) inSight(lab).playTo(Math.min(10 * Math.max(1, lab.model.peek().steps), Number.MAX_SAFE_INTEGER));
    else lab.play();
  };
  return (
    <button type="button" class="primary play" title={finished ? "Go on, ten times as far" : undefined} onClick={play}>
      <Icon name={running ? "pause" : "play"} />
      {running ? "Pause" : finished ? "Run on" : "Run"}
    </button>
  );
}

/** What sets a pinned run apart from the present one. */
function Differences({ pinned, model }: { pinned: Model; model: Model }): JSX.Element {
  const values = pinned.checked.params.filter(
    ({ name, value }) => typeof value === "number" && value !== parameterValue(model.checked, name),
  );
  return (
    <>
      {values.slice(0, 4).map(({ name, value }) => (
        <span key={name}>
          {name} = <Rich text={numeral(value as number)} />
        </span>
      ))}
      {pinned.text !== model.text && <span>an earlier text</span>}
      <span>{pinned.seed === model.seed ? "same seed" : `seed ${pinned.seed}`}</span>
    </>
  );
}

function Pinned({ lab }: { lab: Lab }): JSX.Element | null {
  const pinned = lab.pinned.value;
  if (!pinned) return null;
  return (
    <p class="strip pinned">
      <strong>Pinned</strong>
      {pinned.model === lab.model.value ? (
        <span>Change a parameter or the text: the next run is drawn over this one, from the same seed.</span>
      ) : (
        <Differences pinned={pinned.model} model={lab.model.value} />
      )}
      <button type="button" class="link" onClick={() => lab.unpin()}>
        Unpin
      </button>
    </p>
  );
}

/** `brief` leaves out Step and Pin. */
export function Transport({ lab, brief }: { lab: Lab; brief?: boolean }): JSX.Element {
  const waiting = !lab.ready.value;
  return (
    <>
      <div class="transport">
        <fieldset aria-label="The run" disabled={waiting}>
          <PlayButton lab={lab} />
          {!brief && (
            <button type="button" title="Make one update" onClick={() => inSight(lab).step()}>
              <Icon name="step" />
              Step
            </button>
          )}
          <button type="button" title="Go back to k = 0" onClick={() => inSight(lab).reset()}>
            <Icon name="reset" />
            Reset
          </button>
          {!brief && (
            <button
              type="button"
              title="Keep this run, to compare the next one with it"
              onClick={() => inSight(lab).pin()}
            >
              <Icon name="pin" />
              Pin
            </button>
          )}
        </fieldset>
        <Status lab={lab} />
        <Progress lab={lab} />
      </div>
      <Pinned lab={lab} />
      <BackendOffer lab={lab} />
    </>
  );
}
