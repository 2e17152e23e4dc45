//! `stablehlo-legalize-to-linalg`: writes StableHLO as `linalg` on tensors, with `tensor`, `scf` and scalar arithmetic.
//!
//! ```mlir
//! %0 = stablehlo.maximum %a, %b     =>   %0 = linalg.generic {…} ins(%a, %b : tensor<4xi8>, tensor<4xi8>) outs(…) {
//!        : tensor<4xui8>                 ^bb0(%x: i8, %y: i8, %out: i8):
//!                                          %1 = arith.maxui %x, %y : i8
//!                                          linalg.yield %1 : i8
//!                                        }
//! ```
//!
//! Operations are replaced from the last to the first, so a region has been lowered before its owner
//! is. Integers keep their signedness until all have been; then every type is made signless, and
//! the tensors that only carried a scalar from one operation to the next fold away.

mod calls;
mod checks;
mod contraction;
mod control;
mod convolution;
mod elementwise;
mod fft;
mod indexing;
mod lapack;
mod layout;
mod normalization;
mod quantization;
mod ragged;
mod random;
mod reduce;
mod rewrite;
mod signature;
mod slicing;
mod solve;
mod sort;
mod window;

use terrace_dialects::func::FuncOp;
use terrace_dialects::stablehlo::*;
use terrace_dialects::{check, chlo, scf, sdy};
use terrace_ir::declare::OperationMap;
use terrace_ir::pass::prelude::*;

use crate::conversion::{Replacement, legalize, replacements, retype};
use crate::linalg::with_all;

