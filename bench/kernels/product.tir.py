from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(a: T.Buffer((384, 384), "float32"), b: T.Buffer((384, 384), "float32"), c: T.Buffer((384, 384), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i, j, k in T.grid(384, 384, 384):
        with T.sblock("c"):
            vi, vj, vk = T.axis.remap("SSR", [i, j, k])
            with T.init():
                c[vi, vj] = T.float32(0)
            c[vi, vj] = c[vi, vj] + a[vi, vk] * b[vk, vj]
