//! Operations that combine the elements along some dimensions of a vector.

use terrace_ir::declare::prelude::*;

use super::Maskable;
use super::canonical::reduce::*;
use super::shape::{ARRAY, Dimensions, dimensions, vector_or_scalar, verify_same_element, verify_sizes, verify_type};
use crate::arith::{AtomicKind, FastMath};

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
        interfaces: [&Maskable(|ir, op| dimensions(ir, ReductionOp(op).vector(ir).ty(ir)))],
        canonicalize: [pattern!(reduction_of_one_element)],
    }

    /// Combines the elements along some dimensions of a vector, starting from an accumulator.
    MultiDimReductionOp = "vector.multi_reduction"(source: one(ARRAY), acc: one(ANY)) -> (dest: one(ANY))
        attributes(kind: required(CombiningKind), reduction_dims: required(I64Array))
    {
        traits: PURE,
        types: [Same(&["dest", "acc"])],
        format: " $kind, $source, $acc$attributes $reduction_dims : $type(source) to $type(dest)",
        example: "%0 = vector.multi_reduction <add>, %v, %acc [1] : vector<2x4xf32> to vector<2xf32>",
        verify: verify_multi_reduction,
        interfaces: [&Maskable(|ir, op| dimensions(ir, MultiDimReductionOp(op).source(ir).ty(ir)))],
        canonicalize: [pattern!(reduction_of_unit_dimensions)],
    }

    /// Gives every partial result of a reduction along one dimension, and the last of them.
    ScanOp = "vector.scan"(source: one(ARRAY), initial_value: one(VECTOR)) -> (dest: one(ARRAY), accumulated_value: one(VECTOR))
        attributes(kind: required(CombiningKind), reduction_dim: required(I64), inclusive: required(Bool))
    {
        traits: PURE,
        types: [Same(&["source", "dest"]), Same(&["initial_value", "accumulated_value"])],
        format: " $kind, $source, $initial_value$attributes : $type(source), $type(initial_value)",
        example: "%sums, %last = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xf32>, vector<2xf32>",
        result_name: |_, _, position| Some(["dest", "accumulated_value"].get(position)?.to_string()),
        verify: verify_scan,
    }
}

impl CombiningKind {
    /// What it does to elements of type `ty`.
    pub fn on(self, ctx: &Context, ty: Type) -> AtomicKind {
        use AtomicKind::*;
        let (add, multiply) = if ty.is_float(ctx) { (AddF, MulF) } else { (AddI, MulI) };
        [add, multiply, MinU, MinS, MinNumF, MaxU, MaxS, MaxNumF, AndI, OrI, XOrI, MinimumF, MaximumF][self as usize]
    }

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
        let word = self.word();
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

/// The type that is left once the `reduced` dimensions are gone.
fn reduced_type(ctx: &Context, source: Type, reduced: &[i64]) -> Type {
    let reduced: HashSet<_> = reduced.iter().collect();
    let all = (0..).zip(dimensions(ctx, source));
    let kept: Dimensions =
        all.filter(|(position, _)| !reduced.contains(position)).map(|(_, dimension)| dimension).collect();
    vector_or_scalar(ctx, &kept, source.element(ctx))
}

fn verify_multi_reduction(ir: &Ir, op: MultiDimReductionOp) -> Result {
    verify_type(ir, *op, "result", op.dest(ir), reduced_type(ir, op.source(ir).ty(ir), op.reduction_dims(ir)))
}

fn verify_scan(ir: &Ir, op: ScanOp) -> Result {
    let (source, dimension) = (op.source(ir).ty(ir), op.reduction_dim(ir));
    let exists = (0..source.rank(ir) as i64).contains(&dimension);
    ensure!(ir, op, exists, "runs along dimension {dimension}, which `{}` does not have", source.display(ir));
    verify_sizes(ir, *op, "initial value", op.initial_value(ir), reduced_type(ir, source, &[dimension]).shape(ir))?;
    op.kind(ir).verify(ir, *op, source.element(ir))
}
