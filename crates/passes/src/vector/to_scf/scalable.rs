//! Writes a transposed `vector<Mx[N]>` column by column, because no machine holds a `vector<[N]xM>`.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::vector::*;
use terrace_ir::prelude::*;

use super::access::{Access, Direction};
use super::{MAX_UNROLLED, for_each, scaled};

pub fn write_transposed(b: &mut Builder, access: &Access) -> Option<Values> {
    let (Direction::Write { value }, &[rows, columns]) = (access.direction, &access.dimensions[..]) else {
        return None;
    };
    let source = value.defined_by::<TransposeOp>(b).filter(|op| op.permutation(b) == [1, 0])?.vector(b);
    let is_identity = access.indices.len() == 2 && access.along == [Some(0), Some(1)];
    let has_shape = rows.is_scalable && !columns.is_scalable && columns.size <= MAX_UNROLLED;
    (has_shape && is_identity && access.in_bounds[0]).then_some(())?;
    let set = match access.mask {
        Some(mask) => Some(mask_bounds(b, mask)?),
        None => None,
    };

    let lines: Values = (0..columns.size).map(|column| b.extract_at(source, &[column])).collect();
    let (zero, end, one) = (b.index(0), set.map_or_else(|| scalable_length(b, rows.size), |(end, _)| end), b.index(1));
    let mask = set.map(|(_, bound)| {
        let bound = b.index_of(bound);
        b.create_mask(&[bound], b.vector_type(&[columns.size], Type::I1))
    });
    // A computed bound may lie beyond the last row.
    let limit = access.mask.and_then(|mask| mask.defined_by::<CreateMaskOp>(b)).map(|_| scalable_length(b, rows.size));
    let write_row = |b: &mut Builder, row, carried: &[Value]| {
        let inner = access.row(b, row, carried);
        let elements: Values = lines.iter().map(|&line| b.extract_row(line, row)).collect();
        let value = b.assemble(&elements, inner.ty(b));
        Access { direction: Direction::Write { value }, mask, ..inner }.build(b)
    };
    let body = |b: &mut Builder, row, carried: &[Value]| {
        let Some(limit) = limit else { return write_row(b, row, carried) };
        let exists = b.cmpi(IntegerPredicate::Slt, row, limit);
        b.if_else(exists, |b| write_row(b, row, carried), |_| carried.into()).results(b).to_values()
    };
    Some(for_each(b, [zero, end, one], &access.carried(b), body))
}

/// How many rows and how many columns a mask sets.
fn mask_bounds(b: &mut Builder, mask: Value) -> Option<(Value, FoldResult)> {
    if let Some(&[rows, columns]) = mask.defined_by::<CreateMaskOp>(b).map(|op| op.bounds(b)) {
        return Some((rows, columns.into()));
    }
    let &[rows, columns] = mask.defined_by::<ConstantMaskOp>(b)?.mask_dim_sizes(b.ir) else { return None };
    Some((scalable_length(b, rows), FoldResult::index(b, columns)))
}

fn scalable_length(b: &mut Builder, size: i64) -> Value {
    let size = b.index(size);
    scaled(b, size)
}
