# Division, rounding, promotion and conversion, as TVM defines them.
from tvm_tirx.script import tirx as T


# RUN: terrace run %s --entry divide --arg '[7, -7, 7, -7]' --arg '[2, 2, -2, -2]' | FileCheck %s --check-prefix DIVIDE
# DIVIDE: Out: 5x4xi32 =
# DIVIDE-NEXT: [3, -4, -4, 3]
# DIVIDE-NEXT: [1, 1, -1, -1]
# DIVIDE-NEXT: [3, -3, -3, 3]
# DIVIDE-NEXT: [1, -1, 1, -1]
# DIVIDE-NEXT: [4, -3, -2, 5]
# RUN: not terrace run %s --entry divide --arg '[1, 1, 1, 1]' --arg '[1, 0, 1, 1]' 2>&1 | FileCheck %s --check-prefix ZERO
@T.function
def divide(A: T.Tensor((4,), "int32"), B: T.Tensor((4,), "int32"), Out: T.Tensor((5, 4), "int32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    for i in range(4):
        # ZERO: arithmetic.tir.py:[[@LINE+1]]:21: error: {{.*}}zero
        Out[0, i] = A[i] // B[i]
        Out[1, i] = A[i] % B[i]
        Out[2, i] = T.truncdiv(A[i], B[i])
        Out[3, i] = T.truncmod(A[i], B[i])
        Out[4, i] = T.ceildiv(A[i], B[i])


# RUN: terrace run %s --entry rounding --arg '[0.5, 1.5, -2.5, -2.75]' | FileCheck %s --check-prefix ROUND
# ROUND: Out: 5x4xi32 =
# ROUND-NEXT: [0, 2, -2, -3]
# ROUND-NEXT: [0, 1, -3, -3]
# ROUND-NEXT: [1, 2, -2, -2]
# ROUND-NEXT: [0, 1, -2, -2]
# ROUND-NEXT: [0, 1, -2, -2]
@T.function
def rounding(X: T.Tensor((4,), "float32"), Out: T.Tensor((5, 4), "int32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    for i in range(4):
        Out[0, i] = T.int32(T.round(X[i]))
        Out[1, i] = T.int32(T.floor(X[i]))
        Out[2, i] = T.int32(T.ceil(X[i]))
        Out[3, i] = T.int32(T.trunc(X[i]))
        Out[4, i] = T.Cast("int32", X[i])


# RUN: terrace run %s --entry promote --arg -100 --arg 200 --arg 2048 | FileCheck %s --check-prefix PROMOTE
# PROMOTE: Out: 8xf64 = [56.0, -200.0, 100.0, 0.0, 2048.0, 2049.0, -25.0, 4.0]
@T.function
def promote(small: T.int8, byte: T.uint8, half: T.float16, Out: T.Tensor((8,), "float64")):
    T.func_attr({"terrace.outputs": ["Out"]})
    Out[0] = small + small  # wraps in 8 bits
    Out[1] = small * 2  # a bare integer has 32
    Out[2] = small + byte  # the unsigned type wins
    Out[3] = small > byte
    Out[4] = half + 1  # any float wins over any integer
    Out[5] = half + 1.0  # a bare float has 32 bits
    Out[6] = small >> 2
    Out[7] = T.pow(2, T.float32(half) / 1024)
    T.static_assert(T.ceildiv(small, small).dtype == "int8")


# RUN: terrace run %s --entry unordered --arg nan | FileCheck %s --check-prefix NAN
# NAN: Out: 4xf32 = [{{nan|NaN}}, {{nan|NaN}}, 0.0, 0.0]
@T.function
def unordered(x: T.float32, Out: T.Tensor((4,), "float32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    Out[0] = T.max(x, 1.0)
    Out[1] = T.min(1.0, x)
    Out[2] = x != 1.0
    Out[3] = x * 0


# RUN: terrace run %s --entry unordered_before --arg nan | FileCheck %s --check-prefix BEFORE
# BEFORE: Out: 2xf32 = [1.0, {{nan|NaN}}]
@T.prim_func
def unordered_before(x: T.float32, Out: T.Buffer((2,), "float32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    Out[0] = T.max(x, 1.0)
    Out[1] = T.max(1.0, x)


# RUN: terrace run %s --entry fixed_point --arg '[1, -2, 3, 100]' --arg 1001 | FileCheck %s --check-prefix FIXED
# FIXED: Out: 4xi32 = [10019, 501, 2002, -500]
@T.prim_func
def fixed_point(Bytes: T.Buffer((4,), "int8"), x: T.int32, Out: T.Buffer((4,), "int32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    Out[0] = T.dp4a(Bytes.vload([0], "int8x4"), Bytes.vload([0], "int8x4"), 5)
    Out[1] = T.q_multiply_shift(x, 1 << 30, 31, 0)
    Out[2] = T.q_multiply_shift(x, 1 << 30, 31, 2)
    Out[3] = T.q_multiply_shift(-x, 1 << 30, 31, 0)
