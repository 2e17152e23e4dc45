import loopy as lp

knl = lp.make_kernel(
    "{ [i, j]: 1 <= i, j < n - 1 }",
    "c[i, j] = a[i - 1, j] + a[i + 1, j] + a[i, j - 1] + a[i, j + 1] + b[i, j]",
    [lp.GlobalArg("a, b, c", shape="n, n"), ...],
)
knl = lp.split_iname(knl, "i", 16, outer_tag="g.1", inner_tag="l.1")
knl = lp.split_iname(knl, "j", 16, outer_tag="g.0", inner_tag="l.0")
