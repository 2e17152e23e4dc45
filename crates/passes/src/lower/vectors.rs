//! `split-vectors`: keeps the 128-bit vectors that machines have instructions for, and does all
//! other vector work one element at a time.

use terrace_dialects::arith::{ArithBuilder, ConstantOp, IntegerPredicate};
use terrace_dialects::machine::{
    self, CheckBuilder, MemoryBuilder, has_vector_instruction, is_machine_vector, size_of,
};
use terrace_dialects::vector::*;
use terrace_dialects::{llvm, ub};
use terrace_host::faults;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::declare::Traits;
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;

use crate::conversion::{Conversion, Converted, Parts, convert, nothing, one, unsupported};

/// The pass.
pub static SPLIT_VECTORS: Pass = Pass {
    name: "split-vectors",
    summary: "Splits into elements the vectors that machines have no instructions for.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| convert(pass, module, &mut Splitter),
};

/// The most elements in a vector that is compiled.
pub(super) const MAX_ELEMENTS: i64 = 4096;

struct Splitter;

impl Conversion for Splitter {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        let count = ty
            .element_count(ctx)
            .filter(|&count| ty.is_vector(ctx) && !is_machine_vector(ctx, ty) && count <= MAX_ELEMENTS)?;
        Some(smallvec![ty.element(ctx); count as usize])
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        let types = op.operands(b).iter().copied().chain(op.results(b)).map(|value| value.ty(b));
        let vectors: Types = types.filter(|ty| ty.is_vector(b)).collect();
        if let Some(&ty) =
            vectors.iter().find(|ty| ty.is_scalable(b) || ty.element_count(b).is_none_or(|count| count > MAX_ELEMENTS))
        {
            return Err(unsupported(b, op, ty));
        }
        if vectors.is_empty()
            || op.has(b, Traits::FORWARDS)
            || vectors.iter().all(|&ty| is_machine_vector(b, ty)) && is_instruction(b, op)
        {
            return Ok(None);
        }
        let old = Values::from(op.operands(b));
        let elements_of = |value: Value| {
            if is_machine_vector(b, value.ty(b)) { extract_all(b, parts.one(value)) } else { parts.of(value) }
        };
        let operands: Vec<_> = old.into_iter().map(elements_of).collect();
        if let Some(store) = op.cast::<machine::StoreOp>(b) {
            let offsets = offsets(b, store.value(b), store.offset(b));
            operands[0].iter().zip(offsets).for_each(|(&element, offset)| b.store_at(element, operands[1][0], offset));
            return nothing();
        }
        if op.has(b, Traits::ELEMENTWISE) {
            let results = elementwise(b, op, &operands);
            return Ok(Some(
                op.results(b).zip(results).map(|(result, elements)| assemble(b, result.ty(b), elements)).collect(),
            ));
        }
        let elements = rearrange(b, op, &operands).ok_or_else(|| op.error(b, "cannot be run"))?;
        one(assemble(b, op.result(b).ty(b), elements))
    }
}

/// Every position in a shape, in row-major order.
pub(super) fn positions(shape: &[i64]) -> impl Iterator<Item = SmallVec<[i64; 4]>> {
    (0..shape.iter().product()).map(move |index: i64| {
        (0..shape.len())
            .map(|dimension| index / shape[dimension + 1..].iter().product::<i64>() % shape[dimension])
            .collect()
    })
}

pub(super) fn extract(b: &mut Builder, vector: Value, position: &[i64]) -> Value {
    let ty = vector.ty(b);
    let part = if position.len() == ty.rank(b) {
        ty.element(b)
    } else {
        b.vector_type(&ty.shape(b)[position.len()..], ty.element(b))
    };
    ExtractOp::build(b, vector, &[]).with("static_position", position).returning(&[part]).value()
}

pub(super) fn insert(b: &mut Builder, part: Value, vector: Value, position: &[i64]) -> Value {
    let ty = vector.ty(b);
    InsertOp::build(b, part, vector, &[]).with("static_position", position).returning(&[ty]).value()
}

/// Every element of a vector, or none if it has too many to be compiled.
pub(crate) fn extract_all(b: &mut Builder, vector: Value) -> Values {
    let ty = vector.ty(b);
    let is_modest = ty.element_count(b).is_some_and(|count| count <= MAX_ELEMENTS);
    positions(if is_modest { ty.shape(b.ctx) } else { &[0] }).map(|position| extract(b, vector, &position)).collect()
}

/// Whether both emitters take this operation on machine vectors as it is.
fn is_instruction(ir: &Ir, op: Operation) -> bool {
    let is_lane = |position: &[i64]| matches!(position, [lane] if *lane >= 0);
    let is_number = |value: Value| value.ty(ir).element(ir) != Type::I1;
    has_vector_instruction(ir, op)
        || op.cast::<ConstantOp>(ir).is_some_and(|op| op.value(ir).as_dense(ir).is_some())
        || op.cast::<BroadcastOp>(ir).is_some_and(|op| !op.source(ir).ty(ir).is_vector(ir))
        || op.cast::<ExtractOp>(ir).is_some_and(|op| is_lane(op.static_position(ir)))
        || op
            .cast::<InsertOp>(ir)
            .is_some_and(|op| is_lane(op.static_position(ir)) && !op.value(ir).ty(ir).is_vector(ir))
        || op.cast::<machine::LoadOp>(ir).is_some_and(|op| is_number(op.result(ir)))
        || op.cast::<machine::StoreOp>(ir).is_some_and(|op| is_number(op.value(ir)))
}

