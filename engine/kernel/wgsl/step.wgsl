// Takes a path through the steps of a call in float32. step.go adds walk, mark, and the names in capitals.
// call.own holds whether an input is out of range, whether k is 0, and the steps to the next multiple of PERIOD.
@group(0) @binding(3) var<storage, read> tables: Tables;
@group(0) @binding(4) var<uniform> numbers: Numbers;
@group(0) @binding(5) var<storage, read> inputs: array<Inputs>;

const LOST = 0x7fffffffu; // NaN, both as a head and as the high half of a float64

// The same sum, with all that its head can hold moved there (Dekker, "A floating-point technique for extending the
// available precision", 1971).
fn settled(head: f32, tail: f32) -> vec2f {
  let sum = keep(head + tail);
  return vec2f(sum, keep(tail - keep(sum - head)));
}

fn compensates() -> bool { return all(settled(keep(1 + 0x1p-23f), keep(0x1p-40f)) == vec2f(1 + 0x1p-23f, 0x1p-40f)); }

@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= call.lanes) { return; }
  let mine = places(id.x, WORDS);
  let first = mine.y + TILE * state_column(0);
  var lost = (call.own.x != 0) | ((call.own.y == 0) & (memory[first] == LOST));
  for (var i = 0u; i < STATES * call.own.y; i++) {
    let at = mine.y + TILE * state_column(i);
    let state = split(load(at));
    lost |= abs(state.x) > LARGEST_STATE;
    store(at, bitcast<Bits>(state));
  }
  let output = call.output + 2 * id.x;
  if (walk(mine.x, mine.y, output) | lost) { memory[mark(first, output)] = LOST; }
  if (id.x == 0) { report(0, mask(compensates())); }
}
