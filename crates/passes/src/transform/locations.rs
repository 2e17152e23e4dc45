//! `strip-debuginfo`, and changing locations in general.
//!
//! ```mlir
//! return loc("kernel.py":4:2)   =>   return loc(unknown)
//! ```

use terrace_ir::pass::prelude::*;

/// The pass.
pub static STRIP_DEBUGINFO: Pass = Pass {
    name: "strip-debuginfo",
    summary: "Forgets where each operation and block argument came from.",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| {
        relocate(pass, root, &|_| Location::UNKNOWN);
        Ok(())
    },
};

/// Changes the location of `root`, and of every operation and block argument inside it.
pub(super) fn relocate(ir: &mut Ir, root: Operation, change: &dyn Fn(Location) -> Location) {
    for op in root.postorder(ir) {
        ir.set_location(op, change(op.location(ir)));
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        for argument in blocks.flat_map(|block| block.arguments(ir)).copied().collect::<Values>() {
            ir.set_argument_location(argument, change(argument.location(ir)));
        }
    }
}
