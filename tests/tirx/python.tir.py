# The Python that is worked out while a script is read.
# RUN: terrace run %s | FileCheck %s
# CHECK: Out: 14xi32 = [5, 3, 1, 4, 2, 2, 4, -4, 1, 1, 8, 12, 100, 14]
import math

from tvm_tirx.script import tirx as T

DIGITS = [3, 1, 4, 5, 2]
TYPE = f"int{4 * 8}"


def ordered(items, step=1):
    return sorted(items)[::step]


VALUES = ordered(DIGITS, step=-2) + ordered(DIGITS)[-2:0:-2] + [round(2.5), round(3.5), *divmod(-7, 2)]
VALUES += [int(all(digit > 0 for digit in DIGITS) and not any([])), pow(2, 3)]
VALUES.append({name: len(name) * 4 for name in "a abc".split()}["abc"])
VALUES.append(int(100 * math.cos(0)))


@T.inline
def fill(Out, first):
    if first < len(VALUES):
        Out[first] = VALUES[first]
        fill(Out, first + 1)


@T.function
def main(Out: T.Tensor((len(VALUES) + 1,), TYPE)):
    T.func_attr({"terrace.outputs": ["Out"]})
    fill(Out, 0)
    Out[len(VALUES)] = Out.shape[0]
