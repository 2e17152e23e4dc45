//! The elements of the results of the operations that only make or move them.

use terrace_dialects::arith::{ArithBuilder, ConstantOp, IntegerPredicate};
use terrace_dialects::shaped::numbers;
use terrace_dialects::vector::*;
use terrace_dialects::{llvm, ub};
use terrace_ir::prelude::*;

use super::build::{ordinal, positions, reinterpret};
use super::pieces::{Assembler, Element};

/// The elements of all the results, one after another, from those of each operand.
pub fn rearrange(
    b: &mut Builder,
    assembler: &Assembler,
    op: Operation,
    operands: &[Vec<Element>],
) -> Option<Vec<Element>> {
    let ty = op.results(b).next()?.ty(b);
    let (shape, element) = (ty.shape(b.ctx), ty.element(b));
    let count = shape.iter().product::<i64>() as usize;
    let first_shape = op.operands(b).first().map(|first| first.ty(b).shape(b.ctx)).unwrap_or_default();
    let from_first = |index: &dyn Fn(&[i64], usize) -> i64| {
        let source = |position: &[i64]| ordinal(first_shape, (0..first_shape.len()).map(|axis| index(position, axis)));
        positions(shape).map(|position| operands[0][source(&position) as usize]).collect()
    };
    Some(if op.is::<ShapeCastOp>(b) || op.is::<FromElementsOp>(b) || op.is::<ToElementsOp>(b) {
        operands.concat()
    } else if op.is::<ub::PoisonOp>(b) || op.is::<llvm::UndefOp>(b) {
        vec![constant(b, element, 0); count]
    } else if let Some(op) = op.cast::<ConstantOp>(b) {
        let (bits, mut known): (Vec<_>, _) = ((0..count).map(numbers(b, op.value(b))?).collect(), HashMap::default());
        bits.into_iter().map(|bits| *known.entry(bits).or_insert_with(|| constant(b, element, bits))).collect()
    } else if op.is::<StepOp>(b) {
        (0..count).map(|position| constant(b, element, position as u128)).collect()
    } else if op.is::<BroadcastOp>(b) {
        broadcast_sources(first_shape, shape).map(|position| operands[0][position]).collect()
    } else if let Some(op) = op.cast::<ShuffleOp>(b) {
        let both = operands.concat();
        let rows: Vec<_> = both.chunks(count / op.mask(b).len()).collect();
        op.mask(b).iter().flat_map(|&row| rows[row.max(0) as usize]).copied().collect()
    } else if let Some(op) = op.cast::<TransposeOp>(b) {
        let order = op.permutation(b);
        from_first(&|position, axis| position[order.iter().position(|&own| own == axis as i64).unwrap_or(0)])
    } else if let Some(op) = op.cast::<ExtractStridedSliceOp>(b) {
        let offsets = op.offsets(b);
        from_first(&|position, axis| position[axis] + offsets.get(axis).unwrap_or(&0))
    } else if let Some(op) = op.cast::<InsertStridedSliceOp>(b) {
        let (mut elements, offsets, leading) = (operands[1].clone(), op.offsets(b), shape.len() - first_shape.len());
        for (position, &element) in positions(first_shape).zip(&operands[0]) {
            let padded = std::iter::repeat_n(0, leading).chain(position);
            elements[ordinal(shape, padded.zip(&offsets).map(|(index, offset)| index + offset)) as usize] = element;
        }
        elements
    } else if op.is::<InterleaveOp>(b) {
        operands[0].iter().zip(&operands[1]).flat_map(|(&even, &odd)| [even, odd]).collect()
    } else if op.is::<DeinterleaveOp>(b) {
        [0, 1].into_iter().flat_map(|parity| operands[0][parity..].iter().step_by(2).copied()).collect()
    } else if let Some(op) = op.cast::<ExtractOp>(b) {
        let choices = choices(b, assembler, first_shape, op.static_position(b), &operands[1..]);
        let candidate = |part: usize, offset: usize| operands[0][part * count + offset];
        let pick = |offset| {
            choices[1..].iter().fold(candidate(choices[0].0, offset), |other, &(part, is_this)| {
                select(b, assembler, is_this, candidate(part, offset), other)
            })
        };
        (0..count).map(pick).collect()
    } else {
        let (op, mut elements) = (op.cast::<InsertOp>(b)?, operands[1].clone());
        for (part, is_this) in choices(b, assembler, shape, op.static_position(b), &operands[2..]) {
            let old = elements[part * operands[0].len()..].iter_mut();
            old.zip(&operands[0]).for_each(|(old, &new)| *old = select(b, assembler, is_this, new, *old));
        }
        elements
    })
}

/// `arith` has no constant of a signed or unsigned type, so that is cast from a signless one.
fn constant(b: &mut Builder, ty: Type, bits: u128) -> Element {
    let signless = if ty.is_integer(b) { b.integer_type(ty.width(b).unwrap_or(64)) } else { ty };
    let value = b.splat(signless, bits);
    Element::Scalar(reinterpret(b, value, ty))
}

fn select(b: &mut Builder, assembler: &Assembler, condition: Value, yes: Element, no: Element) -> Element {
    if let Some(bit) = condition.constant_integer(b) {
        return if bit != 0 { yes } else { no };
    }
    let (yes, no) = (assembler.scalar(b, yes), assembler.scalar(b, no));
    Element::Scalar(b.select(condition, yes, no))
}

/// The parts of a vector that a position may name, by number, each with the condition that it does.
fn choices(
    b: &mut Builder,
    assembler: &Assembler,
    shape: &[i64],
    position: &[i64],
    dynamic: &[Vec<Element>],
) -> Vec<(usize, Value)> {
    let (always, mut dynamic) = (b.integer(Type::I1, 1), dynamic.iter().flatten());
    position.iter().zip(shape).fold(vec![(0, always)], |choices, (&index, &size)| {
        let options: Vec<_> = match if index == DYNAMIC { dynamic.next() } else { None } {
            None => vec![(index.max(0), always)],
            Some(&index) => {
                let index = assembler.scalar(b, index);
                let test = |option| {
                    let candidate = b.index(option);
                    (option, b.cmpi(IntegerPredicate::Eq, index, candidate))
                };
                (0..size).map(test).collect()
            }
        };
        let pairs = choices.iter().flat_map(|&outer| options.iter().map(move |&inner| (outer, inner)));
        pairs
            .map(|((part, so_far), (option, is_this))| {
                (part * size as usize + option as usize, b.andi(so_far, is_this))
            })
            .collect()
    })
}
