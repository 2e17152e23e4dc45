//! Simplifying StableHLO by its canonical patterns, and by some that put one operation in the place of another.
//!
//! ```mlir
//! %more = stablehlo.compare GT, %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
//! %0 = stablehlo.select %more, %x, %y : tensor<4xi1>, tensor<4xi32>
//! %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<4xi32>) -> tensor<1x4xi32>
//! ```
//!
//! becomes
//!
//! ```mlir
//! %0 = stablehlo.maximum %x, %y : tensor<4xi32>
//! %1 = stablehlo.reshape %0 : (tensor<4xi32>) -> tensor<1x4xi32>
//! ```

use terrace_dialects::stablehlo::simplify::dynamism::*;
use terrace_dialects::stablehlo::simplify::succeed;
use terrace_dialects::stablehlo::*;
use terrace_ir::Number;
use terrace_ir::pass::prelude::*;

/// `--stablehlo-aggressive-simplification`.
pub static STABLEHLO_AGGRESSIVE_SIMPLIFICATION: Pass = Pass {
    name: "stablehlo-aggressive-simplification",
    summary: "Canonicalises StableHLO, and replaces operations by simpler ones that do the same.",
    options: &[],
    scope: Scope::Local,
    run: |cx, root| rewrite(cx, root, &simplifications()),
};

/// `--stablehlo-canonicalize-dynamism`.
pub static STABLEHLO_CANONICALIZE_DYNAMISM: Pass = Pass {
    name: "stablehlo-canonicalize-dynamism",
    summary: "Replaces the operations that take sizes as values by their static kin, where the sizes are known.",
    options: &[],
    scope: Scope::Local,
    run: |cx, root| rewrite(cx, root, &static_forms()),
};

fn rewrite(cx: &mut PassContext, root: Operation, patterns: &PatternSet) -> Result {
    cx.apply_greedily(root, patterns, GreedyOptions::default());
    Ok(())
}

fn static_forms() -> PatternSet {
    PatternSet::default()
        .with(DynamicIotaOp::DECLARATION, pattern!(iota_of_known_shape))
        .with(DynamicBroadcastInDimOp::DECLARATION, pattern!(broadcast_to_known_shape))
        .with(DynamicReshapeOp::DECLARATION, pattern!(reshape_to_known_shape))
        .with(DynamicPadOp::DECLARATION, pattern!(pad_by_known_amounts))
        .with(RealDynamicSliceOp::DECLARATION, pattern!(slice_by_known_ranges))
        .with(RealDynamicSliceOp::DECLARATION, pattern!(slice_of_known_sizes))
        .with(DynamicGatherOp::DECLARATION, pattern!(gather_of_known_sizes))
        .with(DynamicConvOp::DECLARATION, pattern!(convolve_with_known_padding))
        .with(CustomCallOp::DECLARATION, pattern!(call_without_known_shapes))
}

fn simplifications() -> PatternSet {
    let mut patterns = PatternSet::default();
    for declaration in DIALECT.declarations() {
        let own = [pattern!(empty_result_as_constant)].into_iter().chain(declaration.canonicalize.iter().copied());
        patterns = own.fold(patterns, |patterns, pattern| patterns.with(declaration, pattern));
    }
    patterns
        .with(BroadcastInDimOp::DECLARATION, pattern!(broadcast_that_repeats_nothing))
        .with(TransposeOp::DECLARATION, pattern!(transpose_as_reshape))
        .with(IotaOp::DECLARATION, pattern!(iota_of_one_dimension))
        .with(SelectOp::DECLARATION, pattern!(select_as_extremum))
        .with(ReduceOp::DECLARATION, pattern!(reduce_nothing))
        .with(SortOp::DECLARATION, pattern!(count_sorted_dimension_from_first))
}

fn known_shape<'c>(ir: &Ir<'c>, value: Value) -> Option<&'c [i64]> {
    value.ty(ir).has_static_shape(ir).then(|| value.ty(ir).shape(ir.ctx))
}

/// A result without elements needs no computing.
fn empty_result_as_constant(b: &mut Builder, op: Operation) -> Option<()> {
    let is_empty = |result: &Value| {
        result.ty(b).element_count(b) == Some(0)
            && !result.is_unused(b)
            && Number::of(b, result.ty(b).element(b)).is_some()
    };
    let result = op.results(b).find(is_empty).filter(|_| !op.has(b, Traits::CONSTANT))?;
    let (nothing, ty) = (b.dense_attribute(result.ty(b), []), result.ty(b));
    let constant = materialize(b, nothing, ty)?;
    b.replace_uses(result, constant);
    Some(())
}

