# Threads of a GPU, with their memory, their barriers and their reductions.


# RUN: terrace run %s --entry reverse --arg '[[1, 2, 3], [4, 5, 6]]' | FileCheck %s --check-prefix REVERSE
# REVERSE: A: 2x3xi32 =
# REVERSE-NEXT: [31, 22, 13]
# REVERSE-NEXT: [64, 55, 46]
# RUN: terrace opt %s | FileCheck %s
# CHECK-LABEL: @reverse
# CHECK-COUNT-3: scf.parallel
# CHECK-LABEL: @tree_sum
@T.prim_func
def reverse(A: T.Buffer((2, 3), "int32")):
    for block in T.thread_binding(2, thread="blockIdx.x"):
        Own = T.alloc_local((1,), "int32")
        for thread in T.thread_binding(3, thread="threadIdx.x"):
            Row = T.alloc_shared((3,), "int32")
            Own[0] = A[block, thread]
            Row[thread] = Own[0]
            A[block, thread] = Row[2 - thread] * 10 + Own[0]


# No barrier is written, and the loop that needs one has no constant length.
# RUN: terrace run %s --entry tree_sum --arg '[1, 2, 3, 4, 5, 6, 7, 8]' --arg 3 | FileCheck %s --check-prefix TREE
# TREE: A: 8xi32 = [36, 36, 36, 36, 36, 36, 36, 36]
@T.prim_func
def tree_sum(A: T.Buffer((8,), "int32"), levels: T.int32):
    thread = T.launch_thread("threadIdx.x", 8)
    Sums = T.alloc_shared((8,), "int32")
    Sums[thread] = A[thread]
    for level in range(levels):
        if thread < 4 >> level:
            Sums[thread] += Sums[thread + (4 >> level)]
    A[thread] = Sums[0]


# RUN: terrace run %s --entry kept --arg '[[1, 2], [10, 20]]' | FileCheck %s --check-prefix KEPT
# KEPT: A: 2x2xi32 =
# KEPT-NEXT: [1, 2]
# KEPT-NEXT: [11, 22]
@T.prim_func
def kept(A: T.Buffer((2, 2), "int32")):
    Total = T.alloc_local((1,), "int32")
    for row in range(2):
        for thread in T.thread_binding(2, thread="threadIdx.x"):
            Total[0] = A[row, thread] + T.if_then_else(row == 0, 0, Total[0])
            A[row, thread] = Total[0]


# RUN: terrace run %s --entry argmax --arg '[[3, 9, 4, 99], [7, 1, 2, 99]]' | FileCheck %s --check-prefix ARGMAX
# ARGMAX: A: 2x4xi32 =
# ARGMAX-NEXT: [91, 91, 91, 91]
# ARGMAX-NEXT: [70, 70, 70, 70]
@T.prim_func
def argmax(A: T.Buffer((2, 4), "int32")):
    row = T.launch_thread("threadIdx.y", 2)
    column = T.launch_thread("threadIdx.x", 4)
    Best = T.alloc_local((2,), "int32")
    with T.attr(T.comm_reducer(lambda x, i, y, j: (T.max(x, y), T.Select(x >= y, i, j)), [-1, -1]), "reduce_scope", 0):
        T.tvm_thread_allreduce(T.uint32(2), A[row, column], column, column < 3, Best[0], Best[1], column)
    A[row, column] = Best[0] * 10 + Best[1]


# RUN: terrace run %s --entry centre --arg '[[1, 2], [3, 6]]' | FileCheck %s --check-prefix CENTRE
# CENTRE: A: 2x2xf32 =
# CENTRE-NEXT: [-2.0, -1.0]
# CENTRE-NEXT: [0.0, 3.0]
@T.function
def centre(A: T.Tensor((2, 2), "float32")):
    with T.launch_thread("threadIdx.y", 2) as y, T.launch_thread("threadIdx.x", 2) as x:
        total: T.float32
        T.gpu_thread_allreduce(T.Lambda([T.float32, T.float32], lambda a, b: a + b), 0.0, A[y, x], True, total, (y, x))
        A[y, x] -= total / 4
