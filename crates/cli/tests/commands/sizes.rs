//! Sizes that are inferred, outputs that are allocated, and arguments by name.

use terrace::arrays::{read_npz, write_npz};
use terrace::host::{Array, Element};

use crate::{Folder, floats};

const SLOPES: &str = r#"@T.function
def slopes(n: T.int32, F: T.Tensor((n + 1,), "float32"), Pairs: T.Tensor((2 * n,), "float32"),
           Half: T.Tensor((n // 2,), "float32"), by: T.float32):
    T.func_attr({"terrace.outputs": ["Pairs", "Half"], "terrace.sizes": {"n": 3}})
    for i in range(n):
        Pairs[2 * i] = (F[i + 1] - F[i]) * by
    for i in range(n // 2):
        Half[i] = F[2 * i]
"#;
const SHOWN: &str = "Pairs: 4xf32 = [6.0, 0.0, 10.0, 0.0]\nHalf: 1xf32 = [1.0]\n";

/// Its size is not a parameter, and it has no output.
const COPY: &str = r#"n = T.dynamic("n")
@T.function
def copy(A: T.Tensor((n,), "float32"), B: T.Tensor((n,), "float32")):
    for i in range(n):
        B[i] = A[i]
"#;

/// No shape settles its size.
const HALVES: &str = r#"func.func @halves(%n: index {terrace.name = "n"},
    %a: memref<?xf32> {terrace.name = "a", terrace.shape = affine_map<()[n] -> (n floordiv 2)>})
    -> index attributes {terrace.sizes = {n = 8}} {
  return %n : index
}"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("slopes.tir.py", format!("n = T.dynamic(\"n\")\n{SLOPES}"));
    folder.write("copy.tir.py", COPY);
    folder.write("halves.mlir", HALVES);
    folder
}

#[test]
fn sizes_are_inferred_and_outputs_allocated_however_the_rest_is_given() {
    let folder = folder();
    for arguments in [
        "--arg '[1, 4, 9]' --arg 2",
        "--arg by=2 --arg 'F=[1, 4, 9]' --engine native",
        "--arg by=2 --arg '[1, 4, 9]' --engine interp",
        "--arg arr_1=[1,4,9] --arg n=2 --arg 2 --check-passes",
        "--arg 2 --arg '[1, 4, 9]' --arg '[0, 0, 0, 0]' --arg '[0]' --arg 2",
    ] {
        assert_eq!(folder.succeeds(&format!("run slopes.tir.py {arguments}")), SHOWN, "{arguments}");
    }
    assert_eq!(folder.succeeds("run halves.mlir --arg n=5 --arg '[1, 2]'"), "result_0: i64 = 5\n");
}

#[test]
fn an_archive_may_leave_them_out_and_have_wide_sizes() {
    let (folder, wide) = (folder(), Array::parse("2", Element::I64).unwrap());
    let arrays = [("by", &floats("2")), ("arr_1", &floats("[1, 4, 9]")), ("n", &wide)];
    for count in [2, 3] {
        folder.write("in.npz", write_npz(arrays.into_iter().take(count)).unwrap());
        folder.succeeds("run slopes.tir.py --inputs in.npz --outputs out.npz");
        let outputs: Vec<_> =
            read_npz(&folder.read("out.npz")).unwrap().iter().map(|(key, array)| format!("{key} {array}")).collect();
        assert_eq!(outputs, ["arr_1 [1.0, 4.0, 9.0]", "Pairs [6.0, 0.0, 10.0, 0.0]", "Half [1.0]"]);
    }
}

#[test]
fn generated_inputs_agree_on_their_sizes() {
    let folder = folder();
    let types = |arguments: &str| {
        let shown = folder.succeeds(&format!("run {arguments}"));
        shown.lines().filter_map(|line| Some(line.split_once(" =")?.0)).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(types("slopes.tir.py"), "Pairs: 6xf32, Half: 1xf32");
    assert_eq!(types("slopes.tir.py --arg n=21"), "Pairs: 42xf32, Half: 10xf32");
    assert_eq!(types("copy.tir.py"), "B: 8xf32");
    assert_eq!(types("copy.tir.py --arg n=0"), "B: 0xf32");
    assert!(folder.reports("bench copy.tir.py --arg n=100").contains("generated from seed 0"));
    assert_eq!(folder.reports("run slopes.tir.py --arg '[1]' --arg 2"), "");
}

#[test]
fn a_link_holds_named_arguments() {
    let folder = folder();
    for arguments in ["--arg by=2 --arg 'F=[1, 4, 9]'", "--arg '[1, 4, 9]' --arg 2"] {
        let link = folder.succeeds(&format!("share slopes.tir.py {arguments}"));
        assert_eq!(folder.succeeds(&format!("run '{}'", link.trim())), SHOWN);
    }
    folder.fails("share slopes.tir.py --arg G=1", 1, "has no argument `G`");
}

#[test]
fn arguments_that_disagree_or_are_missing_are_refused() {
    let folder = folder();
    for (arguments, message) in [
        (
            "copy.tir.py --arg [1] --arg [1,2]",
            "axis 0 of `B` must be 1 long, not 2, since the shape of `A` makes `n` 1",
        ),
        ("copy.tir.py --arg [1] --arg [1] --arg n=2", "axis 0 of `A` must be 2 long, not 1, since `n` is 2"),
        ("copy.tir.py --arg A=[1]", "there is no array `B`"),
        ("copy.tir.py --arg A=[1] --arg arr_0=[1]", "`A` of `@copy` is given twice"),
        ("copy.tir.py --arg C=[1]", "`@copy` has no argument `C`: it takes `A`, `B`"),
        ("copy.tir.py --arg n=-1", "axis 0 of `A` would be -1 long, since `n` is -1"),
        ("copy.tir.py --arg n=1000000000000", "`A` would be larger than the limit"),
        ("copy.tir.py --arg n=1.5", "in the argument `n`, `1.5` is not a value of type i64"),
        ("slopes.tir.py --arg [1]", "give them all, or only `F`, `by`, or give them by name"),
        ("slopes.tir.py --arg F=[1,2] --arg by=1 --arg Half=[1]", "axis 0 of `Half` must be 0 long, not 1"),
        ("slopes.tir.py --arg F=[] --arg by=1", "axis 0 of `Pairs` would be -2 long"),
        ("halves.mlir --arg a=[1,2]", "`n` must be given, since the shapes of the other arguments do not settle it"),
    ] {
        folder.fails(&format!("run {arguments}"), 1, message);
    }
}

#[test]
fn the_loader_infers_and_allocates_too() {
    let folder = folder();
    folder.succeeds("build slopes.tir.py -o slopes.mjs");
    folder.succeeds("build halves.mlir -o halves.mjs");
    let types = String::from_utf8(folder.read("slopes.d.mts")).unwrap();
    assert!(types.contains("(arg0: number | undefined, arg1: Tensor<Float32Array>, "), "{types}");
    assert!(types.contains(r#"{ "n"?: number; "F": Tensor<Float32Array>; "Pairs"?: "#), "{types}");
    folder.write(
        "main.mjs",
        r#"const { slopes } = await (await import("./slopes.mjs")).load();
        const { halves } = await (await import("./halves.mjs")).load();
        const floats = (...numbers) => ({ shape: [numbers.length], data: Float32Array.from(numbers) });
        const [F, Half] = [floats(1, 4, 9), floats(0)];
        for (const call of [
          () => slopes({ F, by: 2 }),
          () => slopes(undefined, F, undefined, Half, 1).then(([, half]) => [Half, half]),
          () => slopes({ F, by: 2, n: 3 }),
          () => slopes({ F, by: 2, Half: floats() }),
          () => slopes({ F: floats(), by: 2 }),
          () => slopes({ F, scale: 2 }),
          () => slopes({ F }),
          () => halves({ a: F }),
          () => halves(7n, F),
        ]) {
          console.log(await call().then((all) => all.map((own) => own.data ?? own).join(" "), (error) => error.message));
        }"#,
    );
    let expected = "6,0,10,0 1\n1 1\n\
        axis 0 of F must be 4 long, not 3\n\
        axis 0 of Half must be 1 long, not 0\n\
        Pairs would have the shape [-2]\n\
        slopes has no argument scale\n\
        by must be a number that fits in f32\n\
        n must be given, since the other arguments do not settle it\n\
        7\n";
    assert_eq!(folder.run("node", "main.mjs"), (0, expected.into(), String::new()));
}
