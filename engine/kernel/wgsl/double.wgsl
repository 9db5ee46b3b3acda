// IEEE 754 float64 in integers, rounded to nearest. Infinities and NaN are patterns of bits here, so nothing depends on
// what a GPU does with its own.
const INFINITE = Bits(0, 0x7ff00000);
const NAN = Bits(0, 0x7ff80000);
const ONE = Bits(0, 0x3ff00000);

fn size(a: Bits) -> Bits { return a & Bits(~0u, ~SIGN); }
fn sign_of(a: Bits) -> Bits { return a & Bits(0, SIGN); }
fn negated(a: Bits) -> Bits { return a ^ Bits(0, SIGN); }
fn is_finite(a: Bits) -> bool { return (a.y & INFINITE.y) != INFINITE.y; }
fn is_nan(a: Bits) -> bool { return less64(INFINITE, size(a)); }

// Parts is the size digits·2^(exponent − UNIT). The lowest digit is set if any below it would be.
struct Parts { digits: Bits, exponent: i32 }

const UNIT = 1023 + 63;

fn normalised(p: Parts) -> Parts {
  let zeros = countLeadingZeros(select(p.digits.y, p.digits.x, p.digits.y == 0)) + select(0u, 32u, p.digits.y == 0);
  return Parts(left64(p.digits, zeros & 63), p.exponent - i32(zeros));
}

fn unpack(a: Bits) -> Parts {
  let exponent = i32((a.y >> 20) & 0x7ff);
  return normalised(Parts(Bits(a.x, (a.y & 0xfffff) | (u32(exponent != 0) << 20)), max(exponent, 1) + 11));
}

// A shift to the right that remembers, in the lowest digit, whether it dropped any.
fn jam(a: Bits, places: i32) -> Bits {
  let n = u32(min(places, 63));
  let kept = right64(a, n);
  return kept | Bits(u32(any(left64(kept, n) != a)), 0);
}

// Outcome is a result before its rounding, unless it is special: then that is the result.
struct Outcome { parts: Parts, sign: Bits, is_special: bool, special: Bits }

fn rounded(o: Outcome) -> Bits {
  let p = normalised(o.parts);
  let exponent = max(p.exponent, 1);
  let digits = jam(p.digits, exponent - p.exponent);
  let kept = right64(digits, 11);
  let nearest = add64(kept, Bits(u32((digits.x & 0x7ff) + (kept.x & 1) > 0x400), u32(exponent - 1) << 20));
  let result = select(select(nearest, INFINITE, exponent >= 0x7ff), Bits(), is_zero(p.digits));
  return select(result | o.sign, o.special, o.is_special);
}

fn sum_of(a: Bits, b: Bits) -> Outcome {
  let swapped = less64(size(a), size(b));
  let large = select(a, b, swapped);
  let small = select(b, a, swapped);
  let x = unpack(large);
  let y = unpack(small);
  let first = right64(x.digits, 1);
  let second = jam(y.digits, 1 + x.exponent - y.exponent);
  let digits = select(add64(first, second), sub64(first, second), (a.y ^ b.y) >= SIGN);
  let sign = sign_of(select(large, a & b, is_zero(digits)));
  return Outcome(Parts(digits, x.exponent + 1), sign, !is_finite(large), select(large, NAN, all(small == negated(large))));
}

fn product_of(a: Bits, b: Bits) -> Outcome {
  let x = unpack(a);
  let y = unpack(b);
  let low = product(x.digits.x, y.digits.x);
  let first = add64(product(x.digits.y, y.digits.x), Bits(low.y, 0));
  let second = add64(product(x.digits.x, y.digits.y), Bits(first.x, 0));
  let high = add64(add64(product(x.digits.y, y.digits.y), Bits(first.y, 0)), Bits(second.y, 0));
  let parts = Parts(high | Bits(u32((low.x | second.x) != 0), 0), x.exponent + y.exponent + 64 - UNIT);
  let undefined = is_nan(a) | is_nan(b) | is_zero(size(a)) | is_zero(size(b));
  let sign = sign_of(a ^ b);
  return Outcome(parts, sign, !is_finite(a) | !is_finite(b), select(INFINITE | sign, NAN, undefined));
}

