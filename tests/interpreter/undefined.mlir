// What the interpreter reports that compiled code cannot, and what it lets pass.
// RUN: not terrace run %s --engine interp --entry prints_poison 2>&1 | FileCheck %s --check-prefix PRINTS
// RUN: not terrace run %s --engine interp --entry branches_on_garbage 2>&1 | FileCheck %s --check-prefix GARBAGE
// RUN: not terrace run %s --engine interp --entry divides_by_poison 2>&1 | FileCheck %s --check-prefix DIVIDES
// RUN: not terrace run %s --engine interp --entry uses_freed 2>&1 | FileCheck %s --check-prefix FREED
// RUN: not terrace run %s --engine interp --entry outlives_scope 2>&1 | FileCheck %s --check-prefix SCOPE
// RUN: not terrace run %s --engine interp --entry casts_gaps_away 2>&1 | FileCheck %s --check-prefix AWAY
// RUN: not terrace run %s --engine interp --entry overlaps 2>&1 | FileCheck %s --check-prefix OVERLAPS
// RUN: not terrace run %s --engine interp --entry reads_empty_base 2>&1 | FileCheck %s --check-prefix BASE
// RUN: not terrace run %s --engine interp --entry negative_divisor 2>&1 | FileCheck %s --check-prefix DIVISOR
// RUN: not terrace run %s --engine interp --entry is_huge 2>&1 | FileCheck %s --check-prefix HUGE
// RUN: not terrace run %s --engine interp --entry is_external 2>&1 | FileCheck %s --check-prefix EXTERNAL
// RUN: not terrace run %s --engine interp --entry returns_garbage 2>&1 | FileCheck %s --check-prefix RETURNS
// RUN: terrace run %s --engine interp --entry ignores_poison | FileCheck %s --check-prefix IGNORES

memref.global @elsewhere : memref<i8>

func.func @prints_poison() {
  %one = arith.constant 1 : i8
  %nine = arith.constant 9 : i8
  // PRINTS-DAG: :[[@LINE+1]]:8: note: this `arith.shli` made the poison
  %0 = arith.shli %one, %nine : i8
  %1 = arith.addi %0, %one : i8
  // PRINTS-DAG: :[[@LINE+1]]:3: error: this prints poison
  vector.print %1 : i8
  return
}

func.func @branches_on_garbage() {
  // GARBAGE-DAG: :[[@LINE+1]]:8: note: this `memref.alloca` left it uninitialised
  %m = memref.alloca() : memref<i1>
  %copy = memref.alloca() : memref<i1>
  memref.copy %m, %copy : memref<i1> to memref<i1>
  %0 = memref.load %copy[] : memref<i1>
  // GARBAGE-DAG: :[[@LINE+1]]:3: error: this branches on an uninitialised value
  scf.if %0 {}
  return
}

func.func @divides_by_poison() {
  %one = arith.constant 1 : i8
  %0 = ub.poison : i8
  %harmless = arith.divui %0, %one : i8
  // DIVIDES: :[[@LINE+1]]:8: error: this divides by poison
  %1 = arith.divui %one, %0 : i8
  return
}

func.func @uses_freed() {
  %m = memref.alloc() : memref<i8>
  // FREED-DAG: :[[@LINE+1]]:3: note: this `memref.dealloc` freed it
  memref.dealloc %m : memref<i8>
  // FREED-DAG: :[[@LINE+1]]:8: error: this buffer has been freed already
  %0 = memref.load %m[] : memref<i8>
  return
}

func.func @outlives_scope() {
  %m = memref.alloca_scope -> memref<i8> {
    %0 = memref.alloca() : memref<i8>
    memref.alloca_scope.return %0 : memref<i8>
  }
  // SCOPE: :[[@LINE+1]]:8: error: this buffer has been freed already
  %0 = memref.load %m[] : memref<i8>
  return
}

func.func @casts_gaps_away() {
  %m = memref.alloc() : memref<2x2xi8, strided<[4, 1]>>
  %0 = memref.cast %m : memref<2x2xi8, strided<[4, 1]>> to memref<*xi8>
  // AWAY: :[[@LINE+1]]:8: error: a size, stride or offset is 4, but must be 2
  %1 = memref.cast %0 : memref<*xi8> to memref<?x?xi8>
  return
}

func.func @overlaps() {
  // OVERLAPS: :[[@LINE+1]]:8: error: this buffer cannot be allocated: its layout
  %m = memref.alloc() : memref<2x2xi8, strided<[1, 1]>>
  return
}

func.func @reads_empty_base() {
  %m = memref.alloc() : memref<0xi8>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<0xi8> -> memref<i8>, index, index, index
  // BASE: :[[@LINE+1]]:8: error: index 0 is out of bounds
  %0 = memref.load %base[] : memref<i8>
  return
}

func.func @negative_divisor() {
  %n = arith.constant -2 : index
  // DIVISOR: :[[@LINE+1]]:8: error: integer division by zero
  %0 = affine.apply affine_map<()[s0] -> (4 floordiv s0)>()[%n]
  return
}

func.func @is_huge() {
  // HUGE: :[[@LINE+1]]:8: error: this buffer cannot be allocated
  %0 = arith.constant dense<1> : tensor<2147483648x2147483648xi8>
  return
}

func.func @is_external() {
  // EXTERNAL: :[[@LINE+1]]:8: error: `@elsewhere` is external
  %0 = memref.get_global @elsewhere : memref<i8>
  return
}

// RETURNS: error: in `result_0`, this gives the host an uninitialised value
func.func @returns_garbage() -> tensor<2xi8> {
  %0 = tensor.empty() : tensor<2xi8>
  return %0 : tensor<2xi8>
}

// IGNORES: result_0: i8 = 1
func.func @ignores_poison() -> i8 {
  %one = arith.constant 1 : i8
  %true = arith.constant true
  %lanes = ub.poison : vector<2xi8>
  %0 = vector.insert %one, %lanes[0] : i8 into vector<2xi8>
  %1 = arith.muli %0, %0 : vector<2xi8>
  %good, %bad = vector.to_elements %1 : vector<2xi8>
  %2 = arith.select %true, %good, %bad : i8
  return %2 : i8
}
