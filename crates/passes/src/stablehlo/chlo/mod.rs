//! `chlo-legalize-to-stablehlo`: spells out the operations of CHLO.
//!
//! ```mlir
//! %0 = chlo.atan %x : tensor<4xf32> -> tensor<4xf32>   =>   %one = stablehlo.constant dense<1.0> : tensor<4xf32>
//!                                                           %0 = stablehlo.atan2 %x, %one : tensor<4xf32>
//! ```

mod raise;

use terrace_dialects::chlo::{self, Broadcasts};
use terrace_dialects::stablehlo::builder::*;
use terrace_dialects::stablehlo::{ComparisonDirection, ComparisonType, CustomCallOp, RealDynamicSliceOp};
use terrace_ir::Number;
use terrace_ir::declare::classes::Enumeration;
use terrace_ir::pass::prelude::*;

use self::raise::raise;
use super::scalar::chlo_formulas;
use crate::conversion::{Replacement, legalize, replacements};

/// The pass.
pub static CHLO_LEGALIZE_TO_STABLEHLO: Pass = Pass {
    name: "chlo-legalize-to-stablehlo",
    summary: "Writes CHLO's functions, implicit broadcasts, constants and `top_k` in StableHLO.",
    options: &[PassOption::flag(
        "keep-functions",
        "Leave the elementwise functions and a short `top_k`, of each of which `stablehlo-legalize-to-linalg` makes a single loop.",
    )],
    scope: Scope::Local,
    run,
};

const REPLACEMENTS: &[Replacement] = replacements! {
    chlo::ConstantOp => constant,
    chlo::ConstantLikeOp => constant_like,
    chlo::TopKOp => top_k,
};

/// A `top_k` of more elements is quicker as a sort.
const MAX_INSERTED: i64 = 64;

const FUNCTIONS: &[Replacement] = chlo_formulas!(raise);

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let broadcasting = chlo::DIALECT.declarations().filter(|own| own.name.starts_with("chlo.broadcast_"));
    let mut table: Vec<_> = broadcasting.map(|own| -> Replacement { (own, broadcast_operands) }).collect();
    table.extend(REPLACEMENTS.iter().chain(if pass.flag("keep-functions") { &[] } else { FUNCTIONS }));
    let keeps = pass.flag("keep-functions");
    let is_short =
        |ir: &Ir, op: chlo::TopKOp| op.k(ir) <= MAX_INSERTED && op.operand(ir).ty(ir).element(ir).width(ir).is_some();
    legalize(pass, root, &table, &|ir, op| keeps && op.cast(ir).is_some_and(|op| is_short(ir, op)))
}

fn constant(b: &mut Builder, op: chlo::ConstantOp) -> Option<Values> {
    Some(smallvec![b.constant(op.value(b))])
}

fn constant_like(b: &mut Builder, op: chlo::ConstantLikeOp) -> Option<Values> {
    let (like, element) = (op.operand(b), op.result(b).ty(b).element(b));
    Some(smallvec![spread_like(b, op.value(b), element, like)?])
}

/// A tensor with the shape of `like`, whose every element is a number or a pair of them.
fn spread_like(b: &mut Builder, number: Attribute, element: Type, like: Value) -> Option<Value> {
    let parts = number.as_array(b).or(number.parameters(b, "complex.number").and_then(|all| all.get(..2)));
    let parts = parts.unwrap_or(std::slice::from_ref(&number));
    let parts: Vec<_> = parts.iter().map(|part| part.splat_bits(b)).collect::<Option<_>>()?;
    (parts.len() == Number::of(b, element)?.parts).then_some(())?;
    let is_static = like.ty(b).has_static_shape(b);
    let ty = b.tensor_type(if is_static { like.ty(b).shape(b) } else { &[] }, element);
    let constant = b.constant(b.dense_attribute(ty, parts));
    Some(if is_static { constant } else { b.broadcast_like(constant, like, &[]) })
}

