//! The rules of branches, loops, tuples and tokens.

use terrace_ir::declare::prelude::*;

use super::*;
use crate::stablehlo::*;

pub fn conditional(ir: &Ir, op: IfOp) -> Checked<Types> {
    need!(shape(ir, op.pred(ir)).is_empty(), "needs a predicate of rank 0");
    branches(ir, op.regions(ir))
}

pub fn case(ir: &Ir, op: CaseOp) -> Checked<Types> {
    need!(element(ir, op.index(ir)) == Type::I32, "needs an index of `i32`");
    branches(ir, op.branches(ir))
}

/// A result has the sizes on which all the branches agree.
fn branches(ir: &Ir, regions: &[Region]) -> Checked<Types> {
    let mut types = returned_types(ir, *regions.first().ok_or("needs at least one branch")?);
    let first = types.clone();
    for &region in regions {
        expect_region(ir, "branches", region, &[], &first)?;
        for (ty, own) in types.iter_mut().zip(returned_types(ir, region)).filter(|(ty, own)| *ty != own) {
            let sizes = ty.shape(ir).iter().zip(own.shape(ir)).map(|(&a, &b)| if a == b { a } else { DYNAMIC });
            *ty = ir.tensor_type(&sizes.collect::<Shape>(), ty.element(ir));
        }
    }
    Ok(types)
}

pub fn repeat(ir: &Ir, op: WhileOp) -> Checked<Types> {
    let types = op.operand_types(ir);
    expect_region(ir, "condition", op.cond(ir), &types, &[ir.tensor_type(&[], Type::I1)])?;
    expect_region(ir, "body", op.body(ir), &types, &types)?;
    Ok(types)
}

/// The results have the types of the operands.
pub fn forwarded(ir: &Ir, op: Operation) -> Checked<Types> {
    Ok(op.operand_types(ir))
}

pub fn tuple(ir: &Ir, op: Operation) -> Checked<Types> {
    Ok(smallvec![ir.ty(TypeKind::Tuple(op.operand_types(ir)))])
}

pub fn get_tuple_element(ir: &Ir, op: GetTupleElementOp) -> Checked<Types> {
    let (ty, index) = (op.operand(ir).ty(ir), op.index(ir));
    let member =
        member_type(ir, ty, index).ok_or_else(|| format!("cannot take member {index} of `{}`", ty.display(ir)))?;
    Ok(smallvec![member])
}

pub fn member_type(ctx: &Context, tuple: Type, index: i64) -> Option<Type> {
    let TypeKind::Tuple(members) = tuple.kind(ctx) else { return None };
    members.get(usize::try_from(index).ok()?).copied()
}
