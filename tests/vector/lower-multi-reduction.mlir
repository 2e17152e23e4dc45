// RUN: terrace opt %s --lower-vector-multi-reduction | FileCheck %s --check-prefix=PARALLEL
// RUN: terrace opt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | FileCheck %s --check-prefix=REDUCTION

// PARALLEL-LABEL: @columns
// PARALLEL: %[[SUM:.*]] = arith.addi %{{.*}}, %arg1 : vector<3xi32>
// PARALLEL-NEXT: arith.select %{{.*}}, %[[SUM]], %arg1
// REDUCTION-LABEL: @columns
// REDUCTION: vector.transpose %arg0, [1, 0]
// REDUCTION: vector.mask %{{.*}} { vector.reduction <add>, {{.*}} : vector<2xi32> into i32 }
func.func @columns(%v: vector<2x3xi32>, %acc: vector<3xi32>, %mask: vector<2x3xi1>) -> vector<3xi32> {
  %0 = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [0] : vector<2x3xi32> to vector<3xi32> } : vector<2x3xi1> -> vector<3xi32>
  return %0 : vector<3xi32>
}

// A scalable dimension can be reduced, but not unrolled.
// PARALLEL-LABEL: @scalable
// PARALLEL-NEXT: vector.multi_reduction
// REDUCTION-LABEL: @scalable
// REDUCTION: vector.reduction <mul>, {{.*}} : vector<[8]xf32> into f32
func.func @scalable(%v: vector<2x[4]xf32>, %acc: f32) -> f32 {
  %0 = vector.multi_reduction <mul>, %v, %acc [0, 1] : vector<2x[4]xf32> to f32
  return %0 : f32
}
