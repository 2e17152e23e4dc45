//! `affine-super-vectorize`: makes parallel loops take many iterations at once, in vectors of any
//! size and of up to three dimensions. Later passes cut those down to what a machine has.
//!
//! ```mlir
//! affine.for %i = 0 to 512 {             affine.for %i = 0 to 512 step 128 {
//!   %0 = affine.load %a[%i]                %0 = vector.transfer_read %a[%i], %poison
//!   %1 = arith.addf %0, %0 : f32    =>     %1 = arith.addf %0, %0 : vector<128xf32>
//!   affine.store %1, %b[%i]                vector.transfer_write %1, %b[%i]
//! }                                      }
//! ```

mod plan;
mod widen;

use terrace_dialects::affine::ForOp;
use terrace_ir::pass::prelude::*;

use self::plan::Planner;
use super::polyhedral::Memory;

/// The pass.
pub static SUPER_VECTORIZE: Pass = Pass {
    name: "affine-super-vectorize",
    summary: "Rewrites the innermost parallel affine loops to work on vectors of a given shape.",
    options: &[
        PassOption::new(
            "virtual-vector-size",
            OptionKind::Integers(1),
            "",
            "The shape of the vectors: one size for each loop.",
        ),
        PassOption::new(
            "test-fastest-varying",
            OptionKind::Integers(-1),
            "",
            "For each of those loops, the dimension that it must index, counted from the last; -1 for any.",
        ),
        PassOption::flag("vectorize-reductions", "Also take loops that only accumulate, which reorders their sums."),
    ],
    scope: Scope::On("func.func"),
    run,
};

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let (shape, dimensions) = (pass.integers("virtual-vector-size"), pass.integers("test-fastest-varying"));
    let may_reduce = pass.flag("vectorize-reductions");
    let refusal = "cannot be vectorised";
    ensure!(pass, function, shape.len() <= 3, "{refusal} in more than three dimensions");
    ensure!(pass, function, shape.len() == 1 || !may_reduce, "{refusal} with reductions, except in one dimension");
    ensure!(
        pass,
        function,
        dimensions.is_empty() || dimensions.len() == shape.len(),
        "{refusal} unless `test-fastest-varying` is as long as `virtual-vector-size`"
    );
    let planner = Planner { memory: Memory::around(pass, function), shape, dimensions, may_reduce };
    let mut finished = HashSet::default();
    for op in function.postorder(pass).into_iter().filter(|_| !planner.shape.is_empty()) {
        let Some(root) = op.cast::<ForOp>(pass).filter(|_| !finished.contains(&op)) else { continue };
        match planner.plan(pass, root) {
            Ok(plan) => {
                widen::apply(pass, &plan);
                finished.extend(op.ancestors(pass));
            }
            Err(reason) => pass.remark(root, format_args!("this loop is not vectorised, because {reason}")),
        }
    }
    Ok(())
}
