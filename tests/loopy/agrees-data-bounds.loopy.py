# A fetch waits for the temporaries that its subscripts read, and does not test the bounds of loops that it is outside.
# RUN: terrace run %s --arg 'a=[1, 2]' --arg 'counts=[3, 2]' --arg 'scale=[10]' | FileCheck %s
# CHECK: out: 2xf64 = [60.0, 20.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    ["{ [i]: 0 <= i < 2 }", "{ [j]: 0 <= j < count }"],
    """
    for i
        <> count = counts[i]
        <> place = 1 - i
        out[i] = sum(j, scale[0]*a[place])
    end
    """,
    [lp.GlobalArg("a", shape=2), ...],
)
knl = lp.add_prefetch(knl, "scale")
knl = lp.add_prefetch(knl, "a")
