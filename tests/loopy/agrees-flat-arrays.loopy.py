# A group needs no barrier to read back what it wrote through a flattened subscript, and writes that a parameter moves
# alike need no order.
# RUN: terrace run %s --arg m=2 --arg k=1 | FileCheck %s
# CHECK: ends: 5xf64 = [0.0, 1.0, 1.0, 2.0, 2.0]
# CHECK: out: 4xf64 = [1.0, 2.0, 11.0, 12.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    "{ [i, j]: 0 <= i < 2 and 0 <= j < m }",
    """
    flat[i*m + j] = 10*i + j
    out[i*m + j] = flat[i*m + j] + 1
    ends[i + k] = 1
    ends[i + k + 2] = 2
    """,
    [lp.GlobalArg("ends", np.float64, shape=5), lp.GlobalArg("flat, out", np.float64, shape="2*m"), ...],
)
knl = lp.tag_inames(knl, "i: g.0")
