// pipeline: mem2reg
// view: diff
// stage: 1

// r = x; if (x < 0) r = -x; return r;
//
// A simple front end keeps each variable in
// memory. mem2reg takes it out again: the loads
// and stores go, and the last block gains an
// argument for the value that each path brings.
func.func @abs(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = memref.alloca() : memref<i32>
  memref.store %x, %r[] : memref<i32>
  %below = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %below, ^negate, ^done
^negate:
  %minus = arith.subi %zero, %x : i32
  memref.store %minus, %r[] : memref<i32>
  cf.br ^done
^done:
  %result = memref.load %r[] : memref<i32>
  return %result : i32
}
