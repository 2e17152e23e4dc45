// pipeline: convert-scf-to-cf, canonicalize
// view: control-flow
// stage: 1

// Halve an even number, triple an odd one and add
// one, and print each on the way down to 1.
//
// scf.while and scf.if hold their bodies as
// regions. The first pass flattens them to blocks
// and branches, and the values that the loop
// carries become block arguments.
//
// Start from 0 and it never ends: press Stop.
func.func @main() -> i64 {
  %start = arith.constant 6 : i64
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %last, %steps = scf.while (%n = %start, %k = %c0)
      : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %n, %c1 : i64
    scf.condition(%more) %n, %k : i64, i64
  } do {
  ^body(%n: i64, %k: i64):
    vector.print %n : i64
    %bit = arith.andi %n, %c1 : i64
    %even = arith.cmpi eq, %bit, %c0 : i64
    %next = scf.if %even -> i64 {
      %half = arith.shrui %n, %c1 : i64
      scf.yield %half : i64
    } else {
      %triple = arith.muli %n, %c3 : i64
      %up = arith.addi %triple, %c1 : i64
      scf.yield %up : i64
    }
    %counted = arith.addi %k, %c1 : i64
    scf.yield %next, %counted : i64, i64
  }
  return %steps : i64
}
