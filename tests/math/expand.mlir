// RUN: terrace opt %s --math-expand-ops | FileCheck %s
// RUN: terrace opt %s --math-expand-ops=ops=tan | FileCheck %s --check-prefix=SOME
// RUN: terrace opt %s --math-uplift-to-fma | FileCheck %s --check-prefix=FUSED

// CHECK-LABEL: func.func @functions
// CHECK: math.sin
// CHECK-COUNT-2: math.exp
// SOME: math.sin
// SOME: math.cosh
func.func @functions(%x: f32) -> f32 {
  %0 = math.tan %x : f32
  %1 = math.cosh %0 : f32
  return %1 : f32
}

// CHECK-LABEL: func.func @constant_powers
// CHECK-COUNT-3: arith.mulf
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: return
func.func @constant_powers(%x: f64) -> f64 {
  %six = arith.constant 6 : i32
  %half = arith.constant 0.5 : f64
  %0 = math.fpowi %x, %six : f64, i32
  %1 = math.powf %0, %half : f64
  return %1 : f64
}

// CHECK-LABEL: func.func @a_dynamic_shape_has_no_constants
// CHECK-NEXT: math.sinh
func.func @a_dynamic_shape_has_no_constants(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.sinh %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// FUSED-LABEL: func.func @both_must_allow_fusing
// FUSED: math.fma %arg0, %arg1, %arg2 fastmath<contract>
// FUSED: arith.addf
func.func @both_must_allow_fusing(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %0 = arith.mulf %a, %b fastmath<contract> : f32
  %1 = arith.addf %c, %0 fastmath<fast> : f32
  %2 = arith.addf %c, %0 : f32
  return %1, %2 : f32, f32
}
