//! Arguments, shapes, types, inames and dependencies that a script leaves open.

use terrace_frontends::tirx::tree::Dtype;
use terrace_frontends::{Form, History, loopy};
use terrace_ir::parse::Source;

use crate::{history, kernel};

fn step<'h>(history: &'h History, name: &str) -> &'h loopy::Kernel {
    assert_eq!(history.failure, None);
    let Form::Kernel(program) = &history.steps.iter().find(|step| step.name == name).unwrap().form else { panic!() };
    program.entry()
}

/// Some columns of each row of the table of a prepared kernel's arguments.
fn table(history: &History, columns: [usize; 2]) -> String {
    let rows =
        step(history, "preprocess").argument_table().into_iter().skip(1).filter(|row| !row[1].contains("temporary"));
    rows.map(|row| format!("{}: {}", row[columns[0]], row[columns[1]])).collect::<Vec<_>>().join("; ")
}

#[test]
fn arguments_are_sorted_after_those_that_are_declared() {
    let script =
        kernel("[i]: 0 <= i < n", "out[i] = scale*a[i] + z[i] {dep=*}\nz[i] = 0 {dep=insn}\ncount = 1", "['z', ...]");
    assert_eq!(
        table(&history(&script), [0, 1]),
        "z: input and output; a: input; count: output; n: value; out: output; scale: value"
    );
}

#[test]
fn a_shape_is_one_more_than_the_greatest_subscript() {
    let instructions =
        "out[i, j] = a[i + 2] + a[i] + b[2*i] + c[i + j] + d[i // 2] + e[i % 4] + f[key[i]] + g[i] + g[j]";
    let expected = "a: n + 2; b: 2*n - 1; c: n + 2; d: (n + 1) // 2; e: 4; f: ?; g: ?; key: n; n: ; out: n, 3";
    assert_eq!(table(&history(&kernel("[i, j]: 0 <= i < n and 0 <= j < 3", instructions, "")), [0, 3]), expected);
}

#[test]
fn types_are_promoted_as_numpy_does_but_for_int32_and_literals() {
    let cases = [
        ("int8", "uint8", "x + y", "int16"),
        ("int32", "float32", "x*y", "float32"),
        ("int64", "float32", "x*y", "float64"),
        ("int32", "int32", "x/y", "float64"),
        ("int8", "int8", "x + 1", "int32"),
        ("float32", "float32", "0.5*x", "float32"),
        ("float32", "float32", "0.1*x", "float64"),
        ("float32", "float32", "0.1f*x", "float32"),
        ("float64", "complex64", "x*y", "complex128"),
        ("complex64", "int32", "abs(x)", "float32"),
        ("int32", "int32", "sqrt(x)", "float32"),
        ("float32", "int64", "x < y", "bool"),
    ];
    for (x, y, value, expected) in cases {
        let declared = format!("[lp.ValueArg('x', '{x}'), lp.ValueArg('y', '{y}'), ...]");
        let history = history(&kernel(":", &format!("out = {value}"), &declared));
        assert_eq!(table(&history, [0, 2]), format!("x: {x}; y: {y}; out: {expected}"), "{value}");
    }
}

#[test]
fn open_types_come_from_the_inputs_or_are_assumed_with_a_remark() {
    let script = kernel("[i]: 0 <= i < n", "<> at = key[i] + 1\nout[i] = a[at]", "");
    let assumed = history(&script);
    assert_eq!(table(&assumed, [0, 2]), "a: float64; key: int32; n: int32; out: float64");
    assert!(assumed.remarks[0].message.ends_with("so `a` is float64, `key` is int32"), "{:?}", assumed.remarks);

    let types = vec![("arr_0".into(), Dtype::FLOAT32), ("key".into(), Dtype::INT64)];
    let given = loopy::history(Source::new("test.loopy.py", &script), &loopy::Options { types });
    assert_eq!(table(&given, [0, 2]), "a: float32; key: int64; n: int32; out: float32");
    assert_eq!(given.remarks, []);
}

#[test]
fn a_reader_depends_on_a_single_writer_and_is_within_its_inames() {
    let instructions =
        "<> t = a[i] {id=load}\nb[0] = t {id=use}\nc[i] = t {id=free, dep=*load}\nd[i] = 1 {id=last, dep=**e}";
    let history = history(&kernel("[i]: 0 <= i < n", instructions, ""));
    let graph = step(&history, "make_kernel").dependency_graph();
    let edges: Vec<_> = graph.iter().map(|node| (&*node.id, node.line.unwrap(), &node.dependencies[..])).collect();
    assert_eq!(edges, [("load", 2, &[][..]), ("use", 3, &[0]), ("free", 4, &[0]), ("last", 5, &[2, 1])]);
    assert_eq!(history.steps[0].form.listing().text.matches("for i\n").count(), 1);
}

#[test]
fn the_steps_are_those_that_lead_to_the_kernel_and_a_print_chooses_one() {
    let start = kernel("[i]: 0 <= i < n", "out[i] = 1", "") + "other = lp.split_iname(knl, 'i', 2)\n";
    let script = start + "knl = lp.split_iname(knl, 'i', 4)\nprint(knl)\nknl = lp.tag_inames(knl, 'i_inner:unr')\n";
    let printed = history(&script);
    let steps: Vec<_> = printed.steps.iter().map(|step| (&*step.name, step.line)).collect();
    let expected = [("make_kernel", Some(1)), ("split_iname", Some(5)), ("tag_inames", Some(7)), ("preprocess", None)];
    assert_eq!((&steps[..4], printed.shown), (&expected[..], Some(1)));
    let generated = history(&(script + "print(lp.generate_code_v2(knl).device_code())"));
    assert_eq!(generated.steps[generated.shown.unwrap()].name, "generate");
}

#[test]
fn a_literal_that_loses_its_fraction_gets_a_warning() {
    let remarks =
        |value: &str| history(&kernel("[i]: 0 <= i < n", &format!("<int32> t = {value}\nout[i] = t"), "")).remarks;
    assert!(remarks("2.5*i")[0].message.starts_with("as in Loopy, 2.5 counts as 2 here, since `t` is int32"));
    assert_eq!(["2.5d*i", "floor(2.5*i)", "2.0*i"].map(|value| remarks(value).len()), [0; 3]);
}

#[test]
fn a_number_of_numpy_keeps_its_type() {
    let script = kernel(":", "out = k*x", "[lp.ValueArg('x', 'float32'), ...]");
    let fixed = |value: &str| table(&history(&format!("{script}knl = lp.fix_parameters(knl, k={value})")), [0, 2]);
    assert_eq!(["2.0", "np.float64(2)"].map(fixed), ["x: float32; out: float32", "x: float32; out: float64"]);
    let written = history("half = np.float32(0.5)\nknl = lp.make_kernel('{ : }', f'out = {half} + 1/{2*half}')");
    assert_eq!(step(&written, "make_kernel").dependency_graph()[0].text, "out = 0.5 + 1/(2*0.5f)");
}
