// RUN: terrace opt %s --lower-affine --insert-checks --prove-bounds --mark-independent-loops | FileCheck %s

// CHECK-LABEL: @apart
// CHECK-NOT: check_access
// CHECK: terrace.independent
func.func @apart(%a: memref<800000xf32>, %v: vector<8xf32>) {
  affine.for %i = 0 to 800000 step 8 {
    vector.store %v, %a[%i] : memref<800000xf32>, vector<8xf32>
  }
  return
}

// CHECK-LABEL: @overlapping
// CHECK-NOT: check_access
// CHECK-NOT: terrace.independent
func.func @overlapping(%a: memref<700001xf32>, %v: vector<8xf32>) {
  affine.for %i = 0 to 700000 step 7 {
    vector.store %v, %a[%i] : memref<700001xf32>, vector<8xf32>
  }
  return
}

// CHECK-LABEL: @reads_the_last_lane
// CHECK-NOT: terrace.independent
func.func @reads_the_last_lane(%a: memref<800008xf32>) {
  affine.for %i = 8 to 800008 step 8 {
    %x = affine.load %a[%i - 1] : memref<800008xf32>
    %v = vector.broadcast %x : f32 to vector<8xf32>
    vector.store %v, %a[%i] : memref<800008xf32>, vector<8xf32>
  }
  return
}

// The last vector of a row reaches into the next.
// CHECK-LABEL: @across_rows
// CHECK: check_access
// CHECK-NOT: terrace.independent
func.func @across_rows(%a: memref<100000x15xf32>, %v: vector<8xf32>) {
  affine.for %i = 0 to 100000 {
    affine.for %j = 0 to 15 step 8 {
      vector.store %v, %a[%i, %j] : memref<100000x15xf32>, vector<8xf32>
    }
  }
  return
}
