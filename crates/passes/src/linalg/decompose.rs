//! `decompose-linalg`: rewrites the `linalg` operations that are not structured in terms of those that are.
//!
//! ```mlir
//! %0 = linalg.pack %t inner_dims_pos = [0]        %0 = tensor.expand_shape %t [[0, 1], [2]] : … into tensor<2x4x3xf32>
//!        inner_tiles = [4] into %d           =>   %1 = linalg.transpose ins(%0) outs(%d) permutation = [0, 2, 1]
//!        : tensor<8x3xf32> -> tensor<2x3x4xf32>
//! ```

use terrace_dialects::arith::{ArithBuilder, AtomicKind, FastMath};
use terrace_dialects::linalg::{
    Definition, Formula, LinalgBuilder, LinalgOp, PackOp, SoftmaxOp, Tiling, UnPackOp, dim_list, projection_without,
};
use terrace_dialects::shaped::{Mixed, MixedSlice, ShapeBuilder, collapsed_shape, split_mixed};
use terrace_dialects::{math, memref};
use terrace_ir::pass::prelude::*;

use super::generalize::generalize;
use super::pad::insert_at;
use crate::conversion::{legalize, replacements};

/// The pass.
pub static DECOMPOSE_LINALG: Pass = Pass {
    name: "decompose-linalg",
    summary: "Rewrites `linalg.softmax`, `linalg.pack` and `linalg.unpack` as structured operations, slices and reshapes.",
    options: &[PassOption::flag(
        "allow-reassociation",
        "Also rewrite named contractions and convolutions as `linalg.generic`, with fast-math flags that let their \
         sums be reordered and fused.",
    )],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    if pass.flag("allow-reassociation") {
        let sums_products = |definition: &Definition| definition.formula == Formula::MultiplyAdd;
        let products = root.preorder(pass).filter(|op| op.interface(pass).is_some_and(sums_products));
        for op in products.filter_map(|op| LinalgOp::of(pass, op)).collect::<Vec<_>>() {
            allow_reassociation(&mut Builder::rewriting(pass, op), op);
        }
    }
    legalize(pass, root, replacements![SoftmaxOp => softmax, PackOp => pack, UnPackOp => unpack], &|_, _| false)
}

fn allow_reassociation(b: &mut Builder, op: LinalgOp) {
    for inner in op.body(b).body(b) {
        if inner.operands(b).len() == 2 && inner.attribute(b, "fastmath").is_some() {
            b.set_attribute(inner, "fastmath", FastMath(FastMath::REASSOC.0 | FastMath::CONTRACT.0));
        }
    }
    generalize(b, op);
}

/// `exp(x - max) / sum(exp(x - max))`. Taking the largest element away keeps the exponentials finite.
fn softmax(b: &mut Builder, op: SoftmaxOp) -> Option<Values> {
    let (input, output) = (op.input(b), op.output(b));
    let (ty, is_buffer) = (input.ty(b), output.ty(b).is_memref(b));
    let element = ty.element(b);
    if !element.is_float(b) || output.ty(b).is_unranked(b) || ty.is_vector(b) || ty.is_memref(b) != is_buffer {
        return None;
    }
    let (all, row) = (AffineMap::identity(ty.rank(b)), projection_without(ty.rank(b), &[op.dimension(b)]));
    let sizes = row.permute(&b.sizes(input))?;
    let reduce = |b: &mut Builder, source, kind: AtomicKind, start| {
        let (start, rows) = (b.float(element, start), scratch(b, &sizes, element, is_buffer));
        let rows = b.fill(start, rows);
        b.compute(&[(source, all.clone())], (rows, row.clone()), |b, x| kind.build(b, x[1], x[0]))
    };
    let largest = reduce(b, input, AtomicKind::MaximumF, f64::NEG_INFINITY);
    let weights = b.compute(&[(input, all.clone()), (largest, row.clone())], (output, all.clone()), |b, x| {
        let shifted = b.subf(x[0], x[1]);
        math::ExpOp::build(b, shifted).value()
    });
    let total = reduce(b, weights, AtomicKind::AddF, 0.0);
    let result = b.compute(&[(total, row)], (weights, all), |b, x| b.divf(x[1], x[0]));
    if is_buffer {
        [largest, total].into_iter().for_each(|buffer| _ = memref::DeallocOp::build(b, buffer).finish());
    }
    Some((!is_buffer).then_some(result).into_iter().collect())
}

