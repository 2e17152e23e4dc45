# Parallel, vectorized and unrolled loops are so in the IR, unless that would change a result.
# RUN: terrace opt %s | FileCheck %s
# RUN: terrace opt %s 2>&1 | FileCheck %s --check-prefix REMARK --implicit-check-not remark:
from tvm_tirx.script import tirx as T

n = T.dynamic("n", "int32")


# RUN: terrace run %s --entry kinds --arg '[[1, 2, 3, 4], [5, 6, 7, 8]]' | FileCheck %s --check-prefix KINDS
# KINDS: A: 2x4xi32 =
# KINDS-NEXT: [7, 11, 15, 19]
# KINDS-NEXT: [23, 27, 31, 35]
# CHECK-LABEL: @kinds
# CHECK: scf.parallel
# CHECK-NOT: scf.for
# CHECK: vector.load {{.*}} vector<4xi32>
# CHECK: arith.muli {{.*}} vector<4xi32>
# CHECK-COUNT-2: vector.store
# CHECK-NOT: {{vector.store|memref.store|scf.for}}
@T.function
def kinds(A: T.Tensor((2, 4), "int32")):
    for i in T.parallel(2):
        for _ in T.unroll(2):
            for j in T.vectorized(4):
                A[i, j] = A[i, j] * 2 + 1


# RUN: terrace run %s --entry any_length --arg n=19 --arg 'A=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]' \
# RUN:   | FileCheck %s --check-prefix LENGTH
# LENGTH: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18]
# CHECK-LABEL: @any_length
# CHECK: vector.store {{.*}} vector<16xi32>
# CHECK: memref.store
@T.function
def any_length(A: T.Tensor((n,), "int32")):
    for i in T.vectorized(n):
        A[i] += i


# RUN: terrace run %s --entry guarded --arg '[1, 2, 3, 4, 5, 6]' | FileCheck %s --check-prefix GUARDED
# GUARDED: A: 6xi32 = [-1, -2, -3, -4, -5, -6]
# CHECK-LABEL: @guarded
# CHECK: scf.if
# CHECK: vector.store
# CHECK: } else {
# CHECK: memref.store
@T.function
def guarded(A: T.Tensor((6,), "int32")):
    for i in range(2):
        for j in T.vectorized(4):
            if i * 4 + j < 6:
                A[i * 4 + j] = -A[i * 4 + j]


# RUN: terrace run %s --entry dependent --arg '[1, 2, 3, 4, 5]' --arg '[0, 0, 0, 0]' | FileCheck %s --check-prefix DEPENDENT
# DEPENDENT: A: 5xi32 = [1, 3, 3, 3, 3]
# DEPENDENT: B: 4xi32 = [1, 3, 6, 10]
# CHECK-LABEL: @dependent
# CHECK-NOT: vector.
@T.function
def dependent(A: T.Tensor((5,), "int32"), B: T.Tensor((4,), "int32")):
    total: T.int32 = 0
    # REMARK: loops.tir.py:[[@LINE+1]]:5: remark: this loop is not vectorized, since its iterations may depend on each other
    for i in T.vectorized(4):
        total += A[i]
        B[i] = total
    Same = A.view(5)
    # REMARK: loops.tir.py:[[@LINE+1]]:5: remark: this loop is not vectorized, since its iterations may depend on each other
    for i in T.vectorized(1, 4):
        A[i + 1] = Same[i] if i > 1 else 3
    A[1] = 3


# The lanes meet only through the inner loop: in the first nest, but not in the second.
# RUN: terrace run %s --entry overlapping --arg '[0, 0, 0, 0]' | FileCheck %s --check-prefix OVERLAP
# OVERLAP: A: 4xi32 = [2, 13, 3, 1]
# CHECK-LABEL: @overlapping
# CHECK: memref.store
# CHECK: vector.store
@T.function
def overlapping(A: T.Tensor((4,), "int32")):
    # REMARK: loops.tir.py:[[@LINE+1]]:5: remark: this loop is not vectorized, since its iterations may depend on each other
    for i in T.vectorized(2):
        for k in range(2):
            A[i + k] = A[i + k] * 10 + i + 1
    for i in T.vectorized(2):
        for k in range(2):
            A[k * 2 + i] += 1


# RUN: terrace run %s --entry open_ended --arg '[1, 2, 0, 4]' | FileCheck %s --check-prefix OPEN
# OPEN: A: 4xi32 = [11, 21, 1, 5]
@T.function
def open_ended(A: T.Tensor((n,), "int32")):
    # REMARK: loops.tir.py:[[@LINE+1]]:5: remark: this loop is not unrolled, since it may be left early
    for i in T.unroll(4):
        if A[i] == 0:
            break
        A[i] *= 10
    # REMARK: loops.tir.py:[[@LINE+1]]:5: remark: this loop is not unrolled, since its length is not a constant
    for i in T.unroll(n):
        A[i] += 1
