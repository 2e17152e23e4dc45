// RUN: terrace opt %s --cse | FileCheck %s

// CHECK-LABEL: @commutes
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: arith.subi %arg0, %arg1
// CHECK-NEXT: arith.subi %arg1, %arg0
// CHECK-NEXT: return %[[SUM]], %[[SUM]]
func.func @commutes(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @reads
// CHECK-NEXT: %[[BEFORE:.*]] = memref.load
// CHECK: %[[AFTER:.*]] = memref.load
// CHECK-NEXT: return %[[BEFORE]], %[[BEFORE]], %[[AFTER]]
func.func @reads(%m: memref<f32>, %c: i1, %x: f32) -> (f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  scf.if %c {
    memref.store %x, %m[] : memref<f32>
  }
  %2 = memref.load %m[] : memref<f32>
  return %0, %1, %2 : f32, f32, f32
}

// Neither branch dominates the other.
// CHECK-LABEL: @branches
// CHECK-COUNT-2: arith.muli
func.func @branches(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.muli %a, %a : i32
  return %0 : i32
^right:
  %1 = arith.muli %a, %a : i32
  return %1 : i32
}

// CHECK-LABEL: @masked
// CHECK-COUNT-2: vector.reduction
func.func @masked(%v: vector<4xf32>, %mask: vector<4xi1>) -> (f32, f32) {
  %0 = vector.reduction <add>, %v : vector<4xf32> into f32
  %1 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @regions
// CHECK: return %[[A:.*]], %[[A]], %{{.*}}_0
func.func @regions(%x: index) -> (tensor<4xindex>, tensor<4xindex>, tensor<4xindex>) {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %d = arith.subi %i, %x : index
    tensor.yield %d : index
  } : tensor<4xindex>
  %1 = tensor.generate {
  ^bb0(%i: index):
    %d = arith.subi %i, %x : index
    tensor.yield %d : index
  } : tensor<4xindex>
  %2 = tensor.generate {
  ^bb0(%i: index):
    %d = arith.subi %x, %i : index
    tensor.yield %d : index
  } : tensor<4xindex>
  return %0, %1, %2 : tensor<4xindex>, tensor<4xindex>, tensor<4xindex>
}
