# pipeline:
# stage: 1

# A product of matrices, scheduled: bands of rows
# run in parallel, the rows of a band are unrolled,
# and columns go four at a time. Each of the next
# stages carries out one of those wishes.
from tvm_tirx.script import tirx as T


@T.function
def matmul(
    A: T.Tensor((16, 16), "float32"),
    B: T.Tensor((16, 16), "float32"),
    C: T.Tensor((16, 16), "float32"),
):
    for io in T.parallel(8):
        for ii, j in T.grid(2, 16):
            C[io * 2 + ii, j] = T.float32(0)
        for k, jo in T.grid(16, 4):
            for ii in T.unroll(2):
                i = io * 2 + ii
                for ji in T.vectorized(4):
                    j = jo * 4 + ji
                    C[i, j] += A[i, k] * B[k, j]
