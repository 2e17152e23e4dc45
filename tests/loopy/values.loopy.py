# Atomics, complex numbers, casts, common subexpressions, rules and a table of constants.
import loopy as lp
import numpy as np

# RUN: terrace run %s --arg 'x=[1.5, -2.5, 4.0]' --arg 'total=[10]' --arg 'peak=[0]' | FileCheck %s
# CHECK-DAG: total: 1xf64 = [13.0]
# CHECK-DAG: peak: 1xf64 = [4.0]
# CHECK-DAG: turned: 3xf64 = [-1.5, 2.5, -4.0]
# CHECK-DAG: whole: 3xf64 = [1.0, -2.0, 4.0]
# CHECK-DAG: weighted: 3xf64 = [12.5, 6.75, 125.0]
knl = lp.make_kernel(
    "{ [i]: 0 <= i < 3 }",
    """
    square(v) := v*v
    total[0] = total[0] + x[i]      {atomic}
    peak[0] = fmax(peak[0], x[i])   {atomic}
    turned[i] = real(1j * x[i] * 1j)
    whole[i] = float64(int32(x[i]))
    weighted[i] = weights[i] * square(cse(x[i] + 1, shifted))
    """,
    [lp.TemporaryVariable("weights", initializer=np.array([2.0, 3.0, 5.0]), read_only=True), ...],
)
knl = lp.tag_inames(knl, "i:g.0")
