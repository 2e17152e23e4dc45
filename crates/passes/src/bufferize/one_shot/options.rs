//! The options of `one-shot-bufferize`, and which operations it converts.

use terrace_dialects::linalg::LinalgOp;
use terrace_dialects::{arith, bufferization, func, linalg, scf, tensor, ub, vector};
use terrace_ir::declare::Declaration;
use terrace_ir::pass::prelude::*;

use crate::bufferize::passing::has_edges;

const LAYOUTS: OptionKind =
    OptionKind::Choice(&["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]);

pub const OPTIONS: &[PassOption] = &[
    PassOption::flag("bufferize-function-boundaries", "Convert the arguments and results of functions too."),
    PassOption::new("function-boundary-type-conversion", LAYOUTS, "infer-layout-map", "The layout that those get."),
    PassOption::new(
        "unknown-type-conversion",
        LAYOUTS,
        "fully-dynamic-layout-map",
        "The layout assumed where none is known.",
    ),
    PassOption::flag("allow-return-allocs-from-loops", "Let an iteration yield another buffer than it was given."),
    PassOption::flag("allow-unknown-ops", "Leave on tensors the operations that cannot be converted."),
    PassOption::new("dialect-filter", OptionKind::Text, "", "Convert only the operations of these dialects."),
    PassOption::flag("copy-before-write", "Skip the analysis, and copy a buffer before every write."),
    PassOption::new("no-analysis-func-filter", OptionKind::Text, "", "Do that in the functions with these names."),
    PassOption::new(
        "analysis-heuristic",
        OptionKind::Choice(&["bottom-up", "top-down"]),
        "bottom-up",
        "Which operations get to work in place first.",
    ),
    PassOption::new(
        "check-parallel-regions",
        OptionKind::Flag,
        "true",
        "Give each thread of an `scf.forall` its own copy of what it writes.",
    ),
    PassOption::new("buffer-alignment", OptionKind::AtLeast(0), "64", "The alignment of new buffers, in bytes."),
    PassOption::flag("must-infer-memory-space", "Fail where a memory space does not follow from the program."),
    PassOption::flag("use-encoding-for-memory-space", "Take a tensor's encoding for its memory space."),
    PassOption::flag("test-analysis-only", "Only mark each operand as in place or not."),
];

/// The options, read once.
#[derive(Default)]
pub struct Options {
    pub converts_functions: bool,
    pub has_identity_boundaries: bool,
    pub infers_results: bool,
    pub assumes_identity: bool,
    pub allows_loop_allocations: bool,
    pub is_top_down: bool,
    pub checks_threads: bool,
    pub alignment: Option<i64>,
    pub has_default_space: bool,
    pub encoding_is_space: bool,
    pub dialects: Vec<String>,
}

impl Options {
    pub fn read(pass: &PassContext) -> Result<Self> {
        let (boundary, unknown) =
            (pass.option("function-boundary-type-conversion"), pass.option("unknown-type-conversion"));
        let options = Self {
            converts_functions: pass.flag("bufferize-function-boundaries"),
            has_identity_boundaries: boundary == "identity-layout-map",
            infers_results: boundary == "infer-layout-map",
            assumes_identity: unknown == "identity-layout-map",
            allows_loop_allocations: pass.flag("allow-return-allocs-from-loops"),
            is_top_down: pass.option("analysis-heuristic") == "top-down",
            checks_threads: pass.flag("check-parallel-regions"),
            alignment: Some(pass.integer("buffer-alignment")).filter(|&bytes| bytes != 0),
            has_default_space: !pass.flag("must-infer-memory-space"),
            encoding_is_space: pass.flag("use-encoding-for-memory-space"),
            dialects: pass.list("dialect-filter"),
        };
        let complaint = if unknown == "infer-layout-map" {
            "`unknown-type-conversion` has nothing to infer a layout from"
        } else if options.encoding_is_space && !options.has_default_space {
            "`use-encoding-for-memory-space` and `must-infer-memory-space` exclude each other"
        } else if pass.flag("copy-before-write") && pass.flag("test-analysis-only") {
            "`copy-before-write` leaves no analysis for `test-analysis-only` to show"
        } else if options.alignment.is_some_and(|bytes| bytes.count_ones() != 1) {
            "`buffer-alignment` must be 0 or a power of two"
        } else {
            return Ok(options);
        };
        Err(Diagnostic::error(complaint))
    }

    /// Whether the pass is asked to convert operations of the dialect of `op`.
    pub fn includes(&self, ir: &Ir, op: Operation) -> bool {
        let dialect = op.name(ir).split('.').next().unwrap_or_default();
        (self.converts_functions || dialect != "func")
            && (self.dialects.is_empty() || self.dialects.iter().any(|listed| listed == dialect))
    }

    /// Whether it is asked to convert `op`, and can.
    pub fn converts(&self, ir: &Ir, op: Operation) -> bool {
        let is_known = match op.parent_op(ir) {
            // What a terminator passes on must have the types that its parent ends up with.
            Some(parent) if op.has(ir, Traits::TERMINATOR | Traits::FORWARDS) => {
                let is_structural = parent.has(ir, Traits::FORWARDS)
                    || parent.is::<func::FuncOp>(ir)
                    || parent.is::<vector::MaskOp>(ir);
                return is_structural && self.converts(ir, parent);
            }
            _ if op.is::<ub::PoisonOp>(ir) => !op.result(ir).ty(ir).is_unranked(ir),
            _ if op.is::<arith::SelectOp>(ir) => op.operand_types(ir)[0] == Type::I1,
            _ => {
                CONVERTIBLE.iter().any(|&known| std::ptr::eq(known, op.declaration(ir)))
                    || LinalgOp::of(ir, op).is_some()
                    || has_edges(ir, op)
            }
        };
        is_known && self.includes(ir, op)
    }
}

/// Apart from structured operations and control flow.
const CONVERTIBLE: &[&Declaration] = &[
    arith::ConstantOp::DECLARATION,
    arith::IndexCastOp::DECLARATION,
    bufferization::AllocTensorOp::DECLARATION,
    bufferization::DeallocTensorOp::DECLARATION,
    bufferization::MaterializeInDestinationOp::DECLARATION,
    bufferization::ToBufferOp::DECLARATION,
    bufferization::ToTensorOp::DECLARATION,
    func::CallIndirectOp::DECLARATION,
    func::CallOp::DECLARATION,
    func::FuncOp::DECLARATION,
    linalg::SoftmaxOp::DECLARATION,
    scf::ForallOp::DECLARATION,
    tensor::CastOp::DECLARATION,
    tensor::CollapseShapeOp::DECLARATION,
    tensor::ConcatOp::DECLARATION,
    tensor::DimOp::DECLARATION,
    tensor::EmptyOp::DECLARATION,
    tensor::ExpandShapeOp::DECLARATION,
    tensor::ExtractOp::DECLARATION,
    tensor::ExtractSliceOp::DECLARATION,
    tensor::FromElementsOp::DECLARATION,
    tensor::GenerateOp::DECLARATION,
    tensor::InsertOp::DECLARATION,
    tensor::InsertSliceOp::DECLARATION,
    tensor::PadOp::DECLARATION,
    tensor::ParallelInsertSliceOp::DECLARATION,
    tensor::RankOp::DECLARATION,
    tensor::ReshapeOp::DECLARATION,
    tensor::SplatOp::DECLARATION,
    vector::GatherOp::DECLARATION,
    vector::MaskOp::DECLARATION,
    vector::ScatterOp::DECLARATION,
    vector::TransferReadOp::DECLARATION,
    vector::TransferWriteOp::DECLARATION,
];