/// The pass.
pub static STABLEHLO_LEGALIZE_TO_LINALG: Pass = Pass {
    name: "stablehlo-legalize-to-linalg",
    summary: "Writes StableHLO, the functions of CHLO and the `check` dialect as `linalg` on tensors of signless elements.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// Each dimension becomes a loop, and nesting is limited.
const MAX_RANK: usize = 64;

const REPLACEMENTS: &[Replacement] = replacements! {
    CompareOp => elementwise::compare,
    ConvertOp => elementwise::convert,
    BitcastConvertOp => elementwise::bitcast_convert,
    ReducePrecisionOp => elementwise::reduce_precision,
    MapOp => elementwise::map,
    UniformQuantizeOp => quantization::uniform_quantize,
    UniformDequantizeOp => quantization::uniform_dequantize,

    ConstantOp => layout::constant,
    IotaOp => layout::iota,
    DynamicIotaOp => layout::dynamic_iota,
    BroadcastOp => layout::broadcast,
    BroadcastInDimOp => layout::broadcast_in_dim,
    DynamicBroadcastInDimOp => layout::dynamic_broadcast_in_dim,
    ReshapeOp => layout::reshape,
    DynamicReshapeOp => layout::dynamic_reshape,
    TransposeOp => layout::transpose,
    ReverseOp => layout::reverse,
    GetDimensionSizeOp => layout::get_dimension_size,
    OptimizationBarrierOp => |b, op| layout::unchanged(b, *op),
    sdy::ShardingConstraintOp => |b, op| layout::unchanged(b, *op),
    sdy::ReshardOp => |b, op| layout::unchanged(b, *op),
    sdy::ShardingGroupOp => |_, _| Some(Values::new()),
    ReplicaIdOp => |b, op| layout::process_id(b, *op),
    PartitionIdOp => |b, op| layout::process_id(b, *op),

    SliceOp => slicing::slice,
    DynamicSliceOp => slicing::dynamic_slice,
    RealDynamicSliceOp => slicing::real_dynamic_slice,
    DynamicUpdateSliceOp => slicing::dynamic_update_slice,
    PadOp => slicing::pad,
    DynamicPadOp => slicing::dynamic_pad,
    SetDimensionSizeOp => slicing::set_dimension_size,
    ConcatenateOp => slicing::concatenate,
    GatherOp => indexing::gather,
    DynamicGatherOp => indexing::dynamic_gather,
    TorchIndexSelectOp => indexing::torch_index_select,
    ScatterOp => indexing::scatter,

    DotGeneralOp => contraction::dot_general,
    DotOp => contraction::dot,
    EinsumOp => contraction::einsum,
    UnaryEinsumOp => contraction::unary_einsum,
    chlo::RaggedDotOp => ragged::ragged_dot,
    ConvolutionOp => convolution::convolution,
    DynamicConvOp => convolution::dynamic_conv,
    ReduceOp => reduce::reduce,
    ReduceWindowOp => reduce::reduce_window,
    SelectAndScatterOp => reduce::select_and_scatter,
    BatchNormInferenceOp => normalization::batch_norm_inference,
    BatchNormTrainingOp => normalization::batch_norm_training,
    BatchNormGradOp => normalization::batch_norm_grad,

    SortOp => sort::sort,
    chlo::TopKOp => sort::top_k,
    FftOp => fft::fft,
    CholeskyOp => solve::cholesky,
    TriangularSolveOp => solve::triangular_solve,
    RngOp => random::rng,
    RngBitGeneratorOp => random::rng_bit_generator,

    IfOp => control::if_then_else,
    CaseOp => control::case,
    WhileOp => control::while_loop,
    chlo::ScanOp => control::scan,

    CustomCallOp => calls::custom_call,
    check::ExpectEqOp => checks::expect_eq,
    check::ExpectEqConstOp => checks::expect_eq_const,
    check::ExpectAlmostEqOp => checks::expect_almost_eq,
    check::ExpectAlmostEqConstOp => checks::expect_almost_eq_const,
    check::ExpectCloseOp => checks::expect_close,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let table = [REPLACEMENTS, elementwise::STABLEHLO, elementwise::CHLO].concat();
    let known: OperationMap<_> = table.iter().copied().collect();
    module.preorder(pass).try_for_each(|op| refuse(pass, op, known.get(pass, op).is_some()))?;
    module.find_all::<FuncOp>(pass).into_iter().for_each(|function| signature::record(pass, function));
    random::define_draws(pass, module);
    retype(pass, module, &without_bounds);
    legalize(pass, module, &table, &|_, _| false)?;
    retype(pass, module, &signless);
    let on_loops = [pattern!(control::read_bound_once), pattern!(control::count_iterations)];
    let patterns = with_all(PatternSet::default(), scf::WhileOp::DECLARATION, &on_loops);
    pass.apply_greedily(module, &patterns, GreedyOptions::default());
    Ok(())
}

/// Fails if `op` needs another device, a host, or a pass that comes before this one.
fn refuse(ir: &Ir, op: Operation, has_lowering: bool) -> Result {
    let dialect = op.name(ir).split('.').next().unwrap_or_default();
    if !matches!(dialect, "stablehlo" | "chlo" | "check") || op.is::<ReturnOp>(ir) {
        return Ok(());
    }
    refuse_external(ir, op)?;
    let types = [op.operand_types(ir), op.result_types(ir)].concat();
    ensure!(ir, op, types.iter().all(|ty| ty.rank(ir) <= MAX_RANK), "cannot be run on more than {MAX_RANK} dimensions");
    let needs =
        |pass| Err(op.error(ir, "is not of a form that this pass can convert").hint(format!("run `{pass}` first")));
    match () {
        _ if types.iter().any(|ty| !ty.is_tensor(ir)) => needs(super::STABLEHLO_FLATTEN_TUPLES.name),
        _ if super::quantized::computes_on_quantized(ir, op) => {
            needs(super::STABLEHLO_LEGALIZE_QUANTIZED_OP_TO_QDQ.name)
        }
        _ if has_lowering => Ok(()),
        _ if op.is::<CompositeOp>(ir) => needs(super::STABLEHLO_LEGALIZE_COMPOSITE_TO_CALL.name),
        _ if dialect == "chlo" && op.info(ir).is_registered() => needs(super::CHLO_LEGALIZE_TO_STABLEHLO.name),
        _ => Err(op.error(ir, "cannot be run on one device")),
    }
}

/// Fails if `op` calls, or talks to, something outside the module.
pub(super) fn refuse_external(ir: &Ir, op: Operation) -> Result {
    if let Some(call) = op.cast::<CustomCallOp>(ir).filter(|&call| calls::lowering(ir, call).is_none()) {
        let target = call.call_target_name(ir);
        let hint =
            (target == super::prints::TARGET).then(|| format!("run `{}` first", super::STABLEHLO_EXPAND_PRINTS.name));
        return Err(op.error(ir, format_args!("cannot be run: the custom call `@{target}` is unknown")).hint(hint));
    }
    let is_transfer = op.is::<InfeedOp>(ir) || op.is::<OutfeedOp>(ir) || op.is::<SendOp>(ir) || op.is::<RecvOp>(ir);
    ensure!(ir, op, !is_transfer, "cannot be run: there is no host or other device to exchange tensors with");
    ensure!(ir, op, !op.is::<AsyncStartOp>(ir) && !op.is::<AsyncDoneOp>(ir), "cannot be run on one device");
    Ok(())
}

/// A bound only says how much room a dynamic size may need.
fn without_bounds(ctx: &Context, ty: Type) -> Type {
    if bounds(ctx, ty).is_some() { ctx.tensor_type(ty.shape(ctx), ty.element(ctx)) } else { ty }
}

fn signless(ctx: &Context, ty: Type) -> Type {
    ty.width(ctx).filter(|_| ty.is_integer(ctx)).map_or(ty, |width| ctx.integer_type(width))
}
