// What the presets and the tours say, held to what theory and simulation give. Each claim is quoted, so that a change
// of its words fails here until its check has been read again.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { cli } from "./cli.ts";

const settings = (set) => Object.entries(set).flatMap(([name, value]) => ["--set", `${name}=${value}`]);

/** The verbs for one preset. */
function verbsOf(name) {
  const theory = (set = {}, ...options) => cli("theory", name, ...settings(set), ...options);
  return {
    theory,
    rates: (set) => theory(set, "--quick").rates,
    exact: (at, set) => theory(set, "--at", at).exact,
    law: (set, ...options) => theory(set, ...options).stationary,
    run: (set, ...options) => cli("run", name, ...settings(set), ...options).observables,
    /** Each of the values that the ends and the middles of some sliders give, with its rates. */
    across(...sliders) {
      const { params } = cli("check", name);
      const over = sliders.flatMap((slider) => {
        const { range } = params.find((param) => param.name === slider);
        return ["--over", `${slider}=${range.join(":")}:3`];
      });
      return cli("sweep", name, ...over, "--exact", "--quick").cells.map(({ set, theory }) => [set, theory.rates]);
    },
  };
}

function near(got, want, tolerance = 1e-9) {
  assert.ok(Math.abs(got - want) <= tolerance, `got ${got}, want ${want} ± ${tolerance}`);
}

const last = ({ mean }) => mean.at(-1);
const fails = ({ assumptions }) => assumptions.filter(({ status }) => status === "fails");
const constant = (rate) => rate.terms[0].constant;
const rising = (values) => values.every((value, i) => i === 0 || value > values[i - 1]);

/** A state's exponent, across some sliders, as a function of their values. */
const exponent =
  (state, formula, ...sliders) =>
  ({ across }) => {
    for (const [set, rates] of across(...sliders)) near(rates[state].exponent, formula(set));
  };
const one = () => 1;
const fast = ({ a }) => a;
const phase = ({ a, rho }) => Math.min(1, a * (1 + rho));

/** The power of α with which the exact distance from the Gaussian limit falls. */
function order({ law }, set, ...options) {
  const [small, large] = [1e-4, 1e-3].map((alpha) => law({ ...set, alpha }, ...options).w1.value);
  return Math.log10(large / small);
}

