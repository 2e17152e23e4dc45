# Arguments are renamed, removed, split, padded and batched.
# RUN: terrace stages %s --stage to_batched | FileCheck %s
# CHECK: nbatches: int32, value
# CHECK: out: auto[nbatches, 6]
# CHECK: a: auto[nbatches, 2, 3]
# CHECK: out[ibatch, i_inner + 3*i_outer] = 2*a[ibatch, i_outer, i_inner]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i]: 0 <= i < 6 }", "out[i] = 2*source[i]", [lp.ValueArg("spare", np.int32, 10), ...])
knl = lp.remove_unused_arguments(knl)
knl = lp.rename_argument(knl, "source", "a")
knl = lp.split_iname(knl, "i", 3)
knl = lp.split_array_axis(knl, "a", 0, 3)
# RUN: terrace stages %s --stage add_padding | FileCheck %s --check-prefix PADDED
# PADDED: a: auto[2, 3]
# PADDED-SAME: stride:4
knl = lp.add_padding(knl, "a", 0, 4)
# RUN: terrace run %s --arg 'a=[[[1, 2, 3], [4, 5, 6]]]' | FileCheck %s --check-prefix VALUES
# VALUES: 2.0, 4.0, 6.0, 8.0, 10.0, 12.0]]
knl = lp.to_batched(knl, "nbatches", "a, out")
