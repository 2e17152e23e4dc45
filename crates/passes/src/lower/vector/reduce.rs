//! Products and reductions. Each step combines a whole accumulator, so the work stays in vectors
//! and every element is still reduced in order.

use terrace_dialects::arith::{ArithBuilder, ExtFOp};
use terrace_dialects::ub::PoisonOp;
use terrace_dialects::vector::*;
use terrace_ir::prelude::*;

use super::build::{Position, broadcast, flatten, ordinal, pick, positions, reinterpret, reshape};
use super::expand::outer_mask;
use crate::conversion::{Replacement, replacements};

/// The most multiplications in a contraction that is compiled, since each has code of its own.
const MAX_PRODUCTS: i64 = 1 << 18;

pub fn ensure_brief(ir: &Ir, op: Operation) -> Result {
    let products = |op: ContractionOp| op.iteration_space(ir).iter().map(|dimension| dimension.size).product();
    ensure!(
        ir,
        op,
        op.cast(ir).map_or(0, products) <= MAX_PRODUCTS,
        "has more than {MAX_PRODUCTS} products, which is the limit"
    );
    Ok(())
}

pub const REPLACEMENTS: &[Replacement] = replacements! {
    ContractionOp => |b, op| {
        let space: Position = op.iteration_space(b).iter().map(|dimension| dimension.size).collect();
        let axes = |map: &AffineMap| map.results.iter().filter_map(AffineExpr::as_dim).collect::<Vec<_>>();
        let [lhs, rhs, kept] = [0, 1, 2].map(|operand| axes(op.indexing_maps(b)[operand]));
        let factors = [(op.lhs(b), &lhs[..]), (op.rhs(b), &rhs[..])];
        reduce(b, *op, op.kind(b), &Loops { space: &space, kept: &kept }, &factors, Some(op.acc(b)))
    },
    OuterProductOp => |b, op| {
        let space = op.result(b).ty(b).shape(b.ctx);
        let kept = &[0, 1][..space.len()];
        reduce(b, *op, op.kind(b), &Loops { space, kept }, &[(op.lhs(b), &kept[..1]), (op.rhs(b), &kept[1..])], op.acc(b))
    },
    MultiDimReductionOp => |b, op| {
        let space = op.source(b).ty(b).shape(b.ctx);
        let all: Vec<_> = (0..space.len()).collect();
        let kept: Vec<_> = (0..space.len()).filter(|&axis| !op.reduction_dims(b).contains(&(axis as i64))).collect();
        reduce(b, *op, op.kind(b), &Loops { space, kept: &kept }, &[(op.source(b), &all)], Some(op.acc(b)))
    },
    ReductionOp => |b, op| {
        let (space, ty) = (op.vector(b).ty(b).shape(b.ctx), op.dest(b).ty(b));
        let neutral = outer_mask(b, *op).and_then(|_| op.kind(b).on(b, ty).identity(b, ty));
        let start = op.acc(b).or_else(|| Some(b.splat(ty, neutral?)));
        reduce(b, *op, op.kind(b), &Loops { space, kept: &[] }, &[(op.vector(b), &[0][..space.len()])], start)
    },
    ScanOp => scan,
};

/// The loops of a reduction: their sizes, and which of them the result has, in its order.
struct Loops<'a> {
    space: &'a [i64],
    kept: &'a [usize],
}

impl Loops<'_> {
    /// What `value`, whose dimensions run along `axes`, gives each element of the result at one `step` of the other loops.
    fn section(&self, b: &mut Builder, value: Value, axes: &[usize], step: &[i64]) -> Value {
        let ty = value.ty(b);
        let shape: Position = self.kept.iter().map(|&axis| self.space[axis]).collect();
        let index = |position: &[i64], axis: usize| {
            self.kept.iter().position(|&kept| kept == axis).map_or(step[axis], |place| position[place])
        };
        if !ty.is_vector(b) {
            broadcast(b, value, &shape)
        } else if shape.is_empty() {
            b.extract_at(value, &axes.iter().map(|&axis| step[axis]).collect::<Position>())
        } else {
            let own = ty.shape(b.ctx);
            pick(b, value, &shape, |position| ordinal(own, axes.iter().map(|&axis| index(position, axis))))
        }
    }
}

