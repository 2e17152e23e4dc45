//! The custom calls that have a meaning here.

use terrace_dialects::stablehlo::CustomCallOp;
use terrace_ir::prelude::*;

use super::checks::{Nearness, expect};
use super::lapack;
use super::layout::unchanged;
use super::reduce::dynamic_reduce_window;
use super::rewrite::rewrite_all;

type Lowering = fn(&mut Builder, CustomCallOp) -> Option<Values>;

/// The lowering of a call, if its target is known.
pub fn lowering(ir: &Ir, op: CustomCallOp) -> Option<Lowering> {
    Some(match op.call_target_name(ir) {
        "check.expect_eq" => |b, op| check(b, op, Nearness::Equal),
        "check.expect_almost_eq" => |b, op| check(b, op, Nearness::Within(0.001)),
        "check.expect_close" => |b, op| check(b, op, Nearness::Units(0, 3)),
        "shape_assertion" => shape_assertion,
        "stablehlo.dynamic_reduce_window" => dynamic_reduce_window,
        "stablehlo.dynamic_top_k" => crate::stablehlo::chlo::dynamic_top_k,
        "Sharding" | "annotate_device_placement" => |b, op| unchanged(b, *op),
        // The letter after the prefix only repeats the element type.
        name => match name.strip_prefix("lapack_")?.strip_prefix(['s', 'd', 'c', 'z'])? {
            "potrf_ffi" => lapack::potrf,
            "trsm_ffi" => lapack::trsm,
            "getrf_ffi" => lapack::getrf,
            _ => return None,
        },
    })
}

pub fn custom_call(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    lowering(b, op)?(b, op)
}

fn check(b: &mut Builder, op: CustomCallOp, nearness: Nearness) -> Option<Values> {
    op.results(b).is_empty().then_some(())?;
    expect(b, op.call_target_name(b), op.inputs(b).try_into().ok()?, nearness)
}

/// The message refers to the operands after the condition as `{0}`, `{1}` and so on.
fn shape_assertion(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    let types = op.operand_types(b);
    let is_integer = |ty: &Type| ty.ranked_shape(b) == Some(&[]) && ty.element(b).is_integer(b);
    (types.first()?.element(b) == Type::I1 && types.iter().all(is_integer)).then_some(())?;
    let template = op.attribute(b, "error_message").and_then(|message| message.as_str(b.ctx));
    let (message, shown) = with_two_values(template.unwrap_or("a shape assertion failed"), types.len() - 1);
    rewrite_all(b, *op, |operands| {
        let values: Vec<_> = shown.iter().map(|&position| operands[position + 1].scalar().to(Type::I64)).collect();
        operands[0].scalar().require(&message, &values);
        Vec::new()
    })
}

/// A check reports at most two values, so any later one is written as `?`.
fn with_two_values(template: &str, count: usize) -> (String, Vec<usize>) {
    let mut pieces = template.split('{');
    let (mut message, mut shown) = (pieces.next().unwrap_or_default().to_string(), Vec::new());
    for piece in pieces {
        let reference = piece.split_once('}').and_then(|(number, rest)| Some((number.parse().ok()?, rest)));
        let (mark, rest) = match reference.filter(|&(position, _)| position < count) {
            Some((position, rest)) if shown.len() < 2 => {
                shown.push(position);
                ("{}", rest)
            }
            Some((_, rest)) => ("?", rest),
            None => ("{", piece),
        };
        message.extend([mark, rest]);
    }
    (message, shown)
}
