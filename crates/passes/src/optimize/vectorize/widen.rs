//! Rewrites a loop so that each iteration does the work of several, operation by operation.

use terrace_dialects::arith::{ArithBuilder, AtomicKind};
use terrace_dialects::scf::{ForOp, YieldOp};
use terrace_dialects::vector::{self, ShuffleOp, VectorBuilder};
use terrace_ir::prelude::*;

use super::Plan;
use super::forms::{Form, Forms};
use crate::analysis::Access;
use crate::optimize::loops::{offset, take_groups};

/// Puts wide loops before `repeated`, which is left to do the iterations that remain.
pub fn widen(ir: &mut Ir, repeated: ForOp, plan: &Plan) {
    let (b, lanes) = (&mut Builder::rewriting(ir, repeated), plan.forms.lanes);
    let initial = Values::from(repeated.initial(b));
    let identity = |(&kind, value): (&AtomicKind, &Value)| {
        let ty = value.ty(b);
        // Only the negative zero changes no sum.
        let sign = if kind == AtomicKind::AddF { 1 << (ty.width(b).unwrap_or(1) - 1) } else { 0 };
        let (bits, wide) = (kind.identity(b, ty).unwrap_or(0) | sign, b.vector_type(&[lanes as i64], ty));
        b.splat(wide, bits)
    };
    let mut totals: Values = plan.reductions.iter().zip(&initial).map(identity).collect();
    totals = widen_by(b, repeated, plan, plan.copies, &totals);
    // Single vectors keep a short or triangular loop from spending most of its time on scalars.
    if plan.copies > 1 && repeated.trip_count(b).is_none_or(|left| left >= lanes as u64) {
        totals = widen_by(b, repeated, plan, 1, &totals);
    }
    let operands = Values::from(&repeated.operands(b)[..3]).into_iter();
    let total = |((&kind, vector), start): ((&AtomicKind, Value), Value)| {
        let terms = (0..lanes as i64).map(|lane| b.extract_at(vector, &[lane])).collect();
        let all = combine(b, kind, terms);
        kind.build(b, start, all)
    };
    let operands: Values = operands.chain(plan.reductions.iter().zip(totals).zip(initial).map(total)).collect();
    b.set_operands(repeated, &operands);
}

/// Each copy starts its reductions with `start`, so with more than one those must be identities.
fn widen_by(b: &mut Builder, repeated: ForOp, plan: &Plan, copies: usize, start: &[Value]) -> Values {
    let (forms, lanes) = (&plan.forms, plan.forms.lanes);
    let wide = take_groups(b, repeated, lanes * copies, &start.repeat(copies), &mut |b, counter, carried| {
        let (shared, vectors, scalars) = Default::default();
        let mut widener = Widener {
            forms,
            copies,
            counter: repeated.induction_variable(b),
            first: counter,
            shared,
            vectors,
            scalars,
        };
        widener.share_out(repeated.carried(b), carried);
        widener.block(b, repeated.body(b))
    });
    let total = |(position, &kind): (usize, &AtomicKind)| {
        let terms = wide.results(b).skip(position).step_by(start.len()).collect();
        combine(b, kind, terms)
    };
    plan.reductions.iter().enumerate().map(total).collect()
}

/// Combines a number of terms that is a power of two, in pairs.
fn combine(b: &mut Builder, kind: AtomicKind, mut terms: Values) -> Value {
    while terms.len() > 1 {
        terms = terms.chunks(2).map(|pair| kind.build(b, pair[0], pair[1])).collect();
    }
    terms[0]
}

struct Widener<'a> {
    forms: &'a Forms,
    copies: usize,
    /// The old counter, and the new one.
    counter: Value,
    first: Value,
    /// What stands for a value in all iterations, in those of one copy, or in one iteration.
    shared: Mapping,
    vectors: HashMap<(Value, usize), Value>,
    scalars: HashMap<(Value, usize), Value>,
}

