# pipeline:
# view: iterations
# stage: 3

# Loopy. A kernel is a domain of points, and what
# to do at each. Every later line is a stage, which
# changes only the order: go back through them, and
# watch the tiles turn into rows.
import loopy as lp

knl = lp.make_kernel(
    "{ [i, j]: 0 <= i < 6 and 0 <= j < 6 }",
    "out[j, i] = a[i, j]")
knl = lp.split_iname(knl, "i", 3)
knl = lp.split_iname(knl, "j", 3)
knl = lp.prioritize_loops(
    knl, "i_outer, j_outer, i_inner, j_inner")
