# What is precomputed into global memory is followed by a global barrier.
# RUN: terrace run %s --arg 'a=[1, 2, 3, 4, 5]' | FileCheck %s
# CHECK: out: 4xf64 = [3.0, 5.0, 7.0, 9.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i]: 0 <= i < 4 }", ["f(x) := a[x]**2", "out[i] = f(i + 1) - f(i)"])
knl = lp.precompute(knl, "f", "i", temporary_address_space=lp.AddressSpace.GLOBAL)
knl = lp.tag_inames(knl, "i: g.0, x: g.0")
