//! `sccp`: finds the values that are constant on every path that can be taken.
//!
//! ```mlir
//!   cf.br ^loop(%c1 : i32)                          cf.br ^loop(%c1 : i32)
//! ^loop(%x: i32):                           =>    ^loop(%x: i32):
//!   %y = arith.muli %x, %x : i32                    cf.cond_br %again, ^loop(%c1 : i32), ^done
//!   cf.cond_br %again, ^loop(%y : i32), ^done
//! ```

use terrace_ir::builtin::ModuleOp;
use terrace_ir::pass::prelude::*;

use super::{Fact, Facts};

/// The pass.
pub static SCCP: Pass = Pass {
    name: "sccp",
    summary: "Propagates constants through branches, regions and calls, ignoring the paths that they rule out.",
    options: &[],
    scope: Scope::Any,
    run,
};

/// A constant, with an operation whose dialect can make it; or nothing.
#[derive(Clone, Copy)]
pub struct Constant(Option<(Attribute, Operation)>);

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.0.map(|(value, _)| value) == other.0.map(|(value, _)| value)
    }
}

impl Fact for Constant {
    fn unknown(_: &Context, _: Type) -> Self {
        Self(None)
    }

    fn join(&self, other: &Self) -> Self {
        Self(self.0.filter(|_| self == other))
    }

    fn as_bits(&self, ctx: &Context) -> Option<u128> {
        self.0?.0.splat_bits(ctx)
    }

    /// Folds a copy of the operation that has constants for operands.
    fn transfer<'c>(ir: &Ir<'c>, scratch: &mut Ir<'c>, op: Operation, operands: &[Self]) -> Option<Vec<Self>> {
        if op.has(ir, Traits::CONSTANT) {
            return Some(vec![Self(op.result(ir).constant(ir).map(|value| (value, op)))]);
        }
        let fold = op.declaration(ir).fold.filter(|_| op.regions(ir).is_empty() && !op.results(ir).is_empty())?;
        let (mut state, mut copies) = (op.state(ir), HashMap::default());
        let block = ModuleOp::create(scratch, Location::UNKNOWN).body(scratch);
        let b = &mut Builder::new(scratch, InsertionPoint::at_end(block), Location::UNKNOWN);
        for (operand, fact) in state.operands.iter_mut().zip(operands) {
            let ty = operand.ty(ir);
            let constant = fact.0.and_then(|(value, maker)| ir.dialect_of(maker.name(ir))?.materialize?(b, value, ty));
            *operand = constant.unwrap_or_else(|| {
                *copies.entry(*operand).or_insert_with(|| b.add_argument(block, ty, Location::UNKNOWN))
            });
        }
        let copy = b.insert(&state);
        let folded = fold(b, copy);
        let Some(Folded::To(results)) = folded else { return None };
        let fact = |result| match result {
            FoldResult::Constant(value) => Self(Some((value, op))),
            FoldResult::Value(value) => {
                state.operands.iter().position(|&own| own == value).map_or(Self(None), |index| operands[index])
            }
        };
        Some(results.into_iter().map(fact).collect())
    }
}

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let facts = Facts::<Constant>::of(pass, root);
    // Every maker must outlive the constants that it is asked for.
    let (mut made, mut replaced) = (HashMap::default(), Vec::new());
    let mut replace = |ir: &mut Ir, value: Value| {
        let ((constant, maker), ty) = (facts.get(value)?.0?, value.ty(ir));
        let home = home(ir, value.parent_region(ir)?, root)?;
        let new = match made.get(&(home, constant, ty)) {
            Some(&new) => new,
            None => {
                let (point, location) = (InsertionPoint::at_start(ir, home), value.location(ir));
                Builder::new(ir, point, location).materialize(maker, constant, ty)?
            }
        };
        made.insert((home, constant, ty), new);
        ir.replace_uses(value, new);
        Some(())
    };
    for parent in root.preorder(pass).collect::<Vec<_>>() {
        for block in parent.regions(pass).iter().flat_map(|region| region.blocks(pass)).collect::<Vec<_>>() {
            for op in block.operations(pass).collect::<Vec<_>>() {
                let count = op.results(pass).filter_map(|result| replace(pass, result)).count();
                replaced.extend((count > 0).then_some(op));
            }
            Values::from(block.arguments(pass)).into_iter().for_each(|argument| _ = replace(pass, argument));
        }
    }
    for op in replaced.into_iter().rev() {
        if op.is_dead(pass) {
            pass.erase(op);
        }
    }
    Ok(())
}

/// The entry block of the nearest region, at or around this one, that a value cannot be moved out of.
fn home(ir: &Ir, region: Region, root: Operation) -> Option<Block> {
    let parent = region.parent_op(ir)?;
    let is_boundary = parent == root || parent.has(ir, Traits::ISOLATED) || !parent.info(ir).is_registered();
    if is_boundary { region.entry(ir) } else { home(ir, parent.parent_region(ir)?, root) }
}
