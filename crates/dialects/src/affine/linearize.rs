//! Conversions between one index and its digits in a mixed radix.
//!
//! The basis gives the extent of each digit, outermost first. That of the outermost digit never
//! enters the arithmetic, so it may be left out.

use terrace_ir::declare::prelude::*;

use super::canonicalize::*;
use crate::shaped::{Mixed, MixedList};

operations! {
    /// Splits an index into one index for each dimension of a row-major box.
    DelinearizeIndexOp = "affine.delinearize_index"(linear_index: one(INDEX), dynamic_basis: many(INDEX)) -> (multi_index: many(INDEX))
        attributes(static_basis: required(I64Array))
    {
        traits: NO_EFFECTS,
        directives: [BASIS],
        format: " $linear_index into $basis(dynamic_basis, static_basis)$attributes : $type(multi_index)",
        example: "%row, %column = affine.delinearize_index %i into (4, %n) : index, index",
        verify: verify_delinearize,
        is_speculatable: |ir, op: DelinearizeIndexOp| op.extents(ir).iter().skip(1).all(|extent| matches!(extent, Some(FoldResult::Constant(_)))),
        fold: fold_delinearize,
        canonicalize: [pattern!(cancel_last_digits), pattern!(drop_unit_extents), pattern!(split_last_digit)],
    }

    /// Gives the position of a point in a row-major box; `disjoint` promises that the point is inside it.
    LinearizeIndexOp = "affine.linearize_index"(multi_index: many(INDEX), dynamic_basis: many(INDEX)) -> (linear_index: one(INDEX))
        attributes(static_basis: required(I64Array), disjoint: default(Switch, "false"))
    {
        traits: PURE,
        directives: [BASIS],
        format: "{ disjoint$disjoint} [$multi_index] by $basis(dynamic_basis, static_basis)$attributes : $type(linear_index)",
        example: "%0 = affine.linearize_index disjoint [%row, %column] by (4, %n) : index",
        verify: |ir, op: LinearizeIndexOp| verify_basis(ir, *op, op.dynamic_basis(ir), op.static_basis(ir), op.multi_index(ir).len()),
        fold: fold_linearize,
        canonicalize: [pattern!(merge_split_digits), pattern!(drop_leading_zero), pattern!(drop_unit_digits)],
    }
}

/// The extent of one digit. Only the outermost may have none.
pub type Extent = Option<FoldResult>;

attribute_classes! {
    Switch: bool = "`unit` or `false`", |ctx, attribute| attribute.as_bool(ctx).or((attribute == Attribute::UNIT).then_some(true)),
        parse |_| Ok(Attribute::UNIT), print |_, _| {};
}

impl DelinearizeIndexOp {
    /// The basis. It is one shorter than the results if the outermost extent is left out.
    pub fn mixed_basis(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_basis(ir), self.dynamic_basis(ir)).entries(ir)
    }

    /// The extent of each result.
    pub fn extents(self, ir: &Ir) -> Vec<Extent> {
        padded(self.mixed_basis(ir), self.multi_index(ir).len())
    }
}

impl LinearizeIndexOp {
    /// The basis. It is one shorter than the indices if the outermost extent is left out.
    pub fn mixed_basis(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_basis(ir), self.dynamic_basis(ir)).entries(ir)
    }

    /// The extent of each index.
    pub fn extents(self, ir: &Ir) -> Vec<Extent> {
        padded(self.mixed_basis(ir), self.multi_index(ir).len())
    }
}

fn padded(basis: Mixed, digits: usize) -> Vec<Extent> {
    std::iter::repeat_n(None, digits - basis.len()).chain(basis.into_iter().map(Some)).collect()
}

/// `(4, %n)`.
const BASIS: Directive = Directive {
    name: "basis",
    parse: |p, fields, _| {
        let (values, numbers) = p.mixed_list("(", ")")?;
        fields.add_operands("dynamic_basis", &values);
        fields.set("static_basis", numbers.into_attribute(p));
        Ok(())
    },
    print: |p, op, _| {
        let ir = p.ir;
        let (values, numbers) = match op.cast::<LinearizeIndexOp>(ir) {
            Some(op) => (op.dynamic_basis(ir), op.static_basis(ir)),
            None => (DelinearizeIndexOp(op).dynamic_basis(ir), DelinearizeIndexOp(op).static_basis(ir)),
        };
        p.text("(").mixed_list(values, numbers).text(")");
    },
};

fn verify_basis(ir: &Ir, op: Operation, values: &[Value], numbers: &[i64], digits: usize) -> Result {
    let extents = numbers.len();
    ensure!(
        ir,
        op,
        digits == extents || digits == extents + 1,
        "has a basis of {}, so it needs {extents} or {} indices, not {digits}",
        counted(extents, "extent"),
        extents + 1
    );
    MixedList::new(numbers, values).verify(ir, op, "extent", extents)
}

fn verify_delinearize(ir: &Ir, op: DelinearizeIndexOp) -> Result {
    verify_basis(ir, *op, op.dynamic_basis(ir), op.static_basis(ir), op.multi_index(ir).len())?;
    for &extent in op.static_basis(ir) {
        ensure!(ir, op, extent > 0 || extent == DYNAMIC, "needs the extents of its basis to be positive, not {extent}");
    }
    Ok(())
}
