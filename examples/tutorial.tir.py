# pipeline:
# view: ir
# stage: 0

# The older script that tutorials show, with
# T.block and T.Buffer[...]. On the right it is
# printed back; JSON saves it as TIRx does.
import tvm
from tvm.script import tir as T


@tvm.script.ir_module
class Blur:
    @T.prim_func
    def main(
        X: T.Buffer[(10,), "float32"],
        Y: T.Buffer[(8,), "float32"],
    ):
        S = T.alloc_buffer((8,), "float32")
        for i, k in T.grid(8, 3):
            with T.block("S"):
                v, r = T.axis.remap("SR", [i, k])
                with T.init():
                    S[v] = T.float32(0)
                S[v] = S[v] + X[v + r]
        for i in range(8):
            with T.block("Y"):
                v = T.axis.spatial(8, i)
                Y[v] = S[v] / T.float32(3)
