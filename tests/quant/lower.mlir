// RUN: terrace opt %s --lower-quant-ops | FileCheck %s
// RUN: terrace opt %s --canonicalize | FileCheck %s --check-prefix=FOLDED

!halves = !quant.uniform<u8<1:200>:f32, 0.5:100>
!tenths = !quant.uniform<i8:f32, 0.1>
!rows = !quant.uniform<i8:f32:1, {0.5, 0.25:3}>
!blocks = !quant.uniform<i8:f32:{0:2}, {{0.5}, {0.25}}>

// CHECK-LABEL: func.func @one_grid
// CHECK: tensor.splat
// CHECK: arith.divf
// CHECK: arith.addf
// CHECK: arith.fptoui
// CHECK: arith.maxui
// CHECK: arith.minui
// CHECK: quant.scast
func.func @one_grid(%x: tensor<?xf32>) -> tensor<?x!halves> {
  %0 = quant.qcast %x : tensor<?xf32> to tensor<?x!halves>
  return %0 : tensor<?x!halves>
}

// CHECK-LABEL: func.func @a_grid_for_each_block
// CHECK: linalg.generic {{.*}} tensor<4x3xi8>, tensor<2x1xf32>, tensor<2x1xi8>
// CHECK: arith.subf
// CHECK: arith.mulf
func.func @a_grid_for_each_block(%q: tensor<4x3x!blocks>) -> tensor<4x3xf32> {
  %0 = quant.dcast %q : tensor<4x3x!blocks> to tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK-LABEL: func.func @unranked
// CHECK: tensor.reshape {{.*}} -> tensor<?x2x?xi8>
// CHECK: linalg.generic
// CHECK: tensor.reshape {{.*}} -> tensor<*xf32>
func.func @unranked(%q: tensor<*x!rows>) -> tensor<*xf32> {
  %0 = quant.dcast %q : tensor<*x!rows> to tensor<*xf32>
  return %0 : tensor<*xf32>
}

// FOLDED-LABEL: func.func @only_exact_round_trips_fold
// FOLDED: %[[TENTHS:.*]] = quant.qcast
// FOLDED: quant.qcast
// FOLDED: %[[ROUNDED:.*]] = quant.dcast
// FOLDED: return %arg0, %[[TENTHS]], %[[ROUNDED]]
func.func @only_exact_round_trips_fold(%a: !halves, %b: !tenths, %x: f32) -> (!halves, !tenths, f32) {
  %0 = quant.dcast %a : !halves to f32
  %1 = quant.qcast %0 : f32 to !halves
  %2 = quant.dcast %b : !tenths to f32
  %3 = quant.qcast %2 : f32 to !tenths
  %4 = quant.qcast %x : f32 to !halves
  %5 = quant.dcast %4 : !halves to f32
  return %1, %3, %5 : !halves, !tenths, f32
}
