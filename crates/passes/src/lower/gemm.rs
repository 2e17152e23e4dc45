//! `call-gemm`: hands each nest that is marked as a matrix product to the native engine's library, whose vectors are
//! as wide as the machine's. The strides are read off the addresses.
//!
//! ```mlir
//! for i, j, k:
//!   machine.product                   =>   machine.gemm %m, %k, %n, %a, 256, 4, %b, 128, 4, %c, 128, 4 bits 32
//!   c[i, j] += a[i, k] * b[k, j]
//! ```
//!
//! The call touches the very elements that the loops would. Any other marked nest, and any for WebAssembly, stays loops.

use terrace_dialects::arith::{AddFOp, ArithBuilder, MulFOp};
use terrace_dialects::machine::{GemmOp, LoadOp, ProductOp, StoreOp};
use terrace_dialects::scf::ForOp;
use terrace_ir::pass::prelude::*;

use crate::Target;
use crate::analysis::{Polynomial, is_plain};

/// The pass.
pub static CALL_GEMM: Pass = Pass {
    name: "call-gemm",
    summary: "Replaces each marked matrix product by a call of the native engine's library.",
    options: &[Target::OPTION],
    scope: Scope::Local,
    run: |pass, root| {
        for mark in root.find_all::<ProductOp>(pass) {
            let loops: Vec<ForOp> = mark.ancestors(pass).take(3).map_while(|op| op.cast(pass)).collect();
            pass.erase(mark);
            if let (Target::Native, &[term, column, row]) = (Target::of(pass), &loops[..]) {
                call(pass, [row, term, column]);
            }
        }
        Ok(())
    },
};

fn call(ir: &mut Ir, loops @ [row, term, column]: [ForOp; 3]) -> Option<()> {
    let is_effect = |op: &Operation| !op.regions(ir).is_empty() || !op.is_pure(ir);
    let effects: Vec<_> = row.preorder(ir).filter(is_effect).collect();
    let store = effects.last()?.cast::<StoreOp>(ir).filter(|store| store.parent_op(ir) == Some(*term))?;
    let (element, sum) = (store.value(ir).ty(ir), store.value(ir).defined_by::<AddFOp>(ir)?);
    let [first, second] = sum.operand_array(ir);
    let (product, old) =
        [(first, second), (second, first)].into_iter().find_map(|(a, b)| Some((a.defined_by::<MulFOp>(ir)?, b)))?;
    let [lhs, rhs, old] = [product.lhs(ir), product.rhs(ir), old].map(|value| {
        let load = value.defined_by::<LoadOp>(ir).filter(|load| load.parent_op(ir) == Some(*term))?;
        Some(address(ir, load.address(ir), load.offset(ir)))
    });
    let result = address(ir, store.address(ir), store.offset(ir));
    let is_fixed =
        |own: &ForOp| [own.lower_bound(ir), own.upper_bound(ir)].iter().all(|bound| !bound.is_defined_inside(ir, row));
    let is_sound = effects.len() == 7 && old? == result && matches!(element, Type::F32 | Type::F64);
    (is_sound && loops.iter().all(|own| is_plain(ir, *own) && is_fixed(own))).then_some(())?;
    let [a, b, c] = [(lhs?, [row, term]), (rhs?, [term, column]), (result, [row, column])]
        .map(|(address, axes)| matrix(ir, address, axes, row));
    let matrices = [a?, b?, c?];

    let b = &mut Builder::rewriting(ir, row);
    let length = |own: ForOp| {
        let end = b.maxsi(own.upper_bound(b), own.lower_bound(b));
        let length = b.subi(end, own.lower_bound(b));
        b.resize(length, Type::I64, false)
    };
    let mut operands = Values::from(&loops.map(length)[..]);
    operands.extend(matrices.as_flattened().iter().map(|part| part.build(b, Type::I64)));
    GemmOp::build(b, &operands).with("bits", if element == Type::F32 { 32 } else { 64 }).finish();
    b.erase(row);
    Some(())
}

fn address(ir: &Ir, base: Value, offset: i64) -> Polynomial {
    let address = Polynomial::of(ir, base);
    Polynomial { constant: address.constant.wrapping_add(offset), ..address }
}

/// The first address and the two strides, if the address is linear in these counters and changes with nothing else in `nest`.
fn matrix(ir: &Ir, address: Polynomial, axes: [ForOp; 2], nest: ForOp) -> Option<[Polynomial; 3]> {
    let mut first = address;
    let [down, across] = axes.map(|own| {
        let (start, slope) = first.split(own.induction_variable(ir));
        first = start.plus(&slope.times(&Polynomial::of(ir, own.lower_bound(ir))), 1);
        slope
    });
    let is_known = |parts: &[Polynomial; 3]| {
        parts.iter().flat_map(Polynomial::factors).all(|own| !own.is_defined_inside(ir, nest))
    };
    Some([first, down, across]).filter(is_known)
}
