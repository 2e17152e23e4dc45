//! Views and casts, which only compute a new descriptor, and the operations that ask about one.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::machine::CheckBuilder;
use terrace_dialects::memref::*;
use terrace_dialects::vector;
use terrace_host::faults;
use terrace_ir::prelude::*;

use super::descriptor::{Descriptor, all, check_equal, is_short_span, is_small_product, sizes, span};
use crate::conversion::Parts;

pub fn rewrite(b: &mut Builder, parts: &Parts, op: Operation) -> Option<SmallVec<[Values; 1]>> {
    let &memref = op.operands(b).first().filter(|memref| memref.ty(b).is_memref(b))?;
    (op.interface::<ViewLike>(b).is_some()
        || op.is::<DimOp>(b)
        || op.is::<RankOp>(b)
        || op.is::<ExtractAlignedPointerAsIndexOp>(b))
    .then_some(())?;
    let (source, ty) = (Descriptor::of(b, parts, memref), op.results(b).get(0).ty(b));
    let values = |b: &mut Builder, items: &[FoldResult]| {
        items.iter().map(|&item| parts.one(b.index_of(item))).collect::<Values>()
    };
    let view = if let Some(op) = op.cast::<DimOp>(b) {
        let (rank, index) = (b.index(source.sizes.len() as i64), parts.one(op.index(b)));
        return Some(smallvec![smallvec![dimension(b, &source, rank, index)]]);
    } else if op.is::<ExtractAlignedPointerAsIndexOp>(b) {
        return Some(smallvec![smallvec![b.resize(source.base, Type::INDEX, false)]]);
    } else if op.is::<RankOp>(b) {
        return Some(smallvec![smallvec![b.index(source.sizes.len() as i64)]]);
    } else if op.is::<ExtractStridedMetadataOp>(b) {
        let numbers = [source.offset]
            .into_iter()
            .chain(source.sizes.clone())
            .chain(source.strides.clone())
            .map(|number| smallvec![number]);
        let base = Descriptor { offset: b.index(0), sizes: Values::new(), strides: Values::new(), ..source };
        return Some([base.into_parts()].into_iter().chain(numbers).collect());
    } else if let Some(op) = op.cast::<SubViewOp>(b) {
        let lists = [op.mixed_offsets(b), op.mixed_sizes(b), op.mixed_strides(b)].map(|items| values(b, &items));
        subview(b, source, lists, &op.dropped_dimensions(b))
    } else if let Some(op) = op.cast::<ReinterpretCastOp>(b) {
        let [offsets, sizes, strides] =
            [op.mixed_offsets(b), op.mixed_sizes(b), op.mixed_strides(b)].map(|items| values(b, &items));
        let view = Descriptor { offset: offsets[0], sizes, strides, ..source }.checked(b);
        typed(b, view, ty)
    } else if let Some(op) = op.cast::<TransposeOp>(b) {
        let permute = |numbers: &[Value]| {
            op.permutation(b).results.iter().filter_map(|result| Some(numbers[result.as_dim()?])).collect()
        };
        Descriptor { sizes: permute(&source.sizes), strides: permute(&source.strides), ..source }
    } else if let Some(op) = op.cast::<CollapseShapeOp>(b) {
        let view = collapse(b, source, &op.groups(b));
        typed(b, view, ty)
    } else if let Some(op) = op.cast::<ExpandShapeOp>(b) {
        let sizes = values(b, &op.mixed_output_shape(b));
        expand(b, source, sizes, &op.groups(b))
    } else if let Some(op) = op.cast::<ViewOp>(b) {
        let (shift, sizes) = (parts.one(op.byte_shift(b)), sizes(b, ty, parts.all(op.sizes(b))));
        let (base, capacity) = (source.address(b, shift), b.subi(source.capacity, shift));
        let view = Descriptor::fresh(b, ty, base, sizes);
        let mut conditions = vec![
            b.cmpi(IntegerPredicate::Ule, shift, source.sizes[0]),
            b.cmpi(IntegerPredicate::Ule, view.capacity, capacity),
            is_small_product(b, &view.sizes),
        ];
        let zero = b.index(0);
        conditions.extend(view.sizes.iter().map(|&size| b.cmpi(IntegerPredicate::Sge, size, zero)));
        let is_inside = all(b, conditions);
        b.check(is_inside, faults::VIEW_OUT_OF_BOUNDS, &[]);
        Descriptor { capacity, ..view }
    } else if op.is::<vector::TypeCastOp>(b) {
        let sizes = sizes(b, ty, []);
        let whole = Descriptor::fresh(b, ty, source.base, sizes);
        Descriptor { capacity: source.capacity, is_on_heap: source.is_on_heap, ..whole }.checked(b)
    } else if op.is::<CastOp>(b) {
        typed(b, source, ty)
    } else {
        (op.is::<AssumeAlignmentOp>(b) || op.is::<MemorySpaceCastOp>(b)).then_some(source)?
    };
    Some(smallvec![view.into_parts()])
}

