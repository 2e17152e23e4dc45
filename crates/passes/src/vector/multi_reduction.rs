//! `lower-vector-multi-reduction`: brings a reduction to two dimensions, and unrolls the first.
//!
//! ```mlir
//! %r = vector.multi_reduction <add>,           %0 = vector.extract %v[0]
//!        %v, %acc [0]                     =>   %1 = arith.addf %0, %acc
//!      : vector<2x4xf32> to vector<4xf32>      %2 = vector.extract %v[1]
//!                                              %r = arith.addf %2, %1
//! ```
//!
//! Either strategy combines the elements of each result in their row-major order.

use terrace_dialects::arith::{ArithBuilder, FastMath};
use terrace_dialects::vector::*;
use terrace_ir::pass::prelude::*;

use super::{MAX_UNROLLED, simplify};

/// The pass.
pub static LOWER_VECTOR_MULTI_REDUCTION: Pass = Pass {
    name: "lower-vector-multi-reduction",
    summary: "Unrolls each `vector.multi_reduction` into elementwise arithmetic or into one-dimensional reductions.",
    options: &[PassOption::new(
        "lowering-strategy",
        OptionKind::Choice(&["inner-parallel", "inner-reduction"]),
        "inner-parallel",
        "Whether to combine whole rows element by element, or to reduce each row to one element.",
    )],
    scope: Scope::On("func.func"),
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let reduces_rows = pass.option("lowering-strategy") == "inner-reduction";
    for op in root.find_all::<MultiDimReductionOp>(pass) {
        let (replaced, mask) = MaskOp::root_and_mask(pass, *op);
        let reduction = Reduction { kind: op.kind(pass), source: op.source(pass), acc: op.acc(pass), mask };
        let reduced = op.reduction_dims(pass.ir);
        match reduction.lower(&mut Builder::rewriting(pass, replaced), reduced, reduces_rows) {
            Ok(result) => pass.replace(replaced, &[result]),
            Err(reason) => pass.remark(op, format_args!("kept, because {reason}")),
        }
    }
    simplify(pass, root, &PatternSet::default());
    Ok(())
}

struct Reduction {
    kind: CombiningKind,
    source: Value,
    acc: Value,
    mask: Option<Value>,
}

impl Reduction {
    fn lower(mut self, b: &mut Builder, reduced: &[i64], reduces_rows: bool) -> std::result::Result<Value, String> {
        let (own, ty) = (dimensions(b, self.source.ty(b)), self.acc.ty(b));
        let (reduced, kept): (Vec<_>, Vec<_>) = (0..own.len() as i64).partition(|place| reduced.contains(place));
        let groups = if reduces_rows { [&kept, &reduced] } else { [&reduced, &kept] };
        let [Some(rows), Some(columns)] = groups.map(|group| merged(&own, group)) else {
            return Err("its dimensions cannot be merged into two".into());
        };
        if rows.is_scalable || rows.size > MAX_UNROLLED || self.source.ty(b).element_count(b).is_none() {
            return Err(format!("only a fixed number of rows, up to {MAX_UNROLLED}, is unrolled"));
        }
        if !self.kind.is_arithmetic(b, ty.element(b)) {
            return Err("no arithmetic combines such elements in this way".into());
        }
        if kept.is_empty() {
            return Ok(self.reduce_all(b, if reduces_rows { columns } else { rows }, reduces_rows));
        }
        self.rearrange(b, |b, vector| b.transpose(vector, &[&groups[0][..], groups[1]].concat()));
        self.rearrange(b, |b, vector| b.shape_cast(vector, &[rows, columns]));
        self.acc = b.shape_cast(self.acc, &[if reduces_rows { rows } else { columns }]);
        let result = if reduces_rows { self.reduce_rows(b, rows.size) } else { self.combine_rows(b, rows.size) };
        Ok(b.shape_cast(result, &dimensions(b, ty)))
    }

    /// Reduces to a scalar, as a single row or a single column.
    fn reduce_all(mut self, b: &mut Builder, all: Dimension, reduces_rows: bool) -> Value {
        if reduces_rows {
            self.rearrange(b, |b, vector| b.shape_cast(vector, &[all]));
            return self.reduce(b);
        }
        self.rearrange(b, |b, vector| b.shape_cast(vector, &[Dimension::UNIT, all]));
        self.acc = b.broadcast(self.acc, b.vector_type(&[1], self.acc.ty(b)));
        self.rearrange(b, |b, vector| b.transpose(vector, &[1, 0]));
        let result = self.combine_rows(b, all.size);
        b.extract_at(result, &[0])
    }

    /// Moves the elements of the mask and of the source alike.
    fn rearrange(&mut self, b: &mut Builder, change: impl Fn(&mut Builder, Value) -> Value) {
        self.mask = self.mask.map(|mask| change(b, mask));
        self.source = change(b, self.source);
    }

    fn combine_rows(&self, b: &mut Builder, rows: i64) -> Value {
        (0..rows).fold(self.acc, |acc, row| {
            let (elements, mask) =
                (b.extract_at(self.source, &[row]), self.mask.map(|mask| b.extract_at(mask, &[row])));
            let combined = self.kind.build(b, elements, acc, FastMath::NONE);
            mask.map_or(combined, |mask| b.select(mask, combined, acc))
        })
    }

    fn reduce_rows(&self, b: &mut Builder, rows: i64) -> Value {
        let zeros = b.splat(self.acc.ty(b), 0);
        (0..rows).fold(zeros, |result, row| {
            let [source, acc] = [self.source, self.acc].map(|vector| b.extract_at(vector, &[row]));
            let mask = self.mask.map(|mask| b.extract_at(mask, &[row]));
            let reduced = Self { source, acc, mask, ..*self }.reduce(b);
            b.insert_at(reduced, result, &[row])
        })
    }

    fn reduce(&self, b: &mut Builder) -> Value {
        let reduced = ReductionOp::build(b, self.source, Some(self.acc)).with("kind", self.kind).value();
        b.masked(reduced, self.mask)
    }
}

/// One dimension in place of those in `group`, unless two of them are scalable or it would be too large.
fn merged(own: &[Dimension], group: &[i64]) -> Option<Dimension> {
    group.iter().map(|&place| own[place as usize]).try_fold(Dimension::UNIT, |all, next| {
        let size = all.size.checked_mul(next.size).filter(|_| !(all.is_scalable && next.is_scalable))?;
        Some(Dimension { size, is_scalable: all.is_scalable || next.is_scalable })
    })
}
