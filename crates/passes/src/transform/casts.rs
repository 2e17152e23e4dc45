//! `reconcile-unrealized-casts`: cancels each chain of casts that leads back to the types it started from.
//!
//! ```mlir
//! %0 = builtin.unrealized_conversion_cast %x : index to i64
//! %1 = builtin.unrealized_conversion_cast %0 : i64 to i32     =>   return %x : index
//! %2 = builtin.unrealized_conversion_cast %1 : i32 to index
//! return %2 : index
//! ```

use terrace_ir::builtin::UnrealizedConversionCastOp as CastOp;
use terrace_ir::pass::prelude::*;

/// A chain is followed this far. In a graph region it may be a ring.
const MAX_CHAIN: usize = 256;

/// The pass.
pub static RECONCILE_UNREALIZED_CASTS: Pass = Pass {
    name: "reconcile-unrealized-casts",
    summary: "Cancels the chains of `builtin.unrealized_conversion_cast` that change nothing, and erases unused casts.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let mut casts = root.find_all::<CastOp>(pass);
    for &cast in &casts {
        let mut chain = std::iter::successors(Some(cast), |link| link.preceding(pass)).take(MAX_CHAIN);
        let start = chain.find(|link| link.operand_types(pass) == cast.result_types(pass));
        let inputs = start.map(|start| Values::from(start.inputs(pass))).unwrap_or_default();
        cast.results(pass).zip(inputs).for_each(|(output, input)| pass.replace_uses(output, input));
    }
    while let Some(cast) = casts.pop() {
        if cast.is_unused(pass) {
            casts.extend(cast.inputs(pass).iter().filter_map(|input| input.defined_by::<CastOp>(pass)));
            pass.erase(cast);
        }
    }
    Ok(())
}
