# Later lines use the names that Loopy makes up.
# RUN: terrace run %s --arg 'a=[1, 2, 3]' | FileCheck %s
# CHECK: [1.0, 2.0, 3.0],
# CHECK-NEXT: [2.0, 4.0, 6.0]
import loopy as lp
import numpy as np

knl = lp.make_kernel("{ [i, j]: 0 <= i < 2 and 0 <= j < 3 }", ["term := (i + 1)*a[j]", "out[i, j] = term"])
knl = lp.precompute(knl, "term", "j")
knl = lp.set_temporary_address_space(knl, "term_0", "private")
knl = lp.duplicate_inames(knl, "j", within="id:insn")
knl = lp.buffer_array(knl, "out", "j_0", "0")
knl = lp.add_prefetch(knl, "a[:]")
knl = lp.add_prefetch(knl, "a[:]", within="id:a_fetch_rule")
knl = lp.tag_inames(knl, {iname: "unr" for iname in ["term_j", "j", "j_0", "out_init_1", "out_store_1", "a_dim_0", "a_dim_1"]})
knl = lp.set_instruction_priority(knl, "id:a_fetch_rule_0", 1)
