//! `int-range-optimizations` and `arith-unsigned-when-equivalent`: what follows from bounds on integers.
//!
//! ```mlir
//! scf.for %i = %c0 to %c8 step %c1 {            scf.for %i = %c0 to %c8 step %c1 {
//!   %0 = arith.remui %i, %c16 : index      =>     "use"(%i, %true)
//!   %1 = arith.cmpi slt, %i, %c8 : index        }
//!   "use"(%0, %1)
//! }
//! ```

use terrace_dialects::arith;
use terrace_ir::pass::prelude::*;

use super::{Facts, Range};

/// The pass that folds.
pub static INT_RANGE_OPTIMIZATIONS: Pass = Pass {
    name: "int-range-optimizations",
    summary: "Replaces integers that their bounds leave one value for, and remainders that change nothing.",
    options: &[],
    scope: Scope::Any,
    run: optimize,
};

/// The pass that drops signs.
pub static ARITH_UNSIGNED_WHEN_EQUIVALENT: Pass = Pass {
    name: "arith-unsigned-when-equivalent",
    summary: "Makes signed operations unsigned where no operand can be negative.",
    options: &[],
    scope: Scope::Any,
    run: drop_signs,
};

fn optimize(pass: &mut PassContext, root: Operation) -> Result {
    let ranges = Facts::<Range>::of(pass, root);
    let operations: Vec<_> = root.preorder(pass).collect();
    let needless: Vec<_> =
        operations.iter().copied().filter(|&op| is_needless_remainder(pass, op, &ranges) == Some(true)).collect();
    for op in operations.into_iter().filter(|op| !op.has(pass, Traits::CONSTANT)).collect::<Vec<_>>() {
        let arguments =
            op.regions(pass).iter().flat_map(|region| region.blocks(pass)).flat_map(|block| block.arguments(pass));
        for value in
            arguments.copied().chain(op.results(pass)).filter(|value| !value.is_unused(pass)).collect::<Values>()
        {
            let ty = value.ty(pass);
            let Some(bits) =
                ranges.get(value).and_then(Range::only).filter(|_| !ty.is_shaped(pass) || ty.has_static_shape(pass))
            else {
                continue;
            };
            let (point, constant) = (InsertionPoint::after_value(pass, value), pass.splat_attribute(ty, bits));
            let b = &mut Builder::rewriting(pass, op);
            let b = &mut b.at(point);
            if let Some(constant) = b.materialize(op, constant, ty).or_else(|| arith::materialize(b, constant, ty)) {
                b.replace_uses(value, constant);
            }
        }
    }
    for op in needless {
        let [dividend, _] = op.operand_array(pass);
        pass.replace(op, &[dividend]);
    }
    pass.apply_greedily(root, &PatternSet::default(), GreedyOptions { top_down: false, ..GreedyOptions::default() });
    Ok(())
}

fn is_needless_remainder(ir: &Ir, op: Operation, ranges: &Facts<Range>) -> Option<bool> {
    let [dividend, divisor] =
        (op.is::<arith::RemSIOp>(ir) || op.is::<arith::RemUIOp>(ir)).then(|| op.operand_array(ir))?;
    let (dividend, divisor) = (ranges.get(dividend)?, ranges.get(divisor)?);
    Some(dividend.is_natural() && dividend.signed.high < divisor.signed.low)
}

fn drop_signs(pass: &mut PassContext, root: Operation) -> Result {
    use arith::IntegerPredicate::*;
    use arith::*;
    const UNSIGNED: &[[&terrace_ir::declare::Declaration; 2]] = &[
        [DivSIOp::DECLARATION, DivUIOp::DECLARATION],
        [CeilDivSIOp::DECLARATION, CeilDivUIOp::DECLARATION],
        [FloorDivSIOp::DECLARATION, DivUIOp::DECLARATION],
        [RemSIOp::DECLARATION, RemUIOp::DECLARATION],
        [MinSIOp::DECLARATION, MinUIOp::DECLARATION],
        [MaxSIOp::DECLARATION, MaxUIOp::DECLARATION],
        [ExtSIOp::DECLARATION, ExtUIOp::DECLARATION],
    ];
    let (ranges, table): (_, terrace_ir::declare::OperationMap<_>) =
        (Facts::<Range>::of(pass, root), UNSIGNED.iter().map(|&[signed, unsigned]| (signed, unsigned)).collect());
    let is_natural =
        |op: &Operation| op.operands(pass).iter().all(|&operand| ranges.get(operand).is_some_and(Range::is_natural));
    for op in root.preorder(pass).filter(is_natural).collect::<Vec<_>>() {
        if let Some(predicate) =
            op.cast::<CmpIOp>(pass).map(|op| op.predicate(pass)).filter(|predicate| predicate.is_signed())
        {
            pass.set_attribute(op, "predicate", [Ult, Ule, Ugt, Uge][predicate as usize - Slt as usize]);
        } else if let Some(unsigned) = table.get(pass, op) {
            let mut state = OperationState::new(pass.ctx.operation(unsigned), op.location(pass));
            (state.operands, state.result_types) = (op.operands(pass).into(), op.result_types(pass));
            let result = Builder::rewriting(pass, op).insert(&state).result(pass);
            pass.replace(op, &[result]);
        }
    }
    Ok(())
}
