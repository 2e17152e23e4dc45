# A rule outlives a prefetch of what it reads, so it can still be precomputed. The arguments are given by position.
# RUN: terrace run %s --arg 'a=[1, 2, 3, 4, 5, 6]' | FileCheck %s
# CHECK: out: 5xf64 = [2.0, 6.0, 12.0, 20.0, 30.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i]: 0 <= i < 5 }", ["pair(x) := a[x]*a[x + 1]", "out[i] = pair(i)"])
knl = lp.split_iname(knl, "i", 2)
knl = lp.add_prefetch(knl, "a", ["i_inner"], ["p"], "unr", "read_a", "copy", lp.AddressSpace.PRIVATE)
knl = lp.precompute(knl, "pair", "i_inner", precompute_inames="q", storage_axis_to_tag={"q": "unr"})
