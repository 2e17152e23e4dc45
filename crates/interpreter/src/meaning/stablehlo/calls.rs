//! The custom calls that have a meaning here: assertions, hints of placement, and those that JAX makes on a CPU.

use terrace_dialects::func::FuncOp;
use terrace_dialects::sdy;
use terrace_dialects::stablehlo::simplify::dynamism::shape_operands;
use terrace_ir::declare::AttributeClass;

use super::check::{Tolerance, between};
use super::matrix::{cholesky, eliminate, first_on_diagonal, solve};
use super::prelude::*;
use super::random::random_bits;
use super::reduce::top_k;
use super::window::{pad_by, reduce_windows};
use crate::stop::Cause;

meanings! {
    CustomCallOp => |e, op| {
        let name = op.call_target_name(e.ir);
        custom_call(e, op).unwrap_or_else(|| Err(Fault::unsupported(format_args!("the custom call `@{name}`"))))
    },
    sdy::ShardingConstraintOp => |e, op| give(e.take(*op, op.input(e.ir))),
    sdy::ReshardOp => |e, op| give(e.take(*op, op.input(e.ir))),
    sdy::ShardingGroupOp => |_, _| Ok(Data::new()),
}

/// Runs a call, if its target is known and it has the operands and results that the target needs.
fn custom_call(e: &mut Evaluator, op: CustomCallOp) -> Option<Outcome<Data>> {
    let (ir, results) = (e.ir, op.result_types(e.ir));
    op.operand_types(ir).iter().chain(&results).all(|ty| ty.is_tensor(ir) && !ty.is_unranked(ir)).then_some(())?;
    // The sizes of the results follow from the other operands.
    let shapes = shape_operands(ir, op).unwrap_or_default();
    let inputs: Values =
        (0..op.inputs(ir).len()).filter(|at| !shapes.contains(at)).map(|at| op.inputs(ir)[at]).collect();
    Some(match (op.call_target_name(ir), &inputs[..], &results[..]) {
        ("check.expect_eq", [_, _], []) => between(e, &inputs, Tolerance::Absolute(0.0)),
        ("check.expect_almost_eq", [_, _], []) => between(e, &inputs, Tolerance::Absolute(0.001)),
        ("check.expect_close", [_, _], []) => between(e, &inputs, Tolerance::Steps(0..=3)),
        ("shape_assertion", [condition, values @ ..], []) => assert_shape(e, *op, *condition, values),
        ("Sharding" | "annotate_device_placement", &[input], &[ty]) if input.ty(ir) == ty => give(e.take(*op, input)),
        ("stablehlo.dynamic_reduce_window", _, [_]) => {
            let operands: [Value; 7] = inputs[..].try_into().ok()?;
            let function = combiner(e, op, operands[1].ty(ir))?;
            dynamic_reduce_window(e, *op, operands, function)
        }
        ("stablehlo.dynamic_top_k", &[operand, k], [_, _]) => {
            e.element(k).and_then(|k| top_k(e, *op, operand, k.index()))
        }
        ("stablehlo.dynamic_rng_bit_generator", &[state, shape], [_, output]) => {
            let algorithm = RngAlgorithm::get(ir, op.attribute(ir, "rng_algorithm")?)?;
            e.list(shape, output.rank(ir)).and_then(|sizes| random_bits(e, *op, algorithm, state, &sizes))
        }
        _ => lapack(e, op, &inputs)?.and_then(|results| e.results(*op, &results)),
    })
}

/// The message refers to the values as `{0}`, `{1}` and so on.
fn assert_shape(e: &Evaluator, op: Operation, condition: Value, values: &[Value]) -> Outcome<Data> {
    if e.element(condition)?.is_true() {
        return Ok(Data::new());
    }
    let template = op
        .attribute(e.ir, "error_message")
        .and_then(|message| message.as_str(e.ir))
        .unwrap_or("a shape assertion failed");
    let fill =
        |text: String, (index, value): (usize, &Element)| text.replace(&format!("{{{index}}}"), &value.to_string());
    Err(Fault::new(Cause::Assertion, &e.elements(values)?.iter().enumerate().fold(template.into(), fill), &[]))
}

/// The function that stands for the body of a reduction, if it combines two tensors of the type `scalar`.
fn combiner(e: &mut Evaluator, op: CustomCallOp, scalar: Type) -> Option<FuncOp> {
    let name = op.attribute(e.ir, "called_computations")?.as_array(e.ir)?.first()?.as_flat_symbol(e.ir)?;
    let function = e.symbols.lookup(e.ir, *op, name)?.cast::<FuncOp>(e.ir)?;
    (function.signature(e.ir) == (&[scalar; 2], &[scalar]) && !function.is_external(e.ir)).then_some(function)
}

fn dynamic_reduce_window(e: &mut Evaluator, op: Operation, operands: [Value; 7], function: FuncOp) -> Outcome<Data> {
    let [input, initial, sizes, strides, base_dilations, window_dilations, padding] = operands;
    let rank = input.ty(e.ir).rank(e.ir);
    let lists = [sizes, strides, base_dilations, window_dilations].map(|list| e.list(list, rank));
    let lists: Vec<_> = lists.into_iter().collect::<Outcome<_>>()?;
    require(lists.iter().flatten().all(|&number| number > 0), "a window's sizes and steps must be positive", &[])?;
    let window = |at: usize| {
        let [size, stride, base_dilation, window_dilation] = [0, 1, 2, 3].map(|list| lists[list][at]);
        Window { stride, base_dilation, window_dilation, ..Window::of_size(size) }
    };
    let windows = pad_by(e, (0..rank).map(window).collect(), padding)?;
    reduce_windows(e, op, function.body(e.ir), [&[input], &[initial]], &windows)
}

/// Three routines of LAPACK. The letter after the prefix only repeats the element type.
fn lapack(e: &Evaluator, op: CustomCallOp, inputs: &[Value]) -> Option<Outcome<Vec<Tensor>>> {
    let ir = e.ir;
    let routine = op.call_target_name(ir).strip_prefix("lapack_")?.strip_prefix(['s', 'd', 'c', 'z'])?;
    inputs.iter().all(|input| input.ty(ir).rank(ir) >= 2).then_some(())?;
    Some(match (routine, inputs, op.results(ir).len()) {
        ("potrf_ffi", &[matrix], 2) => cholesky(e, *op, matrix, op.letter(ir, "uplo")? == b'L').and_then(|factor| {
            let is_positive = |element: Element| element.float() > 0.0;
            first_on_diagonal(&factor, &|element| !is_positive(element)).map(|failure| vec![factor, failure])
        }),
        ("getrf_ffi", &[matrix], 3) => eliminate(e, *op, matrix).and_then(|[factors, pivots]| {
            first_on_diagonal(&factors, &|pivot| pivot == pivot.kind.zero())
                .map(|failure| vec![factors, pivots, failure])
        }),
        ("trsm_ffi", &[matrix, given], 1) => {
            solve(e, *op, op.system(ir)?, [matrix, given]).map(|solution| vec![solution])
        }
        _ => return None,
    })
}
