//! Building, printing, saving, drawing and comparing trees.

use terrace_frontends::tirx::operators::{self, Meaning, Operator, Typing};
use terrace_frontends::tirx::passes::{Pass, run_passes};
use terrace_frontends::tirx::tree::{Any, Dtype, Expr, Field, Fields, NameSupply, Stmt, StmtKind, Var, make_node};
use terrace_frontends::tirx::{
    self, Registry, TreeOptions, first_difference, format_tree, prim, print_expr, print_script,
};
use terrace_ir::parse::Source;

use crate::{function, read, samples};

fn tree(body: &str) -> Any {
    read(&function(body)).unwrap().reflect()
}

fn first_statement(body: &str) -> Stmt {
    read(&function(body)).unwrap().functions[0].1.body.items()[0].clone()
}

#[test]
fn every_stage_reads_back_from_its_script_and_its_json() {
    let target = function("T.func_attr({'target': T.target({'kind': 'cuda', 'arch': 'sm_80'}, host='llvm')})");
    for sample in samples().into_iter().chain([target]) {
        let history = tirx::history(Source::new("test.tir.py", &sample), &Registry::standard());
        assert!(history.failure.is_none());
        for module in history.steps.iter().filter_map(|step| step.form.tree()) {
            for text in [print_script(module).text, tirx::save_json(&module.reflect())] {
                let again = read(&text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
                for (name, function) in &module.functions {
                    let other = again.function(name).unwrap_or_else(|| panic!("`{name}` is lost in\n{text}"));
                    if let Some(difference) = first_difference(&function.reflect(), &other.reflect()) {
                        panic!("`{name}` differs {difference} in\n{text}");
                    }
                }
            }
        }
    }
}

#[test]
fn names_and_strings_stay_text_when_printed() {
    let mut module = read(&function("assert n > 0, 'a \"quote\"\\nand a line'")).unwrap();
    let function = &mut module.functions[0].1;
    function.params.extend(["for", "a b): pass", "1st", "T", "n", ""].map(|name| Var::new(name, Dtype::INT32)));
    let again = read(&print_script(&module).text).unwrap();
    assert!(first_difference(&module.reflect(), &again.reflect()).is_none());
}

#[test]
fn equality_is_up_to_renaming_and_gives_a_path() {
    let nest = |names: &str, index: &str| tree(&format!("for {names} in T.grid(4, 4):\n    N[{index}] = 1"));
    assert!(first_difference(&nest("i, j", "i, j"), &nest("j, i", "j, i")).is_none());
    let difference = first_difference(&nest("i, j", "i, j"), &nest("i, j", "i, i")).unwrap();
    assert_eq!(difference.to_string(), "at <root>.body.seq[0].body.seq[0].body.seq[0].indices[1]: j against i");

    let difference = first_difference(&tree("A[0] = 1\nA[1] = 2"), &tree("A[0] = 1\n\nA[1] = 3")).unwrap();
    assert_eq!(difference.to_string(), "at <root>.body.seq[1].value.value: 2.0 against 3.0");
    assert_eq!(difference.locations.map(|loc| loc.position().unwrap().line), [4, 5]);
    assert_eq!(first_difference(&tree("A[0] = 1"), &tree("A[0] = 1\nA[0] = 1")).unwrap().path, "<root>.body.seq[1]");
}

#[test]
fn fields_are_folded_expanded_and_hidden() {
    let store = first_statement("A[n + 1] = A[0] * 2").reflect();
    let draw = |fold: &str, expand: &str, hide: &str| {
        let [fold, expand, hide] = [fold, expand, hide].map(|list| list.split_whitespace().map(String::from).collect());
        format_tree(&store, &TreeOptions { fold, expand, hide, ..TreeOptions::default() }).text
    };
    let usual = "TensorStore(dest=A, indices=[Add(a=n, b=1)])\n└── value: Mul\n    ├── a: TensorLoad(source=A, indices=[0])\n    └── b: FloatImm(value=2.0)\n";
    assert_eq!(draw("", "", ""), usual);
    assert_eq!(
        draw("TensorStore.value", "", "dest indices"),
        "TensorStore(value=Mul(a=TensorLoad(source=A), b=T.float32(2.0)))\n"
    );
    assert_eq!(
        draw("", "TensorStore.indices", "TensorStore.value b"),
        "TensorStore(dest=A)\n└── indices[0]: Add\n    └── a: n\n"
    );

    let options = TreeOptions { hide: vec!["TensorStore.value".into()], ..TreeOptions::default() };
    let plain = tirx::format_tree_with(&store, &options, &|_| None);
    assert_eq!(plain.text, "TensorStore(dest=A, indices=[Add(a=n, b=IntImm(value=1))])\n");
    assert_eq!(plain.origins, [Some(3)]);
}

#[test]
fn a_node_is_made_from_its_key_and_checked() {
    let x = Var::new("x", Dtype::INT32).reflect();
    let add = |b: Expr| make_node("prim.Add", &Fields::from_iter([("a", x.clone()), ("b", b.reflect())]));
    assert_eq!(print_expr(&Expr::restore(&add(prim::index(2)).unwrap()).unwrap()), "x + 2");
    assert!(add(prim::boolean(true)).unwrap_err().message.contains("two values of one type"));
    let unknown = make_node("prim.Plus", &Fields::from_iter([("a", x)]));
    assert_eq!(unknown.unwrap_err().message, "nodes of the type `prim.Plus` are not supported");
}

#[test]
fn types_are_promoted_as_in_tvm() {
    let table = "int8 int32 int32, int32 uint32 uint32, uint8 int16 int16, uint32 int64 int64, bool int8 int8, \
                 int64 float16 float16, float16 float32 float32, float32x4 int32 float32x4";
    for row in table.split(", ") {
        let types: Vec<_> = row.split(' ').map(|name| Dtype::parse(name).unwrap()).collect();
        assert_eq!([prim::promoted(types[0], types[1]), prim::promoted(types[1], types[0])], [types[2]; 2], "{row}");
    }
    let call = prim::call(&operators::EXP, [Var::new("x", Dtype::FLOAT64).expr()]).unwrap();
    assert_eq!(tirx::reinfer_type(&call).unwrap().to_string(), "`float64`");
}

#[test]
fn an_operator_is_registered_with_attributes() {
    static CUBE: Operator = Operator {
        name: "mine.cube",
        arity: Some(1),
        typing: Typing::First,
        is_pure: true,
        meaning: Meaning::Expansion(|args| prim::product(&[args[0].clone(), args[0].clone(), args[0].clone()])),
    };
    let (mut registry, script) = (Registry::standard(), function("A[0] = T.cube(A[1])"));
    assert!(read(&script).is_err());
    registry.register(&CUBE);
    registry.set_attribute(&CUBE, "cost", Any::Int(2));
    assert_eq!(registry.attribute_map("cost").map(|(operator, _)| operator.name).collect::<Vec<_>>(), ["mine.cube"]);
    assert!(registry.attribute(&operators::EXP, "cost").is_none());

    let (module, _) = tirx::read(Source::new("cube.tir.py", &script), &registry).unwrap();
    let (module, _) = tirx::read(Source::new("cube.tir.json", &tirx::save_json(&module.reflect())), &registry).unwrap();
    let ctx = terrace_dialects::context();
    let translation = tirx::translate(&ctx, "cube.tir.py", &module).unwrap();
    let operations = translation.root.postorder(&translation.ir);
    assert_eq!(operations.into_iter().filter(|op| op.name(&translation.ir) == "arith.mulf").count(), 2);
}

#[test]
fn a_pass_rewrites_the_functions_that_need_it() {
    fn is_assertion(stmt: &Stmt) -> bool {
        matches!(stmt.kind(), StmtKind::Assert { .. })
    }
    fn run(stmt: &Stmt) -> terrace_ir::Result<Stmt> {
        if is_assertion(stmt) { Stmt::sequence([]) } else { stmt.map_bodies(&mut run) }
    }
    let pass = Pass { name: "drop-assertions", summary: "Removes every assertion.", is_needed: is_assertion, run };
    let module = read(&function("for i in range(8):\n    assert A[i] > 0\n    A[i] = 0")).unwrap();
    let module = run_passes(&module, &[&pass]).unwrap();
    assert!(first_difference(&module.reflect(), &tree("for i in range(8):\n    A[i] = 0")).is_none());
    assert!(pass.apply(&module).unwrap().is_none());
}

#[test]
fn names_are_given_out_once() {
    let mut names = NameSupply::default();
    names.reserve("x_1");
    assert_eq!(["x", "x", "x_2", "y"].map(|name| names.fresh(name)), ["x", "x_2", "x_2_1", "y"]);
}
