// A chain's gap and mixing rate as text, with the digits that are known.

import { numeral, rich, type Text } from "../../figure/index.ts";
import type { ChainReport, Mixing } from "../../lib/results/chains.ts";

export function gapText({ gap = null, gapError = null }: ChainReport): Text {
  return gap === null && gapError !== null ? rich`at most ${numeral(gapError)}` : numeral(gap);
}

/** Near 1, the digits of ρ that matter are those of 1 − ρ. */
export function rhoText({ rho, rate }: Mixing): Text {
  return rate !== null && rate < 1e-3 ? rich`1 − ${numeral(-Math.expm1(-rate), 3)}` : numeral(rho);
}
