# Each group reverses its part through local memory, and then all rotate the whole. What a work item keeps across the
# global barrier survives it.
import loopy as lp

# RUN: terrace run %s --arg 'a=[1, 2, 3, 4, 5, 6, 7, 8]' | FileCheck %s
# CHECK: a: 8xf64 = [5.0, 4.0, 3.0, 2.0, 1.0, 8.0, 7.0, 6.0]
# RUN: terrace stages %s --stage generate | FileCheck %s --check-prefix CODE
# CODE: "blockIdx.x"
# CODE: tile[item] =
# CODE-NEXT: gpu_storage_sync
# CODE-NEXT: kept[group, item] = tile[3 - item]
# CODE-NEXT: "blockIdx.x"
knl = lp.make_kernel(
    "{ [group, item]: 0 <= group < 2 and 0 <= item < 4 }",
    """
    for group, item
        <> tile[item] = a[4*group + item]
        <> kept = tile[3 - item]
        ... gbarrier
        a[(4*group + item + 1) % 8] = kept
    end
    """,
    seq_dependencies=True,
)
knl = lp.tag_inames(knl, "group:g.0, item:l.0")
