//! Frees the buffers that a program allocates.
//!
//! ```mlir
//! %r = scf.for … iter_args(%old = %start) {      %r, %owned = scf.for … iter_args(%old = %start, %own = %false) {
//!   %new = memref.alloc()                          %new = memref.alloc()
//!   …                                      =>      …
//!   scf.yield %new                                 scf.if %own { memref.dealloc %old }
//! }                                                scf.yield %new, %true
//!                                                }
//! ```
//!
//! Every buffer has one owner, a block, which frees it or passes it on. Where control flow may bring
//! one of several buffers, an `i1` goes along to say whether it is owned. `free-buffers` settles all
//! that it can at compile time. Upstream's passes put a `bufferization.dealloc` at the end of each
//! block, and then simplify and lower that.

mod liveness;
mod lower;
mod ownership;
mod release;
mod simplify;

use terrace_dialects::bufferization::MANUAL_DEALLOCATION;
use terrace_ir::declare::Effect;
use terrace_ir::pass::Pipeline;
use terrace_ir::pass::prelude::*;

pub use self::lower::{CONVERT_BUFFERIZATION_TO_MEMREF, LOWER_DEALLOCATIONS};
pub use self::simplify::BUFFER_DEALLOCATION_SIMPLIFICATION;
use super::contracts::{Convention, analyse};

/// Terrace's own way.
pub static FREE_BUFFERS: Pass = Pass {
    name: "free-buffers",
    summary: "Frees each buffer after its last use, but leaves alone those that the program frees or stores itself.",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| {
        deallocate(pass, root, Convention::AsWritten);
        Ok(())
    },
};

/// The first step of upstream's.
pub static OWNERSHIP_BASED_BUFFER_DEALLOCATION: Pass = Pass {
    name: "ownership-based-buffer-deallocation",
    summary: "Ends each block with a `bufferization.dealloc` of the buffers that it owns, and clones results that are not.",
    options: &[],
    scope: Scope::Any,
    run: |pass, root| {
        let frees = |op: &Operation| op.declaration(pass).effects.iter().any(|&(effect, _)| effect == Effect::Free);
        if let Some(op) = root.preorder(pass).filter(frees).find(|op| op.attribute(pass, MANUAL_DEALLOCATION).is_none())
        {
            return Err(op.error(pass, "frees a buffer already").hint("`free-buffers` allows that".to_owned()));
        }
        deallocate(pass, root, Convention::OwnedResults);
        Ok(())
    },
};

/// All of upstream's.
pub static BUFFER_DEALLOCATION_PIPELINE: Pass = Pass {
    name: "buffer-deallocation-pipeline",
    summary: "Inserts, simplifies and lowers the deallocations of a program that has none.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, root| {
        let steps =
            "expand-realloc{emit-deallocs=false}, canonicalize, ownership-based-buffer-deallocation, canonicalize,
                     buffer-deallocation-simplification, bufferization-lower-deallocations, cse, canonicalize";
        Pipeline::parse(steps, &crate::REGISTRY)?.steps.iter().try_for_each(|step| pass.run(step, root))
    },
};

fn deallocate(ir: &mut Ir, root: Operation, convention: Convention) {
    let edges = liveness::split_edges(ir, root);
    for (function, sharing) in analyse(ir, root, convention) {
        ownership::insert_releases(ir, function, &sharing, convention);
    }
    edges.into_iter().for_each(|edge| edge.rejoin_if_empty(ir));
}
