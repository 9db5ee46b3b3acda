// Integers of 64 bits. Nothing in these libraries branches, not even by && or ||: a software adapter is very slow to
// compile that, and the lanes of a GPU would take both sides anyway.
alias Bits = vec2u; // the low and high halves

const SIGN = 0x80000000u;

fn add64(a: Bits, b: Bits) -> Bits { return a + b + Bits(0, u32(a.x + b.x < a.x)); }
fn sub64(a: Bits, b: Bits) -> Bits { return a - b - Bits(0, u32(a.x < b.x)); }
fn less64(a: Bits, b: Bits) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }
fn is_zero(a: Bits) -> bool { return (a.x | a.y) == 0; }
fn mask(is: bool) -> Bits { return Bits(0u - u32(is)); }

// The shifts take 0 to 63 places.
fn left64(a: Bits, n: u32) -> Bits {
  return select(Bits(a.x << n, (a.y << n) | ((a.x >> 1) >> (31 - n))), Bits(0, a.x << n), n >= 32);
}

fn right64(a: Bits, n: u32) -> Bits {
  return select(Bits((a.x >> n) | ((a.y << 1) << (31 - n)), a.y >> n), Bits(a.y >> n, 0), n >= 32);
}

fn product(a: u32, b: u32) -> Bits {
  let middle = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  return Bits(a * b, (a >> 16) * (b >> 16) + (middle >> 16) + (((a & 0xffff) * (b >> 16) + (middle & 0xffff)) >> 16));
}

fn mul64(a: Bits, b: Bits) -> Bits { return product(a.x, b.x) + Bits(0, a.x * b.y + a.y * b.x); }

// The float64 of an f32's bits, or 0 if that is subnormal.
fn widen(b: u32) -> Bits {
  let size = b & ~SIGN;
  let high = (size >> 3) + select(896u << 20, 1792u << 20, size >= 0x7f800000);
  return select(Bits(b << 29, high), Bits(), size < 0x800000) | Bits(0, b & SIGN);
}
