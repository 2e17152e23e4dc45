//! Python scripts: telling their language, their stages, the tools for trees, and testing them.

use crate::Folder;

const DOUBLE: &str = r#"@T.function
def double(A: T.Tensor((2,), "float32")):
    for i in range(2):
        A[i] = T.max(A[i] * 2, T.min_value("float32"))
"#;
const DOUBLED: &str = "A: 2xf32 = [2.0, 4.0]\n";

const BLOCKS: &str = r#"@T.prim_func
def double(A: T.Buffer((2,), "float32")):
    for i in T.unroll(2):
        with T.block("double"):
            vi = T.axis.spatial(2, i)
            A[vi] = A[vi] * 2
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("double.tir.py", DOUBLE);
    folder.write("blocks.tir.py", BLOCKS);
    folder
}

#[test]
fn the_language_comes_from_the_flag_the_name_or_the_content() {
    let folder = folder();
    let indented: String = DOUBLE.lines().map(|line| format!("  {line}\r\n")).collect();
    folder.write("pasted.txt", format!("\u{FEFF}  # Doubles.\r\n{indented}"));
    folder.write("plain.py", format!("#size=2\n{DOUBLE}"));
    folder.write("misnamed.mlir", DOUBLE);
    folder.succeeds("tirx json double.tir.py -o saved");
    for file in ["double.tir.py", "blocks.tir.py", "pasted.txt", "plain.py", "saved", "misnamed.mlir --from tirx"] {
        assert_eq!(folder.succeeds(&format!("run {file} --arg '[1, 2]'")), DOUBLED, "{file}");
    }
    assert!(folder.succeeds("opt misnamed.mlir --from tirx").contains("func.func @double"));
    folder.fails("run misnamed.mlir", 1, "misnamed.mlir:1:1: error");
    folder.fails("run scale.mlir --from tirx", 1, "scale.mlir:1:");
}

#[test]
fn remarks_go_to_standard_error_once() {
    let folder = folder();
    folder.write("rounds.tir.py", DOUBLE.replacen("float32", "int32", 1));
    for command in ["opt", "run --check-passes", "bench", "test", "build -o kernel.wasm", "stages", "tirx tree"] {
        let errors = folder.reports(&format!("{command} rounds.tir.py"));
        assert_eq!(errors.matches("rounds.tir.py:4:").count(), 1, "{command}: {errors}");
    }
    assert_eq!(folder.succeeds("run rounds.tir.py --arg '[1, 2]'"), "A: 2xi32 = [2, 4]\n");
}

#[test]
fn stages_are_listed_and_printed() {
    let folder = folder();
    let list = folder.succeeds("stages blocks.tir.py");
    let names: Vec<_> = list.lines().filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(names, ["tree", "lower-blocks", "unroll-loops"]);
    let unrolled = folder.succeeds("stages blocks.tir.py --stage unroll-loops");
    assert!(unrolled.contains("A[1] = A[1] * T.float32(2.0)") && !unrolled.contains("for "), "{unrolled}");
    assert_eq!(folder.succeeds("stages blocks.tir.py --stage 2"), unrolled);
    let all = folder.succeeds("stages blocks.tir.py --all");
    assert!(all.starts_with("# Stage 0: tree\n") && all.contains(&format!("# Stage 2: unroll-loops\n{unrolled}")));
    folder.fails(
        "stages blocks.tir.py --stage 3",
        1,
        "no stage `3`: its stages are `tree`, `lower-blocks`, `unroll-loops`",
    );
    folder.fails("stages scale.mlir", 1, "this is MLIR, not a TVM or Loopy script");
    folder.write("typo.tir.py", DOUBLE.replace("T.max", "T.mux"));
    folder.fails("stages typo.tir.py --stage tree", 1, "typo.tir.py:4:");
}

#[test]
fn a_script_and_json_read_back_as_the_same_tree() {
    let folder = folder();
    for tool in ["script", "json"] {
        assert_eq!(folder.reports(&format!("tirx {tool} double.tir.py -o copy")), "");
        assert_eq!(folder.succeeds("tirx equal double.tir.py copy"), "equal\n");
        assert!(folder.reports(&format!("tirx {tool} blocks.tir.py -o copy")).contains("they are lowered"));
        assert_eq!(folder.succeeds("run copy --arg '[1, 2]'"), DOUBLED);
        folder.fails("tirx equal blocks.tir.py copy", 1, "the trees differ");
        folder.succeeds(&format!("tirx {tool} blocks.tir.py --stage tree -o copy"));
        assert_eq!(folder.succeeds("tirx equal blocks.tir.py copy"), "equal\n");
    }
}

#[test]
fn a_difference_has_a_path_and_a_line_on_each_side() {
    let folder = folder();
    folder.write("renamed.tir.py", DOUBLE.replace('A', "Data").replace("[i]", "[k]").replace(" i ", " k "));
    assert_eq!(folder.succeeds("tirx equal double.tir.py renamed.tir.py"), "equal\n");
    folder.write("triple.tir.py", format!("\n{}", DOUBLE.replace("* 2", "* 3")));
    for part in
        ["at <root>.body.seq[0].body.seq[0].value.a.b.value\n", "double.tir.py:4:", "triple.tir.py:5:", "has 3.0"]
    {
        folder.fails("tirx equal double.tir.py triple.tir.py", 1, part);
    }
}

#[test]
fn fields_of_a_tree_fold_expand_and_hide() {
    let folder = folder();
    let tree = |flags: &str| folder.succeeds(&format!("tirx tree double.tir.py {flags}"));
    assert!(tree("").contains("TensorStore(dest=A, indices=[i])") && tree("").contains("value: Max"));
    assert!(tree("--fold TensorStore.value").contains("value=Max("));
    assert!(tree("--expand dest,indices").contains("── dest: A"));
    assert!(!tree("--hide For.body").contains("TensorStore"));
    assert!(!tree("--max-depth 2").contains("TensorStore"));
}

#[test]
fn test_takes_scripts_and_their_json() {
    let folder = folder();
    let checked = |expected: &str| {
        let run =
            "# RUN: terrace run %s --arg '[1, 2]' | FileCheck %s\n# RUN: terrace tirx equal %s %S/double.tir.json";
        folder.write("tests/checked.tir.py", format!("{run}\n# CHECK: {expected}\n{DOUBLE}"));
    };
    std::fs::create_dir(folder.0.path().join("tests")).unwrap();
    folder.succeeds("tirx json double.tir.py -o tests/double.tir.json");
    folder.write("tests/generator.py", "not a test");
    checked(DOUBLED);
    assert_eq!(folder.succeeds("test tests"), "2 passed, 0 failed\n");
    checked("[3.0, 6.0]");
    folder.fails("test tests", 1, "checked.tir.py:3");

    folder.write("small.tir.py", format!("{DOUBLE}    assert A[0] < 4, \"too large\"\n"));
    folder.succeeds("test small.tir.py --arg '[1, 2]'");
    folder.fails("test small.tir.py --arg 'A=[2, 1]'", 1, "too large");
}
