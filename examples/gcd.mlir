// pipeline:
// view: control-flow
// stage: 0

// Euclid's algorithm, in blocks and branches.
//
// A branch is like a call that never returns: it
// passes values to the arguments of a block. The
// loop is just the arrow that leads back up.
func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %x = arith.constant 1071 : i32
  %y = arith.constant 462 : i32
  cf.br ^test(%x, %y : i32, i32)
^test(%a: i32, %b: i32):
  %done = arith.cmpi eq, %b, %zero : i32
  cf.cond_br %done, ^exit, ^divide
^divide:
  %rest = arith.remui %a, %b : i32
  cf.br ^test(%b, %rest : i32, i32)
^exit:
  return %a : i32
}