/// The parts of a value of type `ty` that has these elements.
fn assemble(b: &mut Builder, ty: Type, elements: Values) -> Values {
    if !is_machine_vector(b, ty) {
        return elements;
    }
    let first = BroadcastOp::build(b, elements[0]).returning(&[ty]).value();
    smallvec![
        elements
            .iter()
            .zip(0..)
            .filter(|&(&element, _)| element != elements[0])
            .fold(first, |vector, (&element, lane)| insert(b, element, vector, &[lane]))
    ]
}

fn offsets(ir: &Ir, vector: Value, first: i64) -> impl Iterator<Item = u64> + use<> {
    (first as u64..).step_by(size_of(ir, vector.ty(ir).element(ir)).unwrap_or(1) as usize)
}

/// The elements of each result.
fn elementwise(b: &mut Builder, op: Operation, operands: &[Values]) -> Vec<Values> {
    let mut state = op.state(b);
    state.result_types.iter_mut().for_each(|ty| *ty = ty.element(b));
    let mut results = vec![Values::new(); state.result_types.len()];
    for position in 0..operands.iter().map(SmallVec::len).max().unwrap_or(0) {
        state.operands = operands.iter().map(|elements| elements[position % elements.len()]).collect();
        results.iter_mut().zip(b.insert(&state).results(b)).for_each(|(elements, element)| elements.push(element));
    }
    results
}

/// The elements of the result of an operation that only makes, moves or combines elements.
fn rearrange(b: &mut Builder, op: Operation, operands: &[Values]) -> Option<Values> {
    let result = op.results(b).next()?;
    let (ty, element) = (result.ty(b), result.ty(b).element(b));
    let count = ty.element_count(b).unwrap_or(1) as usize;
    Some(if let Some(op) = op.cast::<ConstantOp>(b) {
        op.value(b)
            .as_dense(b.ctx)
            .filter(|dense| dense.has_scalar_elements(b))?
            .iter(b)
            .map(|bits| constant(b, element, bits))
            .collect()
    } else if op.is::<ub::PoisonOp>(b) || op.is::<llvm::UndefOp>(b) {
        smallvec![constant(b, element, 0); count]
    } else if op.is::<StepOp>(b) {
        (0..count).map(|position| b.index(position as i64)).collect()
    } else if op.is::<FromElementsOp>(b) {
        operands.iter().flatten().copied().collect()
    } else if let Some(op) = op.cast::<machine::LoadOp>(b) {
        offsets(b, result, op.offset(b)).take(count).map(|offset| b.load_at(operands[0][0], offset, element)).collect()
    } else if let Some(op) = op.cast::<BroadcastOp>(b) {
        broadcast_sources(op.source(b).ty(b).shape(b), ty.shape(b)).map(|position| operands[0][position]).collect()
    } else if let Some(op) = op.cast::<ShuffleOp>(b) {
        let both = operands.concat();
        let rows: Vec<_> = both.chunks(count / op.mask(b).len()).collect();
        op.mask(b).iter().flat_map(|&row| rows[row.max(0) as usize]).copied().collect()
    } else if let Some(op) = op.cast::<ReductionOp>(b) {
        let kind = op.kind(b).on(b, element);
        operands.iter().rev().flatten().copied().reduce(|total, next| kind.build(b, total, next)).into_iter().collect()
    } else if let Some(op) = op.cast::<ExtractOp>(b) {
        let choices = choices(b, op.source(b), op.static_position(b), &operands[1..]);
        let pick = |offset| {
            choices.iter().fold(operands[0][choices[0].0 * count + offset], |other, &(part, is_this)| {
                b.select(is_this, operands[0][part * count + offset], other)
            })
        };
        (0..count).map(pick).collect()
    } else {
        let (op, mut elements) = (op.cast::<InsertOp>(b)?, operands[1].clone());
        for (part, is_this) in choices(b, op.dest(b), op.static_position(b), &operands[2..]) {
            let old = elements[part * operands[0].len()..].iter_mut();
            old.zip(&operands[0]).for_each(|(old, &new)| *old = b.select(is_this, new, *old));
        }
        elements
    })
}

/// A constant. `arith` has none of a signed or unsigned type, so that is cast from a signless one.
fn constant(b: &mut Builder, ty: Type, bits: u128) -> Value {
    let signless = if ty.is_integer(b) { b.integer_type(ty.width(b).unwrap_or(64)) } else { ty };
    let value = b.splat(signless, bits);
    b.convert::<UnrealizedConversionCastOp>(value, ty)
}

/// The parts of a vector that a position may name, by number, each with the condition that it does.
fn choices(b: &mut Builder, vector: Value, position: &[i64], dynamic: &[Values]) -> Vec<(usize, Value)> {
    let (mut choices, mut dynamic) = (vec![(0, b.integer(Type::I1, 1))], dynamic.iter().flatten());
    for (&index, &size) in position.iter().zip(vector.ty(b).shape(b.ctx)) {
        let options: Vec<_> = match if index == DYNAMIC { dynamic.next() } else { None } {
            None => vec![(index.max(0), choices[0].1)],
            Some(&index) => {
                let limit = b.index(size);
                let is_inside = b.cmpi(IntegerPredicate::Ult, index, limit);
                b.check(is_inside, faults::INDEX_OUT_OF_BOUNDS, &[index, limit]);
                let test = |option| {
                    let candidate = b.index(option);
                    (option, b.cmpi(IntegerPredicate::Eq, index, candidate))
                };
                (0..size).map(test).collect()
            }
        };
        let pairs = choices.iter().flat_map(|&outer| options.iter().map(move |&inner| (outer, inner)));
        let combine = |((part, so_far), (option, is_this)): ((usize, Value), (i64, Value))| {
            (part * size as usize + option as usize, if index == DYNAMIC { b.andi(so_far, is_this) } else { so_far })
        };
        choices = pairs.map(combine).collect();
    }
    choices
}
