// RUN: terrace run %s --arg -3 --arg 1e30 | FileCheck %s

func.func private @show(%x: i128) {
  %half = arith.constant 64 : i128
  %upper = arith.shrui %x, %half : i128
  %high = arith.trunci %upper : i128 to i64
  %low = arith.trunci %x : i128 to i64
  %both = vector.from_elements %high, %low : vector<2xi64>
  vector.print %both : vector<2xi64>
  return
}

func.func @main(%n: i64, %large: f64) {
  %x = arith.extui %n : i64 to i128
  %y = arith.extsi %n : i64 to i128
  // (2^64 - 3)^2 = 2^128 - 6 * 2^64 + 9
  %square = arith.muli %x, %x : i128
  call @show(%square) : (i128) -> ()
  // CHECK: ( -6, 9 )
  %root = arith.divui %square, %x : i128
  call @show(%root) : (i128) -> ()
  // CHECK-NEXT: ( 0, -3 )
  %third = arith.divsi %square, %y : i128
  call @show(%third) : (i128) -> ()
  // CHECK-NEXT: ( 1, -3 )
  %rest = arith.remsi %square, %x : i128
  call @show(%rest) : (i128) -> ()
  // CHECK-NEXT: ( -1, -9 )
  %zeros = math.ctlz %x : i128
  %moved = arith.shli %y, %zeros : i128
  call @show(%moved) : (i128) -> ()
  // CHECK-NEXT: ( -3, 0 )

  %cell = memref.alloc() : memref<i70>
  %cut = arith.trunci %square : i128 to i70
  memref.store %cut, %cell[] : memref<i70>
  %back = memref.load %cell[] : memref<i70>
  %float = arith.sitofp %back : i70 to f32
  vector.print %float : f32
  // CHECK-NEXT: -1.1068e+20
  %whole = arith.fptosi %large : f64 to i128
  %again = arith.uitofp %whole : i128 to f64
  %is_same = arith.cmpf oeq, %again, %large : f64
  vector.print %is_same : i1
  // CHECK-NEXT: 1
  return
}
