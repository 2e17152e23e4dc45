// RUN: terrace opt %s --scf-parallel-loop-fusion | FileCheck %s

func.func private @observe()

// CHECK-LABEL: @same_point
// CHECK: %[[R:.*]]:2 = scf.parallel
// CHECK-NOT: scf.parallel
// CHECK: return %[[R]]#0, %[[R]]#1
func.func @same_point(%m: memref<?xindex>, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    %at = arith.addi %i, %n : index
    memref.store %i, %m[%at] : memref<?xindex>
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  %1 = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%c1) -> index {
    %at = arith.addi %j, %n : index
    %x = memref.load %m[%at] : memref<?xindex>
    scf.reduce(%x : index) {
    ^bb0(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
  }
  return %0, %1 : index, index
}

// Each loop conflicts with the one before: it stores elsewhere, stores to what may be the same buffer,
// or calls a function.
// CHECK-LABEL: @conflicts
// CHECK-COUNT-4: scf.parallel
func.func @conflicts(%m: memref<?xindex>, %other: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %next = arith.addi %i, %c1 : index
    memref.store %i, %m[%next] : memref<?xindex>
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %next = arith.addi %i, %c1 : index
    memref.store %i, %other[%next] : memref<?xindex>
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    func.call @observe() : () -> ()
  }
  return
}

// One run stores what every run of the next loop reads.
// CHECK-LABEL: @broadcast
// CHECK-COUNT-2: scf.parallel
func.func @broadcast(%m: memref<index>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %is_second = arith.cmpi eq, %i, %c1 : index
    scf.if %is_second {
      memref.store %i, %m[] : memref<index>
    }
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %m[] : memref<index>
  }
  return
}
