# A kernel is called on rows and on columns, in two types, and takes its size as an argument.
import loopy as lp
import numpy as np

# RUN: terrace run %s --arg 'a=[[1, 2], [3, 4]]' --arg 'b=[[1, 2], [3, 4]]' | FileCheck %s
# CHECK-DAG: rows: 2xi32 = [21, 43]
# CHECK-DAG: columns: 2xf32 = [31.0, 42.0]
# RUN: terrace opt %s | FileCheck %s --check-prefix IR
# IR-DAG: call @digits_int32_int32_int32
# IR-DAG: call @digits_float32_float32_int32
digits = lp.make_function(
    "{ [k]: 0 <= k < count }",
    "number = sum(k, values[k] * 10**k)",
    "number, values, count",
    name="digits",
)
knl = lp.make_kernel(
    "{ [i, j]: 0 <= i, j < n }",
    """
    rows[i] = digits([j]: a[i, j], n)
    columns[i] = digits(b[:, i], n)
    """,
    [lp.GlobalArg("a", np.int32, shape="n, n"), lp.GlobalArg("b", np.float32, shape="n, n"), ...],
)
knl = lp.merge([knl, digits])