pub fn dimension(b: &mut Builder, source: &Descriptor, rank: Value, index: Value) -> Value {
    let exists = b.cmpi(IntegerPredicate::Ult, index, rank);
    b.check(exists, faults::INDEX_OUT_OF_BOUNDS, &[index, rank]);
    source.sizes.iter().zip(0..).fold(rank, |other, (&size, dimension)| {
        let dimension = b.index(dimension);
        let is_this = b.cmpi(IntegerPredicate::Eq, index, dimension);
        b.select(is_this, size, other)
    })
}

/// Checks a view against what its type says. A stride that is never stepped over does not matter.
pub fn typed(b: &mut Builder, view: Descriptor, ty: Type) -> Descriptor {
    let (strides, offset) = ty.strides_and_offset(b).expect("only strided memrefs are lowered");
    let known = |b: &mut Builder, number: i64| (number != DYNAMIC).then(|| b.index(number));
    for (&actual, &number) in view.sizes.iter().zip(ty.shape(b.ctx)).chain([(&view.offset, &offset)]) {
        known(b, number).into_iter().for_each(|expected| check_equal(b, actual, expected, None));
    }
    let ((row_major, _), is_empty, one) = (Descriptor::row_major(b, &view.sizes), view.is_empty(b), b.index(1));
    for (dimension, &size) in view.sizes.iter().enumerate() {
        let Some(expected) = known(b, strides[dimension]).or(ty.layout(b).is_none().then_some(row_major[dimension]))
        else {
            continue;
        };
        let is_single = b.cmpi(IntegerPredicate::Eq, size, one);
        let is_excused = b.ori(is_single, is_empty);
        check_equal(b, view.strides[dimension], expected, Some(is_excused));
    }
    view
}

fn subview(b: &mut Builder, source: Descriptor, [offsets, sizes, steps]: [Values; 3], dropped: &[bool]) -> Descriptor {
    let zero = b.index(0);
    for (dimension, &limit) in source.sizes.iter().enumerate() {
        let (first, size, step) = (offsets[dimension], sizes[dimension], steps[dimension]);
        let span = span(b, size, step);
        let last = b.addi(first, span);
        let inside = [
            b.cmpi(IntegerPredicate::Sgt, size, zero),
            is_short_span(b, size, step),
            b.cmpi(IntegerPredicate::Ult, first, limit),
            b.cmpi(IntegerPredicate::Ult, last, limit),
        ];
        let (inside, is_empty) = (all(b, inside), b.cmpi(IntegerPredicate::Eq, size, zero));
        let holds = b.ori(inside, is_empty);
        b.check(holds, faults::VIEW_OUT_OF_BOUNDS, &[]);
    }
    let kept = (0..sizes.len()).filter(|&dimension| !dropped[dimension]);
    let (sizes, strides) =
        kept.map(|dimension| (sizes[dimension], b.muli(source.strides[dimension], steps[dimension]))).unzip();
    Descriptor { offset: source.position(b, &offsets), sizes, strides, ..source }
}

/// A group takes the stride of its last dimension that has more than one element.
fn collapse(b: &mut Builder, source: Descriptor, groups: &[Vec<usize>]) -> Descriptor {
    let one = b.index(1);
    let merge = |group: &Vec<usize>| {
        group.iter().fold(
            (one, group.last().map_or(one, |&last| source.strides[last])),
            |(size, stride), &dimension| {
                let is_single = b.cmpi(IntegerPredicate::Eq, source.sizes[dimension], one);
                (b.muli(size, source.sizes[dimension]), b.select(is_single, stride, source.strides[dimension]))
            },
        )
    };
    let (sizes, strides) = groups.iter().map(merge).unzip();
    Descriptor { sizes, strides, ..source }.checked(b)
}

fn expand(b: &mut Builder, source: Descriptor, sizes: Values, groups: &[Vec<usize>]) -> Descriptor {
    let one = b.index(1);
    let mut strides: Values = smallvec![one; sizes.len()];
    for (dimension, group) in groups.iter().enumerate() {
        let mut count = one;
        for &part in group.iter().rev() {
            (strides[part], count) = (b.muli(count, source.strides[dimension]), b.muli(count, sizes[part]));
        }
        check_equal(b, count, source.sizes[dimension], None);
    }
    Descriptor { sizes, strides, ..source }.checked(b)
}
