//! `fold-memref-alias-ops`: reads and writes a buffer itself, in place of a view of it.
//!
//! ```mlir
//! %tile = memref.subview %m[%i, 8] [4, 4] [1, 2]   =>   %0 = affine.apply (%i + %x)
//! %v = memref.load %tile[%x, %y]                        %1 = affine.apply (%y * 2 + 8)
//!                                                       %v = memref.load %m[%0, %1]
//! ```

use terrace_dialects::affine::{DelinearizeIndexOp, LinearizeIndexOp};
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::memref::{self, SubViewOp};
use terrace_dialects::shaped::{Regrouping, ShapeBuilder, are_all, replace_with_cast, split_mixed};
use terrace_dialects::vector;
use terrace_ir::pass::prelude::*;

use super::window::{Window, before_mask, redirect, transfer_of};

/// The pass.
pub static FOLD_MEMREF_ALIAS_OPS: Pass = Pass {
    name: "fold-memref-alias-ops",
    summary: "Folds subviews and reshapes into the indices of the loads and stores that use them.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let mut patterns = PatternSet::default()
        .with(SubViewOp::DECLARATION, pattern!(compose_subviews))
        .with(vector::TransferReadOp::DECLARATION, pattern!(transfer_through_subview))
        .with(vector::TransferReadOp::DECLARATION, pattern!(read_through_expansion))
        .with(vector::TransferWriteOp::DECLARATION, pattern!(transfer_through_subview));
    for access in [
        memref::LoadOp::DECLARATION,
        memref::StoreOp::DECLARATION,
        vector::LoadOp::DECLARATION,
        vector::StoreOp::DECLARATION,
        vector::MaskedLoadOp::DECLARATION,
        vector::MaskedStoreOp::DECLARATION,
    ] {
        patterns =
            patterns.with(access, pattern!(access_through_subview)).with(access, pattern!(access_through_reshape));
    }
    super::rewrite_upwards(pass, root, &patterns)
}

/// A load or a store of an element or a vector.
struct Access {
    /// The name of its memref operand.
    name: &'static str,
    memref: Value,
    indices: Values,
    /// Along how many of the last dimensions it runs.
    rank: usize,
}

impl Access {
    fn of(ir: &Ir, op: Operation) -> Option<Self> {
        let fields = op.declaration(ir).operands;
        let group = fields.iter().position(|field| field.name == "indices")?;
        let [memref] = *op.operand_group(ir, group - 1) else { return None };
        let types = op.operand_types(ir).into_iter().chain(op.result_types(ir));
        let rank = types.filter(|ty| ty.is_vector(ir)).map(|ty| ty.rank(ir)).max().unwrap_or(0);
        let rank = rank.saturating_sub(memref.ty(ir).element(ir).rank(ir));
        Some(Self { name: fields[group - 1].name, memref, indices: op.operand_group(ir, group).into(), rank })
    }

    /// Whether `source` suits it too: a vector needs elements that lie side by side.
    fn can_use(&self, ir: &Ir, source: Value) -> bool {
        let is_dense = |(strides, _): (SmallVec<[i64; 4]>, i64)| strides.last().is_none_or(|&stride| stride == 1);
        source != self.memref && (self.name == "memref" || source.ty(ir).strides_and_offset(ir).is_some_and(is_dense))
    }

    /// Whether a reshape keeps the rows of the vector apart as they were.
    fn keeps_rows(&self, groups: &[Vec<usize>]) -> bool {
        self.rank <= 1 || groups.len() >= self.rank && groups.iter().rev().take(self.rank).all(|group| group.len() == 1)
    }
}

fn window_of(ir: &Ir, view: Value) -> Option<Window> {
    let op = view.defined_by::<SubViewOp>(ir).filter(|op| op.source(ir) != view)?;
    Some(Window { whole: op.source(ir), slice: op.mixed_slice(ir), dropped: op.dropped_dimensions(ir) })
}

fn compose_subviews(b: &mut Builder, op: SubViewOp) -> Option<()> {
    let (outer, inner) = (window_of(b, op.source(b))?, window_of(b, op.result(b))?);
    let Window { whole, slice, dropped } = outer.narrowed(b, &inner)?;
    let ty = slice.result_type(b, whole.ty(b), &dropped);
    let expected = op.result(b).ty(b);
    let ty = if ty.strides_and_offset(b) == expected.strides_and_offset(b) { expected } else { ty };
    let view = memref::is_cast_compatible(b, ty, expected).then(|| b.slice_as(whole, &slice, ty))?;
    replace_with_cast(b, op, view)
}

