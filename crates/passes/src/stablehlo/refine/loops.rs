//! Refining the values that a loop carries, whose sizes may change from one iteration to the next.

use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

use super::Refiner;
use super::casts::{before_cast, cast, refine, substitute};

impl Refiner {
    /// Tries a copy of the loop with the sizes of its initial values, and again with fewer of them
    /// for as long as the body does not keep them.
    pub(super) fn repeat(&mut self, ir: &mut Ir, op: WhileOp) -> Result {
        use_invariants_directly(ir, op);
        let initial: Values = op.initial(ir).iter().map(|&value| before_cast(ir, value)).collect();
        let mut assumed = ir.types_of(&initial);
        if assumed == op.result_types(ir) && assumed.iter().all(|ty| ty.dynamic_size_count(ir) == 0) {
            return self.regions(ir, *op);
        }
        loop {
            let copy = Builder::rewriting(ir, op).copy(*op, &mut Mapping::default());
            ir.set_operands(copy, &initial);
            for region in copy.regions(ir).to_vec() {
                region
                    .arguments(ir)
                    .to_vec()
                    .into_iter()
                    .zip(&assumed)
                    .for_each(|(argument, &ty)| refine(ir, argument, ty));
            }
            self.regions(ir, copy)?;
            let returned = copy.regions(ir)[1].entry(ir).map(|body| ir.types_of(body.yielded(ir))).unwrap_or_default();
            let kept: Types =
                assumed.iter().zip(returned).map(|(&assumed, returned)| common_part(ir, assumed, returned)).collect();
            if kept == assumed {
                adopt(ir, op, copy, &assumed);
                return Ok(());
            }
            ir.erase(copy);
            assumed = kept;
        }
    }
}

/// Lets what is known of a value that never changes, such as that it is a constant, reach its users.
fn use_invariants_directly(ir: &mut Ir, op: WhileOp) -> Option<()> {
    let (cond, body) = (op.cond(ir).entry(ir)?, op.body(ir).entry(ir)?);
    for (at, initial) in op.initial(ir).to_vec().into_iter().enumerate() {
        let holders = [body.arguments(ir)[at], cond.arguments(ir)[at], op.results(ir).get(at)];
        if body.yielded(ir)[at] == holders[0] && holders.iter().all(|holder| holder.ty(ir) == initial.ty(ir)) {
            holders.into_iter().for_each(|holder| ir.replace_uses(holder, initial));
        }
    }
    Some(())
}

/// Puts the refined copy in the place of the loop. Its operands must be no more exact than what it carries.
fn adopt(ir: &mut Ir, op: WhileOp, copy: Operation, carried: &[Type]) {
    for (at, (result, &ty)) in copy.results(ir).zip(carried).enumerate() {
        let (ty, initial) = (refined_type(ir, result.ty(ir), ty), copy.operands(ir)[at]);
        ir.set_type(result, ty);
        let initial = cast(&mut Builder::rewriting(ir, copy), initial, ty);
        ir.set_operand(copy, at, initial);
    }
    substitute(ir, *op, &copy.results(ir).to_values());
}

/// The type `a` without the sizes that `b` does not share.
fn common_part(ctx: &Context, a: Type, b: Type) -> Type {
    match (a.kind(ctx), b.kind(ctx)) {
        _ if a == b => a,
        (TypeKind::Tuple(a), TypeKind::Tuple(b)) => {
            ctx.ty(TypeKind::Tuple(a.iter().zip(b).map(|(&a, &b)| common_part(ctx, a, b)).collect()))
        }
        _ => {
            let sizes = a.shape(ctx).iter().zip(b.shape(ctx)).map(|(&a, &b)| if a == b { a } else { DYNAMIC });
            ctx.tensor_type(&sizes.collect::<Vec<_>>(), a.element(ctx))
        }
    }
}
