//! What pictures show: orders, arrows and edges; and that any program gives a picture or a reason.

use std::path::Path;

use terrace_dialects::func::FuncOp;
use terrace_interpreter::Options;
use terrace_ir::parse::{Source, parse_module};
use terrace_ir::pass::{PassManager, Pipeline};
use terrace_ir::prelude::*;
use terrace_passes::{REGISTRY, interface};
use terrace_pictures::{Call, Form, Instruction, Kind, Picture, Role, Stage, draw, draw_instructions, subjects};

const STENCIL: &str = "func.func @f(%a: memref<6x6xf32>) {
  affine.for %i = 1 to 5 { affine.for %j = 1 to 5 {
    %up = affine.load %a[%i - 1, %j] : memref<6x6xf32>
    %right = affine.load %a[%i, %j + 1] : memref<6x6xf32>
    %sum = arith.addf %up, %right : f32
    affine.store %sum, %a[%i, %j] : memref<6x6xf32>
  } }
  return
}";

const TWO_LOOPS: &str = "func.func @f(%x: memref<16xf32>, %y: memref<16xf32>) {
  %squares = memref.alloc() : memref<16xf32>
  affine.for %i = 0 to 16 {
    %0 = affine.load %x[%i] : memref<16xf32>
    %1 = arith.mulf %0, %0 : f32
    affine.store %1, %squares[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %0 = affine.load %squares[%i] : memref<16xf32>
    affine.store %0, %y[%i] : memref<16xf32>
  }
  return
}";

const SUM: &str = "func.func @f(%x: f32) -> f32 {
  %total = affine.for %i = 0 to 1000000000 iter_args(%sum = %x) -> f32 {
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  return %total : f32
}";

/// The pictures of the first few subjects of `shown`, whose last function is the one that runs.
fn draw_all(kind: Kind, source: &Ir, shown: &Ir, root: Operation, steps: u64) -> Vec<Result<Picture>> {
    let entry = |ir: &Ir| {
        let function = *root.find_all::<FuncOp>(ir).last()?;
        let signature = interface::signature(ir, function, &mut Default::default()).ok()?;
        Some((function, signature.generate(1).ok()?, signature))
    };
    let entries = [entry(source), entry(shown)];
    let [first, second] = entries.each_ref().map(|entry| {
        entry.as_ref().map(|(function, inputs, signature)| Call { function: *function, signature, inputs })
    });
    let options = Options { steps: Some(steps), ..Options::BROWSER };
    let picture = |subject| {
        draw(
            kind,
            Stage { ir: source, root, call: first, aliases: None },
            Stage { ir: shown, root, call: second, aliases: None },
            options,
            subject,
        )
    };
    (0..subjects(kind, shown, root).len()).rev().take(3).rev().map(picture).collect()
}

fn picture(kind: Kind, text: &str, pipeline: &str) -> Result<Picture> {
    let ctx = terrace_dialects::context();
    let (source, root) = parse_module(&ctx, Source::new("picture.mlir", text)).unwrap();
    let mut shown = source.clone();
    PassManager::default().run(&mut shown, root, &Pipeline::parse(pipeline, &REGISTRY).unwrap()).unwrap();
    draw_all(kind, &source, &shown, root, 10_000).remove(0)
}

/// The number on each point, row by row.
fn order(picture: &Picture) -> Vec<usize> {
    let numbers = picture.shapes.iter().filter_map(|shape| match &shape.form {
        Form::Text { x, y, text, .. } if shape.role == Role::Number => {
            Some((*y as u32, *x as u32, text.parse().unwrap()))
        }
        _ => None,
    });
    numbers.collect::<std::collections::BTreeSet<_>>().into_iter().map(|(_, _, number)| number).collect()
}

fn hints(picture: &Picture, role: Role) -> Vec<&str> {
    picture.shapes.iter().filter(|shape| shape.role == role).map(|shape| shape.hint.as_deref().unwrap_or("")).collect()
}

fn texts(picture: &Picture, role: Role) -> Vec<&str> {
    let shapes = picture.shapes.iter().filter(|shape| shape.role == role);
    shapes.filter_map(|shape| if let Form::Text { text, .. } = &shape.form { Some(&text[..]) } else { None }).collect()
}

