//! Rough sizes of loops and costs of operations. They only choose among transformations that are all legal.

use terrace_dialects::arith::{self, MaxSIOp, MinSIOp};
use terrace_dialects::math;
use terrace_dialects::scf::ForOp;
use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use super::Polynomial;

/// What a size is taken to be if it is only known at run time.
const UNKNOWN_SIZE: i64 = 256;
/// How many definitions deep an estimate looks.
const MAX_DEPTH: usize = 4;

/// About how many iterations a loop has.
pub fn typical_trips(ir: &Ir, repeated: ForOp) -> u64 {
    repeated.trip_count(ir).unwrap_or_else(|| {
        let [lower, upper] =
            [repeated.lower_bound(ir), repeated.upper_bound(ir)].map(|bound| Polynomial::of(ir, bound));
        let distance = evaluate(ir, &upper.plus(&lower, -1), MAX_DEPTH);
        let step = repeated.step(ir).constant_integer(ir).unwrap_or(1).max(1);
        (if distance > 0 { distance } else { UNKNOWN_SIZE } as u64).div_ceil(step as u64)
    })
}

fn evaluate(ir: &Ir, polynomial: &Polynomial, depth: usize) -> i64 {
    let inner = |value| evaluate(ir, &Polynomial::of(ir, value), depth - 1);
    let factor = |value: Value| {
        let repeated = value.argument_of(ir).and_then(|block| block.parent_op(ir)?.cast::<ForOp>(ir));
        match (repeated, value.defining_op(ir)) {
            _ if depth == 0 => UNKNOWN_SIZE,
            (Some(repeated), _) => inner(repeated.lower_bound(ir)).midpoint(inner(repeated.upper_bound(ir))),
            (_, Some(op)) if op.is::<MinSIOp>(ir) => {
                // What is left of a size after some tiles is only ever guessed to be used up.
                op.operand_array::<2>(ir).map(inner).into_iter().filter(|&own| own > 0).min().unwrap_or(0)
            }
            (_, Some(op)) if op.is::<MaxSIOp>(ir) => {
                op.operand_array::<2>(ir).map(inner).into_iter().fold(i64::MIN, i64::max)
            }
            (_, Some(op)) if op.is::<arith::AndIOp>(ir) => inner(op.operands(ir)[1]).clamp(0, UNKNOWN_SIZE) / 2,
            (_, Some(op)) if op.is::<arith::DivUIOp>(ir) || op.is::<arith::DivSIOp>(ir) => {
                let divisor = op.operands(ir)[1].constant_integer(ir).filter(|&own| own > 0);
                divisor.map_or(UNKNOWN_SIZE, |divisor| inner(op.operands(ir)[0]) / divisor)
            }
            _ => UNKNOWN_SIZE,
        }
    };
    polynomial.terms.iter().fold(polynomial.constant, |sum, (factors, coefficient)| {
        sum.saturating_add(factors.iter().fold(*coefficient, |product, &own| product.saturating_mul(factor(own))))
    })
}

/// About how many simple instructions an operation costs, without its regions. Addresses are taken to be free.
pub fn weight(ir: &Ir, op: Operation) -> u64 {
    let is_index = |value: Value| value.ty(ir) == Type::INDEX;
    let is_instruction = op.is::<math::AbsFOp>(ir) || op.is::<math::FloorOp>(ir) || op.is::<math::CeilOp>(ir);
    match () {
        _ if op.has(ir, Traits::TERMINATOR) || op.is::<arith::ConstantOp>(ir) => 0,
        _ if op.has(ir, Traits::PURE) && op.results(ir).all(is_index) => 0,
        _ if op.is::<arith::DivFOp>(ir) || op.is::<math::SqrtOp>(ir) => 8,
        _ if op.name(ir).starts_with("math.") && !is_instruction => 30,
        _ => 1,
    }
}

/// The same with its regions, and all the iterations of the loops in them.
pub fn work(ir: &Ir, op: Operation) -> u64 {
    let once = op.children(ir).fold(weight(ir, op), |sum, child| sum.saturating_add(work(ir, child)));
    once.saturating_mul(op.cast(ir).map_or(1, |repeated| typical_trips(ir, repeated)))
}

/// How many times longer than is typical a loop may be worth preparing for: one of open length that is inside no other
/// may be all that a call does.
pub fn headroom(ir: &Ir, repeated: ForOp) -> u64 {
    let is_outermost = || !repeated.ancestors(ir).any(|op| op.has(ir, Traits::LOOP));
    if repeated.trip_count(ir).is_none() && is_outermost() { 1024 } else { 1 }
}

/// The work of a loop that is as long as that.
pub fn most_work(ir: &Ir, repeated: ForOp) -> u64 {
    work(ir, *repeated).saturating_mul(headroom(ir, repeated))
}

/// How many numbers of a type fill a machine vector, if it can hold them.
pub fn lanes_of(ty: Type) -> Option<usize> {
    match ty {
        Type::I32 | Type::F32 => Some(4),
        Type::I64 | Type::F64 => Some(2),
        _ => None,
    }
}
