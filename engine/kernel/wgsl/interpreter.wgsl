// Runs any tape with the CPU's bits. interpreter.go encodes it, and declares the operations' names and a lane's registers.
// call.own holds the call's two arguments.
struct Program {
  words: u32, // of a path
  length: u32,
  code: array<vec4u>, // the instructions, and then the tables
}

@group(0) @binding(3) var<storage, read> program: Program;
@group(0) @binding(5) var<storage, read> inputs: array<Bits>; // each stream's steps in turn

fn constant(at: u32) -> u32 { return program.code[program.length + at / 4][at % 4]; }

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  let lane = id.x;
  if (lane >= call.lanes) { return; }
  let mine = places(lane, program.words);
  var step = 0u;
  var next = 0u;
  while (step < call.steps) {
    let code = program.code[next];
    let op = code.x & 0xff;
    let wide = (code.x & 0x100) != 0;
    var to = code.x >> 16;
    let a = registers[index(code.y & 0xffff, lane)];
    let b = registers[index(code.y >> 16, lane)];
    let n = code.z;
    var v = a;
    var o = Outcome();
    switch (op) {
      case Const: { v = code.zw; }
      case Arg: { v = select(call.own.xy, call.own.zw, n == 1); }
      case Shared: { v = inputs[n * call.steps + step]; }
      case Lane: { v = Bits(lane, 0); }
      case Load, Gather: { v = load(select(mine.x, mine.y, wide) + TILE * (n + a.x)); }
      case Add, Sub: { o = sum_of(a, select(b, negated(b), op == Sub)); }
      case Mul: { o = product_of(a, b); }
      case Div: { o = quotient_of(a, b); }
      case Sqrt: { o = root_of(a); }
      case Double: { o = number_of(bitcast<i32>(a.x)); }
      case Lower, Higher, Less, LessEq, Equal, NotEqual: {
        let below = less(select(a, b, op == Lower), select(b, a, op == Lower));
        let holds = (below & (op <= LessEq)) | ((op >= LessEq) & (equal(a, b) != (op == NotEqual)));
        v = select(mask(holds), select(a, b, below), op <= Higher);
      }
      case Neg: { v = negated(a); }
      case Abs: { v = size(a); }
      case Floor, Ceil: {
        let flip = Bits(0, select(0, SIGN, op == Ceil));
        v = down(a ^ flip) ^ flip;
      }
      case Add32: { v.x = bitcast<u32>(bitcast<f32>(a.x) + bitcast<f32>(b.x)); }
      case Mul32: { v.x = bitcast<u32>(bitcast<f32>(a.x) * bitcast<f32>(b.x)); }
      case And: { v = a & b; }
      case AndNot: { v = a & ~b; }
      case Or: { v = a | b; }
      case Xor: { v = a ^ b; }
      case Select: { v = (a & b) | (registers[index(n, lane)] & ~a); }
      case IntAdd: { v = add64(a, b); }
      case IntSub: { v = sub64(a, b); }
      case IntMul, MulHigh: { v = right64(mul64(a, b), select(0u, 32u, op == MulHigh)); }
      case Left: { v = left64(a, n); }
      case Right: { v = right64(a, n); }
      case Halve: { v.x = bitcast<u32>(bitcast<i32>(a.x) >> n); }
      case IntMin: { v.x = min(a.x, b.x); }
      case IntLess: { v = mask(bitcast<i32>(a.x) < bitcast<i32>(b.x)); }
      case IntEqual: { v = mask(a.x == b.x); }
      case High: { v.x = a.y; }
      case Join: { v.y = b.x; }
      case Single: { v.x = bitcast<u32>(f32(bitcast<i32>(a.x))); }
      case Widen: { v = widen(a.x); }
      case Field: { v = Bits(constant(n + a.x), constant(code.w + a.x)); }
      case Rare: { v = b; }
      case When: { // It has the register of its Rare, and that one's position.
        v = b;
        next = select(next, n, is_zero(a));
        to = select(SCRAP, to, is_zero(a));
      }
      case Store, Scatter, Output: {
        let at = select(select(mine.x, mine.y, wide) + TILE * (n + b.x), call.output + n * call.stride + 2 * lane, op == Output);
        memory[at + u32(wide)] = a.y;
        memory[at] = a.x;
      }
      default: {} // a copy
    }
    if (((op >= Add) & (op <= Div)) | (op == Sqrt) | (op == Double)) { v = rounded(o); }
    registers[index(to, lane)] = Bits(v.x, select(0, v.y, wide));
    next++;
    step += u32(next == program.length);
    next = select(next, 0, next == program.length);
  }
}
