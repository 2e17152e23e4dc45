# With an element for each row, a total can be cleared, updated and stored in three loops.
# RUN: terrace run %s --arg 'a=[[1, 2], [3, 4]]' | FileCheck %s
# CHECK: out: 2xf64 = [3.0, 7.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    "{ [i, k]: 0 <= i, k < 2 }",
    """
    for i
        <> total = 0 {id=clear}
        total = total + a[i, k] {id=update, dep=clear}
        out[i] = total {id=store, dep=update}
    end
    """,
)
knl = lp.privatize_temporaries_with_inames(knl, "i")
knl = lp.duplicate_inames(knl, "i", "id:clear")
knl = lp.duplicate_inames(knl, "i", "id:store")
knl = lp.prioritize_loops(knl, "k, i")
