# Triangular, strided and disjoint domains, and one whose bounds are read from memory.
import loopy as lp
import numpy as np

# RUN: terrace run %s --arg 'starts=[0, 2, 2, 5]' --arg 'values=[1, 2, 3, 4, 5]' | FileCheck %s
# CHECK-DAG: rows: 3xi32 = [3, 0, 12]
# CHECK-DAG: prefix: 3xi32 = [1, 3, 6]
# CHECK-DAG: marks: 10xi32 = [0, 1, 0, 0, 4, 0, 0, 0, 8, 9]
knl = lp.make_kernel(
    [
        "{ [i, j]: 0 <= i < m and 0 <= j <= i }",
        "{ [p]: first <= p < last }",
        "{ [s]: (0 <= s < 6 and s mod 3 = 1) or 8 <= s < 10 }",
    ],
    """
    for i
        <> first = starts[i]
        <> last = starts[i + 1]
        rows[i] = sum(p, values[p])
        prefix[i] = sum(j, j + 1)
    end
    marks[s] = s
    """,
    [lp.GlobalArg("values", np.int32, shape=None), ...],
)
