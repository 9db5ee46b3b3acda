// The functions of a step in float32. None is given, or makes, an infinity or a NaN on a lane whose result is used:
// the step marks a value as wild before that can happen.
const TINY = 0x1p-120f;

// A shader compiler may take floats for real numbers, and simplify a rounding error to 0. It cannot see through this.
fn keep(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ call.zero); }

// A float64 as a head and a tail. What is beyond 2^100, or not finite, comes out at least that large.
fn split(b: Bits) -> vec2f {
  let exponent = i32((b.y >> 20) & 0x7ff) - 1023;
  let power = (b.y & SIGN) | (u32(clamp(exponent, -126, 100) + 127) << 23);
  let rest = bitcast<i32>(b.x << 3);
  let head = (power | ((b.y & 0xfffff) << 3) | (b.x >> 29)) + u32(rest < 0);
  return select(vec2f(bitcast<f32>(head), f32(rest) * 0x1p-55f * bitcast<f32>(power)), vec2f(), exponent < -126);
}

// A GPU divides by way of a reciprocal. One correction lets a quotient that f32 can hold come out exactly.
fn divide(a: f32, b: f32) -> f32 {
  let q = a / b;
  return fma(fma(-q, b, a), 1 / b, q);
}

// The built-in functions are good to an absolute error, so series take over near their zeros.

fn exp_less_one(a: f32) -> f32 {
  let series = a + a * a * (1. / 2 + a * (1. / 6 + a * (1. / 24 + a * (1. / 120 + a * (1. / 720 + a * (1. / 5040 + a * (1. / 40320)))))));
  return select(exp(a) - 1, series, abs(a) < 0.5);
}

fn log_one_plus(a: f32) -> f32 {
  let s = a / (2 + a);
  let t = s * s;
  return select(log(1 + a), s * (2 + t * (2. / 3 + t * (2. / 5 + t * (2. / 7 + t * (2. / 9 + t * (2. / 11)))))), abs(s) < 0.25);
}

// sin(a + phase π), for a phase of 0 or 1/2.
fn wave(a: f32, phase: f32) -> f32 {
  const PI = 3.14159265358979324;
  const HEAD = 3.140625; // short, so that its multiples are exact
  let n = round(a * (1 / PI) + phase);
  let r = keep(a - (n - phase) * HEAD) - (n - phase) * (PI - HEAD);
  let t = r * r;
  let sine = r + r * t * (-1. / 6 + t * (1. / 120 + t * (-1. / 5040 + t * (1. / 362880 + t * (-1. / 39916800 + t * (1. / 6227020800))))));
  return select(sine, -sine, (i32(n) & 1) == 1);
}

fn tanh_of(a: f32) -> f32 {
  let e = exp_less_one(-2 * abs(a));
  return e / (e + 2) * -sign(a);
}

fn sigmoid(a: f32) -> f32 {
  let e = exp(-abs(a));
  return select(1, e, a < 0) / (1 + e);
}

fn softplus(a: f32) -> f32 { return max(a, 0) + log_one_plus(exp(-abs(a))); }

fn octaves(a: f32, b: f32) -> f32 { return b * log2(max(abs(a), TINY)); }

fn raise(a: f32, b: f32) -> f32 {
  let size = select(exp2(octaves(a, b)), f32(b == 0), a == 0);
  return select(size, -size, (a < 0) & (fract(b * 0.5) != 0));
}

fn raise_fails(a: f32, b: f32) -> bool {
  return (octaves(a, b) > 120) | ((a < 0) & (fract(b) != 0)) | ((abs(a) < TINY) & (b < 0));
}
