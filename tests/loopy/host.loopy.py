# The code that makes data and checks results is left aside, but the arrays that it passes give their types.
import loopy as lp
import numpy as np
import pyopencl as cl
import pyopencl.clrandom

# RUN: terrace run %s --arg 'a=[1, 2, 3, 4]' 2>&1 | FileCheck %s
# CHECK-DAG: remark: the code that makes data
# CHECK-DAG: out: 4xf32 = [2.0, 4.0, 6.0, 8.0]
# RUN: not terrace run %s --arg 'a=[1, 2, 3]' 2>&1 | FileCheck %s --check-prefix ODD
# ODD: error: {{.*}}the kernel assumes that {{.*}}mod 2
ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx)
x = cl.clrandom.rand(queue, 256, dtype=np.float32)

knl = lp.make_kernel("{ [i]: 0 <= i < n }", "out[i] = 2*a[i]", assumptions="n mod 2 = 0")
knl = lp.set_options(knl, write_code=True)
evt, (out,) = knl(queue, a=x)
assert (out.get() == (2 * x).get()).all()
print(lp.generate_code_v2(knl).device_code())
