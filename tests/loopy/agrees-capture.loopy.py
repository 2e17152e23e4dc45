# A new name may be that of a rule's parameter.
# RUN: terrace run %s --arg 'y=[1, 2, 3]' | FileCheck %s
# CHECK: out: 3xf64 = [10.0, 21.0, 32.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i]: 0 <= i < 3 }", ["f(x, y) := x*a[i] + y*i", "out[i] = f(10, 1)"])
knl = lp.rename_iname(knl, "i", "x")
knl = lp.rename_argument(knl, "a", "y")