/// Combines the products of the factors, from `start` if there is one.
fn reduce(
    b: &mut Builder,
    op: Operation,
    kind: CombiningKind,
    loops: &Loops,
    factors: &[(Value, &[usize])],
    start: Option<Value>,
) -> Option<Values> {
    let (element, mask) = (op.result(b).ty(b).element(b), outer_mask(b, op));
    let all: Vec<_> = (0..loops.space.len()).collect();
    let steps: Position =
        all.iter().map(|axis| if loops.kept.contains(axis) { 1 } else { loops.space[*axis] }).collect();
    let factors: Vec<_> = factors.iter().map(|&(value, axes)| (promote(b, value, element), axes)).collect();
    let is_boxed = loops.kept.is_empty() && op.result(b).ty(b).is_vector(b);
    let mut total = start.map(|start| if is_boxed { b.extract_at(start, &[]) } else { start });
    for step in positions(&steps) {
        let sections: Values = factors.iter().map(|&(value, axes)| loops.section(b, value, axes, &step)).collect();
        let term = sections.into_iter().reduce(|product, factor| combine(b, CombiningKind::Mul, product, factor))?;
        let next = total.map_or(term, |total| combine(b, kind, total, term));
        total = Some(mask.zip(total).map_or(next, |(mask, total)| {
            let is_active = loops.section(b, mask, &all, &step);
            b.select(is_active, next, total)
        }));
    }
    Some(smallvec![if is_boxed { broadcast(b, total?, &[]) } else { total? }])
}

/// `arith` only takes integers that are signless.
fn combine(b: &mut Builder, kind: CombiningKind, old: Value, new: Value) -> Value {
    let element = old.ty(b).element(b);
    let plain = element.width(b).filter(|_| element.is_integer(b)).map_or(element, |width| b.integer_type(width));
    let [old, new] = [old, new].map(|value| reinterpret(b, value, plain));
    let combined = kind.on(b, element).build(b, old, new);
    reinterpret(b, combined, element)
}

fn promote(b: &mut Builder, value: Value, element: Type) -> Value {
    let ty = value.ty(b).with_element(b, element);
    if element.is_float(b) && ty != value.ty(b) { b.convert::<ExtFOp>(value, ty) } else { b.resize(value, ty, true) }
}

/// An inclusive scan starts from the first element, and does not use the initial value.
fn scan(b: &mut Builder, op: ScanOp) -> Option<Values> {
    let (source, initial, axis) = (op.source(b), op.initial_value(b), op.reduction_dim(b) as usize);
    let (shape, rest, element) = (source.ty(b).shape(b.ctx), initial.ty(b).shape(b.ctx), source.ty(b).element(b));
    let count: i64 = rest.iter().product();
    let slice = |b: &mut Builder, index: i64| {
        let choose = |position: &[i64]| ordinal(shape, [&position[..axis], &[index], &position[axis..]].concat());
        let slice = pick(b, source, rest, choose);
        flatten(b, slice)
    };
    let (rows, lag) = (b.vector_type(&[shape[axis], count], element), i64::from(!op.inclusive(b)));
    let mut rows = PoisonOp::build(b).returning(&[rows]).value();
    let mut total = if op.inclusive(b) { slice(b, 0) } else { flatten(b, initial) };
    for index in 0..shape[axis] {
        if index > 0 {
            let next = slice(b, index - lag);
            total = combine(b, op.kind(b), total, next);
        }
        rows = b.insert_at(total, rows, &[index]);
    }
    let choose =
        |position: &[i64]| position[axis] * count + ordinal(rest, [&position[..axis], &position[axis + 1..]].concat());
    Some(smallvec![pick(b, rows, shape, choose), reshape(b, total, rest)])
}
