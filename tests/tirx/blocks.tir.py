# What TVM 0.27 prints after scheduling.
# RUN: terrace stages %s --stage lower-blocks | FileCheck %s


# RUN: terrace run %s --entry row_sums --arg '[[1, 2, 3], [4, 5, 6], [7, 8, 9]]' --arg '[-1, -1, -1]' | FileCheck %s --check-prefix SUMS
# SUMS: S: 3xi32 = [6, 15, 24]
# The cache moves into the parallel loop, and shrinks to the rows of one iteration.
# CHECK-LABEL: def row_sums
# CHECK: for i_0 in T.parallel(2):
# CHECK-NEXT: S_local = T.alloc_tensor(ty_args=[T.Tensor((2,), T.int32, scope="local")])
@T.prim_func(s_tir=True)
def row_sums(A: T.Buffer((3, 3), "int32"), S: T.Buffer((3,), "int32")):
    S_local = T.sblock_alloc_buffer((3,), "int32", scope="local")
    for i_0 in T.parallel(2):
        for k, i_1 in T.grid(3, 2):
            with T.sblock("sum"):
                vi = T.axis.spatial(3, i_0 * 2 + i_1)
                vk = T.axis.reduce(3, k)
                T.where(i_0 * 2 + i_1 < 3)
                T.reads(A[vi, vk])
                T.writes(S_local[vi])
                with T.init():
                    S_local[vi] = 0
                S_local[vi] = S_local[vi] + A[vi, vk]
        for i_1 in range(2):
            with T.sblock("copy"):
                vi = T.axis.spatial(3, i_0 * 2 + i_1)
                T.where(i_0 * 2 + i_1 < 3)
                S[vi] = S_local[vi]


# RUN: terrace run %s --entry swap_pairs --arg '[[1, 2, 3, 4], [5, 6, 7, 8]]' | FileCheck %s --check-prefix PAIRS
# PAIRS: A: 2x4xi32 =
# PAIRS-NEXT: [2, 1, 4, 3]
# PAIRS-NEXT: [6, 5, 8, 7]
@T.prim_func(s_tir=True)
def swap_pairs(a: T.handle):
    rows = T.int64()
    A = T.match_buffer(a, (rows, 4), "int32")
    for i, j in T.grid(rows, 2):
        with T.sblock("pair"):
            vi, vj = T.axis.remap("SS", [i, j])
            Pair = T.match_buffer(A[vi, vj * 2 : vj * 2 + 2], (2,), "int32", offset_factor=1)
            first = Pair[0]
            Pair[0] = Pair[1]
            Pair[1] = first