fn broadcast_operands(b: &mut Builder, op: Operation) -> Option<Values> {
    let (&Broadcasts(plain), ty) = (op.interface(b)?, op.result(b).ty(b));
    let places = |&operand: &Value| (operand, chlo::broadcast_dimensions(b, op, operand));
    let (operands, shape): (Vec<_>, _) = (op.operands(b).iter().map(places).collect(), ty.shape(b.ctx));
    let is_static = ty.has_static_shape(b) && op.operand_types(b).iter().all(|ty| ty.has_static_shape(b));
    let sizes = (!is_static).then(|| common_sizes(b, shape, &operands));
    let mut state = OperationState::new(b.ctx.operation(plain), b.location);
    for (operand, places) in operands {
        state.add_operands(&[match sizes {
            Some(sizes) => b.dynamic_broadcast_in_dim(operand, sizes, shape, &places),
            None if operand.ty(b).shape(b) == shape => operand,
            None => b.broadcast_in_dim(operand, shape, &places),
        }]);
    }
    if let Some(op) = op.cast::<chlo::BroadcastCompareOp>(b) {
        state.set(b, "comparison_direction", ComparisonDirection::from_code(op.comparison_direction(b).code())?);
        let reading = op.compare_type(b).and_then(|own| ComparisonType::from_code(own.code()));
        reading.into_iter().for_each(|reading| state.set(b, "compare_type", reading));
    }
    state.result_types = smallvec![ty];
    Some(b.insert(&state).results(b).collect())
}

/// The list of sizes to which some tensors are broadcast. Each comes with the places of its dimensions.
fn common_sizes(b: &mut Builder, shape: &[i64], tensors: &[(Value, Vec<i64>)]) -> Value {
    let size = |(&declared, place): (&i64, i64)| {
        let mut size = b.integer(Type::I32, if declared == DYNAMIC { 1 } else { declared });
        for (tensor, places) in tensors.iter().filter(|_| declared == DYNAMIC) {
            if let Some(dimension) = places.iter().position(|&own| own == place) {
                let (own, is_open) =
                    (b.dimension_size(*tensor, dimension), b.compare_with(ComparisonDirection::Eq, size, 1.0));
                size = b.select(is_open, own, size);
            }
        }
        size
    };
    let sizes: Values = shape.iter().zip(0..).map(size).collect();
    b.size_list(&sizes)
}

/// Sorts the elements together with their positions, and keeps the first of each.
fn top_k(b: &mut Builder, op: chlo::TopKOp) -> Option<Values> {
    let (k, count) = (op.k(b), b.integer(Type::I32, op.k(b)));
    greatest(b, *op, op.operand(b), (Some(k), count))
}

/// The custom call that JAX makes of `top_k` when `k` or a size is symbolic.
pub(super) fn dynamic_top_k(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    let (&[operand, k], &[values, indices]) = (op.inputs(b), &op.result_types(b)[..]) else { return None };
    let rank = operand.ty(b).ranked_shape(b)?.len();
    let is_sound = k.ty(b).ranked_shape(b) == Some(&[])
        && [k.ty(b), indices].iter().all(|ty| ty.element(b).is_integer(b))
        && values.element(b) == operand.ty(b).element(b)
        && [values, indices].iter().all(|ty| ty.ranked_shape(b).is_some_and(|shape| shape.len() == rank));
    let count = is_sound.then(|| b.convert(k, Type::I32))?;
    greatest(b, *op, operand, (None, count))
}

/// The results of `op`: the greatest elements of each row, and their indices. The count is a value, and perhaps known.
fn greatest(b: &mut Builder, op: Operation, operand: Value, count: (Option<i64>, Value)) -> Option<Values> {
    let types = op.result_types(b);
    let (last, is_float) = (operand.ty(b).rank(b).checked_sub(1)?, operand.ty(b).element(b).is_float(b));
    let inputs = [operand, b.iota_like(operand, types[1].element(b), last as i64)];
    let comparator = b.comparator(&inputs, |b, first, second| match is_float {
        true => b.compare_as(ComparisonDirection::Gt, ComparisonType::TotalOrder, first[0], second[0]),
        false => b.compare(ComparisonDirection::Gt, first[0], second[0]),
    });
    let sorted = b.sort(&inputs, last as i64, true, comparator);
    Some(sorted.into_iter().zip(types).map(|(whole, ty)| leading(b, whole, count, ty)).collect())
}

/// The first `count` elements of each row, as a tensor of type `ty`.
fn leading(b: &mut Builder, whole: Value, (known, count): (Option<i64>, Value), ty: Type) -> Value {
    let rank = ty.rank(b);
    if let Some(known) = known.filter(|_| ty.has_static_shape(b) && whole.ty(b).has_static_shape(b)) {
        return b.slice_along(whole, rank - 1, 0, known);
    }
    let mut limits: Values = (0..rank - 1).map(|dimension| b.dimension_size(whole, dimension)).collect();
    limits.push(count);
    let (limits, [starts, strides]) =
        (b.size_list(&limits), [0, 1].map(|each| b.integers(Type::I32, &vec![each; rank])));
    RealDynamicSliceOp::build(b, whole, starts, limits, strides).returning(&[ty]).value()
}
