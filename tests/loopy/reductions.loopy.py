# Each kind of reduction. Of equal values, argmax and argmin take the last.
import loopy as lp

# RUN: terrace run %s --arg 'a=[[3, -1, 3, 2], [-4, -2, -2, -4]]' | FileCheck %s
# CHECK-DAG: total: 2xf64 = [7.0, -12.0]
# CHECK-DAG: prod: 2xf64 = [-18.0, 64.0]
# CHECK-DAG: top: 2xf64 = [3.0, -2.0]
# CHECK-DAG: at: 2xi32 = [2, 2]
# CHECK-DAG: low_at: 2xi32 = [1, 3]
# CHECK-DAG: mean_square: 2xf64 = [5.75, 10.0]
# CHECK-DAG: nested: {{.*}}3.0
# CHECK-DAG: larger: 2xf64 = [7.0, 1.0]
knl = lp.make_kernel(
    "{ [i, j, k, l, m, p, q]: 0 <= i, p < rows and 0 <= j, k, l, m, q < columns }",
    """
    total[i] = simul_reduce(sum, j, a[i, j])
    mean_square[i] = simul_reduce(sum, j, a[i, j]**2) / columns
    prod[i] = product(k, a[i, k])
    top[i], at[i] = argmax(l, a[i, l], l)
    low[i], low_at[i] = argmin(m, a[i, m], m)
    nested = max(p, reduce(max, q, a[p, q]))
    <> one = 1.0
    larger[i] = max(one, total[i])
    """,
)
