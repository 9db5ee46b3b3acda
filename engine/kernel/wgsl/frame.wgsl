// The buffers, as far as all shaders see them alike. Offsets count words.
struct Call {
  lanes: u32,
  steps: u32,
  paths: u32,  // the first lane's tile
  zero: u32,   // which no compiler can know
  stride: u32, // from one output stream to the next, of which the first is at 0
  output: u32, // the first lane's entry in the first stream
  own: vec4u,  // each shader gives these a meaning
}

@group(0) @binding(0) var<storage, read_write> memory: array<u32>;
@group(0) @binding(1) var<uniform> call: Call;
@group(0) @binding(2) var<storage, read_write> results: array<atomic<u32>>;

const TILE = 16u;

// Where a lane's value is in column 0, for narrow and for wide columns. See tape.Place.
fn places(lane: u32, words: u32) -> vec2u { return call.paths + lane / TILE * TILE * words + lane % TILE * vec2u(1, 2); }

fn load(at: u32) -> Bits { return Bits(memory[at], memory[at + 1]); }

fn store(at: u32, a: Bits) {
  memory[at] = a.x;
  memory[at + 1] = a.y;
}

fn report(i: u32, a: Bits) {
  atomicStore(&results[2 * i], a.x);
  atomicStore(&results[2 * i + 1], a.y);
}
