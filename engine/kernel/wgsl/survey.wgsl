// Finds the stats.Extent of each output stream, in as many parts as there are workgroups in a row.
struct Extent { least: Bits, most: Bits, used: Bits, counts: vec3u } // of zeros, of −Inf, and of +Inf with NaN

const EMPTY = Extent(Bits(~0u), Bits(), Bits(), vec3u());

var<workgroup> extents: array<Extent, THREADS>;

fn joined(a: Extent, b: Extent) -> Extent {
  return Extent(
    select(a.least, b.least, less64(b.least, a.least)), select(a.most, b.most, less64(a.most, b.most)),
    a.used | b.used, a.counts + b.counts,
  );
}

@compute @workgroup_size(THREADS) fn main(
  @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) parts: vec3u, @builtin(local_invocation_index) thread: u32,
) {
  var e = EMPTY;
  for (var lane = id.x * THREADS + thread; lane < call.lanes; lane += parts.x * THREADS) {
    let x = load(id.y * call.stride + 2 * lane);
    let lowest = all(x == negated(INFINITE));
    let kinds = vec3((x.y & INFINITE.y) == 0, lowest, !is_finite(x) & !lowest);
    let plain = mask(!any(kinds));
    e = joined(e, Extent(size(x) | ~plain, size(x) & plain, x & plain, vec3u(kinds)));
  }
  for (var half = THREADS / 2; half > 0; half /= 2) {
    if (thread < 2 * half) { extents[thread] = e; }
    workgroupBarrier();
    if (thread < half) { e = joined(e, extents[thread + half]); }
  }
  if (thread == 0) {
    let words = array(e.least, e.most, e.used, Bits(e.counts.x, 0), Bits(e.counts.y, 0), Bits(e.counts.z, 0));
    for (var i = 0u; i < 6; i++) { report(6 * (id.y * parts.x + id.x) + i, words[i]); }
  }
}
