//! Arithmetic on sizes and strides, and the layout that a fresh buffer gets.

use terrace_host::faults;
use terrace_ir::prelude::*;

use crate::stop::{Fault, Outcome, require};

pub type Sizes = SmallVec<[i64; 4]>;

/// The number of points in a box, or `i64::MAX` if there are more.
pub fn count(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |count: i64, &size| count.saturating_mul(size.max(0)))
}

pub fn row_major(sizes: &[i64]) -> Sizes {
    (1..=sizes.len()).map(|next| count(&sizes[next..])).collect()
}

/// How far the element at `indices` is from the first.
pub fn dot(indices: &[i64], strides: &[i64]) -> i64 {
    indices.iter().zip(strides).fold(0, |sum: i64, (&index, &stride)| sum.wrapping_add(index.wrapping_mul(stride)))
}

/// Every point of a box, in row-major order.
pub fn points(sizes: &[i64]) -> impl Iterator<Item = Sizes> {
    let first = (count(sizes) > 0).then(|| Sizes::from_elem(0, sizes.len()));
    std::iter::successors(first, move |point| {
        let dimension = (0..sizes.len()).rfind(|&dimension| point[dimension] + 1 < sizes[dimension])?;
        let mut next = Sizes::from_slice(point);
        next[dimension] += 1;
        next[dimension + 1..].fill(0);
        Some(next)
    })
}

/// How many elements a buffer needs for a layout whose strides are not negative.
pub(super) fn extent(sizes: &[i64], strides: &[i64], offset: i64) -> i64 {
    let reach = |end: i64, (&size, &stride): (&i64, &i64)| end.saturating_add((size - 1).saturating_mul(stride));
    if sizes.contains(&0) { 0 } else { sizes.iter().zip(strides).fold(offset.saturating_add(1), reach) }
}

/// The strides and the offset of a fresh buffer of type `ty`. Nothing can tell a layout that is not
/// strided from another that keeps the elements apart, so such a buffer is row-major.
pub(super) fn fresh(ir: &Ir, ty: Type, sizes: &[i64], symbols: &[i64]) -> Outcome<(Sizes, i64)> {
    let Some(map) = ty.layout(ir).and(ty.layout_map(ir)) else { return Ok((row_major(sizes), 0)) };
    let place = |point: &[i64]| map.evaluate(&[point, symbols].concat());
    let has_symbols = symbols.len() == map.symbols;
    let Some((mut strides, mut offset)) = ty.strides_and_offset(ir) else {
        return require(!has_symbols || are_apart(sizes, &place), BAD_LAYOUT, &[]).map(|()| (row_major(sizes), 0));
    };
    if has_symbols {
        let step = |dimension| (0..sizes.len()).map(|other| i64::from(Some(other) == dimension)).collect::<Sizes>();
        let place =
            |dimension| Ok(place(&step(dimension)).ok_or_else(|| Fault::undefined(faults::ALLOCATION_FAILED))?[0]);
        offset = place(None)?;
        strides = (0..sizes.len())
            .map(|dimension| Ok(place(Some(dimension))?.wrapping_sub(offset)))
            .collect::<Outcome<_>>()?;
    } else {
        offset = if offset == DYNAMIC { 0 } else { offset };
        choose_dynamic(sizes, &mut strides);
    }
    let is_sound = offset >= 0
        && strides.iter().all(|&stride| stride >= 0)
        && (are_nested(sizes, &strides) || are_apart(sizes, &|point| Some(smallvec![dot(point, &strides)])));
    require(is_sound, BAD_LAYOUT, &[]).map(|()| (strides, offset))
}

const BAD_LAYOUT: &str = "this buffer cannot be allocated: its layout is negative, or gives two elements one place";

/// From the last to the first, makes each dynamic stride the extent of those that are known by then.
fn choose_dynamic(sizes: &[i64], strides: &mut [i64]) {
    while let Some(dimension) = strides.iter().rposition(|&stride| stride == DYNAMIC) {
        let known = strides.iter().zip(sizes).filter(|&(&stride, _)| stride != DYNAMIC);
        strides[dimension] = known.map(|(&stride, &size)| stride.saturating_mul(size)).fold(1, i64::max);
    }
}

/// Whether each stride steps over all that the smaller ones reach, which keeps the elements apart.
fn are_nested(sizes: &[i64], strides: &[i64]) -> bool {
    let mut dimensions: Vec<_> =
        strides.iter().copied().zip(sizes.iter().copied()).filter(|&(_, size)| size > 1).collect();
    dimensions.sort_unstable();
    let widen = |reach: i64, (stride, size): (i64, i64)| {
        (stride > reach).then(|| reach.saturating_add(stride.saturating_mul(size - 1)))
    };
    dimensions.into_iter().try_fold(0, widen).is_some()
}

fn are_apart(sizes: &[i64], place: &dyn Fn(&[i64]) -> Option<Sizes>) -> bool {
    let mut taken = HashSet::default();
    points(sizes)
        .all(|point| place(&point).is_some_and(|place| place.iter().all(|&part| part >= 0) && taken.insert(place)))
}
