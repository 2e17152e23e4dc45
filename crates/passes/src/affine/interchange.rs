//! `interchange-loops`: puts the loops of each perfect nest in another order.
//!
//! ```mlir
//! affine.for %j = 0 to 8 {                 affine.for %i = 0 to 4 {
//!   affine.for %i = 0 to 4 {         =>      affine.for %j = 0 to 8 {
//!     affine.store %x, %m[%i, %j]              affine.store %x, %m[%i, %j]
//! ```

use terrace_dialects::affine::ForOp;
use terrace_ir::pass::prelude::*;

use super::polyhedral::{Memory, perfect_nest};
use super::tile::check_reordering;

/// The pass.
pub static INTERCHANGE: Pass = Pass {
    name: "interchange-loops",
    summary: "Reorders the outer loops of each outermost perfect nest of affine loops, where that reverses no dependence.",
    options: &[PassOption::new(
        "order",
        OptionKind::Integers(0),
        "1,0",
        "The loops in their new order, by their depths from 0.",
    )],
    scope: Scope::On("func.func"),
    run,
};

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let (order, memory) = (pass.integers("order"), Memory::around(pass, function));
    let Some(places) =
        (0..order.len() as i64).map(|depth| order.iter().position(|&own| own == depth)).collect::<Option<Vec<_>>>()
    else {
        return Err(Diagnostic::error(format_args!("`order` must list each depth from 0 to {} once", order.len() - 1)));
    };
    for root in function.children(pass).filter_map(|op| op.cast::<ForOp>(pass)).collect::<Vec<_>>() {
        let nest = perfect_nest(pass, root);
        let Some(band) = nest.get(..order.len()).filter(|_| !order.is_sorted()) else { continue };
        match check_reordering(pass, &memory, band, &|outer, inner| places[inner] < places[outer]) {
            Ok(()) => reorder(pass, band, &order.iter().map(|&depth| band[depth as usize]).collect::<Vec<_>>()),
            Err(reason) => pass.remark(root, format_args!("these loops are not interchanged, because {reason}")),
        }
    }
    Ok(())
}

/// Moves the loops of `old` into one another in the order of `new`, and their body into the last.
fn reorder(ir: &mut Ir, old: &[ForOp], new: &[ForOp]) {
    let body = old[old.len() - 1].body(ir).body(ir);
    let mut point = InsertionPoint::after(ir, old[0]);
    for &repeated in new {
        ir.move_to(repeated, point);
        point = InsertionPoint::before_terminator(ir, repeated.body(ir));
    }
    body.into_iter().for_each(|op| ir.move_to(op, point));
}