const presets = {
  baird: {
    "Off-policy TD learning diverges"({ run }) {
      const { TD, TDC, GTD2 } = run({}, "--paths", "64");
      assert.ok(last(TD) > 1e3 * TD.mean[0] && last(TDC) < TDC.mean[0] / 1e3 && last(GTD2) < GTD2.mean[0] / 1e3);
    },
    "TD's mean update has an unstable direction": ({ theory }) =>
      assert.ok(fails(theory()).some(({ state, detail }) => state === "td" && /repels/.test(detail))),
  },
  "flat-minimum": {
    "second moment 0.478 and fourth moment 1/2"({ run }) {
      const { second, fourth } = run({});
      near(last(second), 0.478, 4 * second.stderr.at(-1));
      near(last(fourth), 0.5, 4 * fourth.stderr.at(-1));
    },
    "The Gaussian theory declines": ({ law }) => assert.equal(law(), undefined),
  },
  "han-li-zhang": {
    "it falls as k to the power −0.6"({ rates, run }) {
      near(rates().y.exponent, 0.6);
      near(run({}, "--paths", "256").slow.slope.value, -0.6, 0.06);
    },
  },
  "heavy-ball": {
    "At β = 0.9 the limit variance is 5, ten times that of plain SGD"({ law }) {
      for (const beta of [0, 0.5, 0.9]) near(law({ beta }, "--quick").variance, 0.5 / (1 - beta));
    },
  },
  "logistic-walk": {
    "a larger constant, at the same 1/k rate"(verbs) {
      exponent("w", one, "stay", "ridge")(verbs);
      assert.ok(rising(verbs.across("stay").map(([, { w }]) => constant(w))));
    },
  },
  "polyak-ruppert": {
    "The iterate's error falls as k to the power −a": exponent("x", fast, "a"),
    "The average's constant is the same for every a and every gain"({ across }) {
      for (const [, { xbar }] of across("a", "gain"))
        assert.deepEqual([xbar.exponent, +constant(xbar).toFixed(9)], [1, 1]);
    },
  },
  "q-learning": {
    "the exponent 0.8, however little the agent explores": exponent("Q", () => 0.8, "epsilon"),
    "the error takes longer to reach that rate"({ run }) {
      const [little, much] = [0.1, 0.6].map((epsilon) => run({ epsilon }, "--paths", "128", "--steps", "1e4").error);
      assert.ok(last(little) > 100 * last(much) && little.slope.low > -0.5 && much.slope.high < -0.7);
    },
  },
  quantile: {
    "Lower the gain to 2, and the exponent drops to 0.70"({ rates }) {
      near(rates().q.exponent, 1);
      near(rates({ gain: 2 }).q.exponent, 0.7, 0.005);
    },
  },
  "random-walk": {
    "Lower the gain below about 18": ({ rates }) =>
      assert.deepEqual(
        [18, 19].map((gain) => rates({ gain }).V.exponent < 1),
        [true, false],
      ),
  },
  "richardson-romberg": {
    "is off by a multiple of α² only"({ law }) {
      const mean = (alpha) => law({ alpha }).moments[0] * Math.sqrt(alpha);
      const [a, b, c] = [0.001, 0.002, 0.004].map(mean);
      near(b / a, 2, 0.05);
      near((2 * b - c) / (2 * a - b), 4, 0.2);
    },
  },
  tdc: {
    "where k times the error is 9.289": ({ exact }) => near(1e30 * exact("1e30").observables.error[0], 9.289, 5e-4),
  },

  coupling: {
    "stays below the proof's bound, and one block more than halves it"({ run }) {
      for (const set of [{}, { alpha: 0.05, gap: 10 }, { alpha: 1e-3, gap: 0 }]) {
        const { cost, bound } = run(set, "--paths", "2048");
        assert.ok(cost.mean.every((value, i) => value <= bound.mean[i] + 1e-12) && last(cost) < 0.5);
      }
    },
  },
  "four-state": {
    "symmetric and uncorrelated": ({ law }) => near(law().oneStepVariance, law().variance),
    "a distance of 0.2904·√α": ({ law }) => near(law({ alpha: 1e-4 }).w1.value / 1e-2, 0.2904, 1e-4),
  },
  "independent-twin": {
    "E sin Y is about 0.2·√α; under independent draws it is 0"({ law }) {
      near(law({ alpha: 1e-4 }).sine / 1e-2, 0.2, 0.005);
      near(law({}, "--state", "twin").sine, 0);
    },
    "one falls as √α, the other as α"(verbs) {
      near(order(verbs, {}), 0.5, 0.01);
      near(order(verbs, {}, "--state", "twin"), 1, 0.01);
    },
  },
  "markov-bias": {
    "The stationary mean is 2*alpha/(1 + 3*alpha) when stay = 0.9, and 0 when stay = 0.5"({ exact }) {
      near(exact("1e6").observables.plain[0], 0.02 / 1.03);
      near(exact("1e6", { stay: 0.5 }).observables.plain[0], 0);
    },
    "the extrapolated mean is much nearer the root"({ exact }) {
      const { plain, extrapolated } = exact("1e6").observables;
      assert.ok(Math.abs(extrapolated[0]) < plain[0] / 10);
    },
  },
  "one-block": {
    "Move α: the curves keep their height"({ run }) {
      const [large, small] = [0.04, 0.004].map((alpha) => run({ alpha }, "--paths", "32768"));
      for (const name of Object.keys(large)) {
        const noise = 4 * Math.hypot(large[name].stderr.at(-1), small[name].stderr.at(-1));
        near(last(small[name]), last(large[name]), noise + 0.15 * Math.abs(last(large[name])));
      }
    },
  },
  "skewed-objective": {
    "it alone sets the constant"({ law }) {
      const { w1Constant, w1Parts } = law({}, "--quick");
      near(w1Parts.curvature, w1Constant);
      near(Math.abs(law({}, "--quick").bias[0]), w1Constant, 1e-6);
    },
    "the bias goes, and the distance falls as α"(verbs) {
      near(verbs.law({ weight: 0 }, "--quick").bias[0], 0);
      near(order(verbs, { weight: 0 }), 1, 0.01);
    },
  },
  "sticky-chain": {
    "three times too narrow. The limit takes the long-run variance, 27 in place of 3"({ law }) {
      const { variance, oneStepVariance, longRunCovariance, autocovariance } = law();
      near(Math.sqrt(variance / oneStepVariance), 3);
      near(longRunCovariance[0][0], 27);
      near(autocovariance[0], 3);
    },
    "Raise leave to 0.25 and the noise is independent": ({ law }) => near(law({ leave: 0.25 }).variance, 1.5),
    "lower it below α and the law piles up at its two ends"({ law }) {
      const { y, density } = law({ leave: 0.002 }).curves;
      const about = (x) => density[y.findIndex((at) => at >= x / Math.sqrt(0.01))];
      assert.ok(about(-2.9) > about(-1) && about(0.9) > about(-1));
    },
  },
  "two-dimensions": {
    "Each direction has its own distance from the Gaussian limit"({ law }) {
      const [first, second] = ["1,0", "0,1"].map((direction) => law({}, "--direction", direction));
      assert.ok(first.w1.value > 1.1 * second.w1.value && first.worst.w1.value >= first.w1.value);
    },
  },

  "bias-tracker": {
    "slows the plain recursion to the exponent a(1 + ρ)": exponent("y", phase, "a", "rho"),
    "restores 1/k": exponent("w", one, "a", "rho"),
    "shows that boundary for y, and none for w"({ across }) {
      const margins = (state) => across("a", "rho").map(([, rates]) => rates[state].margin);
      assert.ok(margins("y").some((margin) => margin < 0) && margins("y").some((margin) => margin > 0));
      assert.ok(margins("w").every((margin) => margin > 0));
    },
  },
  centring: { "the rate is 1/k again": exponent("w", one, "a", "rho") },
  "curved-mixed": { "leave the rate min(1, a(1 + ρ)) as it is": exponent("y", phase, "a", "rho", "mix") },
  "curved-separable": { "the phase transition is the same": exponent("y", phase, "a", "rho") },
  forcing: {
    "with exponent q or r, the contraction strength, whichever is less"(verbs) {
      exponent("u", ({ r, gap }) => 2 * (r - gap), "r", "gap")(verbs);
      exponent("w", ({ r }) => 2 * r, "r", "gap")(verbs);
    },
    "a factor log k appears": ({ rates }) => assert.equal(rates().v.terms[0].logs, 2),
    "its floor of 1/k hides the last two"({ rates }) {
      const { u, v, w } = rates({ tau: 1 });
      assert.deepEqual([u.exponent, v.exponent, w.exponent], [0.7, 1, 1]);
    },
  },
  "four-terms": {
    "The start fades with the exponent 2r": exponent("y_start", ({ r }) => 2 * r, "r"),
    "leakage and noise both fall as 1/k"(verbs) {
      for (const state of ["y_leakage", "y_noise"]) exponent(state, one, "a")(verbs);
    },
    "the remainder, with the exponent a(1 + ρ)": exponent("y_remainder", ({ a, rho }) => a * (1 + rho), "a", "rho"),
  },
  "lower-bound": {
    "the exponent a(1 + ρ) cannot be improved": exponent("y", phase, "a", "rho"),
    "a slope fitted early is too steep"({ exact }) {
      const [early, late] = exact("1e4,1e30").localSlope.slow;
      assert.ok(early < -0.8);
      near(late, -0.72, 1e-4);
    },
  },
  "matrix-form": {
    "With no remainder, k·Cov(y) tends to the solution of a Lyapunov equation"({ exact, rates }) {
      const { covariance } = rates().y;
      near(1e30 * exact("1e30").observables.slow[0], covariance[0][0] + covariance[1][1], 1e-4);
    },
    "the slope goes to −a(1 + ρ)": ({ rates }) => near(rates({ gamma: 1 }).y.exponent, 0.77),
  },
  "odd-remainder": {
    "so the rate is 1/k": exponent("y", one, "a", "rho"),
    "the slower rate returns in the end"({ rates }) {
      const { y } = rates({ even: 0.01 });
      assert.ok(y.exponent === 0.78 && y.crossover > 1e10);
    },
  },
  "regime-holder": {
    "the exponent min(1, a(1 + ρ))": exponent("y", phase, "a", "rho"),
    "Here that is 0.78": ({ rates }) => near(rates().y.exponent, 0.78),
  },
  "regime-linear": {
    "the fast curve turns and the slow one does not"(verbs) {
      exponent("x", fast, "a")(verbs);
      exponent("y", one, "a", "H")(verbs);
    },
    "adds H² to the slow noise": ({ rates }) => near(constant(rates({ H: 3 }).y) / constant(rates({ H: 0 }).y), 10),
  },
  "regime-lipschitz": { "both fall with the exponent a": exponent("y", fast, "a", "H") },
  "regime-quadratic": {
    "leaves the rate 1/k for every a above 1/2": exponent("y", one, "a", "gamma"),
    "Its squared bias falls with the exponent 2a": ({ rates }) =>
      near(rates().y.terms.find(({ source }) => source === "bias").exponent, 1.4),
  },
  "tracker-loses": {
    "meets every condition of Theorem 3.7"({ theory }) {
      // These two are Monro's own advice.
      assert.deepEqual(
        fails(theory()).map(({ name }) => name),
        ["order of the steps", "the tracker does no harm"],
      );
    },
    "it does worse than no tracker until k is about 2.1e18"({ exact }) {
      const { plain, tracked } = exact("1e6,2.05e18,2.15e18").observables;
      assert.deepEqual(
        plain.map((error, i) => tracked[i] > error),
        [true, true, false],
      );
    },
    "Raise gamma0 to 1, and it helps from the start"({ exact }) {
      const { plain, tracked } = exact("10,100,1e3,1e4,1e6,1e10,1e20", { gamma0: 1 }).observables;
      assert.ok(plain.every((error, i) => tracked[i] < error));
    },
  },
};

