# A skewed loop visits the same points, by diagonals.
# RUN: terrace run %s --arg 'order=[0]' | FileCheck %s
# CHECK: order: 1xi32 = [1324]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i, j]: 0 <= i, j < 2 }", "order[0] = 10*order[0] + 2*i + j + 1")
knl = lp.add_dtypes(knl, {"order": "i4"})
knl = lp.affine_map_inames(knl, "i", "diagonal", "diagonal = i + j")
knl = lp.prioritize_loops(knl, "diagonal, j")
