//! `lower-affine`: turns affine loops, conditions and accesses into `scf`, `memref` and `arith`.
//!
//! ```mlir
//! affine.for %i = 0 to 8 {                   scf.for %i = %c0 to %c8 step %c1 {
//!   %0 = affine.load %m[%i * 2]         =>     %twice = arith.muli %i, %c2 overflow<nsw> : index
//! }                                            %0 = memref.load %m[%twice]
//!                                            }
//! ```

use terrace_dialects::affine::*;
use terrace_dialects::arith::{self, ArithBuilder, IntegerPredicate, Overflow};
use terrace_dialects::{memref, scf, vector};
use terrace_ir::affine::Operator;
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::fold;

use crate::conversion::{Replacement, replace_all, replacements};
use crate::restructure::digits;

/// The pass.
pub static LOWER_AFFINE: Pass = Pass {
    name: "lower-affine",
    summary: "Turns the affine dialect into scf, memref and arith.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        fold_first(pass, root);
        replace_all(pass, root, REPLACEMENTS)
    },
};

/// Folds each operation before those that it uses, as upstream's conversion in effect does. An
/// access or a division by zero is left to stop the run.
fn fold_first(ir: &mut Ir, root: Operation) {
    let may_fold = |op: &Operation| {
        op.name(ir).starts_with("affine.")
            && (op.is_pure(ir) || op.is::<DelinearizeIndexOp>(ir) || !op.regions(ir).is_empty())
    };
    for op in root.preorder(ir).filter(may_fold).collect::<Vec<_>>().into_iter().rev() {
        let b = &mut Builder::rewriting(ir, op);
        if let Some(values) = std::iter::from_fn(|| fold(b, op)).find(|values| !values.is_empty()) {
            b.replace(op, &values);
        }
    }
}

const REPLACEMENTS: &[Replacement] = replacements! {
    ApplyOp => |b, op| Some(expand(b, op.map(b), &op.inputs(b).into())),
    MinOp => |b, op| Some(smallvec![least(b, op.map(b), &op.inputs(b).into())]),
    MaxOp => |b, op| Some(smallvec![greatest(b, op.map(b), &op.inputs(b).into())]),
    LoadOp => |b, op| {
        let indices = expand(b, op.map(b), &op.indices(b).into());
        Some(smallvec![memref::LoadOp::build(b, op.memref(b), &indices).value()])
    },
    StoreOp => |b, op| {
        let indices = expand(b, op.map(b), &op.indices(b).into());
        Some(memref::StoreOp::build(b, op.value(b), op.memref(b), &indices).finish().results(b).collect())
    },
    VectorLoadOp => |b, op| {
        let (indices, types) = (expand(b, op.map(b), &op.indices(b).into()), op.result_types(b));
        Some(smallvec![vector::LoadOp::build(b, op.memref(b), &indices).returning(&types).value()])
    },
    VectorStoreOp => |b, op| {
        let indices = expand(b, op.map(b), &op.indices(b).into());
        Some(vector::StoreOp::build(b, op.value(b), op.memref(b), &indices).finish().results(b).collect())
    },
    PrefetchOp => |b, op| {
        let (indices, hints) = (expand(b, op.map(b), &op.indices(b).into()), op.attributes(b));
        let draft = memref::PrefetchOp::build(b, op.memref(b), &indices);
        hints.into_iter().filter(|&(name, _)| name != "map").fold(draft, |draft, (name, value)| draft.with(name, value)).finish();
        Some(Values::new())
    },
    ForOp => for_loop,
    IfOp => branch,
    ParallelOp => parallel,
    DelinearizeIndexOp => digits::delinearize,
    LinearizeIndexOp => digits::linearize,
    DmaStartOp => |b, op| {
        let (places, sizes) = op.places_and_sizes(b);
        let (sizes, places) = (Values::from(sizes), places.map(Place::from));
        let [source, target, tag] = places.map(|place| place.operands(b));
        memref::DmaStartOp::build(b, &[&source, &target, &sizes[..1], &tag, &sizes[1..]].concat()).finish();
        Some(Values::new())
    },
    DmaWaitOp => |b, op| {
        let (tag, size) = op.tag_and_size(b);
        let tag = Place::from(tag).operands(b);
        memref::DmaWaitOp::build(b, tag[0], &tag[1..], size).finish();
        Some(Values::new())
    },
};

