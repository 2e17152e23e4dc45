import loopy as lp

knl = lp.make_kernel("{ [i]: 0 <= i < n }", "c[i] = 2*a[i] + b[i]")
