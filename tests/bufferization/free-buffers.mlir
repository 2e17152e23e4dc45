// RUN: terrace opt %s --free-buffers | FileCheck %s
// RUN: not terrace opt %s --ownership-based-buffer-deallocation 2>&1 | FileCheck %s --check-prefix STRICT

!buffer = memref<4xf32>

// CHECK-LABEL: @after_last_use(
// CHECK: memref.copy %alloc, %alloc_0
// CHECK-NEXT: memref.dealloc %alloc :
// CHECK-NEXT: memref.copy %alloc_0, %arg0
// CHECK-NEXT: memref.dealloc %alloc_0
func.func @after_last_use(%out: !buffer) {
  %a = memref.alloc() : !buffer
  %b = memref.alloc() : !buffer
  memref.copy %a, %b : !buffer to !buffer
  memref.copy %b, %out : !buffer to !buffer
  return
}

// CHECK-LABEL: @carried(
// CHECK: %[[R:.*]]:2 = scf.for {{.*}} iter_args(%{{.*}} = %arg0, %[[OWNED:.*]] = %false)
// CHECK: scf.if %[[OWNED]]
// CHECK: scf.yield %alloc, %true
// CHECK: scf.if %[[R]]#1
func.func @carried(%start: !buffer, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %start) -> !buffer {
    %new = memref.alloc() : !buffer
    memref.copy %old, %new : !buffer to !buffer
    scf.yield %new : !buffer
  }
  memref.copy %last, %start : !buffer to !buffer
  return
}

// CHECK-LABEL: @one_way(
// CHECK: cf.cond_br %arg0, ^[[KEEP:.*]], ^[[DROP:.*]]
// CHECK: ^[[KEEP]]:
// CHECK-NEXT: return %alloc
// CHECK: ^[[DROP]]:
// CHECK-NEXT: memref.dealloc %alloc
func.func @one_way(%c: i1, %other: !buffer) -> !buffer {
  %a = memref.alloc() : !buffer
  cf.cond_br %c, ^keep, ^drop
^keep:
  return %a : !buffer
^drop:
  return %other : !buffer
}

// CHECK-LABEL: @maybe_argument(
// CHECK: %[[IS_NEW:.*]] = arith.cmpi ne
// CHECK: scf.if %[[IS_NEW]]
func.func @maybe_argument(%c: i1, %own: !buffer) {
  %r = call @one_way(%c, %own) : (i1, !buffer) -> !buffer
  return
}

// CHECK-LABEL: @consume(
func.func @consume(%buffer: !buffer) {
  // STRICT: [[@LINE+1]]:3: error: `memref.dealloc` frees a buffer already
  memref.dealloc %buffer : !buffer
  return
}

// CHECK-LABEL: @left_alone(
// CHECK-NOT: memref.dealloc
func.func @left_alone(%cell: memref<!buffer>) {
  %given = memref.alloc() : !buffer
  call @consume(%given) : (!buffer) -> ()
  %stored = memref.alloc() : !buffer
  memref.store %stored, %cell[] : memref<!buffer>
  return
}