#[test]
fn tiling_changes_the_order_even_once_no_loop_is_left() {
    for lowering in ["cse", "lower-affine,convert-scf-to-cf"] {
        let tiled = picture(Kind::Iterations, STENCIL, &format!("affine-loop-tile{{tile-size=2}},{lowering}")).unwrap();
        assert_eq!(order(&tiled), [1, 2, 5, 6, 3, 4, 7, 8, 9, 10, 13, 14, 11, 12, 15, 16]);
    }
}

#[test]
fn interchange_goes_down_the_columns() {
    let ctx = terrace_dialects::context();
    let parse = |text: &str| parse_module(&ctx, Source::new("picture.mlir", text)).unwrap();
    let swapped = STENCIL.replace("for %i = 1 to 5 { affine.for %j", "for %j = 1 to 5 { affine.for %i");
    let ((source, root), (shown, _)) = (parse(STENCIL), parse(&swapped));
    let picture = draw_all(Kind::Iterations, &source, &shown, root, 10_000).remove(0).unwrap();
    assert_eq!(order(&picture), [1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15, 4, 8, 12, 16]);
}

#[test]
fn a_stencil_has_an_arrow_for_each_neighbour() {
    let picture = picture(Kind::Iterations, STENCIL, "cse").unwrap();
    let (flow, anti) = (hints(&picture, Role::Flow), hints(&picture, Role::Anti));
    // The legend has one more of each.
    assert_eq!((flow.len(), anti.len(), hints(&picture, Role::Output).len()), (13, 13, 0));
    assert!(flow[0].ends_with("from %arg1 = 1, %arg2 = 1 to %arg1 = 2, %arg2 = 1"), "{}", flow[0]);
    assert!(anti[0].ends_with("from %arg1 = 1, %arg2 = 1 to %arg1 = 1, %arg2 = 2"), "{}", anti[0]);
}

#[test]
fn fusion_interleaves_two_rows_though_a_store_is_gone() {
    let fused = picture(Kind::Iterations, TWO_LOOPS, "affine-loop-fusion,affine-scalrep").unwrap();
    assert_eq!(order(&fused), (1..=32).step_by(2).chain((2..=32).step_by(2)).collect::<Vec<_>>());
}

#[test]
fn lanes_share_a_capsule_and_unrolled_trips_a_frame() {
    let vectors = picture(Kind::Iterations, TWO_LOOPS, "affine-super-vectorize{virtual-vector-size=4}").unwrap();
    assert_eq!(order(&vectors), (0..32).map(|point| point / 4 + 1).collect::<Vec<_>>());
    assert_eq!(hints(&vectors, Role::Capsule).len(), 8);
    let unrolled = picture(Kind::Iterations, STENCIL, "affine-loop-unroll{unroll-factor=2}").unwrap();
    assert_eq!((hints(&unrolled, Role::Region).len(), hints(&unrolled, Role::Capsule).len()), (8, 0));
}

#[test]
fn a_long_loop_shows_its_start() {
    let picture = picture(Kind::Iterations, SUM, "cse").unwrap();
    assert_eq!((order(&picture).len(), hints(&picture, Role::Flow).len()), (24, 24));
    assert!(picture.caption.contains("Only a corner") && picture.caption.contains("more than 10000 steps"));
}

#[test]
fn a_loop_has_one_back_edge_before_and_after_lowering() {
    for (pipeline, labels) in [("cse", ["next", "done"]), ("lower-affine,convert-scf-to-cf", ["true", "false"])] {
        let picture = picture(Kind::ControlFlow, SUM, pipeline).unwrap();
        assert_eq!((hints(&picture, Role::Edge).len(), hints(&picture, Role::BackEdge).len()), (3, 1));
        assert_eq!(texts(&picture, Role::Label), labels);
    }
}

#[test]
fn a_carried_value_flows_round_and_out() {
    let picture = picture(Kind::Dataflow, SUM, "cse").unwrap();
    assert_eq!(hints(&picture, Role::BackEdge), ["%1: f32"]);
    assert_eq!(hints(&picture, Role::Edge), ["", "%arg0: f32", "%arg2: f32", "%arg0: f32", "%1: f32", "%0: f32"]);
}

