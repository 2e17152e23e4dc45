//! The types of the views of a tensor. Each is declared on the same data, with a layout of its own.

use terrace_ir::Result;

use super::linear::Linear;
use super::prim;
use super::tree::{Dtype, Expr, Layout, TensorType};
use crate::bail;

/// The strides of a shape in row-major order.
pub fn row_major(shape: &[Expr]) -> Result<Vec<Expr>> {
    (1..=shape.len()).map(|inner| prim::product(&shape[inner..])).collect()
}

/// The stride of each dimension.
///
/// # Errors
/// If the layout splits one into several digits.
pub fn strides(ty: &TensorType) -> Result<Vec<Expr>> {
    let Some(layout) = &ty.layout else { return row_major(&ty.shape) };
    if !same(&layout.shard.iter().map(|digit| digit.extent.clone()).collect::<Vec<_>>(), &ty.shape) {
        bail!("this needs a layout with one stride for each dimension");
    }
    Ok(layout.shard.iter().map(|digit| digit.stride.clone()).collect())
}

/// Where the first element is.
pub fn offset(ty: &TensorType) -> Expr {
    ty.layout.as_ref().and_then(|layout| layout.offset.0.clone()).unwrap_or(prim::index(0))
}

/// A layout that begins some elements later.
pub fn shifted(layout: &Layout, count: Expr) -> Result<Layout> {
    let offset = layout.offset.0.clone().map_or(Ok(count.clone()), |offset| prim::add(offset, count))?;
    Ok(Layout::strided(layout.shard.iter().map(|digit| (digit.extent.clone(), digit.stride.clone())), Some(offset)))
}

/// How many elements lie before the one with these indices.
pub fn position(ty: &TensorType, indices: &[Expr]) -> Result<Expr> {
    let dot = |digits: &[Expr], strides: Vec<Expr>, start| {
        digits
            .iter()
            .zip(strides)
            .try_fold(start, |sum, (digit, stride)| prim::add(sum, prim::mul(digit.clone(), stride)?))
    };
    let (Err(_), Some(layout)) = (strides(ty), &ty.layout) else { return dot(indices, strides(ty)?, offset(ty)) };
    let linear = dot(indices, row_major(&ty.shape)?, prim::index(0))?;
    let extents: Vec<_> = layout.shard.iter().map(|digit| digit.extent.clone()).collect();
    let digit =
        |(weight, extent): (Expr, &Expr)| prim::floormod(prim::floordiv(linear.clone(), weight)?, extent.clone());
    let digits = row_major(&extents)?.into_iter().zip(&extents).map(digit).collect::<Result<Vec<_>>>()?;
    dot(&digits, layout.shard.iter().map(|digit| digit.stride.clone()).collect(), offset(ty))
}

/// How many elements of memory a tensor needs.
pub fn footprint(ty: &TensorType) -> Result<Expr> {
    let last = ty.shape.iter().map(|size| prim::sub(size.clone(), prim::index(1))).collect::<Result<Vec<_>>>()?;
    prim::max(prim::add(position(ty, &last)?, prim::index(1))?, prim::index(0))
}

/// The part that begins at each of some indices. A dimension without an extent is dropped.
pub fn sliced(ty: &TensorType, slices: &[(Expr, Option<Expr>)]) -> Result<TensorType> {
    let (mut start, mut kept) = (offset(ty), Vec::new());
    for ((begin, extent), stride) in slices.iter().zip(strides(ty)?) {
        start = prim::add(start, prim::mul(begin.clone(), stride.clone())?)?;
        kept.extend(extent.clone().map(|extent| (extent, stride)));
    }
    with_layout(ty, kept, start)
}

/// The same elements with their dimensions in another order.
pub fn permuted(ty: &TensorType, order: &[i64]) -> Result<TensorType> {
    let (strides, rank) = (strides(ty)?, ty.shape.len());
    if order.len() != rank || !(0..rank as i64).all(|axis| order.contains(&axis)) {
        bail!("this must name each of the {rank} dimensions once");
    }
    with_layout(
        ty,
        order.iter().map(|&axis| (ty.shape[axis as usize].clone(), strides[axis as usize].clone())).collect(),
        offset(ty),
    )
}

/// The same elements in another shape, of which one size may be -1.
pub fn reshaped(ty: &TensorType, mut shape: Vec<Expr>) -> Result<TensorType> {
    let count = prim::product(&ty.shape)?;
    if let Some(open) = shape.iter().position(|size| size.as_int() == Some(-1)) {
        shape[open] = prim::floordiv(count.clone(), prim::negate(prim::product(&shape)?)?)?;
    }
    let differs = prim::product(&shape)?.as_int().zip(count.as_int()).is_some_and(|(own, count)| own != count);
    if differs || shape.iter().any(|size| !size.dtype().is_integer() || size.as_int().is_some_and(|size| size < 0)) {
        bail!("this shape does not hold as many elements as the tensor");
    }
    match strides(ty) {
        Ok(own) if same(&own, &row_major(&ty.shape)?) => {
            with_layout(ty, shape.iter().cloned().zip(row_major(&shape)?).collect(), offset(ty))
        }
        // A layout is of row-major positions, which have not changed.
        _ => Ok(TensorType { shape, ..ty.clone() }),
    }
}

/// The same bytes as elements of another type, which changes the last size.
pub fn retyped(ty: &TensorType, dtype: Dtype) -> Result<TensorType> {
    let [from, to] = [ty.dtype, dtype].map(|dtype| prim::index((dtype.bits() * dtype.lanes).into()));
    let scaled = |count: &Expr| Linear::simplify(&prim::floordiv(prim::mul(count.clone(), from.clone())?, to.clone())?);
    let mut digits: Vec<_> = ty.shape.iter().cloned().zip(strides(ty)?).collect();
    let Some(((last, _), outer)) = digits.split_last_mut().filter(|((_, stride), _)| stride.as_int() == Some(1)) else {
        bail!("the elements of the last dimension must be next to each other")
    };
    *last = scaled(last)?;
    outer.iter_mut().try_for_each(|(_, stride)| scaled(stride).map(|own| *stride = own))?;
    Ok(TensorType { dtype, ..with_layout(ty, digits, scaled(&offset(ty))?)? })
}

fn with_layout(ty: &TensorType, digits: Vec<(Expr, Expr)>, offset: Expr) -> Result<TensorType> {
    let (shape, strides): (Vec<_>, Vec<_>) = digits.iter().cloned().unzip();
    let is_plain = offset.as_int() == Some(0) && same(&strides, &row_major(&shape)?);
    Ok(TensorType { shape, layout: (!is_plain).then(|| Layout::strided(digits, Some(offset))), ..ty.clone() })
}

fn same(left: &[Expr], right: &[Expr]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| Linear::difference(left, right) == Some(0))
}
