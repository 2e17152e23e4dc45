// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: @types
// CHECK-SAME: !quant.any<u4>, !quant.any<i8<-127:127>:f16>, !quant.calibrated<f32<-1.500000e+00:2.000000e+00>>
func.func private @types(!quant.any<ui4>, !quant.any<si8<-127:127>:f16>, !quant.calibrated<f32<-1.5:2.0>>)

// A full range and a zero point of 0 are left out.
// CHECK-LABEL: @whole
func.func @whole(%x: f32) -> i8 {
  // CHECK: quant.qcast %arg0 : f32 to !quant.uniform<u8:f32, 5.000000e-01>
  %0 = quant.qcast %x : f32 to !quant.uniform<u8<0:255>:f32, 0.5:0>
  // CHECK: quant.scast %0 : {{.*}} to i8
  %1 = quant.scast %0 : !quant.uniform<u8:f32, 0.5> to i8
  return %1 : i8
}

!rows = !quant.uniform<i8:f32:0, {0.5:1, 0.25}>
!blocks = !quant.uniform<i4:f16:{1:16}, {{0.1, 2.0:-3}}>

// CHECK-LABEL: @parts
func.func @parts(%a: tensor<2x?x!rows>, %b: tensor<8x32x!blocks>) {
  // CHECK: !quant.uniform<i8:f32:0, {5.000000e-01:1,2.500000e-01}>
  %0 = quant.dcast %a : tensor<2x?x!rows> to tensor<2x?xf32>
  // The scale of a block is rounded to the expressed type.
  // CHECK: !quant.uniform<i4:f16:{1:16}, {{[{][{]}}9.997550e-02, 2.000000e+00:-3}}>
  %1 = quant.dcast %b : tensor<8x32x!blocks> to tensor<8x32xf16>
  return
}
