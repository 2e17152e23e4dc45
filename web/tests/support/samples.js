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
