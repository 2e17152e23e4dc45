// Loads a kernel that Terrace compiled, in a browser or in Node. Each public function is a method.

import { instantiate } from "./pool.js";

const FILE = "kernel.wasm";

// The layout of a call, in slots of eight bytes.
const [TRAP, HEAP_TOP, HEAP_END, HELPERS, FRAME] = [0, 3, 4, 127, 128];
const [ALIGNMENT, PAGE, MAX_PAGES] = [64, 65536, 65535];

// A module with one instruction of relaxed SIMD.
const RELAXED = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 9, 1, 7, 0, 0, 253, 133, 2, 26, 11);

const ARRAYS = {
  bool: Uint8Array,
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  u8: Uint8Array,
  u16: Uint16Array,
  u32: Uint32Array,
  u64: BigUint64Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** @satisfies {Record<string, (a: number, b: number) => number>} */
const OPERATORS = {
  Add: (a, b) => a + b,
  Mul: (a, b) => a * b,
  Mod: (a, b) => a - b * Math.floor(a / b),
  FloorDiv: (a, b) => Math.floor(a / b),
  CeilDiv: (a, b) => Math.ceil(a / b),
};

/**
 * @typedef {{ Size: number } | { Constant: number } | keyof typeof OPERATORS} Term
 * @typedef {{ name: string, element: keyof typeof ARRAYS, shape: (number | null)[] | null }} Declaration
 * @typedef {Declaration & { is_written: boolean, is_output: boolean, formulas: Term[][] }} Parameter
 * @typedef {{ name: string, parameters: Parameter[], results: Parameter[], sizes: { name: string }[] }} Signature
 * @typedef {{ pieces: string[], place: [string, number, number] | null }} Site
 * @typedef {{ shape: number[], data: ArrayBufferView & { length: number } }} Tensor
 * @typedef {Tensor | number | bigint} Value
 * @typedef {(...values: (Value | undefined)[] | [Record<string, Value>]) => Promise<Value[]>} Method
 * @typedef {{ memory: WebAssembly.Memory, heap_start: WebAssembly.Global } & Record<string, unknown>} Exports
 */

/**
 * @param {{ threads?: number, print?: (text: string) => void }} [options]
 * @returns {Promise<Record<string, Method>>}
 */
export async function load({ threads, print } = {}) {
  threads ??= await cores();
  if (!Number.isInteger(threads) || threads < 1) throw new RangeError(`threads must be a whole number from 1 up, not ${threads}`);
  const file = new Uint8Array(await read(new URL(encodeURIComponent(FILE), import.meta.url)));
  // Shared memory is reserved whole, which a small device may refuse.
  const mayShare = threads > 1 && globalThis.crossOriginIsolated !== false;
  const { entries, sites, exports, enlist, takePrinted } = await start(file, mayShare ? threads : 1).catch(() => start(file, 1));
  const show = print ?? ((text) => console.log(text.replace(/\n$/, "")));
  /** @type {(signature: Signature) => Method} */
  const method =
    (signature) =>
    async (...values) => {
      try {
        const tensors = complete(signature, inOrder(signature, values));
        const outputs = tensors.filter((_, index) => signature.parameters[index].is_output);
        return [...call(exports, enlist(), sites, signature, tensors), ...outputs];
      } finally {
        const printed = takePrinted();
        if (printed) show(printed);
      }
    };
  // A method called `then` would make the kernel look like a promise, which would never settle.
  return Object.fromEntries(entries.map((entry) => [entry.name === "then" ? "then_" : entry.name, method(entry)]));
}

/**
 * Compiles the variant of a module that suits this engine, and instantiates it.
 * @param {Uint8Array<ArrayBuffer>} file
 * @param {number} threads
 */
async function start(file, threads) {
  const module = await WebAssembly.compile(specialize(file, { relaxed: WebAssembly.validate(RELAXED), shared: threads > 1 }));
  /** @type {{ entries: Signature[], sites: Site[] }} */
  const { entries, sites } = JSON.parse(new TextDecoder().decode(WebAssembly.Module.customSections(module, "terrace")[0]));
  /** @type {string[]} */
  const printed = [];
  /** @type {(format: (value: bigint) => string) => (value: bigint) => void} */
  const printer = (format) => (value) => void printed.push(format(value));
  const functions = {
    terrace_print_text: printer((site) => sites[Number(site)].pieces.join("")),
    terrace_print_signed: printer(String),
    terrace_print_unsigned: printer((bits) => String(BigInt.asUintN(64, bits))),
    terrace_print_float: printer((bits) => formatFloat(new Float64Array(BigInt64Array.of(bits).buffer)[0])),
    rtclock: () => (performance.timeOrigin + performance.now()) / 1000,
  };
  const { exports, enlist } = await instantiate(module, functions, threads, MAX_PAGES);
  return { entries, sites, exports: /** @type {Exports} */ (exports), enlist, takePrinted: () => printed.splice(0).join("") };
}

/** @type {() => Promise<number>} */
async function cores() {
  const system = "node:os";
  return globalThis.process?.versions?.node ? (await import(system)).availableParallelism() : (globalThis.navigator?.hardwareConcurrency ?? 1);
}

/** @type {(url: URL) => Promise<ArrayBuffer>} */
async function read(url) {
  if (url.protocol === "file:") {
    const files = "node:fs/promises";
    return (await import(files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: ${response.status}`);
  return response.arrayBuffer();
}

/**
 * The module with the splices for these features, each of which is in a custom section: a start, an end, and new bytes.
 * @type {(file: Uint8Array<ArrayBuffer>, features: Record<string, boolean>) => Uint8Array<ArrayBuffer>}
 */
function specialize(file, features) {
  let [module, position] = [file, 8];
  const number = () => {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) value += ((byte = file[position++]) & 127) * scale;
    return value;
  };
  while (position < file.length) {
    const [id, end] = [number(), number() + position];
    const after = id === 0 ? number() + position : position;
    const name = new TextDecoder().decode(file.subarray(position, after));
    if (features[name.replace(/^terrace /, "")] === true) {
      const [from, to] = new Uint32Array(file.slice(after, after + 8).buffer);
      const [old, middle] = [module, file.subarray(after + 8, end)];
      module = new Uint8Array(old.length - (to - from) + middle.length);
      module.set(old.subarray(0, from));
      module.set(middle, from);
      module.set(old.subarray(to), from + middle.length);
    }
    position = end;
  }
  return module;
}

/**
 * The arguments by position, from those or from one object that has them by name.
 * @type {(signature: Signature, values: Parameters<Method>) => (Value | undefined)[]}
 */
function inOrder({ name, parameters }, values) {
  if (values.length > parameters.length) {
    throw new TypeError(`the number of arguments of ${name} is ${parameters.length}, not ${values.length}`);
  }
  const first = Object(values[0]);
  if (values.length !== 1 || Object.getPrototypeOf(first) !== Object.prototype || Array.isArray(first.shape)) return /** @type {Value[]} */ (values);
  const named = new Map(Object.entries(first));
  const unknown = [...named.keys()].find((key) => !parameters.some((parameter) => parameter.name === key));
  if (unknown !== undefined) throw new TypeError(`${name} has no argument ${unknown}`);
  return parameters.map((parameter) => named.get(parameter.name));
}

/**
 * Checks the arguments, infers the sizes that are left out from the shapes, and allocates the outputs that are.
 * @type {(signature: Signature, values: (Value | undefined)[]) => Tensor[]}
 */
function complete({ parameters, sizes }, values) {
  const sizeOf = parameters.map(({ name, shape, element }) =>
    sizes.findIndex((size) => size.name === name && !shape && /^[iu]/.test(element)),
  );
  const given = parameters.map((parameter, index) =>
    values[index] === undefined && (parameter.is_output || sizeOf[index] >= 0) ? undefined : tensor(parameter, values[index]),
  );
  const equations = parameters.flatMap(({ name, formulas }, index) =>
    formulas.map((formula, axis) => ({ name, axis, formula, length: given[index]?.shape[axis] ?? NaN })),
  );
  // A size that is not known is NaN. Each round settles those that are the only unknown of a linear equation.
  const known = sizes.map((_, size) => Number(values[sizeOf.indexOf(size)]));
  for (const { formula, length } of sizes.flatMap(() => equations)) {
    if (formula.some((term) => term === "Mod" || term === "FloorDiv" || term === "CeilDiv")) continue;
    known.forEach((value, size) => {
      const [zero, one, two] = [0, 1, 2].map((trial) => evaluate(formula, known.map((own, index) => (index === size ? trial : own))));
      if (Number.isNaN(value) && one !== zero && two - one === one - zero) known[size] = Math.trunc((length - zero) / (one - zero));
    });
  }
  for (const { name, axis, formula, length } of equations) {
    const wanted = evaluate(formula, known);
    if (Math.abs(wanted - length) > 0) throw new TypeError(`axis ${axis} of ${name} must be ${wanted} long, not ${length}`);
  }
  return parameters.map((parameter, index) => {
    if (given[index]) return given[index];
    const { name, element, formulas } = parameter;
    const [size, shape] = [known[sizeOf[index]], parameter.shape?.map((fixed, axis) => fixed ?? evaluate(formulas[axis] ?? [], known))];
    if ((shape ?? [size]).some(Number.isNaN)) throw new TypeError(`${name} must be given, since the other arguments do not settle it`);
    if (!shape) return tensor(parameter, element.endsWith("64") ? BigInt(size) : size);
    if (shape.some((length) => length < 0)) throw new TypeError(`${name} would have the shape [${shape}]`);
    return { shape, data: new ARRAYS[element](shape.reduce((count, length) => count * length, parts(element))) };
  });
}

/**
 * The value of a formula, whose terms are in postfix order.
 * @type {(formula: Term[], sizes: number[]) => number}
 */
function evaluate(formula, sizes) {
  /** @type {number[]} */
  const stack = [];
  for (const term of formula) {
    if (typeof term !== "string") stack.push("Size" in term ? sizes[term.Size] : term.Constant);
    else stack.push(stack.splice(-2).reduce(OPERATORS[term]));
  }
  return stack[0] ?? NaN;
}

/** @type {(exports: Exports, helpers: number, sites: Site[], signature: Signature, tensors: Tensor[]) => Value[]} */
function call(exports, helpers, sites, { name, parameters, results }, tensors) {
  const { memory } = exports;
  /** @type {(list: Parameter[]) => number} */
  const slotCount = (list) => list.reduce((count, { shape }) => count + 1 + (shape?.length ?? 0), 0);
  /** @type {(address: number) => number} */
  const align = (address) => Math.ceil(address / ALIGNMENT) * ALIGNMENT;
  const [context, length] = [align(exports.heap_start.value), FRAME + slotCount(parameters) + slotCount(results)];
  let top = align(context + 8 * length);
  const addresses = tensors.map(({ data }) => [top, (top = align(top + data.byteLength))][0]);
  if (top > memory.buffer.byteLength) memory.grow(Math.ceil((top - memory.buffer.byteLength) / PAGE));

  let slots = new BigInt64Array(memory.buffer, context, length).fill(0n);
  [slots[HEAP_TOP], slots[HEAP_END], slots[HELPERS]] = [top, memory.buffer.byteLength, helpers].map(BigInt);
  let slot = FRAME;
  tensors.forEach(({ shape, data }, index) => {
    const isArray = parameters[index].shape !== null || parts(parameters[index].element) > 1;
    new Uint8Array(memory.buffer).set(bytes(data), isArray ? addresses[index] : context + 8 * slot);
    if (isArray) slots.set([addresses[index], ...shape].map(BigInt), slot);
    slot += 1 + shape.length;
  });

  try {
    /** @type {(context: number) => void} */ (exports[`call ${name}`])(context);
  } catch (cause) {
    throw cause instanceof RangeError ? new Error(`${name} recursed more deeply than this engine's stack allows`, { cause }) : cause;
  }

  slots = new BigInt64Array(memory.buffer, context, length);
  if (slots[TRAP]) {
    const { pieces, place } = sites[Number(slots[TRAP]) - 1];
    const message = pieces.reduce((text, piece, index) => text + slots[TRAP + index] + piece);
    throw new Error(place ? `${place.join(":")}: ${message}` : message);
  }
  tensors.forEach(({ data }, index) => {
    if (parameters[index].is_written) bytes(data).set(new Uint8Array(memory.buffer, addresses[index], data.byteLength));
  });
  return results.map(({ element, shape: sizes }) => {
    const [first, Data] = [slot, ARRAYS[element]];
    slot += 1 + (sizes?.length ?? 0);
    if (!sizes && parts(element) === 1) return new Data(memory.buffer, context + 8 * first, 1)[0];
    const [address, ...shape] = Array.from(slots.subarray(first, slot), Number);
    const length = shape.reduce((count, size) => count * size, Data.BYTES_PER_ELEMENT * parts(element));
    return { shape, data: new Data(new Uint8Array(new Uint8Array(memory.buffer, length && address, length)).buffer) };
  });
}

/**
 * Checks an argument, and gives a scalar as an array of one element.
 * @type {(parameter: Declaration, value: Value | undefined) => Tensor}
 */
function tensor({ name, element, shape: declared }, value) {
  const [Data, sizes] = [ARRAYS[element], declared ?? (parts(element) > 1 ? [] : null)];
  const expected = [...(sizes ?? []).map((size) => size ?? "?"), element].join("x");
  if (!sizes) {
    const data = new Data(1);
    const number = element === "bool" && typeof value === "boolean" ? Number(value) : value;
    if (typeof number === typeof data[0]) Reflect.set(data, 0, number);
    const fits = ["f32", "f64"].includes(element) ? typeof number === "number" : data[0] === number;
    if (!fits || (element === "bool" && data[0] > 1)) throw new TypeError(`${name} must be a ${typeof data[0]} that fits in ${expected}`);
    return { shape: [], data };
  }
  const { shape, data } = /** @type {Tensor} */ (Object(value));
  const fits =
    data instanceof Data &&
    shape?.length === sizes.length &&
    sizes.every((size, index) => Number.isInteger(shape[index]) && shape[index] >= 0 && shape[index] === (size ?? shape[index])) &&
    shape.reduce((count, size) => count * size, parts(element)) === data.length &&
    (element !== "bool" || bytes(data).every((byte) => byte <= 1));
  if (!fits) throw new TypeError(`${name} must be { shape, data } of ${expected}, with data a ${Data.name}`);
  return { shape, data };
}

/** @type {(element: string) => number} */
const parts = (element) => (element.startsWith("complex") ? 2 : 1);

/** @type {(data: ArrayBufferView) => Uint8Array} */
const bytes = (data) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

/**
 * A float as C's `%g` writes it.
 * @type {(value: number) => string}
 */
function formatFloat(value) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf").toLowerCase();
  const round = new Intl.NumberFormat("en-US", { notation: "scientific", maximumSignificantDigits: 6, roundingMode: "halfEven" });
  // Twenty-one digits tell a true tie, which goes to the even digit, from a near one.
  const [digits, exponent] = round.format(/** @type {`${number}`} */ (value.toExponential(20))).split("E");
  if (Object.is(value, -0)) return "-0";
  if (+exponent >= -4 && +exponent < 6) return String(Number(`${digits}e${exponent}`));
  return `${digits}e${+exponent < 0 ? "-" : "+"}${String(Math.abs(+exponent)).padStart(2, "0")}`;
}
