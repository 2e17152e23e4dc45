//! Rewrites a nest in place, so that each value holds all its lanes.
//!
//! A transfer already skips the lanes that are outside its buffer. A mask is added where lanes
//! beyond the end of a loop could otherwise be stored or summed.

use terrace_dialects::affine::{AffineBuilder, ApplyOp, ForOp, MinOp, YieldOp};
use terrace_dialects::arith::{ArithBuilder, AtomicKind};
use terrace_dialects::ub::PoisonOp;
use terrace_dialects::vector::{
    BroadcastOp, CombiningKind, CreateMaskOp, ReductionOp, TransferReadOp, TransferWriteOp,
};
use terrace_ir::pass::prelude::*;

use super::plan::{Axis, Plan, split_operands};
use crate::affine::polyhedral::{Access, bounds_of};

/// Carries out `plan`.
pub fn apply(ir: &mut Ir, plan: &Plan) {
    let mut widener = Widener { plan, vectors: HashMap::default() };
    let ops: Vec<_> = plan.root.preorder(ir).collect();
    for &op in &ops {
        widener.widen(&mut Builder::rewriting(ir, op), op);
    }
    for axis in &plan.axes {
        ir.set_attribute(axis.repeated, "step", ir.integer_attribute(Type::INDEX, plan.shape[axis.dimension]));
    }
    for op in ops {
        if op.has(ir, Traits::CONSTANT) && op.is_unused(ir) {
            ir.erase(op);
        }
    }
}

struct Widener<'a> {
    plan: &'a Plan<'a>,
    /// The vector that stands for each scalar that is the same in every lane.
    vectors: HashMap<Value, Value>,
}