fn transfer_through_subview(b: &mut Builder, op: Operation) -> Option<()> {
    window_of(b, transfer_of(b, op)?.base)?.widen_transfer(b, op)
}

fn access_through_subview(b: &mut Builder, op: Operation) -> Option<()> {
    let access = Access::of(b, op)?;
    let window = window_of(b, access.memref)?;
    // The dimensions that a vector runs along must be the last of the source too, and have no gaps.
    let first = window.dropped.len() - access.rank.min(access.indices.len());
    let is_aligned = !window.dropped[first..].contains(&true) && are_all(b, &window.slice.strides[first..], 1);
    let indices = (is_aligned && access.can_use(b, window.whole)).then(|| window.indices(b, &access.indices))?;
    redirect(b, op, access.name, window.whole, &indices)
}

fn access_through_reshape(b: &mut Builder, op: Operation) -> Option<()> {
    let access = Access::of(b, op)?;
    let reshape = Regrouping::of(b, access.memref)?;
    (access.keeps_rows(&reshape.groups) && access.can_use(b, reshape.source)).then_some(())?;
    let indices = match &reshape.sizes {
        // Only the start of a vector, which may be masked, can be outside the memref.
        Some(sizes) => linearized(b, &reshape.groups, sizes, &access.indices, access.name == "memref"),
        None => delinearized(b, &reshape, &access.indices),
    };
    redirect(b, op, access.name, reshape.source, &indices)
}

fn read_through_expansion(b: &mut Builder, op: vector::TransferReadOp) -> Option<()> {
    let (access, map) = (Access::of(b, *op)?, op.permutation_map(b));
    let Regrouping { source, groups, sizes, .. } = Regrouping::of(b, access.memref)?;
    let is_plain = map.is_minor_identity() && !op.in_bounds(b).contains(&false) && source.ty(b).is_memref(b);
    let sizes = sizes.filter(|_| is_plain && groups.len() >= map.results.len() && access.keeps_rows(&groups))?;
    let indices = linearized(&mut b.at(before_mask(b, *op)), &groups, &sizes, &access.indices, false);
    b.set_attribute(op, "permutation_map", AffineMap::minor_identity(groups.len(), map.results.len()));
    redirect(b, *op, access.name, source, &indices)
}

/// The indices into the source of an expansion.
fn linearized(
    b: &mut Builder,
    groups: &[Vec<usize>],
    sizes: &[FoldResult],
    indices: &[Value],
    is_inside: bool,
) -> Values {
    let merge = |group: &Vec<usize>| {
        let range = group[0]..group[0] + group.len();
        if let [index] = indices[range.clone()] {
            return index;
        }
        let (values, numbers) = split_mixed(b, &sizes[range.clone()]);
        let merged = LinearizeIndexOp::build(b, &indices[range], &values).with("static_basis", &numbers[..]);
        merged.with_some("disjoint", is_inside.then_some(Attribute::UNIT)).returning(&[Type::INDEX]).value()
    };
    groups.iter().map(merge).collect()
}

/// The indices into the source of a collapse.
fn delinearized(b: &mut Builder, reshape: &Regrouping, indices: &[Value]) -> Values {
    if reshape.groups.is_empty() {
        return smallvec![b.index(0); reshape.source.ty(b).rank(b)];
    }
    let (sizes, mut split) = (b.sizes(reshape.source), Values::new());
    for (group, &index) in reshape.groups.iter().zip(indices) {
        let (values, numbers) = split_mixed(b, &sizes[group[0]..][..group.len()]);
        // A basis cannot hold 0, but then there is no element to name either.
        if group.len() == 1 || numbers.contains(&0) {
            split.extend(group.iter().map(|_| index));
            continue;
        }
        let digits = DelinearizeIndexOp::build(b, index, &values).with("static_basis", &numbers[..]);
        split.extend(digits.returning(&vec![Type::INDEX; group.len()]).finish().results(b));
    }
    split
}
