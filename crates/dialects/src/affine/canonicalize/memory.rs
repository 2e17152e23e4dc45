//! Folding a load from a constant global.

use terrace_ir::prelude::*;

use crate::affine::LoadOp;
use crate::memref::{GetGlobalOp, GlobalOp, fold_casts};

pub fn fold_load(ir: &mut Ir, op: LoadOp) -> Option<Folded> {
    fold_casts(ir, *op).or_else(|| constant_element(ir, op).map(Folded::from))
}

fn constant_element(ir: &Ir, op: LoadOp) -> Option<Attribute> {
    let (name, ty) = (op.memref(ir).defined_by::<GetGlobalOp>(ir)?.symbol(ir), op.memref(ir).ty(ir));
    let mut globals = op.nearest_symbol_table(ir)?.children(ir).filter_map(|child| child.cast::<GlobalOp>(ir));
    let global = globals.find(|global| global.sym_name(ir) == name).filter(|global| global.constant(ir))?;
    let dense = global.initial_elements(ir)?.as_dense(ir).filter(|dense| dense.has_scalar_elements(ir))?;
    let position = match op.map(ir).as_constants() {
        Some(indices) => indices.iter().zip(ty.shape(ir)).try_fold(0, |position: i64, (index, &size)| {
            (0..size).contains(index).then(|| position.wrapping_mul(size).wrapping_add(*index))
        })?,
        None => dense.is_splat().then_some(0)?,
    };
    Some(ir.scalar_attribute(ty.element(ir), dense.bits(position as usize)))
}
