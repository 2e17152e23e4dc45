// Programs, links and files for the tests, made without the code that is tested.

import { deflateSync } from "node:zlib";

/** @typedef {{ source: string, pipeline?: string, arguments?: string[], stage?: number, view?: object }} Link */

export const ANSWER = `func.func @main() -> i32 {
  %a = arith.constant 6 : i32
  %b = arith.constant 7 : i32
  %c = arith.muli %a, %b : i32
  return %c : i32
}`;

export const DIVIDE = `func.func @divide(%a: i32, %b: i32) -> i32 {
  %c = arith.divsi %a, %b : i32
  return %c : i32
}
func.func @first(%a: i32, %b: i32) -> i32 {
  return %a : i32
}`;

/** Adds `%x` to `%y`. */
export const ADD = `!row = memref<4xi32>
func.func @add(%x: !row, %y: !row) {
  affine.for %i = 0 to 4 {
    %a = affine.load %x[%i] : !row
    %b = affine.load %y[%i] : !row
    %sum = arith.addi %a, %b : i32
    affine.store %sum, %y[%i] : !row
  }
  return
}`;

/**
 * A program that prints `signal`, and then waits in a loop that two threads may share until a helper has written that
 * number. A helper writes 1, so any other is waited for for ever. It returns what was written, or 0 if it has no helper.
 * @param {number} signal
 */
export const rendezvous = (signal) => `func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %signal = arith.constant ${signal} : index
  vector.print %signal : index
  %all = machine.threads : index
  %n = arith.minui %all, %c2 : index
  %is_shared = arith.cmpi eq, %n, %c2 : index
  %flags = memref.alloc() : memref<2xindex>
  memref.store %c0, %flags[%c1] : memref<2xindex>
  scf.for %i = %c0 to %c2 step %c1 {
    %thread = machine.thread %n : index
    scf.while : () -> () {
      memref.store %thread, %flags[%i] : memref<2xindex>
      %seen = memref.load %flags[%c1] : memref<2xindex>
      %differs = arith.cmpi ne, %seen, %signal : index
      %waits = arith.andi %is_shared, %differs : i1
      scf.condition(%waits)
    } do {
      scf.yield
    }
  }
  %written = memref.load %flags[%c1] : memref<2xindex>
  return %written : index
}`;

export const JAXPR = `{ lambda ; a:f32[] b:f32[]. let
    c:f32[] = sin a
    d:f32[] = mul b b
    e:f32[] = add c d
  in (e,) }`;

/** @param {Link} link What follows a site's address in a permalink. */
export function fragment(link) {
  return `#1.${deflateSync(JSON.stringify(link)).toString("base64url")}`;
}

/** @param {number[]} values A NumPy file of 32-bit integers. */
export function npy(...values) {
  const header = `{'descr': '<i4', 'fortran_order': False, 'shape': (${values.length},), }`.padEnd(117);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), Buffer.from(Int32Array.from(values).buffer)]);
}
