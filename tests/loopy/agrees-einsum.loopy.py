# A product from `make_einsum` is renamed, and called by another kernel.
# RUN: terrace run %s --arg 'a=[[1, 2], [3, 4]]' --arg 'x=[1, 10]' | FileCheck %s
# CHECK: y: 2xf64 = [21.0, 43.0]
import loopy as lp
import numpy as np

product = lp.make_einsum("ij,j->i", ["a", "x"], fixed_parameters={"Ni": 2, "Nj": 2})
product = lp.rename_callable(product, "einsum2to1_kernel", "times")
knl = lp.make_kernel("{ [p, q]: 0 <= p, q < 2 }", "[p]: y[p] = times([p, q]: a[p, q], [q]: x[q])")
knl = lp.inline_callable_kernel(lp.merge([knl, product]), "times")
knl = lp.rename_inames(knl, ["time_i"], "row")
