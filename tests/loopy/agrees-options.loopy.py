# `inames` replaces the inames of the block around it, and `dep=*` does not undo `seq_dependencies`.
# RUN: terrace run %s --arg 'out=[1, 2]' | FileCheck %s
# CHECK: out: 2xf64 = [3.0, 5.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    "{ [i, t]: 0 <= i < 2 and 0 <= t < 3 }",
    """
    for t
        out[i] = 2*out[i] {inames=i, id=first.half}
    end
    out[i] = out[i] + 1 {dep=*}
    """,
    seq_dependencies=True,
)