/// One end of a DMA, apart from the IR that is about to change.
struct Place(Value, AppliedMap);

impl From<DmaPlace<'_>> for Place {
    fn from(place: DmaPlace) -> Self {
        Self(place.memref, AppliedMap::new(place.map, place.indices))
    }
}

impl Place {
    /// The buffer, and then its indices.
    fn operands(self, b: &mut Builder) -> Vec<Value> {
        [self.0].into_iter().chain(expand(b, &self.1.map, &self.1.operands)).collect()
    }
}

pub(super) fn expand(b: &mut Builder, map: &AffineMap, inputs: &Values) -> Values {
    map.results.iter().map(|expr| value_of(b, expr, inputs, map.dims)).collect()
}

fn least(b: &mut Builder, map: &AffineMap, inputs: &Values) -> Value {
    expand(b, map, inputs)
        .into_iter()
        .reduce(|lhs, rhs| arith::MinSIOp::build(b, lhs, rhs).value())
        .expect("a bound has a result")
}

fn greatest(b: &mut Builder, map: &AffineMap, inputs: &Values) -> Value {
    expand(b, map, inputs)
        .into_iter()
        .reduce(|lhs, rhs| arith::MaxSIOp::build(b, lhs, rhs).value())
        .expect("a bound has a result")
}

fn value_of(b: &mut Builder, expr: &AffineExpr, inputs: &[Value], dims: usize) -> Value {
    match expr {
        &AffineExpr::Dim(position) => inputs[position as usize],
        &AffineExpr::Symbol(position) => inputs[dims + position as usize],
        &AffineExpr::Constant(value) => b.index(value),
        AffineExpr::Binary(operator, operands) => {
            let [lhs, rhs] = operands.each_ref().map(|operand| value_of(b, operand, inputs, dims));
            apply(b, *operator, lhs, rhs)
        }
    }
}

/// The divisor is positive. Nothing is folded, so that the result reads as upstream's does.
fn apply(b: &mut Builder, operator: Operator, lhs: Value, rhs: Value) -> Value {
    let compare =
        |b: &mut Builder, predicate, lhs, rhs| arith::CmpIOp::build(b, lhs, rhs).with("predicate", predicate).value();
    let subtract = |b: &mut Builder, lhs, rhs| arith::SubIOp::build(b, lhs, rhs).value();
    match operator {
        Operator::Add => arith::AddIOp::build(b, lhs, rhs).value(),
        Operator::Mul => arith::MulIOp::build(b, lhs, rhs).with("overflowFlags", Overflow::SIGNED).value(),
        Operator::Mod => {
            let (remainder, zero) = (arith::RemSIOp::build(b, lhs, rhs).value(), b.index(0));
            let (is_negative, raised) =
                (compare(b, IntegerPredicate::Slt, remainder, zero), apply(b, Operator::Add, remainder, rhs));
            arith::SelectOp::build(b, is_negative, raised, remainder).value()
        }
        Operator::FloorDiv => {
            let (zero, minus_one) = (b.index(0), b.index(-1));
            let (is_negative, mirrored) = (compare(b, IntegerPredicate::Slt, lhs, zero), subtract(b, minus_one, lhs));
            let dividend = arith::SelectOp::build(b, is_negative, mirrored, lhs).value();
            let quotient = arith::DivSIOp::build(b, dividend, rhs).value();
            let restored = subtract(b, minus_one, quotient);
            arith::SelectOp::build(b, is_negative, restored, quotient).value()
        }
        Operator::CeilDiv => {
            let (zero, one) = (b.index(0), b.index(1));
            let (is_not_positive, negated, lowered) =
                (compare(b, IntegerPredicate::Sle, lhs, zero), subtract(b, zero, lhs), subtract(b, lhs, one));
            let dividend = arith::SelectOp::build(b, is_not_positive, negated, lowered).value();
            // The negation of the smallest integer is right only if it is read as unsigned.
            let quotient = arith::DivUIOp::build(b, dividend, rhs).value();
            let (restored, raised) = (subtract(b, zero, quotient), apply(b, Operator::Add, quotient, one));
            arith::SelectOp::build(b, is_not_positive, restored, raised).value()
        }
    }
}