/** Each claim is about the preset that it names. */
const tours = {
  stationary: {
    "Drag α down, and the law closes in on the Gaussian": [
      "four-state",
      ({ law }) => assert.ok(rising([1e-4, 1e-2, 0.2, 0.5].map((alpha) => law({ alpha }).w1.value))),
    ],
    "leaves its variance alone": [
      "sticky-chain",
      ({ law }) => [0.002, 0.25].map((leave) => near(law({ leave }, "--quick").autocovariance[0], 3)),
    ],
    "Its distance falls twice as steeply": [
      "independent-twin",
      (verbs) => near(order(verbs, {}, "--state", "twin") / order(verbs, {}), 2, 0.02),
    ],
  },
  timescales: {
    "the exponent stops at 1": ["lower-bound", exponent("y", phase, "a", "rho")],
    "the slow region spreads until it meets the boundary": [
      "lower-bound",
      ({ exact }) => {
        const slopes = exact("1e4,1e10,1e30", { a: 0.7, rho: 0.3 }).localSlope.slow;
        assert.ok(rising(slopes));
        near(slopes[2], -0.91, 0.005);
      },
    ],
    "this restores": ["bias-tracker", exponent("w", one, "a", "rho")],
    "Raise its step’s constant, gamma0, and it wins sooner": [
      "tracker-loses",
      ({ rates }) => assert.ok(rising([0.4, 0.1, 0.01].map((gamma0) => rates({ gamma0 }).w.tracker.harmUntil))),
    ],
  },
};

describe("presets", () => {
  for (const { name, text } of cli("presets")) {
    test(name, () => {
      assert.ok(presets[name], "list what the preset claims");
      for (const [words, check] of Object.entries(presets[name])) {
        assert.ok(text.includes(words), `it no longer says “${words}”`);
        check(verbsOf(name));
      }
    });
  }
});

for (const [tour, claims] of Object.entries(tours)) {
  const text = readFileSync(new URL(`../app/tours/${tour}.tsx`, import.meta.url), "utf8").replace(/\s+/g, " ");
  for (const [words, [name, check]] of Object.entries(claims)) {
    test(`the tour ${tour} says “${words}”`, () => {
      assert.ok(text.includes(words) && text.includes(`preset="${name}"`));
      check(verbsOf(name));
    });
  }
}
