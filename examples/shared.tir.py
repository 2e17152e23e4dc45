# pipeline:
# stage: 2

# A kernel for a GPU. Each block of four threads
# copies a tile to shared memory, waits, and writes
# it out transposed. With no GPU, the threads are a
# loop, which has to end at the barrier and begin
# again: that is this stage's diff.
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def transpose(
    A: T.Buffer((4, 8), "float32"),
    B: T.Buffer((8, 4), "float32"),
):
    for b in T.thread_binding(2, "blockIdx.x"):
        tile = T.alloc_buffer(
            (4, 4), "float32", scope="shared"
        )
        for t in T.thread_binding(4, "threadIdx.x"):
            for r in range(4):
                tile[r, t] = A[r, b * 4 + t]
            T.tvm_storage_sync("shared")
            for r in range(4):
                B[b * 4 + r, t] = tile[t, r]