impl Widener<'_> {
    fn widen(&mut self, b: &mut Builder, op: Operation) {
        if let Some(access) = Access::affine(b, op) {
            return self.transfer(b, &access);
        }
        if op.is::<ApplyOp>(b) || op.has(b, Traits::CONSTANT) {
            return;
        }
        let axis = self.plan.axes.iter().find(|axis| *axis.repeated == op);
        if let Some(axis) = axis {
            self.start_reductions(b, axis);
        }
        let data = Values::from(split_operands(b, op).0);
        for (position, value) in (op.operands(b).len() - data.len()..).zip(data) {
            let vector = self.vector(b, value);
            b.set_operand(op, position, vector);
        }
        let carried = op.cast::<ForOp>(b).map(|repeated| Values::from(repeated.carried(b)));
        for value in op.results(b).chain(carried.unwrap_or_default()) {
            let ty = self.vector_type(b, value.ty(b));
            b.set_type(value, ty);
        }
        let ended = self.plan.axes.iter().find(|axis| op.is::<YieldOp>(b) && op.parent_op(b) == Some(*axis.repeated));
        if let Some(axis) = ended.filter(|axis| axis.is_ragged && !axis.reductions.is_empty()) {
            self.mask_reductions(b, axis);
        }
    }

    fn vector_type(&self, ctx: &Context, element: Type) -> Type {
        ctx.vector_type(self.plan.shape, element)
    }

    /// `value` as a vector.
    fn vector(&mut self, b: &mut Builder, value: Value) -> Value {
        if value.ty(b).is_vector(b) {
            return value;
        }
        let ty = self.vector_type(b, value.ty(b));
        let bits = value.constant(b).and_then(|constant| constant.splat_bits(b));
        let user = b.point.block(b).parent_op(b).filter(|&op| self.plan.root.contains(b, op));
        let host = user.and_then(|op| {
            self.plan.axes.iter().filter(|axis| axis.repeated.contains(b, op)).max_by_key(|axis| axis.dimension)
        });
        let is_visible = |known: &&Value| {
            known
                .parent_block(b)
                .and_then(|block| block.parent_op(b))
                .zip(user)
                .is_some_and(|(owner, user)| owner.contains(b, user))
        };
        if let Some(&known) = self.vectors.get(&value).filter(is_visible) {
            return known;
        }
        let point = match (bits, host) {
            (Some(_), Some(axis)) => InsertionPoint::at_start(b, axis.repeated.body(b)),
            _ => InsertionPoint::after_value(b, value),
        };
        let b = &mut b.at(point);
        let vector = match bits {
            Some(bits) => b.splat(ty, bits),
            None => BroadcastOp::build(b, value).returning(&[ty]).value(),
        };
        self.vectors.insert(value, vector);
        vector
    }

    fn transfer(&mut self, b: &mut Builder, access: &Access) {
        let (op, value) = (access.op, access.value(b));
        let Some(memref) = access.memref else { return };
        let stored = access.is_write.then(|| self.vector(b, value));
        let indices = access.build_indices(b);
        let mut moving: Vec<_> =
            self.plan.axes_around(b, op).filter_map(|axis| Some((axis, *axis.moving.get(&op)?))).collect();
        let mut permutation = AffineMap::new(indices.len(), 0, self.plan.shape.iter().map(|_| 0.into()));
        moving
            .iter()
            .for_each(|(axis, motion)| permutation.results[axis.dimension] = AffineExpr::dim(motion.subscript));
        let in_bounds = b.array_attribute(self.plan.shape.iter().map(|_| false.into_attribute(b)));
        let Some(stored) = stored else {
            let (element, ty) = (value.ty(b), self.vector_type(b, value.ty(b)));
            let padding = PoisonOp::build(b).returning(&[element]).value();
            let read = TransferReadOp::build(b, memref, &indices, padding, None).returning(&[ty]);
            let vector = read.with("permutation_map", permutation).with("in_bounds", in_bounds).value();
            return b.replace(op, &[vector]);
        };
        // The dimensions of a mask are in the order of the buffer's.
        moving.sort_by_key(|(_, motion)| motion.subscript);
        let axes: Vec<_> = moving.iter().map(|&(axis, _)| axis).collect();
        let mask = moving.iter().any(|(_, motion)| motion.overruns).then(|| self.mask(b, &axes));
        TransferWriteOp::build(b, stored, memref, &indices, mask)
            .with("permutation_map", permutation)
            .with("in_bounds", in_bounds)
            .finish();
        b.erase(op);
    }

    /// The lanes that are before the end of each of `axes`.
    fn mask(&self, b: &mut Builder, axes: &[&Axis]) -> Value {
        let remaining = |axis: &&Axis| {
            let [_, mut ends] = bounds_of(b, axis.repeated);
            let counter = AffineExpr::dim(ends.map.dims);
            ends.operands.insert(ends.map.dims, axis.repeated.induction_variable(b));
            let map = ends.map.map_results(ends.map.dims + 1, ends.map.symbols, |end| end - &counter);
            if map.results.len() > 1 {
                return MinOp::build(b, &ends.operands).with("map", map).value();
            }
            let left =
                b.apply(&map, &ends.operands.iter().map(|&operand| FoldResult::Value(operand)).collect::<Vec<_>>());
            b.index_of(left)
        };
        let bounds: Values = axes.iter().map(remaining).collect();
        let ty = b.vector_type(&axes.iter().map(|axis| self.plan.shape[axis.dimension]).collect::<Vec<_>>(), Type::I1);
        CreateMaskOp::build(b, &bounds).returning(&[ty]).value()
    }

    /// Makes each lane start from the neutral value, and combines the lanes and the old start after the loop.
    fn start_reductions(&self, b: &mut Builder, axis: &Axis) {
        let (repeated, mut initial) = (axis.repeated, Values::from(axis.repeated.initial(b)));
        let after = InsertionPoint::after(b, repeated);
        for ((reduction, start), result) in
            axis.reductions.iter().zip(&mut initial).zip(Operation::from(repeated).results(b))
        {
            let (kind, element) = (reduction.kind, start.ty(b));
            let (neutral, ty) = (kind.identity(b, element).unwrap_or(0), self.vector_type(b, element));
            let uses: Vec<_> = result.uses(b).collect();
            let ending = &mut b.at(after);
            let mut total =
                ReductionOp::build(ending, result, None).with("kind", combining(kind)).returning(&[element]).value();
            if start.constant(ending).and_then(|constant| constant.splat_bits(ending)) != Some(neutral) {
                total = kind.build(ending, total, *start);
            }
            uses.into_iter().for_each(|operand| b.set_use(operand, total));
            *start = b.splat(ty, neutral);
        }
        b.set_operand_group(repeated, "initial", &initial);
    }

    /// Makes the lanes beyond the loop's end contribute the neutral value.
    fn mask_reductions(&self, b: &mut Builder, axis: &Axis) {
        let start = InsertionPoint::at_start(b, axis.repeated.body(b));
        let mask = self.mask(&mut b.at(start), &[axis]);
        for (reduction, neutral) in axis.reductions.iter().zip(Values::from(axis.repeated.initial(b))) {
            let contribution = reduction.combiner.operands(b)[reduction.contribution];
            let masked = Builder::rewriting(b, reduction.combiner).select(mask, contribution, neutral);
            b.set_operand(reduction.combiner, reduction.contribution, masked);
        }
    }
}

fn combining(kind: AtomicKind) -> CombiningKind {
    match kind {
        AtomicKind::AddF | AtomicKind::AddI | AtomicKind::Assign => CombiningKind::Add,
        AtomicKind::MulF | AtomicKind::MulI => CombiningKind::Mul,
        AtomicKind::MaximumF => CombiningKind::MaximumF,
        AtomicKind::MinimumF => CombiningKind::MinimumF,
        AtomicKind::MaxNumF => CombiningKind::MaxNumF,
        AtomicKind::MinNumF => CombiningKind::MinNumF,
        AtomicKind::MaxS => CombiningKind::MaxSI,
        AtomicKind::MinS => CombiningKind::MinSI,
        AtomicKind::MaxU => CombiningKind::MaxUI,
        AtomicKind::MinU => CombiningKind::MinUI,
        AtomicKind::AndI => CombiningKind::And,
        AtomicKind::OrI => CombiningKind::Or,
        AtomicKind::XOrI => CombiningKind::Xor,
    }
}
