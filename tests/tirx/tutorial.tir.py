# The syntax that tutorials show, in which even `x: T.int32 = e` is a binding.
# RUN: terrace run %s --arg '[[1, -2], [-3, 4]]' --arg '[10, 1]' --arg '[0, 0]' | FileCheck %s
# CHECK: Y: 2xf32 = [8.0, 0.0]
# RUN: terrace tirx script %s | FileCheck %s --check-prefix SCRIPT
# SCRIPT: product: T.let[T.float32] = W[i, k] * X[k]
import tvm
from tvm.script import tir as T


@tvm.script.ir_module
class Layer:
    @T.prim_func
    def main(W: T.Buffer[(2, 2), "float32"], X: T.Buffer[2, "float32"], Y: T.Buffer[(2,), "float32"]) -> None:
        T.func_attr({"global_symbol": "main", "tir.noalias": True})
        Z = T.alloc_buffer((2,), dtype="float32")
        for i, k in T.grid(2, 2):
            with T.block("Z"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Z[vi] = T.float32(0)
                product: T.float32 = W[vi, vk] * X[vk]
                Z[vi] = Z[vi] + product
        for i in range(2):
            with T.block("Y"):
                vi = T.axis.spatial(2, i)
                Y[vi] = T.max(Z[vi], T.float32(0))


print(Layer.script())
