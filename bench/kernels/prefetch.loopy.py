import loopy as lp

knl = lp.make_kernel("{ [i, j, k]: 0 <= i, j, k < n }", "c[i, j] = sum(k, a[i, k]*b[k, j])")
knl = lp.split_iname(knl, "i", 16, outer_tag="g.1", inner_tag="l.1")
knl = lp.split_iname(knl, "j", 16, outer_tag="g.0", inner_tag="l.0")
knl = lp.split_iname(knl, "k", 16)
knl = lp.add_prefetch(knl, "a", ["i_inner", "k_inner"], fetch_outer_inames="i_outer, j_outer, k_outer", default_tag="l.auto")
knl = lp.add_prefetch(knl, "b", ["k_inner", "j_inner"], fetch_outer_inames="i_outer, j_outer, k_outer", default_tag="l.auto")
