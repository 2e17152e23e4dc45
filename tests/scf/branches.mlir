// RUN: terrace opt %s --convert-scf-to-cf | FileCheck %s

// CHECK: #[[UNROLL:.*]] = #llvm.loop_unroll<count = 4 : i32>
// CHECK: #[[HINTS:.*]] = #llvm.loop_annotation<unroll = #[[UNROLL]], mustProgress = true>
// CHECK-LABEL: @annotated
// CHECK: arith.cmpi ult
// CHECK: arith.addi
// CHECK-NEXT: cf.br ^bb1({{.*}}) {llvm.loop_annotation = #[[HINTS]]}
func.func @annotated(%lower: i32, %upper: i32, %step: i32) {
  scf.for unsigned %i = %lower to %upper step %step : i32 {
  } {llvm.loop_annotation = #llvm.loop_annotation<unroll = <count = 4 : i32>, mustProgress = true>}
  return
}

// CHECK-LABEL: @shared
// CHECK: ^bb1(%[[I:.*]]: index, %[[T:.*]]: tensor<4xf32>):
// CHECK: tensor.insert_slice %arg1 into %[[T]][%[[I]]]
// CHECK: return %[[T]]
func.func @shared(%t: tensor<4xf32>, %x: tensor<1xf32>) -> tensor<4xf32> {
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %0 : tensor<4xf32>
}