/// Ends the region's block, if it has one, with what `build` makes of the values that it yielded.
fn end_with(b: &mut Builder, region: Region, build: impl FnOnce(&mut Builder, &[Value])) {
    if let Some(end) = region.entry(b).and_then(|block| block.terminator(b)) {
        let values = Values::from(end.operands(b));
        build(&mut Builder::rewriting(b, end), &values);
        b.erase(end);
    }
}

fn end_with_yield(b: &mut Builder, region: Region) -> Region {
    end_with(b, region, |b, values| _ = scf::YieldOp::build(b, values).finish());
    region
}

fn for_loop(b: &mut Builder, op: ForOp) -> Option<Values> {
    let lower = greatest(b, op.lower_bound_map(b), &op.lower_bound_operands(b).into());
    let upper = least(b, op.upper_bound_map(b), &op.upper_bound_operands(b).into());
    let (step, initial, types, body) =
        (b.index(op.step(b)), Values::from(op.initial(b)), op.result_types(b), end_with_yield(b, op.region(b)));
    Some(
        scf::ForOp::build(b, lower, upper, step, &initial)
            .returning(&types)
            .region_from(body)
            .finish()
            .results(b)
            .collect(),
    )
}

fn branch(b: &mut Builder, op: IfOp) -> Option<Values> {
    let (set, inputs, zero, mut all) = (op.condition(b), Values::from(op.inputs(b)), b.index(0), None);
    for constraint in &set.constraints {
        let value = value_of(b, &constraint.expr, &inputs, set.dims);
        let predicate = if constraint.is_equality { IntegerPredicate::Eq } else { IntegerPredicate::Sge };
        let holds = arith::CmpIOp::build(b, value, zero).with("predicate", predicate).value();
        all = Some(all.map_or(holds, |all| arith::AndIOp::build(b, all, holds).value()));
    }
    let (condition, types) = (all.unwrap_or_else(|| b.integer(Type::I1, 1)), op.result_types(b));
    let [then, otherwise] = [op.then_region(b), op.else_region(b)].map(|region| end_with_yield(b, region));
    Some(
        scf::IfOp::build(b, condition)
            .returning(&types)
            .region_from(then)
            .region_from(otherwise)
            .finish()
            .results(b)
            .collect(),
    )
}

fn parallel(b: &mut Builder, op: ParallelOp) -> Option<Values> {
    let ((lower_maps, lower_inputs), (upper_maps, upper_inputs)) = (op.lower_bounds(b), op.upper_bounds(b));
    let (kinds, types, body) = (op.reductions(b), op.result_types(b), op.region(b));
    if lower_maps.is_empty() {
        // `scf.parallel` needs a loop. The one run of the body is all that each reduction combines.
        let (block, point) = (op.body(b), b.point);
        return Some(b.inline_body(block, point, &[]));
    }
    // `arith` cannot combine integers that have a signedness.
    let identity = |(kind, &ty): (&arith::AtomicKind, &Type)| {
        kind.identity(b, ty).filter(|_| !ty.is_integer(b) || ty.is_signless_integer(b))
    };
    let identities: Vec<_> = kinds.iter().zip(&types).map(identity).collect::<Option<_>>()?;
    let bounds = |(lower, upper)| (greatest(b, lower, &lower_inputs), least(b, upper, &upper_inputs));
    let (lower, upper): (Values, Values) = lower_maps.iter().zip(&upper_maps).map(bounds).unzip();
    let steps: Values = op.steps(b).into_iter().map(|step| b.index(step)).collect();
    let initial: Values = identities.into_iter().zip(&types).map(|(bits, &ty)| b.splat(ty, bits)).collect();
    end_with(b, body, |b, values| {
        let reductions = kinds.iter().zip(&types).fold(scf::ReduceOp::build(b, values), |draft, (kind, &ty)| {
            draft.region(&[ty, ty], |b, pair| {
                let combined = kind.build(b, pair[0], pair[1]);
                scf::ReduceReturnOp::build(b, combined).finish();
            })
        });
        reductions.finish();
    });
    Some(
        scf::ParallelOp::build(b, &lower, &upper, &steps, &initial)
            .returning(&types)
            .region_from(body)
            .finish()
            .results(b)
            .collect(),
    )
}
