//! Rewrites a loop so that each iteration does the work of several, operation by operation.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::{ForOp, ScfBuilder};
use terrace_dialects::vector;
use terrace_ir::prelude::*;

use crate::analysis::Access;

/// How a loop is to be widened: into `copies` copies of its body, each on vectors of `lanes`.
pub struct Plan {
    pub lanes: usize,
    pub copies: usize,
    /// The values that differ between iterations. The others are computed once for all.
    pub varying: HashSet<Value>,
}

/// Puts the wide loop before `repeated`, which is left to do the iterations that remain.
pub fn widen(ir: &mut Ir, repeated: ForOp, plan: &Plan) {
    widen_by(ir, repeated, plan, plan.copies);
    // Single vectors keep a short or triangular loop from spending most of its time on scalars.
    let left = repeated.trip_count(ir).unwrap_or(u64::MAX);
    if plan.copies > 1 && plan.lanes > 1 && left >= plan.lanes as u64 {
        widen_by(ir, repeated, plan, 1);
    }
}

fn widen_by(ir: &mut Ir, repeated: ForOp, plan: &Plan, copies: usize) {
    let b = &mut Builder::rewriting(ir, repeated);
    let (lower, upper, count) = (repeated.lower_bound(b), repeated.upper_bound(b), (plan.lanes * copies) as i64);
    let (step, mask) = (b.index(count), b.index(-count));
    let (distance, runs) = (b.subi(upper, lower), b.cmpi(IntegerPredicate::Slt, lower, upper));
    let whole = b.andi(distance, mask);
    let end = b.addi(lower, whole);
    let end = b.select(runs, end, lower);
    let wide = b.for_loop(lower, end, step, &[], |b, counter, _| {
        let mut widener = Widener { plan, mappings: vec![Mapping::default(); copies] };
        for (copy, mapping) in widener.mappings.iter_mut().enumerate() {
            let ahead = b.index((copy * plan.lanes) as i64);
            mapping.insert(repeated.induction_variable(b), b.addi(counter, ahead));
        }
        widener.block(b, repeated.body(b));
        Values::new()
    });
    b.set_attribute(wide, super::rotate::EXACT, Attribute::UNIT);
    b.set_operand_group(repeated, "lower_bound", &[end]);
}

struct Widener<'a> {
    plan: &'a Plan,
    /// For each copy, its value for each of the original's: a vector, or for an index that of the first lane.
    mappings: Vec<Mapping>,
}

impl Widener<'_> {
    fn block(&mut self, b: &mut Builder, block: Block) {
        for op in block.body(b) {
            let b = &mut b.standing_for(op);
            let is_varying = op.operands(b).iter().any(|operand| self.plan.varying.contains(operand));
            if let Some(inner) = op.cast(b) {
                self.inner_loop(b, inner);
            } else if is_varying {
                (0..self.mappings.len()).for_each(|copy| self.operation(b, op, copy));
            } else {
                let results = b.copy(op, &mut self.mappings[0]).results(b).to_values();
                self.mappings.iter_mut().for_each(|mapping| mapping.extend(&op.results(b).to_values(), &results));
            }
        }
    }

    fn operation(&mut self, b: &mut Builder, op: Operation, copy: usize) {
        if self.plan.lanes == 1 || op.results(b).any(|result| result.ty(b) == Type::INDEX) {
            b.copy(op, &mut self.mappings[copy]);
            return;
        }
        let types: Types = op.results(b).map(|result| self.vector_type(b, result)).collect();
        let wide: Operation = match Access::of(b, op) {
            Some(access) => {
                let (memref, indices) =
                    (self.mappings[copy].value(access.memref), self.mappings[copy].values(&access.indices));
                match access.stored.map(|value| self.vector(b, value, copy)) {
                    Some(value) => vector::StoreOp::build(b, value, memref, &indices).finish().into(),
                    None => vector::LoadOp::build(b, memref, &indices).returning(&types).finish().into(),
                }
            }
            None => {
                let operands =
                    Values::from(op.operands(b)).into_iter().map(|operand| self.vector(b, operand, copy)).collect();
                b.insert(&OperationState { operands, result_types: types, ..op.state(b) })
            }
        };
        self.mappings[copy].extend(&op.results(b).to_values(), &wide.results(b).to_values());
    }

    /// All the copies share one inner loop, which carries the values of each.
    fn inner_loop(&mut self, b: &mut Builder, inner: ForOp) {
        let [lower, upper, step] =
            [inner.lower_bound(b), inner.upper_bound(b), inner.step(b)].map(|bound| self.mappings[0].value(bound));
        let initial = self.all_vectors(b, &Values::from(inner.initial(b)));
        let wide = b.for_loop(lower, upper, step, &initial, |b, counter, carried| {
            self.mappings.iter_mut().for_each(|mapping| mapping.insert(inner.induction_variable(b), counter));
            self.share_out(inner.carried(b), carried);
            self.block(b, inner.body(b));
            self.all_vectors(b, &Values::from(inner.body(b).yielded(b)))
        });
        if inner.is_unsigned(b) {
            b.set_attribute(wide, "unsignedCmp", Attribute::UNIT);
        }
        self.share_out(&inner.results(b).to_values(), &wide.results(b).to_values());
    }

    fn share_out(&mut self, originals: &[Value], all: &[Value]) {
        self.mappings
            .iter_mut()
            .zip(all.chunks(originals.len()))
            .for_each(|(mapping, share)| mapping.extend(originals, share));
    }

    fn all_vectors(&self, b: &mut Builder, values: &[Value]) -> Values {
        (0..self.mappings.len())
            .flat_map(|copy| values.iter().map(move |&value| (value, copy)))
            .map(|(value, copy)| self.vector(b, value, copy))
            .collect()
    }

    fn vector(&self, b: &mut Builder, value: Value, copy: usize) -> Value {
        let (mapped, ty) = (self.mappings[copy].value(value), self.vector_type(b, value));
        if mapped.ty(b) == ty { mapped } else { vector::BroadcastOp::build(b, mapped).returning(&[ty]).folded() }
    }

    fn vector_type(&self, ir: &Ir, value: Value) -> Type {
        if self.plan.lanes == 1 { value.ty(ir) } else { ir.vector_type(&[self.plan.lanes as i64], value.ty(ir)) }
    }
}
