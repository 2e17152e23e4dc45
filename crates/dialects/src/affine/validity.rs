//! Which values a map or a set may be given.
//!
//! A *symbol* keeps one value throughout a nest of affine loops. A *dimension* is a symbol, a loop
//! counter, or an affine function of those. These rules are what make exact analysis possible.

use terrace_ir::declare::prelude::*;

use super::inputs::verify_count;
use super::{ApplyOp, DelinearizeIndexOp, ForOp, LinearizeIndexOp, MaxOp, MinOp, ParallelOp};
use crate::arith::{FloorDivSIOp, RemSIOp, RemUIOp};
use crate::{memref, tensor};

/// Whether `user` may take `value` as a symbol.
pub fn is_valid_symbol(ir: &Ir, value: Value, user: Operation) -> bool {
    qualifies(ir, Claim { value, role: Role::Symbol, user })
}

/// Whether `user` may take `value` as a dimension.
pub fn is_valid_dimension(ir: &Ir, value: Value, user: Operation) -> bool {
    qualifies(ir, Claim { value, role: Role::Dimension, user })
}

/// Whether `value` is defined directly inside an affine scope, such as a function.
pub fn is_top_level(ir: &Ir, value: Value) -> bool {
    value.parent_block(ir).and_then(|block| block.parent_op(ir)).is_some_and(|op| op.has(ir, Traits::AFFINE_SCOPE))
}

/// Whether `value` is a counter of `affine.for` or `affine.parallel`.
pub fn is_induction_variable(ir: &Ir, value: Value) -> bool {
    let owner = value.argument_of(ir).and_then(|block| block.parent_op(ir));
    owner.is_some_and(|op| op.is::<ForOp>(ir) && value.position(ir) == 0 || op.is::<ParallelOp>(ir))
}

/// Checks that `operands` are valid as the dimensions and then the symbols of `what`.
pub(super) fn verify_inputs(
    ir: &Ir,
    op: Operation,
    operands: &[Value],
    (dims, symbols): (usize, usize),
    what: &str,
) -> Result {
    verify_count(ir, op, operands, dims + symbols, what)?;
    for (position, &value) in operands.iter().enumerate() {
        let role = if position < dims { Role::Dimension } else { Role::Symbol };
        if !qualifies(ir, Claim { value, role, user: op }) {
            let (name, rule) = match role {
                Role::Dimension => (format!("d{position}"), DIMENSION_RULE),
                Role::Symbol => (format!("s{}", position - dims), SYMBOL_RULE),
            };
            let error = op.error(ir, format_args!("cannot take this value as `{name}` of its {what}"));
            return Err(error.note(ir, value.location(ir), "the value is defined here").hint(rule.to_string()));
        }
    }
    Ok(())
}

/// Checks the operands of a map.
pub(super) fn verify_map_inputs(ir: &Ir, op: Operation, operands: &[Value], map: &AffineMap, what: &str) -> Result {
    verify_inputs(ir, op, operands, (map.dims, map.symbols), what)
}

const DIMENSION_RULE: &str = "a dimension is a symbol, the counter of an affine loop, or an `affine.apply` of those";
const SYMBOL_RULE: &str = "a symbol is an `index` that is defined outside every loop, or computed purely from symbols";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Dimension,
    Symbol,
}

/// That `user` may take `value` in some role.
#[derive(Clone, Copy)]
struct Claim {
    value: Value,
    role: Role,
    user: Operation,
}

type Claims = SmallVec<[Claim; 8]>;

/// Follows definitions with a list and not by recursion, because their chains have no limit.
fn qualifies(ir: &Ir, claim: Claim) -> bool {
    let (mut pending, mut seen) = (Claims::from_slice(&[claim]), HashSet::default());
    while let Some(Claim { value, role, user }) = pending.pop() {
        if value.ty(ir) != Type::INDEX {
            return false;
        }
        if role == Role::Dimension && is_induction_variable(ir, value)
            || is_top_level(ir, value)
            || value.constant(ir).is_some()
            || !seen.insert((value, role))
        {
            continue;
        }
        if value.defining_op(ir).and_then(|op| add_premises(ir, op, role, user, &mut pending)).is_none() {
            return false;
        }
    }
    true
}

/// Adds what must hold for a result of `op` to have `role`; `None` if it cannot.
fn add_premises(ir: &Ir, op: Operation, role: Role, user: Operation, pending: &mut Claims) -> Option<()> {
    // An operation that the verifier has yet to reach can be judged only by its traits.
    if !precedes(ir, op, user) {
        return op.has(ir, Traits::NO_EFFECTS).then_some(());
    }
    let is_affine = op.is::<ApplyOp>(ir) || op.is::<LinearizeIndexOp>(ir) || op.is::<DelinearizeIndexOp>(ir);
    if op.is::<memref::DimOp>(ir) || op.is::<tensor::DimOp>(ir) {
        let [source, dimension] = op.operand_array(ir);
        return if is_top_level(ir, source) { Some(()) } else { add_size(ir, source, dimension, op, pending) };
    }
    let role = if is_affine { role } else { Role::Symbol };
    is_pure(ir, op).then(|| pending.extend(op.operands(ir).iter().map(|&value| Claim { value, role, user: op })))
}

/// Upstream counts these divisions as pure even if the divisor may be zero.
fn is_pure(ir: &Ir, op: Operation) -> bool {
    let evaluates_map =
        op.is::<ApplyOp>(ir) || op.is::<MinOp>(ir) || op.is::<MaxOp>(ir) || op.is::<DelinearizeIndexOp>(ir);
    op.is_pure(ir) || evaluates_map || op.is::<RemSIOp>(ir) || op.is::<RemUIOp>(ir) || op.is::<FloorDivSIOp>(ir)
}

/// The size of a buffer that is made inside a loop is a symbol if it was made from one.
fn add_size(ir: &Ir, buffer: Value, dimension: Value, user: Operation, pending: &mut Claims) -> Option<()> {
    let dimension = usize::try_from(dimension.constant_integer(ir)?).ok()?;
    let maker_of = |value: Value, user| value.defining_op(ir).filter(|&op| precedes(ir, op, user));
    let mut maker = maker_of(buffer, user)?;
    while let Some(cast) = maker.cast::<memref::CastOp>(ir) {
        maker = maker_of(cast.source(ir), maker)?;
    }
    let allocated = maker.cast::<memref::AllocOp>(ir).map(|op| op.dynamic_sizes(ir));
    let viewed = maker.cast::<memref::ViewOp>(ir).map(|op| op.sizes(ir));
    let sizes = allocated.or(viewed).or(maker.cast::<memref::SubViewOp>(ir).map(|op| op.sizes(ir)))?;
    let shape = maker.result(ir).ty(ir).shape(ir);
    if *shape.get(dimension)? == DYNAMIC {
        let position = shape[..dimension].iter().filter(|&&size| size == DYNAMIC).count();
        pending.push(Claim { value: *sizes.get(position)?, role: Role::Symbol, user: maker });
    }
    Some(())
}

/// Whether `op` comes before `user`, or before an operation around it, in one block.
pub(super) fn precedes(ir: &Ir, op: Operation, user: Operation) -> bool {
    let mut around = std::iter::once(user).chain(user.ancestors(ir));
    around.find(|other| other.parent_block(ir) == op.parent_block(ir)).is_some_and(|other| op.is_before(ir, other))
}
