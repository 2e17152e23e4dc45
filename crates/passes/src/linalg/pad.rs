//! `convert-tensor-to-linalg`: rewrites `tensor.pad` as a fill and an insertion.
//!
//! ```mlir
//! %0 = tensor.pad %t low[1] high[2] {            %0 = tensor.empty() : tensor<11xf32>
//! ^bb0(%i: index):                         =>    %1 = linalg.fill ins(%x) outs(%0)
//!   tensor.yield %x : f32                        %2 = tensor.insert_slice %t into %1[1] [8] [1]
//! } : tensor<8xf32> to tensor<11xf32>
//! ```

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::linalg::LinalgBuilder;
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::{Mixed, MixedSlice, ShapeBuilder, split_mixed};
use terrace_dialects::tensor::{EmptyOp, ExtractOp, GenerateOp, PadOp, YieldOp, with_shape};
use terrace_ir::pass::prelude::*;

use crate::conversion::{legalize, replacements};

/// The pass.
pub static CONVERT_TENSOR_TO_LINALG: Pass = Pass {
    name: "convert-tensor-to-linalg",
    summary: "Rewrites `tensor.pad` as a `linalg.fill` or a `tensor.generate` into which the source is inserted.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| legalize(pass, root, replacements![PadOp => decompose], &|_, _| false),
};

/// `dest` with `source` in it at these offsets.
pub(super) fn insert_at(b: &mut Builder, source: Value, dest: Value, offsets: &[FoldResult]) -> Value {
    // Even an empty slice has to start inside the tensor.
    if [source, dest].iter().any(|tensor| tensor.ty(b).shape(b).contains(&0)) {
        return dest;
    }
    let sizes = b.sizes(source);
    b.insert_slice(source, dest, &MixedSlice::contiguous(b, offsets, &sizes))
}

/// Pads `source` to `shape` by the low and the high `amounts`, with the constant padding of `old`.
pub(super) fn pad_like(b: &mut Builder, old: PadOp, source: Value, amounts: &[Mixed; 2], shape: &[i64]) -> Value {
    let padding = hoisted_padding(b, old).expect("the padding is constant");
    let [(low, static_low), (high, static_high)] = amounts.each_ref().map(|amounts| split_mixed(b, amounts));
    let (ty, nofold) = (with_shape(b, source.ty(b), shape), old.nofold(b).then_some(Attribute::UNIT));
    let draft = PadOp::build(b, source, &low, &high).returning(&[ty]).with_some("nofold", nofold);
    let draft = draft.with("static_low", &static_low[..]).with("static_high", &static_high[..]);
    draft.region(&vec![Type::INDEX; shape.len()], |b, _| _ = YieldOp::build(b, padding).finish()).value()
}

/// The constant padding of `op`, made available outside it.
fn hoisted_padding(b: &mut Builder, op: PadOp) -> Option<Value> {
    let padding = op.constant_padding(b)?;
    if padding.is_defined_inside(b, op) {
        b.ir.move_to(padding.defining_op(b)?, InsertionPoint::before(op));
    }
    Some(padding)
}

fn decompose(b: &mut Builder, op: PadOp) -> Option<Values> {
    let (source, ty, body) = (op.source(b), op.result(b).ty(b), op.region(b).entry(b)?);
    let [low, high] = op.known_amounts(b);
    let mut sizes = Values::new();
    for dimension in (0..low.len()).filter(|&dimension| ty.shape(b)[dimension] == DYNAMIC).collect::<Vec<_>>() {
        let size = b.size(source, dimension);
        let size = b.index_of(size);
        sizes.push([low[dimension], high[dimension]].into_iter().fold(size, |sum, amount| {
            let amount = b.index_of(amount);
            b.addi(sum, amount)
        }));
    }
    let can_fail = op.preorder(b).skip(1).any(|inner| inner.is::<ExtractOp>(b) || !inner.is_pure(b));
    if op.crops(b) || can_fail {
        return Some(smallvec![choose_each_element(b, op, body, &sizes)]);
    }
    let background = match op.constant_padding(b) {
        Some(_) => {
            let empty = EmptyOp::build(b, &sizes).returning(&[ty]).value();
            let value = hoisted_padding(b, op)?;
            b.fill(value, empty)
        }
        None => {
            let region = op.region(b);
            GenerateOp::build(b, &sizes).returning(&[ty]).region_from(region).value()
        }
    };
    Some(smallvec![insert_at(b, source, background, &low)])
}

/// Runs the body only for the elements that are added, since it may fail for the others.
fn choose_each_element(b: &mut Builder, op: PadOp, body: Block, sizes: &[Value]) -> Value {
    let (source, ty, [low, _]) = (op.source(b), op.result(b).ty(b), op.known_amounts(b));
    let element = |b: &mut Builder, indices: &[Value]| {
        let (mut is_inside, mut inner) = (b.integer(Type::I1, 1), Values::new());
        for (dimension, (&index, &low)) in indices.iter().zip(&low).enumerate() {
            let (low, size) = (b.index_of(low), b.dim(source, dimension));
            inner.push(b.subi(index, low));
            let is_within = b.cmpi(IntegerPredicate::Ult, inner[dimension], size);
            is_inside = b.andi(is_within, is_inside);
        }
        let read = |b: &mut Builder| smallvec![ExtractOp::build(b, source, &inner).value()];
        let value = b.if_else(is_inside, read, |b| b.ir.inline_body(body, b.point, indices)).result(b);
        YieldOp::build(b, value).finish();
    };
    GenerateOp::build(b, sizes).returning(&[ty]).region(&vec![Type::INDEX; low.len()], element).value()
}
