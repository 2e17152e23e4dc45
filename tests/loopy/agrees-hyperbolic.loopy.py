# `sinh` and `cosh` take complex numbers, and add up to `exp`.
# RUN: terrace run %s | FileCheck %s
# CHECK: out: 1xbool = [true]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ : }", ["<> z = 0.5 + 2j", "out[0] = abs(sinh(z) + cosh(z) - exp(z)) < 1e-12"])
