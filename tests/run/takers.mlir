// RUN: terrace run %s --threads 1 | FileCheck %s
// CHECK: result_0: 64xi32 = [0{{(, 0)+}}]

// Gives the number of the thread that took each iteration, and what that computed.
func.func @main(%x: memref<64xf32>) -> (memref<64xi32>, memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %rounds = arith.constant 10000 : index
  %one = arith.constant 1.0 : f32
  %n = machine.threads : index
  %takers = memref.alloc() : memref<64xi32>
  %sums = memref.alloc() : memref<64xf32>
  scf.for %i = %c0 to %c64 step %c1 {
    %t = machine.thread %n : index
    %taker = arith.index_cast %t : index to i32
    memref.store %taker, %takers[%i] : memref<64xi32>
    %first = memref.load %x[%i] : memref<64xf32>
    %sum = scf.for %round = %c0 to %rounds step %c1 iter_args(%partial = %first) -> f32 {
      %next = arith.addf %partial, %one : f32
      scf.yield %next : f32
    }
    memref.store %sum, %sums[%i] : memref<64xf32>
  }
  return %takers, %sums : memref<64xi32>, memref<64xf32>
}
