//! How a named operation converts an element to the type of its output.

use std::cmp::Ordering::{Greater, Less};

use terrace_ir::declare::prelude::*;

use super::function::emit;
use crate::arith::{self, ArithBuilder};
use crate::complex;

enumeration! {
    /// Whether a conversion reads and writes integers as signed or as unsigned.
    Cast in "linalg.type_fn" { Signed = "cast_signed", Unsigned = "cast_unsigned" }
}

impl Cast {
    /// Builds the conversion of `value` to `ty`, or says that there is none.
    pub(super) fn build(self, b: &mut Builder, value: Value, ty: Type) -> Result<Value, String> {
        let converted = match ty.complex_part(b) {
            _ if value.ty(b) == ty => Some(value),
            Some(part) => self.make_complex(b, value, part),
            None => self.make_real(b, value, ty),
        };
        converted.ok_or_else(|| format!("cannot convert `{}` to `{}`", value.ty(b).display(b), ty.display(b)))
    }

    fn make_real(self, b: &mut Builder, value: Value, ty: Type) -> Option<Value> {
        use TypeKind::{Float, Index, Integer};
        let from = value.ty(b);
        let declaration = match (from.kind(b), ty.kind(b), ty.width(b).cmp(&from.width(b)), self) {
            _ if from == ty => return Some(value),
            (Index, Integer { .. }, ..) => arith::IndexCastOp::DECLARATION,
            (Integer { .. }, Integer { .. }, Greater, Self::Signed) => arith::ExtSIOp::DECLARATION,
            (Integer { .. }, Integer { .. }, Greater, Self::Unsigned) => arith::ExtUIOp::DECLARATION,
            (Integer { .. }, Integer { .. }, Less, _) => arith::TruncIOp::DECLARATION,
            (Integer { .. }, Float(_), _, Self::Signed) => arith::SIToFPOp::DECLARATION,
            (Integer { .. }, Float(_), _, Self::Unsigned) => arith::UIToFPOp::DECLARATION,
            (Float(_), Integer { .. }, _, Self::Signed) => arith::FPToSIOp::DECLARATION,
            (Float(_), Integer { .. }, _, Self::Unsigned) => arith::FPToUIOp::DECLARATION,
            (Float(_), Float(_), Greater, _) => arith::ExtFOp::DECLARATION,
            (Float(_), Float(_), Less, _) => arith::TruncFOp::DECLARATION,
            _ => return None,
        };
        Some(emit(b, declaration, &[value], ty))
    }

    fn make_complex(self, b: &mut Builder, value: Value, part: Type) -> Option<Value> {
        let (real, imaginary) = match value.ty(b).complex_part(b) {
            _ if !part.is_float(b) => return None,
            Some(from) => {
                let parts = [complex::ReOp::DECLARATION, complex::ImOp::DECLARATION];
                let [real, imaginary] = parts.map(|declaration| emit(b, declaration, &[value], from));
                (self.make_real(b, real, part)?, self.make_real(b, imaginary, part)?)
            }
            None => (self.make_real(b, value, part)?, b.float(part, 0.0)),
        };
        Some(complex::CreateOp::build(b, real, imaginary).value())
    }
}
