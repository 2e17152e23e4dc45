# Early exits, calls, assertions and checks of bounds.
from tvm_tirx.script import tirx as T

n = T.dynamic("n", "int32")


@T.inline
def at(A, i):
    return A[i]


@T.ir_module
class Module:
    # RUN: terrace run %s --entry find --arg '[4, -1, 9, 9]' --arg 9 | FileCheck %s --check-prefix FOUND
    # FOUND: result_0: i32 = 2
    # RUN: terrace run %s --entry find --arg '[4, -1, 0, 9]' --arg 9 | FileCheck %s --check-prefix ABSENT
    # RUN: terrace run %s --entry find --arg '[4, -1]' --arg -1 | FileCheck %s --check-prefix ABSENT
    # ABSENT: result_0: i32 = -1
    @T.function
    def find(A: T.Tensor((n,), "int32"), wanted: T.int32) -> T.int32:
        for i in range(n):
            if A[i] < 0:
                continue
            elif A[i] == 0:
                break
            if A[i] == wanted:
                return i
        return -1

    @T.function(private=True)
    def gcd(a: T.int32, b: T.int32) -> T.int32:
        if b == 0:
            return a
        return Module.gcd(b, a % b)

    # RUN: terrace run %s --entry lcm --arg 12 --arg 18 | FileCheck %s --check-prefix LCM
    # LCM: result_0: i32 = 36
    # RUN: not terrace run %s --entry lcm --arg 0 --arg 18 2>&1 | FileCheck %s --check-prefix ASSERT
    @T.function
    def lcm(a: T.int32, b: T.int32) -> T.int32:
        # ASSERT: control.tir.py:[[@LINE+1]]:9: error: ValueError: both must be positive
        assert a > 0 and b > 0, ("ValueError", ["both must be ", "positive"])
        return a * b // Module.gcd(a, b)

    # RUN: terrace run %s --entry run_length --arg '[3, 3, 3]' | FileCheck %s --check-prefix RUN_LENGTH
    # RUN_LENGTH: result_0: i32 = 3
    @T.function
    def run_length(A: T.Tensor((n,), "int32")) -> T.int32:
        length: T.int32 = 0
        while length < n and A[length] == A[0]:
            length += 1
        return length

    # RUN: not terrace run %s --entry past_the_end --arg '[1, 2]' 2>&1 | FileCheck %s --check-prefix BOUNDS
    # BOUNDS: control.tir.py:9:12: error: index 2 is out of bounds for a dimension of size 2
    @T.function
    def past_the_end(A: T.Tensor((n,), "int32")) -> T.int32:
        return at(A, n)
