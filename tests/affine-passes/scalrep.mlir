// RUN: terrace opt %s --affine-scalrep | FileCheck %s
// RUN: terrace opt %s --affine-scalrep --remarks 2>&1 | FileCheck %s --check-prefix WHY

// CHECK-LABEL: @temporary_goes
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 8
// CHECK-NEXT: affine.apply
// CHECK-NEXT: affine.store %arg1, %arg0[%[[I]]]
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @temporary_goes(%out: memref<8xf32>, %x: f32) {
  %t = memref.alloc() : memref<9xf32>
  affine.for %i = 0 to 8 {
    %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    affine.store %x, %t[%next] : memref<9xf32>
    %0 = affine.load %t[1 + %i] : memref<9xf32>
    affine.store %0, %out[%i] : memref<8xf32>
  }
  memref.dealloc %t : memref<9xf32>
  return
}

// CHECK-LABEL: @repeated_load_and_overwritten_store
// CHECK-NEXT: %[[V:.*]] = affine.load
// CHECK-NEXT: affine.store %[[V]], %arg0[symbol(%arg1) + 1]
// CHECK-NEXT: return %[[V]]
func.func @repeated_load_and_overwritten_store(%m: memref<?xf32>, %n: index, %x: f32) -> f32 {
  %0 = affine.load %m[symbol(%n)] : memref<?xf32>
  affine.store %x, %m[symbol(%n) + 1] : memref<?xf32>
  %1 = affine.load %m[symbol(%n)] : memref<?xf32>
  affine.store %0, %m[symbol(%n) + 1] : memref<?xf32>
  return %1 : f32
}

// A loop of any dialect brings a later store round to an earlier load.
// CHECK-LABEL: @earlier_iteration
// CHECK: affine.load
// WHY: this load is kept, because the read-after-write dependence from `affine.store` on line {{[0-9]+}} to `affine.load`
func.func @earlier_iteration(%m: memref<f32>, %x: f32, %n: index) {
  affine.store %x, %m[] : memref<f32>
  scf.for %i = %n to %n step %n {
    %0 = affine.load %m[] : memref<f32>
    %1 = arith.addf %0, %0 : f32
    affine.store %1, %m[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @overlapping_vector
// CHECK: affine.load
func.func @overlapping_vector(%m: memref<8xf32>, %x: f32, %v: vector<4xf32>) -> f32 {
  affine.store %x, %m[3] : memref<8xf32>
  affine.vector_store %v, %m[0] : memref<8xf32>, vector<4xf32>
  %0 = affine.load %m[3] : memref<8xf32>
  return %0 : f32
}

// CHECK-LABEL: @narrower_store
// CHECK-COUNT-2: affine.vector_store
func.func @narrower_store(%m: memref<8xf32>, %wide: vector<4xf32>, %narrow: vector<2xf32>) {
  affine.vector_store %wide, %m[0] : memref<8xf32>, vector<4xf32>
  affine.vector_store %narrow, %m[0] : memref<8xf32>, vector<2xf32>
  return
}

// CHECK-LABEL: @zero_stride
// CHECK: affine.load
func.func @zero_stride(%m: memref<8xf32, strided<[0]>>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %m[0] : memref<8xf32, strided<[0]>>
  affine.store %y, %m[1] : memref<8xf32, strided<[0]>>
  %0 = affine.load %m[0] : memref<8xf32, strided<[0]>>
  return %0 : f32
}

// CHECK-LABEL: func private @called
// CHECK: affine.load
// WHY: whose buffers may alias, comes in between
func.func private @called(%a: memref<f32>, %b: memref<f32>, %x: f32, %y: f32) -> f32 {
  affine.store %x, %a[] : memref<f32>
  affine.store %y, %b[] : memref<f32>
  %0 = affine.load %a[] : memref<f32>
  return %0 : f32
}

func.func @caller(%m: memref<f32>, %x: f32, %y: f32) -> f32 {
  %0 = call @called(%m, %m, %x, %y) : (memref<f32>, memref<f32>, f32, f32) -> f32
  return %0 : f32
}
