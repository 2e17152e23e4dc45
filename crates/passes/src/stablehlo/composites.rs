//! `stablehlo-legalize-composite-to-call`: calls the function that spells out each composite.
//!
//! ```mlir
//! %0 = stablehlo.composite "nn.gelu" %x {decomposition = @gelu}   =>   %0 = call @gelu(%x)
//! ```

use terrace_dialects::func::FuncBuilder;
use terrace_dialects::stablehlo::CompositeOp;
use terrace_ir::pass::prelude::*;

use crate::conversion::{legalize, replacements};

/// The pass.
pub static STABLEHLO_LEGALIZE_COMPOSITE_TO_CALL: Pass = Pass {
    name: "stablehlo-legalize-composite-to-call",
    summary: "Replaces each `stablehlo.composite` by a call of its decomposition.",
    options: &[PassOption::new("except", OptionKind::Text, "", "The names of the composites to keep.")],
    scope: Scope::Local,
    run: |pass, root| {
        let kept = pass.list("except");
        let is_kept = |ir: &Ir, op: Operation| {
            op.cast::<CompositeOp>(ir).is_some_and(|op| kept.iter().any(|name| name == op.composite_name(ir)))
        };
        legalize(pass, root, replacements![CompositeOp => call_decomposition], &is_kept)
    },
};

fn call_decomposition(b: &mut Builder, op: CompositeOp) -> Option<Values> {
    let (callee, inputs, types) = (op.decomposition(b), Values::from(op.inputs(b)), op.result_types(b));
    Some(b.call(callee, &inputs, &types))
}
