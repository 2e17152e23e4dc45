//! What each way of combining two values computes, for reductions and atomic updates.

use terrace_ir::declare::Declaration;
use terrace_ir::declare::classes::Enumeration;
use terrace_ir::prelude::*;
use terrace_ir::{sign_extend, truncate};

use super::*;

impl AtomicKind {
    /// The bits of the value of scalar type `ty` that changes nothing when it is combined with another.
    pub fn identity(self, ctx: &Context, ty: Type) -> Option<u128> {
        let width = ty.width(ctx).filter(|width| (1..=128).contains(width))?;
        let (float, sign) = (|value| Some(ty.float_kind(ctx)?.encode(value)), 1 << (width - 1));
        match self {
            Self::AddF => float(0.0),
            Self::MulF => float(1.0),
            Self::MaximumF => float(f64::NEG_INFINITY),
            Self::MinimumF => float(f64::INFINITY),
            Self::MaxNumF | Self::MinNumF => float(f64::NAN),
            Self::AddI | Self::OrI | Self::XOrI | Self::MaxU => Some(0),
            Self::MulI => Some(1),
            Self::AndI | Self::MinU => Some(truncate(u128::MAX, width)),
            Self::MaxS => Some(sign),
            Self::MinS => Some(sign - 1),
            Self::Assign => None,
        }
    }

    /// Combines the bits of two values of scalar type `ty`.
    pub fn combine(self, ctx: &Context, ty: Type, old: u128, new: u128) -> u128 {
        let width = ty.width(ctx).unwrap_or(128);
        let float = |apply: fn(f64, f64) -> f64| {
            ty.float_kind(ctx).map_or(0, |kind| kind.encode(apply(kind.decode(old), kind.decode(new))))
        };
        let signed = |choose: fn(i128, i128) -> i128| choose(sign_extend(old, width), sign_extend(new, width)) as u128;
        let bits = match self {
            Self::AddF => float(|a, b| a + b),
            Self::MulF => float(|a, b| a * b),
            Self::MaximumF => float(libm::fmaximum),
            Self::MinimumF => float(libm::fminimum),
            Self::MaxNumF => float(|a, b| ignoring_nan(a, b, libm::fmaximum)),
            Self::MinNumF => float(|a, b| ignoring_nan(a, b, libm::fminimum)),
            Self::AddI => old.wrapping_add(new),
            Self::MulI => old.wrapping_mul(new),
            Self::AndI => old & new,
            Self::OrI => old | new,
            Self::XOrI => old ^ new,
            Self::MaxS => signed(i128::max),
            Self::MinS => signed(i128::min),
            Self::MaxU => old.max(new),
            Self::MinU => old.min(new),
            Self::Assign => new,
        };
        truncate(bits, width)
    }

    /// The kind that `op` computes, if it is one.
    pub fn of(ir: &Ir, op: Operation) -> Option<Self> {
        let mut kinds = Self::CASES.iter().map(|&(kind, _)| kind);
        kinds.find(|kind| kind.declaration().is_some_and(|own| std::ptr::eq(own, op.declaration(ir))))
    }

    fn declaration(self) -> Option<&'static Declaration> {
        Some(match self {
            Self::AddF => AddFOp::DECLARATION,
            Self::MulF => MulFOp::DECLARATION,
            Self::MaximumF => MaximumFOp::DECLARATION,
            Self::MinimumF => MinimumFOp::DECLARATION,
            Self::MaxNumF => MaxNumFOp::DECLARATION,
            Self::MinNumF => MinNumFOp::DECLARATION,
            Self::AddI => AddIOp::DECLARATION,
            Self::MulI => MulIOp::DECLARATION,
            Self::AndI => AndIOp::DECLARATION,
            Self::OrI => OrIOp::DECLARATION,
            Self::XOrI => XOrIOp::DECLARATION,
            Self::MaxS => MaxSIOp::DECLARATION,
            Self::MinS => MinSIOp::DECLARATION,
            Self::MaxU => MaxUIOp::DECLARATION,
            Self::MinU => MinUIOp::DECLARATION,
            Self::Assign => return None,
        })
    }

    /// Builds the operation that combines two values.
    pub fn build(self, b: &mut Builder, old: Value, new: Value) -> Value {
        let Some(declaration) = self.declaration() else { return new };
        let state = OperationState::new(b.ctx.operation(declaration), b.location);
        b.insert(&OperationState { operands: smallvec![old, new], result_types: smallvec![old.ty(b)], ..state })
            .result(b)
    }
}

fn ignoring_nan(lhs: f64, rhs: f64, choose: fn(f64, f64) -> f64) -> f64 {
    choose(if lhs.is_nan() { rhs } else { lhs }, if rhs.is_nan() { lhs } else { rhs })
}
