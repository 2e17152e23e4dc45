//! The custom calls that have a meaning here: assertions, hints, and those that JAX makes on a CPU.

use terrace_dialects::func::FuncOp;

use super::check::{Tolerance, between};
use super::matrix::{cholesky, eliminate, first_on_diagonal, solve};
use super::prelude::*;
use super::window::{pad_by, reduce_windows};
use crate::meaning::views::typed;
use crate::stop::Cause;

meanings! {
    CustomCallOp => |e, op| {
        let (ir, name) = (e.ir, op.call_target_name(e.ir));
        let refusal = || Err(Fault::unsupported(format_args!("the custom call `@{name}`")));
        let is_ranked = |ty: &Type| ty.is_tensor(ir) && !ty.is_unranked(ir);
        if !op.operand_types(ir).iter().chain(&op.result_types(ir)).all(is_ranked) {
            return refusal();
        }
        match (name, op.inputs(ir), op.results(ir).len()) {
            ("check.expect_eq", pair @ [_, _], 0) => between(e, pair, Tolerance::Absolute(0.0)),
            ("check.expect_almost_eq", pair @ [_, _], 0) => between(e, pair, Tolerance::Absolute(0.001)),
            ("check.expect_close", pair @ [_, _], 0) => between(e, pair, Tolerance::Steps(0..=3)),
            ("shape_assertion", [condition, values @ ..], 0) => assert_shape(e, *op, *condition, values),
            ("Sharding" | "annotate_device_placement", &[input], 1) if input.ty(ir).element(ir) == op.result(ir).ty(ir).element(ir) => {
                typed(e, *op, (*e.view(input)?).clone())
            }
            ("stablehlo.dynamic_reduce_window", &[_, _, _, _, _, _, _], 1) => match combiner(e, op) {
                Some(function) => dynamic_reduce_window(e, *op, function),
                None => refusal(),
            },
            _ => lapack(e, op).unwrap_or_else(refusal),
        }
    },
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

/// The function that stands for the body of a reduction, if it combines two of the initial value's type.
fn combiner(e: &mut Evaluator, op: CustomCallOp) -> Option<FuncOp> {
    let name = op.attribute(e.ir, "called_computations")?.as_array(e.ir)?.first()?.as_flat_symbol(e.ir)?;
    let (function, scalar) = (e.symbols.lookup(e.ir, *op, name)?.cast::<FuncOp>(e.ir)?, op.inputs(e.ir)[1].ty(e.ir));
    (function.signature(e.ir) == (&[scalar; 2], &[scalar]) && !function.is_external(e.ir)).then_some(function)
}

fn dynamic_reduce_window(e: &mut Evaluator, op: Operation, function: FuncOp) -> Outcome<Data> {
    let [input, initial, sizes, strides, base_dilations, window_dilations, padding] = op.operand_array(e.ir);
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
fn lapack(e: &Evaluator, op: CustomCallOp) -> Option<Outcome<Data>> {
    let ir = e.ir;
    let routine = op.call_target_name(ir).strip_prefix("lapack_")?.strip_prefix(['s', 'd', 'c', 'z'])?;
    op.inputs(ir).iter().all(|input| input.ty(ir).rank(ir) >= 2).then_some(())?;
    let results = match (routine, op.inputs(ir), op.results(ir).len()) {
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
    };
    Some(results.and_then(|results| e.results(*op, &results)))
}
