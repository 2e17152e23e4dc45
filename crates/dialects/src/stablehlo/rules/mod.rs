//! The constraints of the specification, and the result types that follow from them.
//!
//! Each operation has one rule, which checks its operands, attributes and regions and gives its result
//! types. The verifier compares those with the ones that it has, the builder adopts them, and shape
//! refinement takes from them what it did not know. What cannot be inferred, such as the element type of a
//! product, a rule takes from the results as they are.

pub(super) mod collective;
pub(super) mod control;
pub(super) mod convolution;
pub(super) mod dynamic;
pub(crate) mod elementwise;
pub(super) mod external;
pub(super) mod gather;
pub(super) mod layout;
pub(super) mod numerical;
pub(super) mod product;
pub(super) mod reduce;
mod relations;

use terrace_ir::declare::prelude::*;

pub(crate) use self::elementwise::{common_shape, one_type};
pub(crate) use self::product::{paired_sizes, precisions};
pub(crate) use self::relations::*;
pub use self::relations::{are_compatible, constant_integers, refined_type};
pub(crate) use crate::shaped::display_sizes;

/// An outcome whose failure is what to say after the operation's name.
pub(crate) type Checked<T = ()> = Result<T, String>;

/// The interface of an operation that has a rule.
pub(crate) struct Rule(pub fn(&Ir, Operation) -> Checked<Types>);

/// The [`Rule`] of a function that takes a view.
macro_rules! rule {
    ($function:expr) => {
        &$crate::stablehlo::rules::Rule(|ir, op| ($function)(ir, terrace_ir::declare::Wrap::wrap(op)))
    };
}

/// Fails with a message unless a condition holds.
macro_rules! need {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use {need, rule};

/// The result types that the operands, attributes and regions of a StableHLO or CHLO operation imply.
pub fn inferred_types(ir: &Ir, op: Operation) -> Result<Types> {
    match op.interface::<Rule>(ir) {
        Some(Rule(rule)) => rule(ir, op).map_err(|message| op.error(ir, message)),
        None => Ok(op.result_types(ir)),
    }
}

/// Whether an operation has a rule, and so can be given operands of which more is known than before.
pub fn is_inferred(ir: &Ir, op: Operation) -> bool {
    op.interface::<Rule>(ir).is_some()
}

/// Checks an operation against its rule.
pub(crate) fn verify(ir: &Ir, op: Operation) -> Result {
    compare(ir, op, all_compatible)
}

/// The same, for an operation whose results may know neither more nor less than the rule does.
pub(crate) fn verify_exactly(ir: &Ir, op: Operation) -> Result {
    compare(ir, op, |_, inferred, given| inferred == given)
}

fn compare(ir: &Ir, op: Operation, fit: fn(&Context, &[Type], &[Type]) -> bool) -> Result {
    let (inferred, given) = (inferred_types(ir, op)?, op.result_types(ir));
    ensure!(ir, op, fit(ir, &inferred, &given), "gives `{}`, not `{}`", listed(ir, &inferred), listed(ir, &given));
    Ok(())
}
