// Calls the kernel of tests/run/takers.mlir through its loader, in Node or in a page.

/**
 * The threads that work for two kernels which are called by turns. It goes on until each has had `wanted` of them.
 * @param {string} loader
 * @param {number | undefined} threads
 * @param {number} wanted
 */
export async function takers(loader, threads, wanted) {
  const { load } = await import(loader);
  const [kernels, seen] = [[await load({ threads }), await load({ threads })], [new Set(), new Set()]];
  const x = { shape: [64], data: Float32Array.from({ length: 64 }, (_, index) => index) };
  for (let turn = 0; turn < 40 || (turn < 20_000 && seen.some(({ size }) => size < wanted)); turn++) {
    const own = (turn >> 3) & 1;
    const [{ data: numbers }, { data: sums }] = await kernels[own].main(x);
    if (!x.data.every((first, index) => sums[index] === first + 10000)) throw new Error(`the sums are ${sums}`);
    if (!(sums.buffer instanceof ArrayBuffer) || sums.buffer.byteLength !== 256) throw new Error("a result is not fresh");
    for (const number of numbers) seen[own].add(number);
  }
  return seen.map((numbers) => [...numbers].sort().join("")).join();
}