/// Whether moving dimensions, so that they are in the given `order`, leaves the elements in theirs.
fn keeps_order(order: &[i64], is_unit: impl Fn(usize) -> bool) -> bool {
    order.iter().enumerate().filter(|&(at, _)| !is_unit(at)).map(|(_, place)| place).is_sorted()
}

/// A broadcast that keeps the number of elements is a reshape or a transpose.
fn broadcast_that_repeats_nothing(b: &mut Builder, op: BroadcastInDimOp) -> Option<()> {
    let (operand, mapped) = (op.operand(b), op.broadcast_dimensions(b));
    let (from, to) = (known_shape(b, operand)?, known_shape(b, op.result(b))?);
    (operand.ty(b).element_count(b)? == op.result(b).ty(b).element_count(b)? && !to.contains(&0)).then_some(())?;
    let moved = if keeps_order(mapped, |at| from[at] == 1) {
        b.reshape(operand, to)
    } else {
        let mut permutation: Vec<_> = (from.len() == to.len()).then_some(0..to.len() as i64)?.collect();
        permutation.sort_by_key(|&own| mapped[own as usize]);
        b.transpose(operand, &permutation)
    };
    succeed(b, *op, moved)
}

/// A transpose that moves only dimensions of size 1.
fn transpose_as_reshape(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let (operand, to) = (op.operand(b), known_shape(b, op.result(b))?);
    let reshaped = keeps_order(op.permutation(b), |at| to[at] == 1).then(|| b.reshape(operand, to))?;
    succeed(b, *op, reshaped)
}

/// An iota of several dimensions is a broadcast of one of a single dimension, and one of a single element is zero.
fn iota_of_one_dimension(b: &mut Builder, op: IotaOp) -> Option<()> {
    let (ty, along) = (op.result(b).ty(b), op.iota_dimension(b));
    let line = b.tensor_type(&[ty.shape(b)[along as usize]], ty.element(b));
    let simpler = if line.shape(b) == [1] && Number::of(b, ty.element(b)).is_some() {
        b.splat_bits(ty, 0)
    } else {
        let line = (ty.rank(b) > 1).then(|| b.iota(line, 0))?;
        b.broadcast_in_dim(line, ty.shape(b.ctx), &[along])
    };
    succeed(b, *op, simpler)
}

/// Picking the greater or the lesser of two integers. For floats a NaN would make a difference.
fn select_as_extremum(b: &mut Builder, op: SelectOp) -> Option<()> {
    use ComparisonDirection::{Ge, Gt, Le, Lt};
    let (picks, test) = ([op.on_true(b), op.on_false(b)], op.pred(b).defined_by::<CompareOp>(b)?);
    let direction = match [test.lhs(b), test.rhs(b)] {
        _ if !test.is_of_integers(b) => return None,
        compared if compared == picks => test.comparison_direction(b),
        [lhs, rhs] if [rhs, lhs] == picks => test.comparison_direction(b).swapped(),
        _ => return None,
    };
    let extremum = match direction {
        Ge | Gt => b.apply::<MaximumOp>(&picks),
        Le | Lt => b.apply::<MinimumOp>(&picks),
        _ => return None,
    };
    succeed(b, *op, extremum)
}

/// A reduction of no elements gives its initial values. One along no dimensions gives its inputs,
/// since the specification leaves open how often the initial values are used.
fn reduce_nothing(b: &mut Builder, op: ReduceOp) -> Option<()> {
    let (inputs, initial, types) = (Values::from(op.inputs(b)), Values::from(op.init_values(b)), op.result_types(b));
    if op.dimensions(b).is_empty() && b.types_of(&inputs) == types && op.has_no_effects(b) {
        b.replace(op, &inputs);
        return Some(());
    }
    let shape = known_shape(b, op.results(b).get(0)).filter(|_| inputs[0].ty(b).shape(b).contains(&0))?;
    initial.iter().zip(&types).all(|(value, &ty)| b.tensor_type(shape, value.ty(b).element(b)) == ty).then_some(())?;
    let results: Values = initial.iter().map(|&value| b.broadcast_in_dim(value, shape, &[])).collect();
    b.replace(op, &results);
    Some(())
}

fn count_sorted_dimension_from_first(b: &mut Builder, op: SortOp) -> Option<()> {
    let axis = op.axis(b) as i64;
    (op.dimension(b) < 0).then(|| b.set_attribute(op, "dimension", axis))
}
