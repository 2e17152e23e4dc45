//! Bad input gets a message that says where it is, and what is supported.

use crate::{function, lower};

/// Each case is a text, and the start of its error.
fn check(cases: &[(&str, &str)], script: impl Fn(&str) -> String) {
    let ctx = terrace_dialects::context();
    let wrong = cases.iter().filter_map(|(text, wanted)| match lower(&ctx, &script(text)) {
        Err(message) if message.starts_with(wanted) => None,
        outcome => Some(format!("{text}\n  gives {outcome:?}\n")),
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn python_outside_the_subset() {
    let cases = [
        ("A[0] = (1", "4:1: this is not Python"),
        (
            "try:\n    pass\nexcept E:\n    pass",
            "3:5: this Python is not supported in a function: there are assignments",
        ),
        ("A[0] = (x := 1)", "3:13: this Python is not supported: Terrace reads literals"),
        ("A[0] = A[1] ** 2", "3:12: `**` is not supported on expressions: write `T.pow(x, y)`"),
        ("A[0] = max(A[1], 0)", "3:12: Python's `max` does not take expressions: write `T.max`"),
        ("for i in [1, 2]:\n    pass", "3:5: expected `range`, `T.serial`, `T.parallel`"),
        ("for i in range(4, 0, -1):\n    pass", "3:14: a loop counts upwards"),
        ("while T.constexpr(True):\n    pass", "3:5: `T.constexpr` is supported in `if`, but not in `while`"),
        ("for i in range(2):\n    x = i\nA[0] = x", "5:12: `x` is not defined here"),
        ("A[0] = [1, 2][::0]", "3:12: the step of a slice cannot be zero"),
        ("A[0] = sorted([1, 'a'])", "3:12: only numbers, or only strings, can be sorted"),
    ];
    check(&cases, function);
}

#[test]
fn unknown_functions() {
    let cases = [
        ("A[0] = T.expp(A[0])", "3:12: `T.expp` is not supported: there are the functions of `prim`"),
        ("T.call_extern('system', 'ls', ty='int32')", "3:5: `T.call_extern` is not supported"),
        ("A[0] = T.gpu_warp_shuffle(0, A[0], 1, 32, 32)", "3:12: `T.gpu_warp_shuffle` is not supported"),
        ("A.fill(0)", "3:5: the method `fill` of a tensor is not supported: there are `view`"),
        ("A[0] = T.exp(A[0], A[1])", "3:12: `T.exp` takes 1 argument, not 2"),
        ("A[0] = T.exp(A[0], fast=True)", "3:12: the argument `fast` of `T.exp` is not supported"),
        (
            "B = T.alloc_local((2,), 'int3')",
            "3:9: in the argument `dtype`: the type `int3` is not supported: there are",
        ),
    ];
    check(&cases, function);
}

#[test]
fn ill_typed_programs() {
    let cases = [
        ("N[0, 0] = n / 2", "3:15: `/` on integers could round either way"),
        ("A[0] = A[1] // 2", "3:12: `//` takes integers, not `float32`"),
        ("A[0] = T.sqrt(n)", "3:12: `T.sqrt` takes floats, not `int32`"),
        ("A[0] = N[1]", "3:12: `N` has 2 dimensions, but is given 1 index"),
        ("A[0] = A[0.5]", "3:12: a subscript takes integers, not `float32`"),
        ("if n:\n    pass", "3:8: a condition takes one Boolean, not `int32`"),
        ("A[0] = A[T.Ramp(0, 1, 4)]", "3:5: `float32x4` cannot be stored where `float32` is wanted"),
        ("N[0, 0] = T.int8(300)", "3:15: 300 is not a value of `int8`"),
        ("N[0, 0] = n // 0", "3:15: division by zero"),
        ("N[0, 0] = n << 32", "3:15: `int32` can only be shifted by 0 to 31 bits"),
        ("B = A.view(3, 3)", "3:9: this shape does not hold as many elements as the tensor"),
        ("B = A.rearrange('(a b) -> a c', a=2)", "3:9: this must name each of the 2 dimensions once"),
        ("T.masked_store(A, 1.0, T.Ramp(0, 1, 4), True)", "3:5: a masked access takes a tensor of scalars"),
        ("T.static_assert(1 > 2, 'too small')", "3:5: this assertion fails: too small"),
    ];
    check(&cases, function);
}

#[test]
fn statements_out_of_place() {
    let reduce = "T.gpu_thread_allreduce(T.Lambda([T.int32, T.int32], lambda a, b: a + b), 0, n, True, N[0, 0], n)";
    let cases = [
        ("break", "3:5: `break` and `continue` belong inside a loop"),
        ("for i in T.parallel(4):\n    break", "3:5: a parallel loop cannot be left by `break` or `return`"),
        ("T.where(n > 0)\nT.where(n > 0)", "3:5: this belongs directly inside `with T.sblock(…):`"),
        ("m = T.dynamic('m')\nN[0, 0] = m", "4:5: `m` has no value here"),
        ("T.tvm_thread_allreduce(1, n, True, N[0, 0], n)", "3:5: this belongs under `T.attr(T.comm_reducer"),
        (reduce, "3:5: a reduction across threads must be inside a launch"),
    ];
    check(&cases, function);
}

#[test]
fn files_that_hold_no_kernel() {
    let cases = [
        ("", "1:1: this script defines no function with `@T.function` or `@T.prim_func`"),
        ("import os\nos.remove('x')", "2:1: `os.remove` is not supported"),
        ("sch = tvm.tir.Schedule(None)", "1:7: `tvm.tir.Schedule` is not supported"),
        ("@T.jit\ndef f():\n    pass", "1:1: `@T.jit` is not supported here: there are `@T.function`"),
        ("@T.function\ndef f(A):\n    pass", "2:7: this parameter needs a type"),
        ("{\"nodes\": [}", "1:12: this is not JSON"),
        ("{}", "1:1: this JSON has no `nodes`"),
        (r#"{"nodes": [], "metadata": {"tvm_version": "0.27.0"}}"#, "1:1: this JSON is from version 0.27.0 of TVM"),
        (
            r#"{"nodes": [{"type": "ffi.Array", "data": [0]}], "metadata": {"tvm_version": "0.1.0a4"}}"#,
            "1:1: in node 0, a `ffi.Array`: `0` is not the position of an earlier node",
        ),
    ];
    check(&cases, str::to_string);
}
