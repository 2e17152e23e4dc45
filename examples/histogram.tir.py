# pipeline:

# TIRx, the script of TVM's loop-level IR. Nothing
# here is run as Python: it is read into a tree.
# Fold a node by its arrow, or with Enter. Click a
# line to light up its nodes, and its operations
# in every later stage.
from tvm_tirx.script import tirx as T


@T.function
def histogram(
    X: T.Tensor((32,), "float32"),
    Counts: T.Tensor((4,), "int32"),
):
    for b in T.unroll(4):
        Counts[b] = 0
    for i in range(32):
        slot = T.Cast("int32", (X[i] - 0.5) * 4)
        Counts[T.max(0, T.min(slot, 3))] += 1
