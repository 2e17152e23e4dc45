# pipeline:

# A stencil for a GPU. Each group of four threads
# fetches six values into local memory, waits, and
# works from there. The script opens on the kernel
# that it prints; the later stages are its loops.
import loopy as lp
import numpy as np

knl = lp.make_kernel(
    "{ [i]: 0 <= i < 16 }",
    "y[i] = (x[i] + 2 * x[i + 1] + x[i + 2]) / 4")
knl = lp.add_dtypes(knl, {"x": np.float32})
knl = lp.split_iname(
    knl, "i", 4, outer_tag="g.0", inner_tag="l.0")
knl = lp.add_prefetch(
    knl, "x", ["i_inner"],
    fetch_bounding_box=True, default_tag="l.auto")
print(knl)
