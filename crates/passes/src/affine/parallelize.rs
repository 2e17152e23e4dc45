//! `affine-parallelize`: marks as parallel each loop whose iterations do not depend on each other.
//!
//! ```mlir
//! affine.for %i = 0 to 8 {               affine.parallel (%i) = (0) to (8) {
//!   %0 = affine.load %a[%i]         =>     %0 = affine.load %a[%i]
//!   affine.store %0, %a[%i + 8]            affine.store %0, %a[%i + 8]
//! }                                      }
//! ```

use terrace_dialects::affine::{ForOp, IfOp, ParallelOp};
use terrace_dialects::arith::AtomicKind;
use terrace_ir::declare::Effect;
use terrace_ir::pass::prelude::*;

use super::polyhedral::{Access, Memory, Verdict, carried_by};

/// The pass.
pub static PARALLELIZE: Pass = Pass {
    name: "affine-parallelize",
    summary: "Turns each `affine.for` whose iterations are independent into an `affine.parallel`.",
    options: &[
        PassOption::new(
            "max-nested",
            OptionKind::AtLeast(0),
            "4294967295",
            "The most parallel loops inside each other.",
        ),
        PassOption::flag("parallel-reductions", "Also take loops that only accumulate, which reorders their sums."),
    ],
    scope: Scope::On("func.func"),
    run,
};

/// A loop-carried value that each iteration only combines with something else.
pub(super) struct Reduction {
    /// How they are combined.
    pub kind: AtomicKind,
    /// The operation that does it.
    pub combiner: Operation,
    /// Which of its operands is the iteration's own contribution.
    pub contribution: usize,
}

/// Checks that the iterations of `repeated` may run in any order, and gives its reductions.
pub(super) fn check_parallel(ir: &Ir, memory: &Memory, repeated: ForOp, may_reduce: bool) -> Verdict<Vec<Reduction>> {
    let carried = repeated.carried(ir).iter().zip(repeated.body(ir).yielded(ir));
    let reductions: Option<Vec<_>> =
        carried.map(|(&old, &new)| reduction(ir, old, new).filter(|_| may_reduce)).collect();
    let reductions = reductions.ok_or("each iteration passes a value to the next")?;
    let is_understood = |op: Operation| {
        op.is::<ForOp>(ir)
            || op.is::<IfOp>(ir)
            || Access::affine(ir, op).is_some()
            || op.all_effects(ir, &|_, effect, _| effect == Effect::Allocate)
    };
    if let Some(op) = repeated.preorder(ir).find(|&op| !is_understood(op)) {
        return Err(format!("the effects of `{}` are not affine", op.name(ir)));
    }
    carried_by(ir, memory, &Access::within(ir, repeated), repeated).map(|()| reductions)
}

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let (memory, may_reduce) = (Memory::around(pass, function), pass.flag("parallel-reductions"));
    // An outer loop comes first, so it is judged while all the loops inside it are still sequential.
    for repeated in function.find_all::<ForOp>(pass) {
        let depth = repeated.ancestors(pass).filter(|op| op.is::<ParallelOp>(pass)).count();
        let verdict = check_parallel(pass, &memory, repeated, may_reduce).and_then(|reductions| {
            match reductions.iter().find(|reduction| !is_expressible(pass, reduction)) {
                Some(reduction) => {
                    Err(format!("`affine.parallel` cannot reduce with `{}`", reduction.combiner.name(pass)))
                }
                None if depth as i64 >= pass.integer("max-nested") => Err("`max-nested` is reached".into()),
                None => Ok(reductions),
            }
        });
        match verdict {
            Ok(reductions) => parallelize(&mut Builder::rewriting(pass, repeated), repeated, &reductions),
            Err(reason) => pass.remark(repeated, format_args!("this loop is not made parallel, because {reason}")),
        }
    }
    Ok(())
}

fn reduction(ir: &Ir, old: Value, new: Value) -> Option<Reduction> {
    let combiner = new.defining_op(ir).filter(|_| old.has_one_use(ir) && new.has_one_use(ir))?;
    let kind = AtomicKind::of(ir, combiner)?;
    Some(Reduction { kind, combiner, contribution: 1 - combiner.operands(ir).iter().position(|&value| value == old)? })
}

/// Whether the verifier of `affine.parallel` accepts a reduction.
fn is_expressible(ir: &Ir, reduction: &Reduction) -> bool {
    use AtomicKind::*;
    let ty = reduction.combiner.result(ir).ty(ir);
    matches!(reduction.kind, AddF | MulF | MaximumF | MinimumF | AddI | MulI | AndI | OrI)
        && (ty.is_float(ir) || ty.is_integer(ir))
}

fn parallelize(b: &mut Builder, repeated: ForOp, reductions: &[Reduction]) {
    let (ctx, body) = (b.ctx, repeated.body(b));
    let (lower, upper) = (repeated.lower_bound_map(b).clone(), repeated.upper_bound_map(b).clone());
    let group = |map: &AffineMap| ctx.dense_attribute(ctx.tensor_type(&[1], Type::I32), [map.results.len() as u128]);
    let operands = [repeated.lower_bound_operands(b), repeated.upper_bound_operands(b)].concat();
    let (types, step, region) = (repeated.result_types(b), repeated.step(b), repeated.region(b));
    let parallel = ParallelOp::build(b, &operands)
        .with("reductions", ctx.array_attribute(reductions.iter().map(|reduction| reduction.kind.into_attribute(ctx))))
        .with("lowerBoundsGroups", group(&lower))
        .with("upperBoundsGroups", group(&upper))
        .with("lowerBoundsMap", lower)
        .with("upperBoundsMap", upper)
        .with("steps", ctx.array_attribute([step.into_attribute(ctx)]))
        .returning(&types)
        .region_from(region)
        .finish();
    // Each iteration yields only its contribution, and the initial value joins their total afterwards.
    for (position, &Reduction { combiner, contribution, .. }) in reductions.iter().enumerate() {
        let (combined, contribution) = (combiner.result(b), combiner.operands(b)[contribution]);
        let operands = [repeated.initial(b)[position], Operation::from(parallel).results(b).get(position)];
        b.replace_uses(combined, contribution);
        b.set_operands(combiner, &operands);
        b.move_to(combiner, InsertionPoint::before(repeated));
    }
    b.retain_arguments(body, |position| position == 0);
    let totals: Values = reductions.iter().map(|reduction| reduction.combiner.result(b)).collect();
    b.replace(repeated, &totals);
}
