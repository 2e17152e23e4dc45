// RUN: terrace opt %s --pass-pipeline 'builtin.module(func.func(loop-invariant-code-motion))' | FileCheck %s --check-prefix HOIST
// RUN: terrace opt %s --lower-affine | FileCheck %s --check-prefix SCF
// RUN: mlir-opt %s -lower-affine -convert-scf-to-cf | FileCheck %s --check-prefix CF

// The division could fail, and the loop may never run.
// HOIST: arith.muli
// HOIST-NEXT: affine.for
// HOIST-NEXT: arith.divsi

// SCF: scf.for %[[I:.*]] = %c0 to %arg1 step %c2
// SCF: %[[TWICE:.*]] = arith.muli %[[I]], %c2_0 overflow<nsw>
// SCF-NEXT: memref.store %{{.*}}, %arg0[%[[TWICE]]]

// CF: cf.br ^bb1(%c0 : index)
// CF-NEXT: ^bb1(%[[I:.*]]: index):
// CF-NEXT: %[[GOES_ON:.*]] = arith.cmpi slt, %[[I]], %arg1
// CF-NEXT: cf.cond_br %[[GOES_ON]], ^bb2, ^bb3
// CF: %[[NEXT:.*]] = arith.addi %[[I]], %c2
// CF-NEXT: cf.br ^bb1(%[[NEXT]] : index)
func.func @fill(%m: memref<?xi32>, %n: index, %a: i32, %b: i32) {
  affine.for %i = 0 to %n step 2 {
    %0 = arith.muli %a, %b : i32
    %1 = arith.divsi %0, %b : i32
    affine.store %1, %m[%i * 2] : memref<?xi32>
  }
  return
}
