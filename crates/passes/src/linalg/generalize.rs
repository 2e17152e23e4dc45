//! `linalg-generalize-named-ops`: spells out what the name of a structured operation implies.
//!
//! ```mlir
//! linalg.exp ins(%a) outs(%b)   =>   linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
//!                                        ins(%a) outs(%b) {
//!                                    ^bb0(%in: f32, %out: f32):
//!                                      %0 = math.exp %in : f32
//!                                      linalg.yield %0 : f32
//!                                    }
//! ```

use terrace_dialects::linalg::{GenericOp, LinalgBuilder, LinalgOp};
use terrace_ir::pass::prelude::*;

use super::rewriting::{apply, on_structured};

/// The pass.
pub static LINALG_GENERALIZE_NAMED_OPS: Pass = Pass {
    name: "linalg-generalize-named-ops",
    summary: "Rewrites every structured operation as a `linalg.generic` that spells out its maps and its body.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    apply(pass, root, &on_structured(PatternSet::default(), pattern!(generalize)));
    Ok(())
}

pub(super) fn generalize(b: &mut Builder, op: LinalgOp) -> Option<()> {
    if op.is::<GenericOp>(b) {
        return None;
    }
    let (inputs, outputs) = (Values::from(op.inputs(b)), Values::from(op.outputs(b)));
    let generic = b.generic_from(&inputs, &outputs, &op.indexing_maps(b), &op.iterator_types(b), op);
    b.ir.replace(op, &generic.results(b).to_values());
    Some(())
}
