// Runs the shaders that the engine emits, through WebGPU. This is the device of wasm/gpu.go.

import { type Bytes, type Done, Queue, usage } from "./queue.ts";

/** The methods of wgsl.Memory and wgsl.Shader. */
interface Memory {
  compile(code: string, constants: Bytes, numbers: Bytes, scratch: number): Promise<Shader>;
  read(offset: number, size: number): Promise<Done>;
  close(): void;
}

interface Shader {
  dispatch(call: Bytes, inputs: Bytes, columns: number, rows: number, resultSize: number): Promise<Done>;
}

let found: GPU | undefined; // Dawn stops if this is collected

/** In Node, WebGPU comes from the `webgpu` package of the project in the working directory. */
function findGPU(): GPU | undefined {
  if (typeof process === "undefined" || !process.versions?.node) return navigator.gpu;
  try {
    found ??= process.getBuiltinModule("node:module").createRequire(`${process.cwd()}/`)("webgpu").create([]);
    return found;
  } catch (cause) {
    throw new Error("the `webgpu` package did not load: install it, or use the CPU", { cause });
  }
}

let current: Promise<Queue> | undefined;

async function requestQueue(): Promise<Queue> {
  const adapter = await findGPU()?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("no GPU is available through WebGPU here, so use the CPU");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
  device.lost.then(() => {
    current = undefined;
  });
  return new Queue(device, Boolean(adapter.info?.isFallbackAdapter));
}

function connect(): Promise<Queue> {
  current ??= requestQueue().catch((error) => {
    current = undefined;
    throw error;
  });
  return current;
}

export async function isSoftware(): Promise<boolean> {
  return (await connect()).isSoftware;
}

/** Takes size bytes of zeroed memory. */
export async function openMemory(size: number): Promise<Memory> {
  const queue = await connect();
  const memory = await queue.guarded(async () => queue.buffer(size, usage.storage | usage.copyFrom));
  const owned = [memory];

  async function compile(code: string, constants: Bytes, numbers: Bytes, scratch: number): Promise<Shader> {
    const fixed = [
      queue.buffer(constants.length, usage.storage, constants),
      queue.buffer(numbers.length, usage.uniform, numbers),
      queue.buffer(scratch, usage.storage),
    ];
    owned.push(...fixed);
    const [tables, uniforms, registers] = fixed.map((buffer) => ({ buffer }));
    const pipeline = await queue.pipeline(code);
    const dispatch: Shader["dispatch"] = (call, inputs, columns, rows, size) =>
      queue.order({
        uploads: [call, inputs],
        size,
        encode(commands, [call, inputs], results) {
          const resources = [{ buffer: memory }, call, results, tables, uniforms, inputs, registers];
          const entries = resources.map((resource, binding) => ({ binding, resource }));
          const pass = commands.beginComputePass();
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, queue.device.createBindGroup({ layout: queue.layout, entries }));
          pass.dispatchWorkgroups(columns, rows);
          pass.end();
        },
      });
    return { dispatch };
  }

  return {
    compile: (...args) => queue.guarded(() => compile(...args)),
    read: (from, size) =>
      queue.order({
        uploads: [],
        size,
        encode: (commands, _, { buffer, offset }) => commands.copyBufferToBuffer(memory, from, buffer, offset, size),
      }),
    // Orders that are yet to be submitted go first.
    close: () =>
      queueMicrotask(() => {
        for (const buffer of owned) buffer.destroy();
      }),
  };
}
