//! `math-uplift-to-fma`: fuses a product with a sum, where both allow it.
//!
//! ```mlir
//! %0 = arith.mulf %a, %b fastmath<contract> : f32   =>   %1 = math.fma %a, %b, %c fastmath<contract> : f32
//! %1 = arith.addf %0, %c fastmath<contract> : f32
//! ```

use terrace_dialects::arith::{AddFOp, FastMath, MulFOp};
use terrace_dialects::math::FmaOp;
use terrace_ir::pass::prelude::*;

/// The pass.
pub static MATH_UPLIFT_TO_FMA: Pass = Pass {
    name: "math-uplift-to-fma",
    summary: "Fuses a product and a sum into `math.fma`, where both have the `contract` flag.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        let patterns = PatternSet::default().with(AddFOp::DECLARATION, pattern!(fuse_product));
        pass.apply_greedily(root, &patterns, GreedyOptions::default());
        Ok(())
    },
};

fn fuse_product(b: &mut Builder, op: AddFOp) -> Option<()> {
    let (product, addend, flags) =
        [(op.lhs(b), op.rhs(b)), (op.rhs(b), op.lhs(b))].into_iter().find_map(|(term, addend)| {
            let product = term.defined_by::<MulFOp>(b)?;
            let shared = FastMath(op.fastmath(b).0 & product.fastmath(b).0);
            shared.contains(FastMath::CONTRACT).then_some((product, addend, shared))
        })?;
    let [lhs, rhs] = product.operand_array(b);
    let fused = FmaOp::build(b, lhs, rhs, addend).with("fastmath", flags).value();
    b.replace(op, &[fused]);
    Some(())
}
