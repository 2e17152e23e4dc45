// RUN: terrace opt %s --scf-forall-to-parallel --scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,2 | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline scf-forall-to-for | FileCheck %s --check-prefix VALUE --match-full-lines
// RUN: terrace run %s --engine interp --pipeline scf-forall-to-parallel,scf-parallel-loop-tiling{parallel-loop-tile-sizes=2} \
// RUN:   | FileCheck %s --check-prefix VALUE --match-full-lines
// RUN: terrace run %s --engine interp --pipeline "scf-forall-to-parallel,scf-parallel-loop-tiling{parallel-loop-tile-sizes=2 no-min-max-bounds}" \
// RUN:   | FileCheck %s --check-prefix VALUE --match-full-lines

// Only the first counter has a last tile that is short.
// CHECK: scf.parallel
// CHECK-NEXT: affine.min
// CHECK-NEXT: scf.parallel

// VALUE: -4
// VALUE-NEXT: -1
// VALUE-NEXT: 2
// VALUE-NEXT: 5
// VALUE-NEXT: 8
// VALUE-NEXT: 0
func.func @main() {
  %c0 = arith.constant 0 : index
  scf.forall (%i, %j) = (-4, 0) to (9, 2) step (3, 1) {
    %is_first = arith.cmpi eq, %j, %c0 : index
    scf.if %is_first {
      %signed = arith.index_cast %i : index to i64
      vector.print %signed : i64
    }
  }
  vector.print %c0 : index
  return
}
