//! `stablehlo-legalize-quantized-op-to-qdq`: computes with the floats that quantised numbers stand for.
//!
//! ```mlir
//! %0 = stablehlo.abs %q : tensor<4x!quant.uniform<…>>   =>   %0 = stablehlo.uniform_dequantize %q
//!                                                            %1 = stablehlo.abs %0 : tensor<4xf32>
//!                                                            %2 = stablehlo.uniform_quantize %1
//! ```

use terrace_dialects::quant::QuantizedType;
use terrace_dialects::stablehlo::*;
use terrace_ir::declare::Declaration;
use terrace_ir::pass::prelude::*;

/// The pass.
pub static STABLEHLO_LEGALIZE_QUANTIZED_OP_TO_QDQ: Pass = Pass {
    name: "stablehlo-legalize-quantized-op-to-qdq",
    summary: "Dequantizes the operands of each operation that computes with quantized tensors, and quantizes its results.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        for op in root.preorder(pass).filter(|&op| computes_on_quantized(pass, op)).collect::<Vec<_>>() {
            let results = by_way_of_floats(&mut Builder::rewriting(pass, op), op);
            pass.replace(op, &results);
        }
        Ok(())
    },
};

/// Operations that have no form on floats, or that pass their operands on whole.
const EXEMPT: &[&Declaration] = &[
    ConstantOp::DECLARATION,
    UniformQuantizeOp::DECLARATION,
    UniformDequantizeOp::DECLARATION,
    BitcastConvertOp::DECLARATION,
    GetDimensionSizeOp::DECLARATION,
    OptimizationBarrierOp::DECLARATION,
    ReturnOp::DECLARATION,
    TupleOp::DECLARATION,
    GetTupleElementOp::DECLARATION,
    CustomCallOp::DECLARATION,
    CompositeOp::DECLARATION,
];

/// Operations that only move elements, and so may move the stored integers if the type stays the same.
const MOVES: &[&Declaration] = &[
    BroadcastInDimOp::DECLARATION,
    ReshapeOp::DECLARATION,
    TransposeOp::DECLARATION,
    ReverseOp::DECLARATION,
    ConcatenateOp::DECLARATION,
    PadOp::DECLARATION,
    SliceOp::DECLARATION,
    DynamicSliceOp::DECLARATION,
    DynamicUpdateSliceOp::DECLARATION,
    GatherOp::DECLARATION,
    SelectOp::DECLARATION,
];

/// Whether the pass rewrites `op`. One with regions leaves its computing to the operations in those.
pub(super) fn computes_on_quantized(ir: &Ir, op: Operation) -> bool {
    let elements = op.operands(ir).iter().copied().chain(op.results(ir)).map(|value| value.ty(ir).element(ir));
    let mut quantized = elements.filter(|&element| QuantizedType::is(ir, element));
    let Some(first) = quantized.next() else { return false };
    let is_among = |list: &[&Declaration]| list.iter().any(|&own| std::ptr::eq(own, op.declaration(ir)));
    let is_kept =
        is_among(EXEMPT) || !op.regions(ir).is_empty() || is_among(MOVES) && quantized.all(|other| other == first);
    !is_kept
        && op.info(ir).is_registered()
        && (op.name(ir).starts_with("stablehlo.") || op.name(ir).starts_with("chlo."))
}

fn by_way_of_floats(b: &mut Builder, op: Operation) -> Values {
    let mut state = op.state(b);
    for operand in &mut state.operands {
        if let Some(ty) = QuantizedType::cast_to_expressed_type(b, operand.ty(b)) {
            *operand = UniformDequantizeOp::build(b, *operand).returning(&[ty]).value();
        }
    }
    state.result_types.iter_mut().for_each(|ty| *ty = QuantizedType::cast_to_expressed_type(b, *ty).unwrap_or(*ty));
    let (floats, types) = (b.insert(&state).results(b), op.result_types(b));
    let quantize = |(float, ty): (Value, Type)| match float.ty(b) == ty {
        true => float,
        false => UniformQuantizeOp::build(b, float).returning(&[ty]).value(),
    };
    floats.zip(types).map(quantize).collect()
}
