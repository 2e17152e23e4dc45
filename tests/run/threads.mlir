// RUN: terrace run %s --entry squares --threads 1 | FileCheck %s --check-prefix SQUARES
// RUN: terrace run %s --entry squares --threads 2 | FileCheck %s --check-prefix SQUARES
// RUN: terrace run %s --entry squares --threads 5 | FileCheck %s --check-prefix SQUARES
// RUN: terrace opt %s --lower | FileCheck %s --check-prefix FORM

// All the loops that can be are shared, and the body of each is there once.
// FORM: call @"terrace share"
// FORM-COUNT-4: func.func private @"terrace loop
// FORM-NOT: func.func private @"terrace loop
// FORM: machine.compare_and_swap

// Each thread has a row of scratch.
// SQUARES: result_0: 10xi64 = [0, 1, 4, 9, 16, 25, 36, 49, 64, 81]
func.func @squares() -> memref<10xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c4 = arith.constant 4 : index
  %threads = machine.threads : index
  %n = arith.minui %threads, %c4 : index
  %scratch = memref.alloc() : memref<4xindex>
  %out = memref.alloc() : memref<10xindex>
  scf.for %i = %c0 to %c10 step %c1 {
    %t = machine.thread %n : index
    scf.for %row = %c0 to %c4 step %c1 {
      %is_own = arith.cmpi eq, %row, %t : index
      scf.if %is_own {
        memref.store %i, %scratch[%row] : memref<4xindex>
        %x = memref.load %scratch[%row] : memref<4xindex>
        %square = arith.muli %x, %x : index
        memref.store %square, %out[%i] : memref<10xindex>
      }
    }
  }
  return %out : memref<10xindex>
}

// RUN: terrace run %s --entry steps --arg=-7 --arg 30000 --arg 2.5 --arg true --threads 1 | FileCheck %s --check-prefix STEPS
// RUN: terrace run %s --entry steps --arg=-7 --arg 30000 --arg 2.5 --arg true --threads 3 | FileCheck %s --check-prefix STEPS
// RUN: terrace run %s --entry steps --arg=-7 --arg 30000 --arg 2.5 --arg true --threads 300 | FileCheck %s --check-prefix STEPS
// RUN: terrace run %s --entry steps --arg 5 --arg 5 --arg 2.5 --arg true --threads 3 | FileCheck %s --check-prefix NO-STEPS

// Every iteration runs once in each of many rounds, and sees the values from around its loop.
// STEPS: result_0: f64 = 5001500.0
// NO-STEPS: result_0: f64 = 0.0
func.func @steps(%lower: index, %upper: index, %x: f64, %flag: i1) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c200 = arith.constant 200 : index
  %size = arith.constant 32768 : index
  %zero = arith.constant 0.0 : f64
  %n = machine.threads : index
  %cells = memref.alloc() : memref<32768xf64>
  linalg.fill ins(%zero : f64) outs(%cells : memref<32768xf64>)
  %least = arith.constant -200 : index
  %most = arith.constant 32000 : index
  %first = arith.maxsi %lower, %least : index
  %end = arith.minsi %upper, %most : index
  scf.for %round = %c0 to %c200 step %c1 {
    scf.for %i = %first to %end step %c3 {
      %t = machine.thread %n : index
      %place = arith.addi %i, %c200 : index
      %old = memref.load %cells[%place] : memref<32768xf64>
      %new = arith.addf %old, %x : f64
      %kept = arith.select %flag, %new, %old : f64
      memref.store %kept, %cells[%place] : memref<32768xf64>
    }
  }
  %sum = scf.for %i = %c0 to %size step %c1 iter_args(%partial = %zero) -> f64 {
    %cell = memref.load %cells[%i] : memref<32768xf64>
    %next = arith.addf %partial, %cell : f64
    scf.yield %next : f64
  }
  return %sum : f64
}

// RUN: terrace run %s --entry nested --threads 4 | FileCheck %s --check-prefix NESTED

// Only the outer of two marked loops is shared, and a global keeps its contents while helpers start.
// NESTED: result_0: 3x4xi32 =
// NESTED-NEXT: [4, 8, 12, 16],
// NESTED-NEXT: [6, 12, 18, 24],
// NESTED-NEXT: [10, 20, 30, 40]]
memref.global "private" @factors : memref<3xi32> = dense<[2, 3, 5]>
func.func @nested() -> memref<3x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %n = machine.threads : index
  %factors = memref.get_global @factors : memref<3xi32>
  %out = memref.alloc() : memref<3x4xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    %t = machine.thread %n : index
    %old = memref.load %factors[%i] : memref<3xi32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %factors[%i] : memref<3xi32>
  }
  scf.for %i = %c0 to %c3 step %c1 {
    %t = machine.thread %n : index
    %factor = memref.load %factors[%i] : memref<3xi32>
    scf.for %j = %c0 to %c4 step %c1 {
      %u = machine.thread %n : index
      %next = arith.addi %j, %c1 : index
      %number = arith.index_cast %next : index to i32
      %product = arith.muli %factor, %number : i32
      memref.store %product, %out[%i, %j] : memref<3x4xi32>
    }
  }
  return %out : memref<3x4xi32>
}

// RUN: not terrace run %s --entry stops --arg 100 --threads 4 2>&1 | FileCheck %s --check-prefix STOPS

// A loop that prints or may stop keeps its order.
// STOPS: 0
// STOPS-NEXT: 1
// STOPS-NEXT: 2
// STOPS: error: index 2 is out of bounds for a dimension of size 2
func.func @stops(%count: index) -> memref<2xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = machine.threads : index
  %out = memref.alloc() : memref<2xindex>
  scf.for %i = %c0 to %count step %c1 {
    %t = machine.thread %n : index
    vector.print %i : index
    memref.store %i, %out[%i] : memref<2xindex>
  }
  return %out : memref<2xindex>
}
