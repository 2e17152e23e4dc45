//! `convert-elementwise-to-linalg`: gives arithmetic on whole tensors the loops that it implies.
//!
//! ```mlir
//! %0 = arith.addf %a, %b : tensor<8xf32>   =>   %0 = linalg.generic {…} ins(%a, %b) outs(%a) {
//!                                               ^bb0(%x: f32, %y: f32, %out: f32):
//!                                                 %1 = arith.addf %x, %y : f32
//!                                                 linalg.yield %1 : f32
//!                                               }
//! ```

use terrace_dialects::linalg::LinalgBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::tensor::EmptyOp;
use terrace_ir::pass::prelude::*;
use terrace_ir::rewrite::fold;

/// The pass.
pub static CONVERT_ELEMENTWISE_TO_LINALG: Pass = Pass {
    name: "convert-elementwise-to-linalg",
    summary: "Rewrites each elementwise operation on ranked tensors as a `linalg.generic` around its scalar form.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let on_tensors = |op: &Operation| {
        op.has(pass, Traits::ELEMENTWISE) && op.operands(pass).iter().any(|operand| operand.ty(pass).is_tensor(pass))
    };
    for op in root.preorder(pass).filter(on_tensors).collect::<Vec<_>>() {
        let b = &mut Builder::rewriting(pass, op);
        match fold(b, op).filter(|values| !values.is_empty()).or_else(|| convert(b, op)) {
            Some(values) => pass.replace(op, &values),
            None => pass.remark(op, "a `linalg.generic` needs its tensors to have a known rank"),
        }
    }
    Ok(())
}

fn convert(b: &mut Builder, op: Operation) -> Option<Values> {
    let (inputs, results) = (Values::from(op.operands(b)), op.result_types(b));
    if b.types_of(&inputs).iter().chain(&results).any(|ty| ty.is_unranked(b)) {
        return None;
    }
    let model = *inputs.iter().find(|input| input.ty(b).is_tensor(b))?;
    let output = |&ty: &Type| {
        inputs.iter().copied().find(|input| input.ty(b) == ty).unwrap_or_else(|| {
            let open = ty.shape(b.ir.ctx).iter().enumerate().filter(|&(_, &size)| size == DYNAMIC);
            let sizes: Values = open.map(|(dimension, _)| b.dim(model, dimension)).collect();
            EmptyOp::build(b, &sizes).returning(&[ty]).value()
        })
    };
    let outputs: Values = results.iter().map(output).collect();
    let generic = b.pointwise(&inputs, &outputs, |b, elements| {
        let (operands, results) = elements.split_at(inputs.len());
        let scalar = OperationState { operands: operands.into(), result_types: b.types_of(results), ..op.state(b) };
        b.insert(&scalar).results(b).to_values()
    });
    Some(generic.results(b).to_values())
}
