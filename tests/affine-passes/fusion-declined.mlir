// Fusions that would change a result. None is made, however much work is allowed.
// RUN: terrace opt %s --affine-loop-fusion=compute-tolerance=100 --remarks 2>&1 | FileCheck %s

// The source has to stay for its second half, and its first half would then be doubled twice.
// CHECK: because the write-after-read dependence from `affine.load` {{.*}} would be broken by running it later or again
func.func @updated_in_place(%m: memref<8xi32>, %out: memref<4xi32>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<8xi32>
    %1 = arith.addi %0, %0 : i32
    affine.store %1, %m[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 4 {
    %0 = affine.load %m[%i] : memref<8xi32>
    affine.store %0, %out[%i] : memref<4xi32>
  }
  return
}

// CHECK: because the read-after-write dependence from `affine.store` {{.*}} would be broken by slicing
func.func @recurrence_read_backward(%m: memref<9xi32>, %out: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<9xi32>
    affine.store %0, %m[%i + 1] : memref<9xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[8 - %i] : memref<9xi32>
    affine.store %0, %out[%i] : memref<8xi32>
  }
  return
}

// CHECK: because the write-after-read dependence from `affine.load` {{.*}} would be reversed
func.func @input_overwritten(%m: memref<9xi32>, %t: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<9xi32>
    affine.store %0, %t[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %t[%i] : memref<8xi32>
    affine.store %0, %m[%i + 1] : memref<9xi32>
  }
  return
}

// CHECK: whose buffers may alias, would be reversed
func.func @read_by_another_name(%m: memref<8xi32>, %x: i32) {
  %view = memref.cast %m : memref<8xi32> to memref<?xi32>
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<8xi32>
    %1 = affine.load %view[7 - %i] : memref<?xi32>
  }
  return
}

func.func private @change(memref<8xi32>)

// CHECK: dependence from `affine.store` {{.*}} to `func.call` {{.*}} keeps them apart
func.func @call_between(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  call @change(%m) : (memref<8xi32>) -> ()
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<8xi32>
  }
  return
}

// CHECK: dependence from `vector.print` {{.*}} would be broken
func.func @prints_in_order(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    vector.print %i : index
    affine.store %x, %m[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[7 - %i] : memref<8xi32>
  }
  return
}

// CHECK: dependence from `vector.print` {{.*}} would be broken
func.func @prints_once(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    vector.print %i : index
    affine.store %x, %m[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 2 {
    %0 = affine.load %m[7] : memref<8xi32>
  }
  return
}

// CHECK: because the other would need iterations that it does not have
func.func @reads_beyond(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 6 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<8xi32>
  }
  return
}