impl Widener<'_> {
    /// Returns what the block yields, for each copy in turn.
    fn block(&mut self, b: &mut Builder, block: Block) -> Values {
        let lanes = self.forms.lanes;
        for op in block.body(b) {
            let b = &mut b.standing_for(op);
            match self.forms.get(op) {
                _ if !op.regions(b).is_empty() => self.nested(b, op),
                Form::Once => _ = b.copy(op, &mut self.shared),
                Form::First => (0..self.copies).for_each(|copy| self.in_lane(b, op, copy * lanes)),
                Form::Lanes => (0..self.copies * lanes).for_each(|lane| self.in_lane(b, op, lane)),
                form => (0..self.copies).for_each(|copy| self.in_vector(b, op, form, copy)),
            }
        }
        self.all_vectors(b, &Values::from(block.yielded(b)))
    }

    fn in_lane(&mut self, b: &mut Builder, op: Operation, lane: usize) {
        let operands = Values::from(op.operands(b)).into_iter().map(|own| self.scalar(b, own, lane)).collect();
        let new = b.insert(&OperationState { operands, ..op.state(b) });
        self.scalars.extend(op.results(b).map(|old| (old, lane)).zip(new.results(b)));
    }

    fn in_vector(&mut self, b: &mut Builder, op: Operation, form: Form, copy: usize) {
        let lanes = self.forms.lanes;
        let result_types: Types = op.results(b).map(|result| self.vector_type(b, result)).collect();
        let results = match (form, Access::of(b, op)) {
            (_, Some(access)) => self.access(b, &access, form, copy).into_iter().collect(),
            (Form::Count(slope), _) => {
                let (index, ty) = (op.operands(b)[0], result_types[0]);
                let first = self.scalar(b, index, copy * lanes);
                let first = b.resize(first, ty.element(b), true);
                let (first, ahead) = (b.broadcast(first, ty), counting(b, ty, slope));
                smallvec![b.addi(first, ahead)]
            }
            _ => {
                let operands = Values::from(op.operands(b)).into_iter().map(|own| self.vector(b, own, copy)).collect();
                b.insert(&OperationState { operands, result_types, ..op.state(b) }).results(b).to_values()
            }
        };
        self.vectors.extend(op.results(b).map(|old| (old, copy)).zip(results));
    }

    fn access(&self, b: &mut Builder, access: &Access, form: Form, copy: usize) -> Option<Value> {
        let is_reversed = form == Form::Reversed;
        let (lanes, memref) = (self.forms.lanes, self.shared.value(access.memref));
        let mut indices: Values = access.indices.iter().map(|&index| self.scalar(b, index, copy * lanes)).collect();
        if let Some(last) = indices.last_mut().filter(|_| is_reversed) {
            *last = offset(b, *last, 1 - lanes as i64);
        }
        let backwards: Vec<_> = (0..lanes as i64).rev().collect();
        let turned = |b: &mut Builder, vector| match is_reversed {
            true => ShuffleOp::build(b, vector, vector).with("mask", &backwards[..]).value(),
            false => vector,
        };
        if let Some(value) = access.stored {
            let vector = self.vector(b, value, copy);
            let vector = turned(b, vector);
            vector::StoreOp::build(b, vector, memref, &indices).finish();
            return None;
        }
        let ty = self.vector_type(b, access.value(b));
        let vector = vector::LoadOp::build(b, memref, &indices).returning(&[ty]).value();
        let Some(last) = indices.last_mut().filter(|_| form == Form::Alternate) else { return Some(turned(b, vector)) };
        *last = offset(b, *last, lanes as i64 - 1);
        let rest = vector::LoadOp::build(b, memref, &indices).returning(&[ty]).value();
        let mask: Vec<_> = (0..lanes as i64).map(|lane| 2 * lane + i64::from(2 * lane >= lanes as i64)).collect();
        Some(ShuffleOp::build(b, vector, rest).with("mask", &mask[..]).value())
    }

    /// All the copies share one inner loop or conditional, which yields the values of each.
    fn nested(&mut self, b: &mut Builder, op: Operation) {
        let (mut state, is_loop) = (op.state(b), op.is::<ForOp>(b));
        let initial = Values::from(&state.operands[if is_loop { 3 } else { 1 }..]);
        state.operands = self.shared.values(&state.operands[..state.operands.len() - initial.len()]);
        state.operands.extend(self.all_vectors(b, &initial));
        state.result_types =
            op.results(b).map(|own| self.vector_type(b, own)).collect::<Types>().repeat(self.copies).into();
        let arguments: Types =
            if is_loop { [&[state.operands[0].ty(b)], &state.result_types[..]].concat().into() } else { Types::new() };
        let regions = op.regions(b).to_vec();
        let region = |old: Region| match old.entry(b) {
            None => b.create_region(),
            Some(block) => b.region(&arguments, |b, new| {
                if let Some((&counter, carried)) = block.arguments(b).split_first() {
                    self.shared.insert(counter, new[0]);
                    self.share_out(carried, &new[1..]);
                }
                let yielded = self.block(b, block);
                YieldOp::build(b, &yielded).finish();
            }),
        };
        state.regions = regions.into_iter().map(region).collect();
        let new = b.insert(&state);
        self.share_out(&op.results(b).to_values(), &new.results(b).to_values());
    }

    fn share_out(&mut self, originals: &[Value], all: &[Value]) {
        let keys = (0..self.copies).flat_map(|copy| originals.iter().map(move |&value| (value, copy)));
        self.vectors.extend(keys.zip(all.iter().copied()));
    }

    fn all_vectors(&self, b: &mut Builder, values: &[Value]) -> Values {
        let keys = (0..self.copies).flat_map(|copy| values.iter().map(move |&value| (value, copy)));
        keys.map(|(value, copy)| self.vector(b, value, copy)).collect()
    }

    fn scalar(&self, b: &mut Builder, value: Value, lane: usize) -> Value {
        let lanes = self.forms.lanes;
        match (self.scalars.get(&(value, lane)), self.vectors.get(&(value, lane / lanes))) {
            _ if value == self.counter => offset(b, self.first, lane as i64),
            (Some(&scalar), _) => scalar,
            (_, Some(&vector)) => b.extract_at(vector, &[(lane % lanes) as i64]),
            _ => self.shared.value(value),
        }
    }

    fn vector(&self, b: &mut Builder, value: Value, copy: usize) -> Value {
        let (lanes, ty) = (self.forms.lanes, self.vector_type(b, value));
        let scalars: Values =
            (0..lanes).filter_map(|lane| self.scalars.get(&(value, copy * lanes + lane)).copied()).collect();
        match self.vectors.get(&(value, copy)) {
            Some(&vector) => vector,
            None if scalars.is_empty() => {
                vector::BroadcastOp::build(b, self.shared.value(value)).returning(&[ty]).folded()
            }
            None => b.assemble(&scalars, ty),
        }
    }

    fn vector_type(&self, ir: &Ir, value: Value) -> Type {
        ir.vector_type(&[self.forms.lanes as i64], value.ty(ir))
    }
}

/// The vector of integers 0, `slope`, twice that, and so on.
pub fn counting(b: &mut Builder, ty: Type, slope: i64) -> Value {
    let width = ty.element(b).width(b).unwrap_or(64);
    let bits = (0..ty.shape(b)[0]).map(|lane| terrace_ir::truncate(lane.wrapping_mul(slope) as u128, width));
    b.constant(b.dense_attribute(ty, bits))
}
