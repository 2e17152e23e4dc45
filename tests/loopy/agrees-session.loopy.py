# A session of the interpreter is read without its prompts and what it printed. What reports on a run is left aside.
# RUN: terrace run %s --arg 'a=[1, 2]' | FileCheck %s
# CHECK: out: 2xf64 = [3.0, 6.0]
>>> knl = lp.make_kernel(
...     "{ [i]: 0 <= i < n }",
...     f"""
...     out[i] = {np.sqrt(9)}*a[i] {{id=scale}}
...     ... nop {{dep=scale}}
...     """)
>>> print(knl)
KERNEL: loopy_kernel
...
>>> with catch_warnings():
...     event, (out,) = knl(queue, a=values_dev)
>>> error = np.linalg.norm(out.get() - 3*values_dev.get())
>>> print(f"{error:g} off")
0 off
>>> if error > 0:
...     raise ValueError(error)
>>> lp.get_op_map(knl, subgroup_size=32)
