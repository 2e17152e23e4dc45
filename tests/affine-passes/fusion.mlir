// RUN: terrace opt %s --affine-loop-fusion --mlir-print-local-scope | FileCheck %s --check-prefixes CHECK,PLAIN
// RUN: terrace opt %s --affine-loop-fusion=maximal --mlir-print-local-scope | FileCheck %s --check-prefixes CHECK,MAXIMAL
// RUN: terrace opt %s --affine-loop-fusion="compute-tolerance=2 fast-mem-space=3 local-buf-threshold=1 mode=producer" \
// RUN:   | FileCheck %s --check-prefix TUNED

// CHECK-LABEL: @flattened
// CHECK-NEXT: %[[T:.*]] = memref.alloc() : memref<1xf32>
// CHECK-NEXT: affine.for %[[K:.*]] = 0 to 15
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 floordiv 5)>(%[[K]])
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 mod 5)>(%[[K]])
// CHECK: affine.store %{{.*}}, %[[T]][0]
// CHECK-NEXT: affine.load %[[T]][0]
// TUNED-LABEL: @flattened
// TUNED-NEXT: memref<1xf32, 3>
func.func @flattened(%in: memref<3x5xf32>, %out: memref<15xf32>) {
  %t = memref.alloc() : memref<15xf32>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 5 {
      %0 = affine.load %in[%i, %j] : memref<3x5xf32>
      affine.store %0, %t[%i * 5 + %j] : memref<15xf32>
    }
  }
  affine.for %k = 0 to 15 {
    %0 = affine.load %t[%k] : memref<15xf32>
    affine.store %0, %out[%k] : memref<15xf32>
  }
  return
}

// Each element would be made three times.
// CHECK-LABEL: @stencil
// PLAIN-NEXT: memref<34xf32>
// MAXIMAL-NEXT: memref<3xf32>
// MAXIMAL-NEXT: affine.for %[[I:.*]] = 0 to 32
// MAXIMAL-NEXT: affine.for %[[J:.*]] = {{.*}}(%[[I]]) to affine_map<(d0) -> (d0 + 3)>(%[[I]])
// MAXIMAL-NEXT: affine.store %arg1, %{{.*}}[-%[[I]] + %[[J]]]
// TUNED-LABEL: @stencil
// TUNED-NEXT: memref<3xf32, 3>
func.func @stencil(%out: memref<32xf32>, %x: f32) {
  %t = memref.alloc() : memref<34xf32>
  affine.for %i = 0 to 34 {
    affine.store %x, %t[%i] : memref<34xf32>
  }
  affine.for %i = 0 to 32 {
    %0 = affine.load %t[%i] : memref<34xf32>
    %1 = affine.load %t[%i + 2] : memref<34xf32>
    %2 = arith.addf %0, %1 : f32
    affine.store %2, %out[%i] : memref<32xf32>
  }
  return
}

// The loop that accumulates goes inside, and the caller still sees the whole buffer.
// CHECK-LABEL: @interchanged
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 6
// CHECK-NEXT: affine.store %arg1, %arg0[%[[J]]]
// CHECK-NEXT: affine.for %{{.*}} = 0 to 3
// CHECK-NOT: affine.for
func.func @interchanged(%m: memref<6xf32>, %x: f32) {
  affine.for %j = 0 to 6 {
    affine.store %x, %m[%j] : memref<6xf32>
  }
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 6 {
      %0 = affine.load %m[%j] : memref<6xf32>
      %1 = arith.mulf %0, %x : f32
      affine.store %1, %m[%j] : memref<6xf32>
    }
  }
  return
}

// CHECK-LABEL: @whole_vectors
// CHECK-NEXT: memref.alloc() : memref<4xf32>
func.func @whole_vectors(%out: memref<32xf32>, %v: vector<4xf32>) {
  %t = memref.alloc() : memref<32xf32>
  affine.for %i = 0 to 8 {
    affine.vector_store %v, %t[%i * 4] : memref<32xf32>, vector<4xf32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.vector_load %t[%i * 4] : memref<32xf32>, vector<4xf32>
    affine.vector_store %0, %out[%i * 4] : memref<32xf32>, vector<4xf32>
  }
  return
}

// CHECK-LABEL: @sibling_reductions
// CHECK-NEXT: affine.for
// PLAIN-COUNT-2: affine.for {{.*}} -> (i32)
// MAXIMAL-NEXT: affine.for {{.*}} -> (i32, i32)
// CHECK-NOT: affine.for
// TUNED-LABEL: @sibling_reductions
// TUNED-COUNT-4: affine.for
func.func @sibling_reductions(%m: memref<4x9xi32>, %sums: memref<4xi32>, %products: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = 0 to 9 iter_args(%old = %x) -> i32 {
      %0 = affine.load %m[%i, %j] : memref<4x9xi32>
      %1 = arith.addi %old, %0 : i32
      affine.yield %1 : i32
    }
    %twice = arith.addi %sum, %sum : i32
    affine.store %twice, %sums[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %product = affine.for %j = 0 to 9 iter_args(%old = %x) -> i32 {
      %0 = affine.load %m[%i, %j] : memref<4x9xi32>
      %1 = arith.muli %old, %0 : i32
      affine.yield %1 : i32
    }
    %twice = arith.addi %product, %product : i32
    affine.store %twice, %products[%i] : memref<4xi32>
  }
  return
}