#[test]
fn a_counter_goes_by_the_name_in_its_location() {
    let named = "func.func @f(%a: memref<4xindex>) {
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %4 = arith.constant 4 : index
      \"scf.for\"(%0, %4, %1) ({ ^body(%i: index loc(\"row\")):
        memref.store %i, %a[%i] : memref<4xindex>
        scf.yield
      }) : (index, index, index) -> ()
      return
    }";
    let picture = picture(Kind::Iterations, named, "cse").unwrap();
    assert_eq!((texts(&picture, Role::Heading)[0], texts(&picture, Role::Label)[0]), ("for row", "row →"));
}

#[test]
fn an_instruction_is_below_those_that_it_waits_for() {
    let drawn = |graph: &[&[usize]]| {
        let instruction = |(own, id): (&&[usize], u32)| Instruction {
            id: id.to_string(),
            text: "x = 0".into(),
            operation: Some(id),
            dependencies: own.to_vec(),
        };
        draw_instructions(&graph.iter().zip(0..).map(instruction).collect::<Vec<_>>()).unwrap()
    };
    let top = |shape: &terrace_pictures::Shape| if let Form::Rectangle { y, .. } = shape.form { Some(y) } else { None };
    let diamond = drawn(&[&[1, 2], &[3], &[3], &[]]);
    let tops: Vec<_> = diamond.shapes.iter().filter_map(top).collect();
    assert!(tops[3] < tops[1] && tops[1] == tops[2] && tops[2] < tops[0], "{tops:?}");
    assert_eq!((hints(&diamond, Role::Edge).len(), hints(&diamond, Role::BackEdge).len()), (4, 0));

    let cycles = drawn(&[&[1], &[0], &[2]]);
    assert_eq!((hints(&cycles, Role::Edge).len(), hints(&cycles, Role::BackEdge).len()), (1, 2));
}

#[test]
fn refusals_say_why() {
    let refusal = |kind, text: &str| picture(kind, text, "symbol-dce").unwrap_err().message;
    let prints = "affine.for %i = 0 to 2 { vector.print %i : index }\n".repeat(400);
    for kind in [Kind::ControlFlow, Kind::Dataflow] {
        assert_eq!(refusal(kind, &format!("func.func @f() {{ {prints} return }}")), "@f is too large to draw");
    }
    assert_eq!(refusal(Kind::Iterations, "func.func @f() { return }"), "no loop runs here");
    assert!(refusal(Kind::Iterations, "func.func @f(%x: i256) { return }").contains("cannot be run"));
}

fn visit(path: &Path, action: &mut dyn FnMut(&str)) {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| visit(&entry.unwrap().path(), action)),
        Err(_) => std::fs::read_to_string(path).iter().flat_map(|text| text.split("// -----")).for_each(action),
    }
}

#[test]
fn every_test_and_example_is_drawn_within_its_bounds() {
    let (ctx, mut drawn) = (terrace_dialects::context(), 0);
    let mut check = |text: &str| {
        let Ok((ir, root)) = parse_module(&ctx, Source::new("any.mlir", text)) else { return };
        if terrace_ir::verify(&ir, root).is_err() {
            return;
        }
        let kinds = [Kind::ControlFlow, Kind::Dataflow, Kind::Iterations];
        for picture in kinds.into_iter().flat_map(|kind| draw_all(kind, &ir, &ir.clone(), root, 1000)).flatten() {
            drawn += 1;
            for shape in &picture.shapes {
                let is_sound = match shape.form {
                    Form::Rectangle { x, y, .. } | Form::Circle { x, y, .. } | Form::Text { x, y, .. } => {
                        (0.0..picture.width).contains(&x) && (0.0..picture.height).contains(&y)
                    }
                    Form::Path { ref data, .. } => !data.contains("NaN"),
                };
                assert!(is_sound, "{shape:?} in {}", picture.title);
            }
        }
    };
    for folder in ["../../tests", "../../examples"] {
        visit(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut check);
    }
    assert!(drawn > 500, "only {drawn} were drawn");
}
