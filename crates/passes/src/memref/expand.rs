//! `expand-realloc` and `memref-expand`: write `memref.realloc` and `memref.reshape` in simpler operations.
//!
//! ```mlir
//! %new = memref.realloc %old(%n)   =>   %new = scf.if (the size of %old < %n) {
//!                                         allocate, copy, and free %old
//!                                       } else {
//!                                         memref.reinterpret_cast %old to offset: [0], sizes: [%n], strides: [1]
//!                                       }
//! ```

use terrace_dialects::arith::{ArithBuilder, CmpIOp, IntegerPredicate};
use terrace_dialects::memref::{AllocOp, CopyOp, DeallocOp, DimOp, LoadOp, ReallocOp, ReshapeOp};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::{MixedList, MixedSlice, ShapeBuilder, product};
use terrace_ir::pass::prelude::*;

use crate::conversion::{replace_all, replacements};

/// The pass for `memref.realloc`.
pub static EXPAND_REALLOC: Pass = Pass {
    name: "expand-realloc",
    summary: "Writes `memref.realloc` as a test of the size, an allocation and a copy.",
    options: &[PassOption::new("emit-deallocs", OptionKind::Flag, "true", "Free the old buffer after copying it.")],
    scope: Scope::Local,
    run: |pass, root| match pass.flag("emit-deallocs") {
        true => replace_all(pass, root, replacements! { ReallocOp => |b, op| reallocate(b, op, true) }),
        false => replace_all(pass, root, replacements! { ReallocOp => |b, op| reallocate(b, op, false) }),
    },
};

/// The pass for `memref.reshape`.
pub static MEMREF_EXPAND: Pass = Pass {
    name: "memref-expand",
    summary: "Writes a `memref.reshape` of known rank as loads of its sizes and a `memref.reinterpret_cast`.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| replace_all(pass, root, replacements! { ReshapeOp => reshape }),
};

fn reallocate(b: &mut Builder, op: ReallocOp, frees: bool) -> Option<Values> {
    let (old, ty, given) = (op.source(b), op.result(b).ty(b), op.dynamic_result_size(b));
    let old_size = match old.ty(b).shape(b) {
        [DYNAMIC] => {
            let first = b.index(0);
            DimOp::build(b, old, first).value().into()
        }
        _ => b.size(old, 0),
    };
    let sizes = MixedList::new(ty.shape(b), given.as_slice()).entries(b);
    let (before, after) = (b.index_of(old_size), b.index_of(sizes[0]));
    let grows = CmpIOp::build(b, before, after).with("predicate", IntegerPredicate::Ult).value();
    let grow = |b: &mut Builder| {
        let alignment = op.alignment(b);
        let new = AllocOp::build(b, given.as_slice(), &[]).with_some("alignment", alignment).returning(&[ty]).value();
        // A copy that never runs must still be valid, so a size that is too large is not written in the type.
        let start = Some(MixedSlice::leading(b, &[old_size])).filter(|start| start.is_inside(b, ty));
        let start = b.slice(new, &start.unwrap_or_else(|| MixedSlice::leading(b, &[before.into()])));
        CopyOp::build(b, old, start).finish();
        if frees {
            DeallocOp::build(b, old).finish();
        }
        smallvec![new]
    };
    let shrink = |b: &mut Builder| smallvec![b.reinterpret(old, &MixedSlice::leading(b, &sizes), ty)];
    Some(b.if_else(grows, grow, shrink).results(b).collect())
}

fn reshape(b: &mut Builder, op: ReshapeOp) -> Option<Values> {
    let (source, shape, ty) = (op.source(b), op.shape(b), op.result(b).ty(b));
    let mut layout = MixedSlice { offsets: smallvec![FoldResult::index(b, 0)], ..MixedSlice::default() };
    let mut stride = FoldResult::index(b, 1);
    for (dimension, &known) in ty.ranked_shape(b.ir.ctx)?.iter().enumerate().rev() {
        let size = match known {
            DYNAMIC => {
                let position = b.index(dimension as i64);
                let size = LoadOp::build(b, shape, &[position]).value();
                b.resize(size, Type::INDEX, true).into()
            }
            _ => FoldResult::index(b, known),
        };
        layout.sizes.insert(0, size);
        layout.strides.insert(0, stride);
        stride = match product(stride.as_integer(b).unwrap_or(DYNAMIC), known) {
            DYNAMIC if dimension > 0 => {
                let (inner, size) = (b.index_of(stride), b.index_of(size));
                b.muli(inner, size).into()
            }
            stride => FoldResult::index(b, stride),
        };
    }
    Some(smallvec![b.reinterpret(source, &layout, ty)])
}
