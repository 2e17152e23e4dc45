//! Masked loads and stores whose mask is known, and gathers and scatters of neighbouring elements.

use terrace_ir::prelude::*;
use terrace_ir::sign_extend;

use super::mask::known_value;
use super::{constant, listed_count};
use crate::memref::{CastOp, fold_casts};
use crate::vector::*;

/// Looks through a cast of the base of a `vector.load` or a `vector.store`, if the last stride stays known.
pub fn fold_contiguous_base(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let cast = op.operands(ir).iter().find_map(|operand| operand.defined_by::<CastOp>(ir))?;
    is_contiguous(ir, cast.source(ir).ty(ir)).then(|| fold_casts(ir, op))?
}

/// The operands of a masked load or store, or of an expanding load or a compressing store.
struct Access {
    base: Value,
    indices: Values,
    mask: Value,
    /// What is stored, or what stands for the elements that are not loaded.
    vector: Value,
}

impl Access {
    fn of(ir: &Ir, op: Operation) -> Option<Self> {
        let [base, ref indices @ .., mask, vector] = *op.operands(ir) else { return None };
        Some(Self { base, indices: indices.into(), mask, vector })
    }

    /// Whether, with no mask, it would be a `vector.load` or a `vector.store`.
    fn is_plain(&self, ir: &Ir) -> bool {
        let base = self.base.ty(ir);
        self.vector.ty(ir).rank(ir) == 1 && base.rank(ir) > 0 && is_contiguous(ir, base)
    }
}

/// A load under an empty mask reads nothing, and one under a full mask is a plain load.
pub fn load_with_known_mask(b: &mut Builder, op: Operation) -> Option<()> {
    let (access, ty) = (Access::of(b, op)?, op.result(b).ty(b));
    let loaded = match known_value(b, access.mask)? {
        true => access.is_plain(b).then(|| LoadOp::build(b, access.base, &access.indices).returning(&[ty]).value())?,
        false => access.vector,
    };
    b.replace(op, &[loaded]);
    Some(())
}

/// A store under an empty mask writes nothing, and one under a full mask is a plain store.
pub fn store_with_known_mask(b: &mut Builder, op: Operation) -> Option<()> {
    let access = Access::of(b, op)?;
    if known_value(b, access.mask)? {
        access.is_plain(b).then(|| StoreOp::build(b, access.vector, access.base, &access.indices).finish())?;
    }
    b.erase(op);
    Some(())
}

/// A gather under an empty mask reads nothing.
pub fn gather_of_nothing(b: &mut Builder, op: GatherOp) -> Option<()> {
    let is_empty = known_value(b, op.mask(b)) == Some(false) && MaskOp::around(b, op).is_none();
    is_empty.then(|| b.ir.replace(op, &[op.pass_thru(b)]))
}

/// A scatter under an empty mask writes nothing.
pub fn scatter_of_nothing(b: &mut Builder, op: ScatterOp) -> Option<()> {
    let unchanged = op.result(b).map(|_| op.base(b));
    let fits = b.types_of(unchanged.as_slice()) == op.result_types(b);
    (fits && known_value(b, op.mask(b)) == Some(false)).then(|| b.replace(op, unchanged.as_slice()))
}

/// Gathering at the distances 0, 1, 2… is a masked load.
pub fn contiguous_gather_to_load(b: &mut Builder, op: GatherOp) -> Option<()> {
    let (base, offsets, mask, other) = (op.base(b), Values::from(op.offsets(b)), op.mask(b), op.pass_thru(b));
    (reaches_neighbours(b, base, op.indices(b)) && MaskOp::around(b, op).is_none()).then_some(())?;
    let loaded = MaskedLoadOp::build(b, base, &offsets, mask, other).value();
    b.replace(op, &[loaded]);
    Some(())
}

/// Scattering at the distances 0, 1, 2… is a masked store.
pub fn contiguous_scatter_to_store(b: &mut Builder, op: ScatterOp) -> Option<()> {
    let (base, offsets, mask, value) = (op.base(b), Values::from(op.offsets(b)), op.mask(b), op.value(b));
    (reaches_neighbours(b, base, op.indices(b)) && op.result(b).is_none()).then_some(())?;
    MaskedStoreOp::build(b, base, &offsets, mask, value).finish();
    b.erase(op);
    Some(())
}

fn reaches_neighbours(ir: &Ir, base: Value, distances: Value) -> bool {
    let ty = distances.ty(ir);
    let distance = |place| Some(sign_extend(constant::bits_at(ir, distances, place)?, ty.element(ir).width(ir)?));
    let counts_up = |count| {
        distances.defined_by::<StepOp>(ir).is_some() || (0..count).all(|place| distance(place) == Some(place as i128))
    };
    is_contiguous(ir, base.ty(ir)) && ty.rank(ir) == 1 && listed_count(ir, ty).is_some_and(counts_up)
}
