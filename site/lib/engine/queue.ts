// A WebGPU device's queue. A submission costs far more than a command, so all that is ordered at once goes in one.

export type Bytes = Uint8Array<ArrayBuffer>;

/** What the device has handed back, and how long the submission took it. */
export interface Done {
  bytes: Uint8Array;
  milliseconds: number;
}

type Region = Required<GPUBufferBinding>;

/** Some commands, with the bytes that they read and the size of their results, which start as zeros. */
interface Order {
  uploads: Bytes[];
  size: number;
  encode(commands: GPUCommandEncoder, uploads: Region[], results: Region): void;
}

/** WebGPU's flags, whose globals Node lacks. */
export const usage = { mapRead: 1, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128 };
const mapToRead = 1;
const computeStage = 4;

/** What every shader binds: the memory, the call, the results, the constants, the numbers, the inputs and scratch. */
const bindings = [
  "storage",
  "uniform",
  "storage",
  "read-only-storage",
  "uniform",
  "read-only-storage",
  "storage",
] as const;

/** Compiled shaders are kept, since a sweep or a slider asks for the same ones again and again. */
const mostPipelines = 32;

/** A binding starts at a multiple of 256 bytes, and is never empty. */
const padded = (size: number): number => 256 * Math.max(Math.ceil(size / 256), 1);

/** Lays sizes end to end. The last offset is the total. */
function offsetsOf(sizes: number[]): number[] {
  let end = 0;
  return [0, ...sizes.map((size) => (end += padded(size)))];
}

export class Queue {
  readonly device: GPUDevice;
  readonly isSoftware: boolean;
  readonly layout: GPUBindGroupLayout;
  readonly #pipelines = new Map<string, Promise<GPUComputePipeline>>();
  /** Buffers that no submission is using, by their usage. */
  readonly #spare = new Map<number, GPUBuffer[]>();
  #orders: Order[] = [];
  #submitted: Promise<Done[]> | undefined;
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
        // Chrome before 121 does not find the entry point by itself.
        compute: { module: device.createShaderModule({ code }), entryPoint: "main" },
      });
    this.#pipelines.delete(code);
    this.#pipelines.set(code, pipeline);
    if (this.#pipelines.size > mostPipelines) this.#pipelines.delete([...this.#pipelines.keys()][0]);
    return pipeline;
  }

  buffer(size: number, flags: number, bytes?: Bytes): GPUBuffer {
    const buffer = this.device.createBuffer({ size: padded(size), usage: flags | usage.copyTo });
    if (bytes?.length) this.device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  }

  /** The order is submitted as soon as the caller waits for anything. */
  async order(order: Order): Promise<Done> {
    const place = this.#orders.push(order) - 1;
    this.#submitted ??= Promise.resolve().then(() => this.guarded(() => this.#submit()));
    return (await this.#submitted)[place];
  }

  #borrow(size: number, flags: number): GPUBuffer {
    const spare = this.#spare.get(flags | usage.copyTo)?.pop();
    if (spare && spare.size >= size) return spare;
    spare?.destroy();
    return this.buffer(size, flags);
  }

  async #submit(): Promise<Done[]> {
    const orders = this.#orders;
    [this.#orders, this.#submitted] = [[], undefined];
    const pieces = orders.flatMap(({ uploads }) => uploads);
    const [from, to] = [offsetsOf(pieces.map(({ length }) => length)), offsetsOf(orders.map(({ size }) => size))];
    const [packed, size] = [new Uint8Array(from[pieces.length]), to[orders.length]];
    const uploads = this.#borrow(packed.length, usage.uniform | usage.storage);
    const results = this.#borrow(size, usage.storage | usage.copyFrom);
    const copy = this.#borrow(size, usage.mapRead);
    const regions = pieces.map((bytes, i) => {
      packed.set(bytes, from[i]);
      return { buffer: uploads, offset: from[i], size: padded(bytes.length) };
    });

    this.device.queue.writeBuffer(uploads, 0, packed);
    const commands = this.device.createCommandEncoder();
    commands.clearBuffer(results, 0, size);
    for (const [i, order] of orders.entries()) {
      const own = { buffer: results, offset: to[i], size: padded(order.size) };
      order.encode(commands, regions.splice(0, order.uploads.length), own);
    }
    commands.copyBufferToBuffer(results, 0, copy, 0, size);
    this.device.queue.submit([commands.finish()]);
    const submitted = performance.now();
    // Firefox looks for finished work only every 100 ms, and at each submission.
    const nudge = setInterval(() => this.device.queue.submit([]), 2);
    await copy.mapAsync(mapToRead, 0, size).finally(() => clearInterval(nudge));
    const began = Math.max(submitted, this.#idleSince);
    this.#idleSince = performance.now();

    const all = copy.getMappedRange(0, size).slice(0);
    copy.unmap();
    for (const buffer of [uploads, results, copy]) {
      this.#spare.set(buffer.usage, [...(this.#spare.get(buffer.usage) ?? []), buffer]);
    }
    const milliseconds = this.#idleSince - began;
    return orders.map((order, i) => ({ bytes: new Uint8Array(all, to[i], order.size), milliseconds }));
  }
}
