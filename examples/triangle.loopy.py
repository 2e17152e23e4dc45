# pipeline:
# view: iterations
# stage: 1

# A domain need not be a box. With j outermost, the
# bounds of both loops are worked out afresh, so no
# trip is spent on a test. The size n is taken from
# the shape of the input.
import loopy as lp

knl = lp.make_kernel(
    "{ [i, j]: 0 <= j <= i < n }",
    "lower[i, j] = x[i] * x[j]")
knl = lp.prioritize_loops(knl, "j, i")
