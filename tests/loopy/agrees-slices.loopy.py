# Slices have steps, and count negative bounds from the end.
# RUN: terrace run %s --arg 'a=[1, 2, 3, 4, 5]' | FileCheck %s
# CHECK: backward: 3xf64 = [5.0, 4.0, 3.0]
# CHECK: even: 3xf64 = [1.0, 3.0, 5.0]
# CHECK: last: 3xf64 = [3.0, 4.0, 5.0]
import loopy as lp
import numpy as np

copy = lp.make_function("{ [i]: 0 <= i < 3 }", "y[i] = x[i]", name="copy")
knl = lp.make_kernel(
    "{ : }",
    """
    backward[:] = copy(a[:1:-1])
    even[:] = copy(a[::2])
    last[:] = copy(a[-3:])
    """,
    [lp.GlobalArg("a", np.float64, shape=5), lp.GlobalArg("backward, even, last", np.float64, shape=3)],
)
knl = lp.merge([knl, copy])
