# Views, pointers and vectors.
from tvm_tirx.script import tirx as T


# RUN: terrace run %s --entry shapes --arg '[0, 1, 2, 3, 4, 5, 6, 7]' | FileCheck %s --check-prefix SHAPES
# SHAPES: Out: 7xi32 = [6, 6, 5, 3, 3, 5, 1]
@T.function
def shapes(A: T.Tensor((8,), "int32"), Out: T.Tensor((7,), "int32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    Grid = A.view(2, 4)
    Out[0] = Grid.permute(1, 0)[2, 1]
    Out[1] = Grid.sub[0:2, 2][1]
    Out[2] = A.rearrange("(a b) -> (b a)", a=2)[3]
    Out[3] = A.view(2, 4, layout=T.TileLayout(T.S[(2, 4):(1, 2)]))[1, 1]
    Out[4] = A.view("uint8")[12]
    Later = T.decl_tensor(T.handle_add_byte_offset(A.ptr_to([2]), 8), ty_args=[T.Tensor((2,), "int32")])
    Out[5] = Later[1]
    Out[6] = not T.isnullptr(A.data)


# RUN: terrace run %s --entry offsets --arg '[0, 1, 2, 3, 4, 5, 6, 7]' | FileCheck %s --check-prefix OFFSETS
# OFFSETS: Out: 4xi32 = [5, 4, 6, 7]
@T.prim_func
def offsets(A: T.Buffer((8,), "int32"), Out: T.Buffer((4,), "int32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    Column = T.decl_buffer((2,), "int32", data=A.data, elem_offset=1, layout=T.TileLayout(T.S[2:4]))
    Tail = T.decl_buffer((2,), "int32", data=A.access_ptr("r", offset=3))
    T.buffer_store(Out, Column[1], [0])
    Out[1] = Tail[1]
    Out.vstore([2], A.vload([6], "int32x2"))


# RUN: terrace run %s --entry lanes --arg '[1, 2, 3, 4, 5, 6]' | FileCheck %s --check-prefix LANES
# LANES: A: 6xi32 = [1, 2, 3, 4, 50, 60]
# LANES: Out: 8xi32 = [5, 6, 0, 0, 6, 1, 5, 6]
@T.function
def lanes(A: T.Tensor((6,), "int32"), Out: T.Tensor((8,), "int32")):
    T.func_attr({"terrace.outputs": ["Out"]})
    last = T.Ramp(4, 1, 4)
    tail = T.masked_load(A, last, last < 6)
    Out[0:4] = tail
    Out[4:6] = T.Shuffle([A[T.Ramp(0, 1, 2)], tail], [3, 0])
    Out[6:8] = T.vector_low(tail)
    T.masked_store(A, tail * 10, last, last < 6)


# RUN: not terrace run %s --entry too_long 2>&1 | FileCheck %s --check-prefix LONG
@T.function
def too_long(A: T.Tensor((4,), "int32")):
    # LONG: views.tir.py:[[@LINE+1]]:{{.*}} error: this view is out of the bounds of the memory that it is declared on
    Later = T.decl_tensor(A.ptr_to([2]), ty_args=[T.Tensor((3,), "int32")])
    Later[0] = 1
