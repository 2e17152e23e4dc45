# Priorities that contradict each other are only advice.
# RUN: terrace run %s --arg 'total=[0]' | FileCheck %s
# CHECK: total: 1xf64 = [9.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i, j]: 0 <= i, j < 3 }", "total[0] = total[0] + i*j")
knl = lp.prioritize_loops(knl, "i, j")
knl = lp.prioritize_loops(knl, "j, i")
