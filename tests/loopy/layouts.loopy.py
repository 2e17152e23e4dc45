# A host sees every array by its subscripts, but a linear subscript sees memory.
import loopy as lp
import numpy as np

# RUN: terrace run %s --arg 'a=[[1, 2, 3], [4, 5, 6]]' --arg 'b=[[1, 2, 3], [4, 5, 6]]' | FileCheck %s
# CHECK-DAG: columns: 6xi32 = [1, 4, 2, 5, 3, 6]
# CHECK-DAG: strided: 2xi32 = [3, 6]
# RUN: terrace opt %s | FileCheck %s --check-prefix IR
# IR: func.func @loopy_kernel
# IR-SAME: memref<?x3xi32, strided<[1, ?]>>
# IR-SAME: memref<?x3xi32, strided<[8, 2], offset: ?>>
knl = lp.make_kernel(
    "{ [i, k]: 0 <= i < n and 0 <= k < 3n }",
    """
    columns[k] = a[[k]]
    strided[i] = b[[8*i + 4]]
    """,
    [
        lp.GlobalArg("a", np.int32, shape="n, 3", order="F"),
        lp.GlobalArg("b", np.int32, shape="n, 3", strides=(8, 2), offset=lp.auto),
        ...,
    ],
)
