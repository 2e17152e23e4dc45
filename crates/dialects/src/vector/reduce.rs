//! Operations that combine the elements along some dimensions of a vector.

use terrace_ir::declare::prelude::*;

use super::shape::verify_same_element;
use crate::arith::FastMath;

enumeration! {
    /// How a reduction or a product combines two elements.
    CombiningKind in "vector.kind" {
        Add = "add",
        Mul = "mul",
        MinUI = "minui",
        MinSI = "minsi",
        MinNumF = "minnumf",
        MaxUI = "maxui",
        MaxSI = "maxsi",
        MaxNumF = "maxnumf",
        And = "and",
        Or = "or",
        Xor = "xor",
        MinimumF = "minimumf",
        MaximumF = "maximumf",
    }
}

operations! {
    /// Combines all the elements of a one-dimensional vector, and a starting value if it has one.
    ReductionOp = "vector.reduction"(vector: one(VECTOR), acc: optional(ANY)) -> (dest: one(ANY))
        attributes(kind: required(CombiningKind), fastmath: default(FastMath, "#arith.fastmath<none>"))
    {
        traits: PURE,
        types: [Same(&["dest", "acc"])],
        format: " $kind, $vector{, $acc}{ fastmath$fastmath}$attributes : $type(vector) into $type(dest)",
        example: "%0 = vector.reduction <add>, %v : vector<4xf32> into f32",
        infer: |ir, state| Some(smallvec![state.operands.first()?.ty(ir).element(ir)]),
        verify: verify_reduction,
    }
}

impl CombiningKind {
    /// Whether it can combine scalars of this type.
    pub fn supports(self, ctx: &Context, ty: Type) -> bool {
        let is_integer = ty == Type::INDEX || ty.is_integer(ctx);
        match self {
            Self::Add | Self::Mul => is_integer || ty.is_float(ctx),
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => ty.is_float(ctx),
            Self::MinUI | Self::MinSI | Self::MaxUI | Self::MaxSI | Self::And | Self::Or | Self::Xor => is_integer,
        }
    }

    pub(super) fn verify(self, ir: &Ir, op: Operation, ty: Type) -> Result {
        let (_, word) = Self::CASES[self as usize];
        ensure!(ir, op, self.supports(ir, ty), "cannot combine values of type `{}` with `{word}`", ty.display(ir));
        Ok(())
    }
}

fn verify_reduction(ir: &Ir, op: ReductionOp) -> Result {
    verify_same_element(ir, *op, op.vector(ir), op.dest(ir))?;
    let rank = op.vector(ir).ty(ir).rank(ir);
    ensure!(ir, op, rank <= 1, "reduces one dimension, not {rank}; `vector.multi_reduction` reduces several");
    op.kind(ir).verify(ir, *op, op.dest(ir).ty(ir))
}
