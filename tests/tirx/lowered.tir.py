# What earlier releases of TVM print after lowering, for a module whose functions only Relax calls.
# RUN: terrace run %s --arg '[1, 2, 3, 4]' 2>&1 | FileCheck %s
# CHECK: A: 4xi32 = [14, 23, 32, 41]
# CHECK: warning: Relax is not supported, so this function is left out
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tir as T


@I.ir_module
class Module:
    I.module_global_infos({"vdevice": [I.vdevice({"kind": "cuda"}, 0, "global")]})

    @T.prim_func(private=True)
    def mirror(A: T.Buffer((4,), "int32")):
        T.func_attr({"target": T.target("cuda")})
        T.launch_thread("blockIdx.x", 1)
        row = T.allocate([4], "int32", "shared")
        with T.allocate([1], "int32", "local") as own:
            Own = T.Buffer((1,), "int32", data=own, scope="local")
            thread = T.env_thread("threadIdx.x")
            T.launch_thread(thread, 4)
            Written = T.Buffer((4,), "int32", data=row, scope="shared")
            with T.LetStmt(A[thread]) as value:
                Own[0] = value * 10
                Written[thread] = value
            with T.decl_buffer((2, 2), "int32", data=row, scope="shared") as Read:
                A[thread] = Own[0] + Read[1 - thread // 2, 1 - thread % 2]

    @R.function
    def main(x: R.Tensor((4,), "int32")):
        return R.call_tir_inplace(Module.mirror, (x,), 0, R.Tensor((4,), "int32"))
