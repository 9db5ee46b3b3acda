// Copies call.lanes values of some output streams. call.own holds the first stream, the first lane, and the step to the next.
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < call.lanes) {
    report(id.y * call.lanes + id.x, load((call.own.x + id.y) * call.stride + 2 * (call.own.y + id.x * call.own.z)));
  }
}
