// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: func.func @names
func.func @names() -> index {
  // CHECK: %c-3_i8 = arith.constant -3 : i8
  %byte = arith.constant 253 : i8
  %four = arith.constant 4 : index
  %scale = vector.vscale
  // CHECK: %c4_vscale = arith.muli %vscale, %c4 : index
  %lanes = arith.muli %scale, %four : index
  return %lanes : index
}

// CHECK-LABEL: func.func @flags
func.func @flags(%i: i32, %x: f32) {
  // CHECK: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  %sum = arith.addi %i, %i overflow<nuw, nsw> : i32
  // CHECK: arith.truncf %arg1 upward fastmath<nnan,contract> : f32 to f16
  %half = arith.truncf %x upward fastmath<contract, nnan> : f32 to f16
  return
}
