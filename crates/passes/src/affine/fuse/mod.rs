//! `affine-loop-fusion`: moves the iterations of one loop nest into another, to where their results
//! are used or their inputs are read again. A buffer between the two shrinks to what one iteration needs.
//!
//! ```mlir
//! affine.for %i = 0 to 64 {              %small = memref.alloc() : memref<1xf32>
//!   affine.store %x, %m[%i]              affine.for %j = 0 to 64 {
//! }                                 =>     affine.store %x, %small[0]
//! affine.for %j = 0 to 64 {                %0 = affine.load %small[0]
//!   %0 = affine.load %m[%j]              }
//! }
//! ```
//!
//! The *source* is fused into the *target*. Which nests, in which order and how deep is chosen as
//! upstream chooses it. Whether that keeps every dependence is then proved apart, in [`legality`].

mod cost;
mod graph;
mod insert;
mod interchange;
mod legality;
mod private;
mod producer;
mod sibling;
mod slice;

use std::collections::BTreeMap;

use terrace_dialects::affine::ForOp;
use terrace_dialects::memref::AllocOp;
use terrace_ir::pass::prelude::*;

use self::graph::Graph;
use super::polyhedral::{Memory, Reason, Verdict};

/// The pass.
pub static FUSE: Pass = Pass {
    name: "affine-loop-fusion",
    summary: "Fuses affine loop nests that produce and consume a buffer, or read the same one, and shrinks the buffers between them.",
    options: &[
        PassOption::new(
            "compute-tolerance",
            OptionKind::Number,
            "0.3",
            "The fraction of the work that may be done again.",
        ),
        PassOption::new(
            "fast-mem-space",
            OptionKind::Integer,
            "-1",
            "The memory space for small private buffers, or -1.",
        ),
        PassOption::new("local-buf-threshold", OptionKind::AtLeast(0), "0", "The most KiB in a small buffer."),
        PassOption::flag("maximal", "Fuse as deep as is legal, whatever it costs."),
        PassOption::new(
            "mode",
            OptionKind::Choice(&["greedy", "producer", "sibling"]),
            "greedy",
            "Whether to fuse producers into consumers, readers of one buffer, or both.",
        ),
    ],
    scope: Scope::Any,
    run,
};

/// Nests are compared in pairs, so a block with more than this is left alone.
const MAX_NESTS: usize = 512;

/// The fusion of the nests in one block.
struct Fusion<'a> {
    graph: Graph<'a>,
    memory: &'a Memory,
    /// How much more work is allowed, or `None` for any amount.
    tolerance: Option<f64>,
    /// The memory space for small private buffers, and the most bytes in one.
    fast_memory: Option<(i64, i64)>,
    /// Why each source has not been fused into each target.
    refusals: BTreeMap<(usize, usize), Reason>,
    /// The buffers that have been replaced by private ones.
    abandoned: Vec<Value>,
}

impl Fusion<'_> {
    /// The loops that two nodes are, if both are there and neither has results.
    fn nests(&self, ir: &Ir, nodes: [usize; 2]) -> Option<[ForOp; 2]> {
        let [source, target] = nodes.map(|node| self.graph.nest(ir, node).filter(|nest| nest.initial(ir).is_empty()));
        Some([source?, target?])
    }

    /// Keeps the latest word on whether a source went into a target.
    fn record(&mut self, [source, target]: [usize; 2], verdict: Verdict) {
        match verdict {
            Ok(()) => self.refusals.remove(&(source, target)),
            Err(reason) => self.refusals.insert((source, target), reason),
        };
    }
}

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let memory = Memory::around(pass, root);
    for op in root.postorder(pass) {
        for block in op.regions(pass).iter().flat_map(|region| region.blocks(pass)).collect::<Vec<_>>() {
            match block.operations(pass).filter(|op| op.is::<ForOp>(pass)).count() {
                0 | 1 => {}
                2..=MAX_NESTS => fuse_block(pass, &memory, block),
                _ => pass.remark(op, format_args!("no loops are fused here, because there are more than {MAX_NESTS}")),
            }
        }
    }
    Ok(())
}

fn fuse_block(pass: &mut PassContext, memory: &Memory, block: Block) {
    let is_foreign =
        |op: &Operation| !op.info(pass).is_registered() && !op.regions(pass).is_empty() && op.is_unused(pass);
    let foreign = block.operations(pass).find(is_foreign);
    if let Some(op) = foreign {
        return pass.remark(op, "no loops beside this are fused, because what its regions mean is not known");
    }
    let (space, small) = (pass.integer("fast-mem-space"), pass.integer("local-buf-threshold").saturating_mul(1024));
    let mut fusion = Fusion {
        graph: Graph::new(pass, memory, block),
        memory,
        tolerance: (!pass.flag("maximal")).then(|| pass.number("compute-tolerance")),
        fast_memory: (space >= 0).then_some((space, small)),
        refusals: BTreeMap::new(),
        abandoned: Vec::new(),
    };
    let mode = pass.option("mode").to_owned();
    // Producers with one consumer go first. Fusing siblings may then leave others with only one.
    if mode == "greedy" {
        fusion.fuse_producers(pass, 1);
    }
    if mode != "producer" {
        fusion.fuse_siblings(pass);
    }
    if mode != "sibling" {
        fusion.fuse_producers(pass, usize::MAX);
    }
    for ((source, target), reason) in fusion.refusals {
        if let Some((source, target)) = fusion.graph.nest(pass, source).zip(fusion.graph.nest(pass, target)) {
            let line = target.location(pass).position(pass).map(|position| format!(" on line {}", position.line));
            pass.remark(
                source,
                format_args!("this nest is not fused into the one{}, because {reason}", line.unwrap_or_default()),
            );
        }
    }
    for buffer in fusion.abandoned {
        if let Some(allocation) = buffer.defined_by::<AllocOp>(pass).filter(|_| buffer.is_unused(pass)) {
            pass.erase(allocation);
        }
    }
}
