# A reduction in a condition finishes before the condition is tested, and one in an arm only runs if that is taken.
import loopy as lp

# RUN: terrace run %s --arg 'a=[[5, -9, 1], [-1, -1, 9], [1, 1, 1]]' | FileCheck %s
# CHECK-DAG: sign: 3xi32 = [-1, 10, 10]
# CHECK-DAG: above: 3xf64 = [0.0, -3.0, 7.0]
knl = lp.make_kernel(
    "{ [i, j, k]: 0 <= i < n and 0 <= j, k < 3 }",
    """
    for i
        if sum(j, a[i, j]) > 0
            sign[i] = 1
            sign[i] = 10*sign[i]
        else
            sign[i] = -1
        end
        above[i] = sum(k, a[i - 1, k]) if i > 0 else 0
    end
    """,
    seq_dependencies=True,
)
