// RUN: terrace run %s --entry squares --threads 1 | FileCheck %s --check-prefix SQUARES
// RUN: terrace run %s --entry squares --threads 2 | FileCheck %s --check-prefix SQUARES
// RUN: terrace run %s --entry squares --threads 5 | FileCheck %s --check-prefix SQUARES

// Each thread has a row of scratch.
// SQUARES: result_0: 10xi64 = [0, 1, 4, 9, 16, 25, 36, 49, 64, 81]
func.func @squares() -> memref<10xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %n = machine.threads : index
  %scratch = memref.alloc(%n) : memref<?xindex>
  %out = memref.alloc() : memref<10xindex>
  scf.for %i = %c0 to %c10 step %c1 {
    %t = machine.thread %n : index
    memref.store %i, %scratch[%t] : memref<?xindex>
    %x = memref.load %scratch[%t] : memref<?xindex>
    %square = arith.muli %x, %x : index
    memref.store %square, %out[%i] : memref<10xindex>
  }
  return %out : memref<10xindex>
}
