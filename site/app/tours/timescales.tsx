// The tour of "Nonlinear Two-Time-Scale Stochastic Approximation: A Sharp Phase Transition and How to Beat It".

import type { JSX } from "preact";
import { Exhibit } from "../panels/Exhibit.tsx";
import { display, Live, StepDial, type Tour, tex } from "./tour.tsx";

function Bias(): JSX.Element {
  return (
    <>
      <h2>Noise averages out. Bias does not.</h2>
      <p>
        Many algorithms run two recursions at once: a critic and an actor, say. The fast one takes steps{" "}
        {tex`\alpha_k \sim k^{-a}`}, with {tex`a`} between ½ and 1, and the slow one takes steps {tex`\beta_k \sim 1/k`}
        . Near the solution, and in one dimension, their errors {tex`X`} and {tex`Y`} behave like this:
      </p>
      {display`\begin{aligned} X_{k+1} &= X_k + \alpha_k\,(\xi_k - X_k) \\ Y_{k+1} &= Y_k + \beta_k\,(H X_k + R(X_k) + \zeta_k - Y_k) \end{aligned}`}
      <p>
        Left alone, the slow mean square error would fall as {tex`1/k`}. The fast error leaks into it in two ways. The
        linear part {tex`H X`} is as often positive as negative, and <a href="#preset/regime-linear">cancels itself</a>.
        The remainder need not: {tex`R(x) = |x|^{1+\rho}`} is positive whichever way {tex`X`} errs. Its mean is a bias,
        and the slow iterate follows it faithfully. The smaller {tex`\rho`}, the sharper the kink and the larger the
        bias:
      </p>
      {display`\mathbb E\, Y_k^2 \;\asymp\; \underbrace{k^{-1}}_{\text{noise}} \;+\; \underbrace{k^{-a(1+\rho)}}_{\text{bias}^2}.`}
      <Exhibit
        preset="lower-bound"
        sliders={["rho", "a"]}
        view="rates"
        options={{ only: "parts", observables: "slow", horizon: 1e10 }}
      >
        {({ analysis }) => (
          <p>
            The error falls with exponent <Live value={analysis.value?.theory?.rates?.y?.exponent} />. Raise ρ until the
            squared bias falls faster than the variance, and the exponent stops at 1.
          </p>
        )}
      </Exhibit>
    </>
  );
}

function Boundary(): JSX.Element {
  return (
    <>
      <h2>A sharp boundary</h2>
      <p>
        The larger term wins, so the best rate is certain exactly when {tex`a(1+\rho) \ge 1`}. The paper proves this as
        an upper bound, and shows with the recursion above that it cannot be improved. A simulation would hardly
        convince you of it: near the boundary, the two terms take many decades to part. This diagram is computed from
        exact moments, which can go much further.
      </p>
      <Exhibit
        preset="lower-bound"
        sliders={[]}
        view="phase"
        options={{ only: "phase-slow", panels: "slow", phase: "exact", "phase-k": 1e4, cells: 14 }}
      >
        {(lab) => (
          <>
            <StepDial lab={lab} option="phase-k" from={100} />
            <p>
              Each cell is the exponent that you would measure at step k. Drag k up, and the slow region spreads until
              it meets the boundary.
            </p>
          </>
        )}
      </Exhibit>
    </>
  );
}

function Cure(): JSX.Element {
  return (
    <>
      <h2>Learn the bias, and subtract it</h2>
      <p>
        The bias changes slowly, so it can be estimated. Keep a running average of the remainder, with a step{" "}
        {tex`\eta_k`} between the other two, and give the slow update {tex`R(X_k) - M_k`} in place of {tex`R(X_k)`}:
      </p>
      {display`M_{k+1} = M_k + \eta_k\,\big(R(X_k) - M_k\big).`}
      <p>
        What is left cancels over time, as the linear part did. The paper proves that this restores {tex`1/k`} for every{" "}
        {tex`\rho`}, provided that the remainder can be observed.
      </p>
      <Exhibit
        preset="bias-tracker"
        sliders={["rho", "a"]}
        view="rates"
        options={{ only: "error", observables: "plain,tracked" }}
      >
        {({ analysis }) => (
          <p>
            Both recursions get the same noise. The plain one has exponent{" "}
            <Live value={analysis.value?.theory?.rates?.y?.exponent} />, and the tracked one{" "}
            <Live value={analysis.value?.theory?.rates?.w?.exponent} />.
          </p>
        )}
      </Exhibit>
    </>
  );
}

function Patience(): JSX.Element {
  return (
    <>
      <h2>In the end, that is</h2>
      <p>
        A rate is a promise about large {tex`k`}, and the theorem does not say how large. A tracker with too small a
        step lags behind the falling bias, and subtracts too much. As it is first set, this one meets every condition of
        the theorem.
      </p>
      <Exhibit
        preset="tracker-loses"
        sliders={["gamma0"]}
        view="rates"
        options={{ only: "scaled", observables: "plain,tracked", horizon: 1e30 }}
      >
        {({ analysis }) => {
          const tracker = analysis.value?.theory?.rates?.w?.tracker;
          return tracker?.harmUntil === null ? (
            <p>With this step, the tracker helps from the start.</p>
          ) : (
            <p>
              The tracker does harm until k is about <Live value={tracker?.harmUntil} digits={1} />. Raise its step’s
              constant, gamma0, and it wins sooner.
            </p>
          );
        }}
      </Exhibit>
      <p>
        The same boundary holds for <a href="#preset/curved-separable">curved recursions</a> near their solution, while
        an <a href="#preset/odd-remainder">odd remainder</a> escapes it, having no mean.
      </p>
    </>
  );
}

export const timescales: Tour = {
  id: "timescales",
  topic: "Two time scales",
  title: "When does a fast iterate hold back a slow one?",
  finding:
    "A kink in the coupling turns the fast iterate’s noise into a bias on the slow one, whose error then misses the best rate, 1/k. A sharp boundary says exactly when. One more running average, which learns the bias and subtracts it, restores the rate.",
  paper: "Nonlinear Two-Time-Scale Stochastic Approximation: A Sharp Phase Transition and How to Beat It",
  picture: "bias-tracker",
  Body: () => (
    <>
      <Bias />
      <Boundary />
      <Cure />
      <Patience />
    </>
  ),
};
