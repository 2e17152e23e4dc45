//! Short ways to build arithmetic.

use terrace_ir::prelude::*;

use super::*;

macro_rules! builder {
    ($($method:ident $view:ident),*) => {
        /// Builds arithmetic, folding it where it can.
        pub trait ArithBuilder {
            /// A constant.
            fn constant(&mut self, value: Attribute) -> Value;
            /// A constant of a scalar or shaped type whose every element has these bits.
            fn splat(&mut self, ty: Type, bits: u128) -> Value;
            /// An integer or index constant, or a vector of it.
            fn integer(&mut self, ty: Type, value: i64) -> Value;
            /// An index constant.
            fn index(&mut self, value: i64) -> Value;
            /// An index that may be a value already.
            fn index_of(&mut self, index: FoldResult) -> Value;
            /// A float constant, or a vector of it.
            fn float(&mut self, ty: Type, value: f64) -> Value;
            /// `arith.cmpi`.
            fn cmpi(&mut self, predicate: IntegerPredicate, lhs: Value, rhs: Value) -> Value;
            /// `arith.cmpf`.
            fn cmpf(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value;
            /// `arith.select`.
            fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value;
            /// The cast `T` of `value` to `ty`.
            fn convert<T: View>(&mut self, value: Value, ty: Type) -> Value;
            /// An integer or index as one of any other width.
            fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value;
            $(#[doc = concat!("`arith.", stringify!($method), "`.")]
            fn $method(&mut self, lhs: Value, rhs: Value) -> Value;)*
        }

        impl ArithBuilder for Builder<'_, '_> {
            fn constant(&mut self, value: Attribute) -> Value {
                self.constant_by(value, |b| ConstantOp::build(b).with("value", value).value())
            }

            fn splat(&mut self, ty: Type, bits: u128) -> Value {
                self.constant(self.splat_attribute(ty, bits))
            }

            fn integer(&mut self, ty: Type, value: i64) -> Value {
                self.splat(ty, i128::from(value) as u128)
            }

            fn index(&mut self, value: i64) -> Value {
                self.integer(Type::INDEX, value)
            }

            fn index_of(&mut self, index: FoldResult) -> Value {
                match index {
                    FoldResult::Value(value) => value,
                    FoldResult::Constant(constant) => self.index(constant.as_integer(self).expect("an integer")),
                }
            }

            fn float(&mut self, ty: Type, value: f64) -> Value {
                self.splat(ty, ty.element(self).float_kind(self).expect("a float type").encode(value))
            }

            fn cmpi(&mut self, predicate: IntegerPredicate, lhs: Value, rhs: Value) -> Value {
                CmpIOp::build(self, lhs, rhs).with("predicate", predicate).folded()
            }

            fn cmpf(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
                CmpFOp::build(self, lhs, rhs).with("predicate", predicate).folded()
            }

            fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
                SelectOp::build(self, condition, yes, no).folded()
            }

            fn convert<T: View>(&mut self, value: Value, ty: Type) -> Value {
                let mut draft = self.draft::<T>().returning(&[ty]);
                draft.state.add_operands(&[value]);
                draft.folded()
            }

            fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
                let (from, to) = (value.ty(self).element(self), ty.element(self));
                match (from == Type::INDEX || to == Type::INDEX, is_signed) {
                    _ if from == to => value,
                    (true, true) => self.convert::<IndexCastOp>(value, ty),
                    (true, false) => self.convert::<IndexCastUIOp>(value, ty),
                    _ if to.width(self) < from.width(self) => self.convert::<TruncIOp>(value, ty),
                    (_, true) => self.convert::<ExtSIOp>(value, ty),
                    (_, false) => self.convert::<ExtUIOp>(value, ty),
                }
            }

            $(fn $method(&mut self, lhs: Value, rhs: Value) -> Value {
                $view::build(self, lhs, rhs).folded()
            })*
        }
    };
}

builder! {
    addi AddIOp, subi SubIOp, muli MulIOp, divsi DivSIOp, divui DivUIOp, remsi RemSIOp, remui RemUIOp, floordivsi FloorDivSIOp,
    ceildivsi CeilDivSIOp, andi AndIOp, ori OrIOp, xori XOrIOp, shli ShLIOp, shrsi ShRSIOp, shrui ShRUIOp, maxsi MaxSIOp,
    minsi MinSIOp, addf AddFOp, subf SubFOp, mulf MulFOp, divf DivFOp
}
