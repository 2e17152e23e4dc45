# pipeline:
# stage: 1

# TVM 0.27. A block names its axes: S is spatial,
# and R is reduced. The diff shows the block going,
# and T.init becoming a test for the first column.
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def row_norms(
    A: T.Buffer((4, 6), "float32"),
    Norm: T.Buffer((4,), "float32"),
):
    for i, k in T.grid(4, 6):
        with T.sblock("squares"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                Norm[vi] = T.float32(0)
            Norm[vi] += A[vi, vk] * A[vi, vk]
    for i in range(4):
        with T.sblock("roots"):
            vi = T.axis.spatial(4, i)
            Norm[vi] = T.sqrt(Norm[vi])
