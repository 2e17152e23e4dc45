# `x = e` binds a new name in TIRx, and changes a variable in TVM 0.27.


# RUN: terrace run %s --entry binds --arg 5 | FileCheck %s --check-prefix BINDS
# BINDS: result_0: i32 = 6
@T.function
def binds(n: T.int32) -> T.int32:
    x = n + 1
    if n > 0:
        x = x * 10
    return x


# RUN: terrace run %s --entry changes --arg 5 | FileCheck %s --check-prefix CHANGES
# CHANGES: result_0: i32 = 60
@T.prim_func
def changes(n: T.int32) -> T.int32:
    x = n + 1
    if n > 0:
        x = x * 10
    return x


# RUN: terrace run %s --entry declares --arg 4 | FileCheck %s --check-prefix DECLARES
# DECLARES: result_0: i32 = 1106
@T.function
def declares(n: T.int32) -> T.int32:
    total: T.int32 = 0
    for i in range(n):
        total += i
    other = T.local_scalar("int32", init=100)
    T.assign(other, other + 1000)
    if T.constexpr(len("ab") > 2):
        total = -1
    return total + other
