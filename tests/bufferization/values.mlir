// Programs in which writing in place would be tempting and wrong.
// RUN: terrace run %s --engine interp | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline 'one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},free-buffers' | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline 'one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},buffer-deallocation-pipeline' | FileCheck %s
// RUN: terrace run %s | FileCheck %s
// RUN: terrace run %s --engine native | FileCheck %s

!pair = tensor<2xi32>

func.func private @show(%t: !pair) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %zero : !pair, vector<2xi32>
  vector.print %v : vector<2xi32>
  return
}

func.func private @bump(%t: !pair) -> !pair {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %old = tensor.extract %t[%c0] : !pair
  %sum = arith.addi %old, %one : i32
  %new = tensor.insert %sum into %t[%c0] : !pair
  return %new : !pair
}

func.func private @constant() -> !pair {
  %c = arith.constant dense<[10, 20]> : !pair
  return %c : !pair
}

// CHECK: ( 11, 20 )
// CHECK-NEXT: ( 10, 20 )
func.func private @returned_constant() {
  %a = call @constant() : () -> !pair
  %b = call @bump(%a) : (!pair) -> !pair
  call @show(%b) : (!pair) -> ()
  %c = call @constant() : () -> !pair
  call @show(%c) : (!pair) -> ()
  return
}

func.func private @twins(%x: i32) -> (!pair, !pair) {
  %t = tensor.splat %x : !pair
  return %t, %t : !pair, !pair
}

// CHECK-NEXT: ( 6, 5 )
// CHECK-NEXT: ( 5, 5 )
func.func private @returned_twice(%x: i32) {
  %a, %b = call @twins(%x) : (i32) -> (!pair, !pair)
  %c = call @bump(%a) : (!pair) -> !pair
  call @show(%c) : (!pair) -> ()
  call @show(%b) : (!pair) -> ()
  return
}

// CHECK-NEXT: ( 5, 5 )
// CHECK-NEXT: ( 6, 5 )
func.func private @yielded_twice(%x: i32, %c0: index, %c1: index, %c2: index) {
  %t = tensor.splat %x : !pair
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %t, %b = %t) -> (!pair, !pair) {
    %c = func.call @bump(%a) : (!pair) -> !pair
    func.call @show(%b) : (!pair) -> ()
    %u = bufferization.alloc_tensor() copy(%c) : !pair
    scf.yield %u, %u : !pair, !pair
  }
  return
}

// CHECK-NEXT: ( 7, 5 )
// CHECK-NEXT: ( 5, 7 )
func.func private @slice_of_outer(%x: i32, %c0: index, %c1: index, %c2: index) {
  %t = tensor.splat %x : !pair
  %seven = arith.constant 7 : i32
  scf.for %i = %c0 to %c2 step %c1 {
    %part = tensor.extract_slice %t[%i] [1] [1] : !pair to tensor<1xi32>
    %filled = linalg.fill ins(%seven : i32) outs(%part : tensor<1xi32>) -> tensor<1xi32>
    %whole = tensor.insert_slice %filled into %t[%i] [1] [1] : tensor<1xi32> into !pair
    func.call @show(%whole) : (!pair) -> ()
  }
  return
}

// CHECK-NEXT: ( 0, 5 )
// CHECK-NEXT: ( 5, 5 )
func.func private @masked(%x: i32, %c0: index) {
  %t = tensor.splat %x : !pair
  %zeros = arith.constant dense<0> : vector<2xi32>
  %first = vector.constant_mask [1] : vector<2xi1>
  %new = vector.mask %first { vector.transfer_write %zeros, %t[%c0] : vector<2xi32>, !pair } : vector<2xi1> -> !pair
  call @show(%new) : (!pair) -> ()
  call @show(%t) : (!pair) -> ()
  return
}

// CHECK-NEXT: ( 12, 20 )
func.func private @count_up(%n: index) -> !pair {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %is_done, ^done, ^more
^done:
  %c = arith.constant dense<[10, 20]> : !pair
  return %c : !pair
^more:
  %m = arith.subi %n, %c1 : index
  %t = call @count_up(%m) : (index) -> !pair
  %u = call @bump(%t) : (!pair) -> !pair
  return %u : !pair
}

func.func @main() {
  %x = arith.constant 5 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  call @returned_constant() : () -> ()
  call @returned_twice(%x) : (i32) -> ()
  call @yielded_twice(%x, %c0, %c1, %c2) : (i32, index, index, index) -> ()
  call @slice_of_outer(%x, %c0, %c1, %c2) : (i32, index, index, index) -> ()
  call @masked(%x, %c0) : (i32, index) -> ()
  %first = call @count_up(%c2) : (index) -> !pair
  %again = call @count_up(%c2) : (index) -> !pair
  call @show(%again) : (!pair) -> ()
  return
}
