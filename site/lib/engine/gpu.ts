// Runs the shaders that the engine emits, through WebGPU. This is the device of wasm/gpu.go.

type Bytes = Uint8Array<ArrayBuffer>;

/** What the device has handed back, and how long it worked on that. */
interface Done {
  bytes: Uint8Array;
  milliseconds: number;
}

/** The methods of wgsl.Memory and wgsl.Shader. Each submits its work before it returns. */
interface Memory {
  compile(code: string, constants: Bytes, numbers: Bytes): Promise<Shader>;
  read(offset: number, size: number): Promise<Done>;
  close(): void;
}

interface Shader {
  dispatch(call: Bytes, inputs: Bytes, columns: number, rows: number, resultSize: number): Promise<Done>;
}

/** WebGPU's flags, whose globals Node lacks. */
const usage = { mapRead: 1, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128 };
const mapToRead = 1;
const computeStage = 4;

/** What every shader binds: the memory, the call, the results, the constants, the numbers and the inputs. */
const bindings = ["storage", "uniform", "storage", "read-only-storage", "uniform", "read-only-storage"] as const;

/** Compiled shaders are kept, since a sweep or a slider asks for the same ones again and again. */
const mostPipelines = 32;

/** A device, and what all runs on it share. */
class Queue {
  readonly device: GPUDevice;
  readonly isSoftware: boolean;
  readonly layout: GPUBindGroupLayout;
  readonly #pipelines = new Map<string, Promise<GPUComputePipeline>>();
  #idleSince = 0;

  constructor(device: GPUDevice, isSoftware: boolean) {
    this.device = device;
    this.isSoftware = isSoftware;
    const entries = bindings.map((type, binding) => ({ binding, visibility: computeStage, buffer: { type } }));
    this.layout = device.createBindGroupLayout({ entries });
  }

  /** Does some work, and turns whatever goes wrong into one error. */
  async guarded<T>(work: () => Promise<T>): Promise<T> {
    const { device } = this;
    device.pushErrorScope("validation");
    device.pushErrorScope("out-of-memory");
    const result = work();
    const [outcome, ...scopes] = await Promise.allSettled([result, device.popErrorScope(), device.popErrorScope()]);
    const reported = scopes.map((scope) => scope.status === "fulfilled" && scope.value).find(Boolean);
    if (!reported && outcome.status === "fulfilled") return outcome.value;
    const { message } = reported || (outcome as PromiseRejectedResult).reason;
    throw new Error(`the GPU failed or was lost, so use the CPU: ${message.split("\n")[0]}`);
  }

  pipeline(code: string): Promise<GPUComputePipeline> {
    const { device } = this;
    const pipeline =
      this.#pipelines.get(code) ??
      device.createComputePipelineAsync({
        layout: device.createPipelineLayout({ bindGroupLayouts: [this.layout] }),
        compute: { module: device.createShaderModule({ code }) },
      });
    this.#pipelines.delete(code);
    this.#pipelines.set(code, pipeline);
    if (this.#pipelines.size > mostPipelines) this.#pipelines.delete([...this.#pipelines.keys()][0]);
    return pipeline;
  }

  /** A buffer that starts with the given bytes. It is rounded up, so that it holds any shader's last element. */
  buffer(size: number, kind: number, bytes?: Bytes): GPUBuffer {
    const flags = kind | usage.copyFrom | usage.copyTo;
    const buffer = this.device.createBuffer({ size: 32 * Math.max(Math.ceil(size / 32), 1), usage: flags });
    if (bytes?.length) this.device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  }

  /** Submits the commands, and gives a copy of a part of a buffer as they leave it. */
  async finish(commands: GPUCommandEncoder, from: GPUBuffer, offset: number, size: number): Promise<Done> {
    const copy = this.device.createBuffer({ size, usage: usage.mapRead | usage.copyTo });
    commands.copyBufferToBuffer(from, offset, copy, 0, size);
    this.device.queue.submit([commands.finish()]);
    const submitted = performance.now();
    await copy.mapAsync(mapToRead);
    const began = Math.max(submitted, this.#idleSince);
    this.#idleSince = performance.now();
    const bytes = new Uint8Array(copy.getMappedRange().slice(0));
    copy.destroy();
    return { bytes, milliseconds: this.#idleSince - began };
  }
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
  const { device } = queue;
  const memory = await queue.guarded(async () => queue.buffer(size, usage.storage));
  const owned = [memory];
  const filled = (bytes: Bytes, kind: number): GPUBuffer => queue.buffer(bytes.length, kind, bytes);

  async function compile(code: string, constants: Bytes, numbers: Bytes): Promise<Shader> {
    const fixed = [filled(constants, usage.storage), filled(numbers, usage.uniform)];
    owned.push(...fixed);
    const pipeline = await queue.pipeline(code);
    const dispatch: Shader["dispatch"] = async (call, inputs, columns, rows, resultSize) => {
      const own = [filled(call, usage.uniform), queue.buffer(resultSize, usage.storage), filled(inputs, usage.storage)];
      const buffers = [memory, own[0], own[1], ...fixed, own[2]];
      const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
      const commands = device.createCommandEncoder();
      const pass = commands.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout: queue.layout, entries }));
      pass.dispatchWorkgroups(columns, rows);
      pass.end();
      const done = queue.finish(commands, own[1], 0, resultSize);
      for (const buffer of own) buffer.destroy();
      return done;
    };
    return { dispatch: (...args) => queue.guarded(() => dispatch(...args)) };
  }

  return {
    compile: (...args) => queue.guarded(() => compile(...args)),
    read: (offset, length) => queue.guarded(() => queue.finish(device.createCommandEncoder(), memory, offset, length)),
    close() {
      for (const buffer of owned) buffer.destroy();
    },
  };
}
