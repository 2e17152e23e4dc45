//! Reading a constant of a shaped type, however it is stored.

use terrace_ir::prelude::*;
use terrace_ir::{Number, truncate};

/// The bits of a constant's number at each row-major position. A complex element is two numbers.
pub type Numbers<'a> = Box<dyn Fn(usize) -> u128 + 'a>;

/// The numbers of dense or sparse elements, or of a resource that is present and long enough.
pub fn numbers<'a>(ir: &'a Ir, elements: Attribute) -> Option<Numbers<'a>> {
    let ty = elements.ty(ir)?;
    let Number { width, parts, .. } = Number::of(ir, ty.element(ir)).filter(|number| number.width <= 128)?;
    Some(match *elements.kind(ir) {
        AttributeKind::Dense(ref dense) => Box::new(|position| dense.bits(position)),
        AttributeKind::DenseResource { key, .. } => {
            let size = width.div_ceil(8) as usize;
            let length = usize::try_from(ty.element_count(ir)?).ok()?.checked_mul(size * parts)?;
            let (_, _, blob) = ir.resources.iter().find(|(name, _, blob)| *name == key && blob.len() >= length)?;
            let bytes = move |position: usize| blob[position * size..][..size].iter();
            Box::new(move |position| {
                truncate(bytes(position).rfold(0, |bits, &byte| bits << 8 | u128::from(byte)), width)
            })
        }
        AttributeKind::Sparse { indices, values, .. } => {
            let (indices, values, shape) =
                (Vec::from_iter(indices.as_dense(ir)?.iter(ir)), values.as_dense(ir)?, ty.shape(ir));
            let ordinal = |point: &[u128]| {
                point.iter().zip(shape).fold(0, |before, (&index, &size)| before * size as u128 + index)
            };
            let entries: HashMap<_, _> = indices.chunks(shape.len().max(1)).map(ordinal).zip(0..).collect();
            Box::new(move |position| {
                entries
                    .get(&((position / parts) as u128))
                    .map_or(0, |entry| values.bits(entry * parts + position % parts))
            })
        }
        _ => return None,
    })
}
