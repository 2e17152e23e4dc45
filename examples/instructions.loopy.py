# pipeline:
# view: dependencies

# Instructions are not run in the order that they
# are written, but in any that their dependencies
# allow. One that reads a variable waits for its
# only writer; the last names what it waits for.
# Arguments lists what Loopy has inferred.
import loopy as lp

knl = lp.make_kernel(
    "{ [i, j, k]: 0 <= i, j, k < n }",
    """
    <> mean = sum(i, x[i]) / n  {id=mean}
    <> peak = max(j, x[j])  {id=peak}
    <> room = peak - mean  {id=room}
    y[k] = (x[k] - mean) / room  {id=scale}
    y[0] = 0  {id=clear, dep=scale}
    """,
    assumptions="n >= 1")
