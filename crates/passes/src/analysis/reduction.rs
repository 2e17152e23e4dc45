//! Operations whose terms may be combined in any order.

use terrace_dialects::arith::{AtomicKind, FastMath};
use terrace_ir::prelude::*;

use super::lanes_of;

/// What `op` computes, if a chain of such can be regrouped without changing a result that the source fixes.
pub fn reorderable_kind(ir: &Ir, op: Operation) -> Option<AtomicKind> {
    let kind = AtomicKind::of(ir, op).filter(|_| lanes_of(op.result(ir).ty(ir)).is_some())?;
    let rounds = matches!(kind, AtomicKind::AddF | AtomicKind::MulF);
    (!rounds || FastMath::of(ir, op).contains(FastMath::REASSOC)).then_some(kind)
}