fn roughly(a: Bits) -> f32 { return f32(a.y) * 0x1p32f + f32(a.x); }

// Long division, 14 bits at a time. Each is guessed in f32, never too high, so the remainder stays below twice the divisor.
fn quotient_of(a: Bits, b: Bits) -> Outcome {
  let x = unpack(a);
  let y = unpack(b);
  let divisor = right64(y.digits, 11) | Bits(0, 1u << 20);
  let inverse = 0x1p14f / roughly(divisor);
  var rest = right64(x.digits, 11);
  var digits = Bits();
  for (var i = 0; i < 4; i++) {
    let guess = Bits(u32(max(roughly(rest) * inverse - 0.5, 0)), 0);
    rest = sub64(left64(rest, 14), mul64(divisor, guess));
    digits = add64(left64(digits, 14), guess);
  }
  let short = !less64(rest, divisor);
  let inexact = !is_zero(rest) & any(rest != divisor);
  digits = left64(add64(digits, Bits(u32(short), 0)), 1) | Bits(u32(inexact), 0);
  let sign = sign_of(a ^ b);
  let special = select(select(sign, INFINITE | sign, is_finite(b)), NAN, is_nan(a) | is_nan(b) | all(size(a) == size(b)));
  return Outcome(Parts(digits, x.exponent - y.exponent - 57 + UNIT), sign, !is_finite(a) | !is_finite(b) | is_zero(size(b)), special);
}

// A square root, one bit at a time.
fn root_of(a: Bits) -> Outcome {
  let x = unpack(a);
  let odd = (x.exponent - UNIT + 11) & 1;
  var coming = right64(x.digits, u32(1 - odd));
  var rest = Bits();
  var root = Bits();
  for (var i = 0; i < 55; i++) {
    rest = left64(rest, 2) | Bits(coming.y >> 30, 0);
    coming = left64(coming, 2);
    let trial = left64(root, 2) | Bits(1, 0);
    let fits = !less64(rest, trial);
    rest = select(rest, sub64(rest, trial), fits);
    root = left64(root, 1) | Bits(u32(fits), 0);
  }
  let parts = Parts(left64(root, 1) | Bits(u32(!is_zero(rest)), 0), ((x.exponent - UNIT + 11) >> 1) - 29 + UNIT);
  return Outcome(parts, sign_of(a), !is_finite(a) | less(a, Bits()), select(a, NAN, a.y >= SIGN));
}

fn number_of(n: i32) -> Outcome {
  return Outcome(Parts(Bits(bitcast<u32>(abs(n)), 0), UNIT), sign_of(bitcast<Bits>(vec2i(n))), false, Bits());
}

fn add(a: Bits, b: Bits) -> Bits { return rounded(sum_of(a, b)); }
fn mul(a: Bits, b: Bits) -> Bits { return rounded(product_of(a, b)); }

fn down(a: Bits) -> Bits {
  let exponent = i32((a.y >> 20) & 0x7ff) - 1023;
  let fraction = right64(Bits(~0u, 0xfffff), u32(clamp(exponent, 0, 52)));
  let whole = select(a, add64(a, fraction), a.y >= SIGN) & ~fraction;
  return select(whole, sign_of(a) | select(Bits(), ONE, less(a, Bits())), exponent < 0);
}

// Integers in the order of the numbers, with both zeros alike.
fn rank(a: Bits) -> Bits { return select(negated(a), sub64(Bits(0, SIGN), size(a)), a.y >= SIGN); }
fn less(a: Bits, b: Bits) -> bool { return less64(rank(a), rank(b)) & !is_nan(a) & !is_nan(b); }
fn equal(a: Bits, b: Bits) -> bool { return all(rank(a) == rank(b)) & !is_nan(a); }
