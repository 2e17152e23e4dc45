# Types and literals that are not those of NumPy.
# RUN: terrace run %s --arg 'k=[-7]' --arg 's=[3]' | FileCheck %s
# CHECK: absolute: 1xu32 = [7]
# CHECK: difference: 1xi32 = [-6]
# CHECK: halved: 1xi32 = [-6]
# CHECK: imaginary: 1xcomplex128
# CHECK: negated: 1xi32 = [-3]
# CHECK: pi: 1xf32 = [3.1415927]
# CHECK: scaled: 1xi32 = [-14]
# CHECK: tenth: 1xf32
# CHECK: wide: 1xi64 = [-7]
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    "{ [i]: 0 <= i < 1 }",
    """
    absolute[i] = abs(k[i])
    difference[i] = s[i] - s[i]*s[i]
    halved[i] = k[i]/2*2
    imaginary[i] = 1j*1.5f
    negated[i] = -s[i]
    pi[i] = M_PI_F
    scaled[i] = 2.5*k[i]
    tenth[i] = step
    <int> copy = k[i]
    wide[i] = copy
    """,
)
knl = lp.add_dtypes(knl, {"s": np.int8, "k, halved, scaled": np.int32})
knl = lp.fix_parameters(knl, step=np.float32(0.1), absent=1)
