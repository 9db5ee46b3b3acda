// For each output stream and group of blocks, finds the stats.Sums, and counts the values in a histogram's slots.
// call.own.x is the lanes in a block.
struct Plan { scale: Bits, first: Bits, shift: u32, slots: u32, counts: u32 } // as in stats.Slots; counts is where they go

@group(0) @binding(5) var<storage, read> plans: array<Plan>;

var<workgroup> sums: array<array<Bits, 2>, THREADS>;

@compute @workgroup_size(THREADS) fn main(
  @builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32,
) {
  let plan = plans[id.y];
  let block = call.own.x;
  let stream = id.y * call.stride;
  let origin = mul(load(stream + 2 * id.x * block), plan.scale);
  var sum = array<Bits, 2>();
  var run = vec2u(); // a slot and its count so far, so that equal values do not queue at one counter
  for (var i = thread; ; i += THREADS) {
    let lane = (i / block * groups.x + id.x) * block + i % block;
    let more = lane < call.lanes;
    let x = load(stream + 2 * lane);
    let bucket = sub64(right64(size(x), plan.shift), plan.first);
    let slot = select(plan.slots, 2 * bucket.x + (x.y >> 31), more & less64(bucket, Bits(plan.slots / 2, 0)));
    if (slot != run.x) {
      if (run.x < plan.slots) { atomicAdd(&results[plan.counts + run.x], run.y); }
      run = vec2u(slot, 0);
    }
    if (!more) { break; }
    run.y++;
    let d = add(mul(x, plan.scale), negated(origin));
    sum = array(add(sum[0], d), add(sum[1], mul(d, d)));
  }
  for (var half = THREADS / 2; half > 0; half /= 2) {
    if (thread < 2 * half) { sums[thread] = sum; }
    workgroupBarrier();
    if (thread < half) { sum = array(add(sum[0], sums[thread + half][0]), add(sum[1], sums[thread + half][1])); }
  }
  if (thread == 0) {
    let at = 3 * (id.y * groups.x + id.x);
    report(at, origin);
    report(at + 1, sum[0]);
    report(at + 2, sum[1]);
  }
}
