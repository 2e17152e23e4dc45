from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def main(a: T.Buffer((384, 384), "float32"), b: T.Buffer((384, 384), "float32"), c: T.Buffer((384, 384), "float32")):
    T.func_attr({"tirx.noalias": True})
    for i_0 in T.parallel(12):
        for j_0 in range(12):
            for i_1 in range(32):
                for j_1 in T.vectorized(32):
                    c[i_0 * 32 + i_1, j_0 * 32 + j_1] = T.float32(0)
            for k_0, i_1 in T.grid(96, 32):
                for k_1 in T.unroll(4):
                    for j_1 in T.vectorized(32):
                        with T.sblock("c"):
                            vi = T.axis.spatial(384, i_0 * 32 + i_1)
                            vj = T.axis.spatial(384, j_0 * 32 + j_1)
                            vk = T.axis.reduce(384, k_0 * 4 + k_1)
                            c[vi, vj] = c[vi, vj] + a[vi, vk] * b[vk, vj]
