# A prefetch with subscripts takes only the uses inside them, though their iname has been split since. A slice is a whole axis.
# RUN: terrace stages %s --stage preprocess | FileCheck %s
# CHECK: w_fetch: float64[3]
# CHECK: x_fetch: float64[2]
# CHECK: (x[i_inner + 2*i_outer] - x_fetch[j_inner])*w_fetch[1]
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    "{ [i, j]: 0 <= i, j < 5 }",
    "out[i] = sum(j, (x[i] - x[j])*w[1])",
    [lp.GlobalArg("w", shape=3), ...],
)
knl = lp.split_iname(knl, "i", 2)
knl = lp.split_iname(knl, "j", 2)
knl = lp.add_prefetch(knl, "x[j]", "j_inner", fetch_outer_inames="i_outer, i_inner, j_outer")
# RUN: terrace run %s --arg 'w=[0, 2, 0]' --arg 'x=[1, 2, 3, 4, 5]' | FileCheck %s --check-prefix VALUES
# VALUES: out: 5xf64 = [-20.0, -10.0, 0.0, 10.0, 20.0]
knl = lp.add_prefetch(knl, "w[:]")