fn scratch(b: &mut Builder, sizes: &[FoldResult], element: Type, is_buffer: bool) -> Value {
    if !is_buffer {
        return b.empty(sizes, element);
    }
    let (values, shape) = split_mixed(b, sizes);
    let ty = b.memref_type(&shape, element);
    memref::AllocOp::build(b, &values, &[]).returning(&[ty]).value()
}

/// Pads to whole tiles, splits each tiled dimension in two, and transposes.
fn pack(b: &mut Builder, op: PackOp) -> Option<Values> {
    let (mut source, dest, split) = (op.source(b), op.dest(b), Split::of(b, op.tiling(b)));
    let (element, sizes) = (dest.ty(b).element(b), split.order.permute(&b.sizes(dest))?);
    if let Some(padding) = op.padding_value(b) {
        let whole: Mixed = split.groups.iter().map(|group| merged_size(b, &sizes[group[0]..][..group.len()])).collect();
        let empty = b.empty(&whole, element);
        let background = b.fill(padding, empty);
        source = insert_at(b, source, background, &MixedSlice::leading(b, &whole).offsets);
    }
    let shape = collapsed_shape(&split_mixed(b, &sizes).1, &split.groups);
    let source = b.cast_to(source, b.tensor_type(&shape, element));
    let expanded = if sizes.len() > shape.len() { b.expand(source, &split.groups, &sizes) } else { source };
    Some(b.transpose(expanded, dest, &dim_list(&split.order.inverse_permutation()?)).results(b).to_values())
}

/// Transposes, merges the two halves of each tiled dimension, and cuts the padding off.
fn unpack(b: &mut Builder, op: UnPackOp) -> Option<Values> {
    let (source, dest, split) = (op.source(b), op.dest(b), Split::of(b, op.tiling(b)));
    let (ty, sizes) = (dest.ty(b), split.order.permute(&b.sizes(source))?);
    if ty.shape(b).contains(&0) {
        return Some(smallvec![dest]);
    }
    let empty = b.empty(&sizes, ty.element(b));
    let mut whole = b.transpose(source, empty, &dim_list(&split.order)).result(b);
    if sizes.len() > ty.rank(b) {
        whole = b.collapse(whole, &split.groups);
    }
    if whole.ty(b) != ty || !ty.has_static_shape(b) {
        let sizes = b.sizes(dest);
        whole = b.slice_as(whole, &MixedSlice::leading(b, &sizes), ty);
    }
    Some(smallvec![whole])
}

/// The form between plain and packed, in which the place within a tile follows the number of the tile.
struct Split {
    /// The dimensions of this form that make up each plain one.
    groups: Vec<Vec<usize>>,
    /// From the packed dimensions to those of this form.
    order: AffineMap,
}

impl Split {
    fn of(ir: &Ir, tiling: Tiling) -> Self {
        let (rank, mut groups, mut order) = (tiling.unpacked.ty(ir).rank(ir), Vec::new(), Vec::new());
        for dimension in 0..rank {
            let start = order.len();
            order.push(tiling.outer_position(dimension));
            order.extend(tiling.inner_dims_pos.iter().position(|&own| own == dimension as i64).map(|tile| rank + tile));
            groups.push((start..order.len()).collect());
        }
        Self { groups, order: AffineMap::projection(order.len(), order) }
    }
}

fn merged_size(b: &mut Builder, parts: &[FoldResult]) -> FoldResult {
    let &[count, tile] = parts else { return parts[0] };
    let (count, tile) = (b.index_of(count), b.index_of(tile));
    let size = b.muli(count, tile);
    FoldResult::of(b, size)
}
