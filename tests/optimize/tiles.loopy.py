# The optimiser sees through the tiles and the scratch variables of a scheduled kernel, whatever its size.
# RUN: terrace opt %s --lower | FileCheck %s
# CHECK-DAG: arith.subf {{.*}} vector<2xf64>
# CHECK-DAG: vector.fma {{.*}} vector<2xf64>
# RUN: terrace run %s --arg 'a=[[1, 2, 4], [3, 5, 9]]' --arg 'b=[[1, 1], [0, 2]]' | FileCheck %s --check-prefix OUT
# OUT: slope: 2x2xf64 =
# OUT-NEXT: [1.0, 2.0]
# OUT-NEXT: [2.0, 4.0]
# OUT: square: 2x2xf64 =
# OUT-NEXT: [1.0, 3.0]
# OUT-NEXT: [0.0, 4.0]
import loopy as lp

knl = lp.make_kernel(
    ["{ [i, j]: 0 <= i, j < n }", "{ [p, q, k]: 0 <= p, q, k < n }"],
    """
    slope[i, j] = a[i, j + 1] - a[i, j]
    square[p, q] = sum(k, b[p, k]*b[k, q])
    """,
)
knl = lp.split_iname(knl, "j", 16)
