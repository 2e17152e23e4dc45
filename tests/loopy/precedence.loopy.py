# Loopy's operators do not bind as Python's do, and `//` and `%` round down.
import loopy as lp
import numpy as np

# RUN: terrace run %s --arg a=7 --arg b=-3 | FileCheck %s
# CHECK: out: 10xi32 = [-14, -11, -3, -2, -49, 0, 1, 512, 7, 28]
knl = lp.make_kernel(
    "{ : }",
    """
    out[0] = a*b//2                 # a*(b//2)
    out[1] = (a*b)//2
    out[2] = a//b
    out[3] = a % b
    out[4] = -a**2
    out[5] = not a > 9              # (not a) > 9
    out[6] = a & 2 == 2             # a & (2 == 2)
    out[7] = 2**3**2
    out[8] = 1 if a < 0 else b if b > 0 else a
    out[9] = a << 1 + 1
    """,
    [lp.ValueArg("a, b", np.int32), lp.GlobalArg("out", np.int32, shape=10)],
)
