//! Making constant vectors from the elements of others.

use terrace_ir::prelude::*;

use super::listed_count;
use super::window::Window;
use crate::ub;

/// A constant with more elements than this is only changed by an insertion that is its last use.
const MAX_COPIED: usize = 256;

pub(super) fn is_poison(ir: &Ir, value: Value) -> bool {
    value.constant(ir).is_some_and(|constant| ub::is_poison(ir, constant))
}

/// The bits of the element at a row-major place in a constant vector, or of a constant scalar.
pub(super) fn bits_at(ir: &Ir, value: Value, place: usize) -> Option<u128> {
    let constant = value.constant(ir)?;
    let dense = || constant.as_dense(ir).filter(|dense| dense.has_scalar_elements(ir));
    constant.splat_bits(ir).or_else(|| Some(dense()?.bits(place)))
}

/// The constant of a vector or scalar type with these elements, if all are known.
pub(super) fn listed(ir: &Ir, ty: Type, elements: impl Iterator<Item = Option<u128>>) -> Option<Folded> {
    let elements: Vec<_> = elements.collect::<Option<_>>()?;
    Some(if ty.is_vector(ir) { ir.dense_attribute(ty, elements) } else { ir.scalar_attribute(ty, elements[0]) }.into())
}

/// What any rearrangement of `source` as a `ty` gives, if its elements are all one constant.
pub(super) fn splat(ir: &Ir, source: Value, ty: Type) -> Option<Folded> {
    Some(ir.splat_attribute(ty, source.constant(ir)?.splat_bits(ir)?).into())
}

/// Like [`splat`], and also for poison.
pub(super) fn uniform(ir: &Ir, source: Value, ty: Type) -> Option<Folded> {
    if is_poison(ir, source) { Some(ub::poison(ir).into()) } else { splat(ir, source, ty) }
}

/// A block of a constant whose elements differ, as a `ty`.
pub(super) fn extracted(ir: &Ir, source: Value, window: &Window, ty: Type) -> Option<Folded> {
    source.constant(ir)?.as_dense(ir).filter(|dense| !dense.is_splat())?;
    listed(ir, ty, window.places(source.ty(ir).shape(ir)).map(|place| bits_at(ir, source, place)))
}

/// The constant `dest` with the constant `value` in place of a block.
pub(super) fn inserted(ir: &Ir, value: Value, dest: Value, window: &Window) -> Option<Folded> {
    let ty = dest.ty(ir);
    bits_at(ir, value, 0).and(bits_at(ir, dest, 0))?;
    let count = listed_count(ir, ty).filter(|&count| count <= MAX_COPIED || dest.has_one_use(ir))?;
    let mut elements: Vec<_> = (0..count).map(|place| bits_at(ir, dest, place)).collect();
    for (from, to) in window.places(ty.shape(ir)).enumerate() {
        elements[to] = bits_at(ir, value, from);
    }
    listed(ir, ty, elements.into_iter())
}
