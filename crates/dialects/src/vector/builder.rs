//! Short ways to build vector operations, and to rewrite those that stand in a `vector.mask`.

use terrace_ir::prelude::*;

use super::*;
use crate::arith::FastMath;

/// Builds vector operations. None is folded.
pub trait VectorBuilder {
    /// `vector.extract` at a constant position.
    fn extract_at(&mut self, source: Value, position: &[i64]) -> Value;
    /// `vector.insert` at a constant position.
    fn insert_at(&mut self, value: Value, dest: Value, position: &[i64]) -> Value;
    /// `vector.extract` at a computed place in the first dimension.
    fn extract_row(&mut self, source: Value, row: Value) -> Value;
    /// `vector.broadcast`.
    fn broadcast(&mut self, source: Value, ty: Type) -> Value;
    /// `vector.shape_cast` to these dimensions.
    fn shape_cast(&mut self, source: Value, dimensions: &[Dimension]) -> Value;
    /// `vector.transpose`.
    fn transpose(&mut self, source: Value, permutation: &[i64]) -> Value;
    /// `vector.from_elements`.
    fn assemble(&mut self, elements: &[Value], ty: Type) -> Value;
    /// `vector.create_mask`.
    fn create_mask(&mut self, bounds: &[Value], ty: Type) -> Value;
    /// Puts the operation that was just made for `value` in a `vector.mask`, if there is a mask.
    fn masked(&mut self, value: Value, mask: Option<Value>) -> Value;
}

impl VectorBuilder for Builder<'_, '_> {
    fn extract_at(&mut self, source: Value, position: &[i64]) -> Value {
        ExtractOp::build(self, source, &[]).with("static_position", position).value()
    }

    fn insert_at(&mut self, value: Value, dest: Value, position: &[i64]) -> Value {
        InsertOp::build(self, value, dest, &[]).with("static_position", position).value()
    }

    fn extract_row(&mut self, source: Value, row: Value) -> Value {
        ExtractOp::build(self, source, &[row]).with("static_position", &[DYNAMIC][..]).value()
    }

    fn broadcast(&mut self, source: Value, ty: Type) -> Value {
        BroadcastOp::build(self, source).returning(&[ty]).value()
    }

    fn shape_cast(&mut self, source: Value, dimensions: &[Dimension]) -> Value {
        let ty = vector_of(self, dimensions, source.ty(self).element(self));
        ShapeCastOp::build(self, source).returning(&[ty]).value()
    }

    fn transpose(&mut self, source: Value, permutation: &[i64]) -> Value {
        TransposeOp::build(self, source).with("permutation", permutation).value()
    }

    fn assemble(&mut self, elements: &[Value], ty: Type) -> Value {
        FromElementsOp::build(self, elements).returning(&[ty]).value()
    }

    fn create_mask(&mut self, bounds: &[Value], ty: Type) -> Value {
        CreateMaskOp::build(self, bounds).returning(&[ty]).value()
    }

    fn masked(&mut self, value: Value, mask: Option<Value>) -> Value {
        let (Some(mask), Some(op), ty) = (mask, value.defining_op(self), value.ty(self)) else { return value };
        let body = |b: &mut Builder, _: &[Value]| {
            b.ir.move_to(op, b.point);
            YieldOp::build(b, &[value]).finish();
        };
        MaskOp::build(self, mask, None).returning(&[ty]).region(&[], body).value()
    }
}

impl MaskOp {
    /// The `vector.mask` that `op` stands in.
    pub fn around(ir: &Ir, op: impl Into<Operation>) -> Option<Self> {
        op.into().parent_op(ir)?.cast(ir)
    }

    /// What a rewrite of `op` has to replace, which is the `vector.mask` around it if there is one, and the mask.
    pub fn root_and_mask(ir: &Ir, op: Operation) -> (Operation, Option<Value>) {
        Self::around(ir, op).map_or((op, None), |around| (*around, Some(around.mask(ir))))
    }

    /// Replaces it by the operation that it masks.
    pub fn dissolve(self, ir: &mut Ir) {
        if let Some(masked) = self.masked_op(ir) {
            ir.move_to(masked, InsertionPoint::before(self));
            ir.replace(self, &masked.results(ir).to_values());
        }
    }
}

impl CombiningKind {
    /// Whether `arith` has an operation that does this to elements of type `ty`.
    pub fn is_arithmetic(self, ctx: &Context, ty: Type) -> bool {
        self.supports(ctx, ty) && (!ty.is_integer(ctx) || ty.is_signless_integer(ctx))
    }

    /// Builds the operation that combines two scalars or vectors.
    pub fn build(self, b: &mut Builder, lhs: Value, rhs: Value, fastmath: FastMath) -> Value {
        let element = lhs.ty(b).element(b);
        let combined = self.on(b, element).build(b, lhs, rhs);
        if let Some(op) = combined.defining_op(b).filter(|_| element.is_float(b)) {
            b.set_attribute(op, "fastmath", fastmath);
        }
        combined
    }
}
