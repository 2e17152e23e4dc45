//! Works out which passes a module still needs, and runs them.

use terrace_dialects::func::FuncOp;
use terrace_dialects::{arith, machine, scf, vector};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::declare::OperationMap;
use terrace_ir::pass::{PassManager, Pipeline, Registry};
use terrace_ir::prelude::*;

use super::math::{narrow_format, rounds_directedly};
use super::shorthands::SHORTHANDS;
use super::wide::is_wide;
use crate::Target;
use crate::interface::{ADDRESS_BITS, CHECKS_LOWERED, is_exported};

bitflags::bitflags! {
    /// What a module has that some pass must remove.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    struct Features: u32 {
        const DECLARATIONS = 1;
        const CASTS = 1 << 1;
        const QUANT = 1 << 2;
        const SHORTHANDS = 1 << 3;
        const TENSORS = 1 << 4;
        const LINALG = 1 << 5;
        const BUFFERIZATION = 1 << 6;
        const COMPLEX = 1 << 7;
        const AFFINE = 1 << 8;
        const PARALLEL = 1 << 9;
        const VECTORS = 1 << 10;
        const PRINTS = 1 << 11;
        const ODD_FLOATS = 1 << 12;
        const MATH = 1 << 13;
        const WIDE_INTEGERS = 1 << 14;
        const CURVED_LAYOUTS = 1 << 15;
        const STABLEHLO = 1 << 16;
        const CHLO = 1 << 17;
        const THREADS = 1 << 18;
        const PRODUCTS = 1 << 19;
    }
}

const ALWAYS: Features = Features::empty();

/// Passes, each list with the features that call for it. `BITS` stands for the width of an address, and `TARGET` for the target's name.
type Phase = &'static [(Features, &'static str)];

/// From anything to loops over buffers, which are optimised. Checks go in before anything is
/// folded, so that an access whose value is unused still has one.
const TO_ENTRIES: Phase = &[
    (ALWAYS, "symbol-dce"),
    (Features::CHLO, "chlo-legalize-to-stablehlo{keep-functions}"),
    (
        Features::STABLEHLO,
        "stablehlo-expand-prints, stablehlo-legalize-composite-to-call, stablehlo-flatten-tuples, stablehlo-legalize-quantized-op-to-qdq,
         inline{default-pipeline= max-iterations=1 repeat-limit=48}, stablehlo-legalize-to-linalg",
    ),
    (Features::DECLARATIONS, "link-runtime"),
    (Features::CASTS, "reconcile-unrealized-casts"),
    (ALWAYS, "refuse-unrunnable"),
    (Features::QUANT, "lower-quant-ops"),
    (Features::SHORTHANDS, "expand-shorthands"),
    (Features::LINALG, "decompose-linalg{allow-reassociation}"),
    (
        Features::TENSORS,
        "convert-elementwise-to-linalg,
         one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops
                            function-boundary-type-conversion=identity-layout-map},
         free-buffers",
    ),
    (Features::BUFFERIZATION, "convert-bufferization-to-memref"),
    (Features::LINALG, "convert-linalg-to-loops"),
    (Features::SHORTHANDS, "expand-shorthands"),
    (Features::COMPLEX, "expand-complex"),
    (Features::CURVED_LAYOUTS, "normalize-memrefs"),
    (Features::AFFINE, "lower-affine"),
    (Features::PARALLEL, "serialize-loops"),
    (Features::VECTORS, "expand-vectors"),
    (
        ALWAYS,
        "insert-checks, simplify, promote-allocas, loop-invariant-code-motion, cse, tighten-loops,
         prove-bounds, simplify, loop-invariant-code-motion, cse, fold-views, inline-producers, distribute-loops,
         tile-and-fuse{target=TARGET}, mark-independent-loops, tile-contractions{target=TARGET},
         order-loops, loop-invariant-code-motion, cse, block-loops, split-loops, jam-loops, loop-invariant-code-motion, cse,
         replace-scalars, loop-invariant-code-motion, tighten-loops, vectorize-loops, simplify, share-loops,
         plan-buffers, export-entries",
    ),
];

const TO_ADDRESSES: Phase = &[(Features::PRINTS, "lower-prints"), (ALWAYS, "lower-memrefs{address-bits=BITS}")];

const TO_BRANCHES: Phase = &[
    (Features::PRODUCTS, "call-gemm{target=TARGET}"),
    (Features::COMPLEX, "split-complex"),
    (Features::ODD_FLOATS, "emulate-floats"),
    (Features::MATH, "expand-math"),
    (ALWAYS, "expand-operations, split-vectors, expand-operations"),
    (Features::WIDE_INTEGERS, "split-integers, expand-operations"),
    (ALWAYS, "widen-integers, simplify"),
    (Features::THREADS, "outline-threads{address-bits=BITS}"),
    (
        ALWAYS,
        "reduce-strength, simplify,
         loop-invariant-code-motion, cse, rotate-loops, convert-scf-to-cf, lower-checks{address-bits=BITS}, simplify",
    ),
];

/// Optimises a module and takes it down to machine form, from whatever stage it is at. The passes are
/// looked up in `known`; [`ESSENTIALS`](crate::ESSENTIALS) has all that the essential dialects need.
///
/// # Errors
/// If it holds something that cannot be run.
pub fn lower<'c>(
    ir: &mut Ir<'c>,
    module: Operation,
    target: Target,
    known: &Registry,
    manager: &mut PassManager<'_, 'c>,
) -> Result {
    super::refuse::refuse_foreign_memory(ir, module, target)?;
    // Each phase ends in a pass that must run exactly once, and that leaves a mark.
    let marks = [
        is_exported(ir, module),
        module.attribute(ir, ADDRESS_BITS).is_some(),
        module.attribute(ir, CHECKS_LOWERED).is_some(),
    ];
    let phases = [TO_ENTRIES, TO_ADDRESSES, TO_BRANCHES]
        .into_iter()
        .skip(marks.iter().rposition(|&mark| mark).map_or(0, |last| last + 1));
    let mut found = None;
    for &(wanted, passes) in phases.flatten() {
        if wanted != ALWAYS {
            let current = found.filter(|&(revision, _)| revision == ir.revision());
            if !found.insert(current.unwrap_or_else(|| (ir.revision(), features(ir, module)))).1.intersects(wanted) {
                continue;
            }
        }
        manager.run(ir, module, &Pipeline::parse(&spelled_out(passes, target), known)?)?;
    }
    Ok(())
}

fn spelled_out(passes: &str, target: Target) -> String {
    passes.replace("BITS", &target.address_bits().to_string()).replace("TARGET", target.name())
}

fn features(ir: &Ir, module: Operation) -> Features {
    let (mut features, mut kinds, mut types) = (Features::empty(), OperationMap::<bool>::default(), HashSet::default());
    for op in module.preorder(ir) {
        if !std::mem::replace(kinds.entry(op.declaration(ir)), true) {
            features |= of_kind(ir, op);
        }
        if let Some(function) = op.cast::<FuncOp>(ir) {
            features.set(Features::DECLARATIONS, features.contains(Features::DECLARATIONS) || function.is_external(ir));
            types.extend(function.signature(ir).0.iter().copied());
        }
        if rounds_directedly(ir, op) {
            features |= Features::ODD_FLOATS;
        }
        types.extend(op.results(ir).map(|result| result.ty(ir)));
    }
    types.into_iter().fold(features, |features, ty| features | of_type(ir, ty))
}

fn of_kind(ir: &Ir, op: Operation) -> Features {
    match op.name(ir).split('.').next().unwrap_or_default() {
        _ if SHORTHANDS.iter().any(|&(declaration, _)| std::ptr::eq(declaration, op.declaration(ir))) => {
            Features::SHORTHANDS
        }
        _ if op.is::<UnrealizedConversionCastOp>(ir) => Features::CASTS,
        _ if op.is::<scf::ParallelOp>(ir) || op.is::<scf::ForallOp>(ir) => Features::PARALLEL,
        _ if op.is::<machine::ThreadsOp>(ir) || op.is::<machine::ThreadOp>(ir) => Features::THREADS,
        _ if op.is::<machine::ProductOp>(ir) => Features::PRODUCTS,
        _ if op.is::<vector::PrintOp>(ir) => Features::PRINTS,
        _ if op.is::<arith::RemFOp>(ir) => Features::MATH,
        "stablehlo" | "check" | "sdy" => Features::STABLEHLO,
        "chlo" => Features::CHLO | Features::STABLEHLO,
        "quant" => Features::QUANT,
        "linalg" => Features::LINALG,
        "bufferization" => Features::BUFFERIZATION,
        "affine" => Features::AFFINE,
        "vector" => Features::VECTORS,
        "math" => Features::MATH,
        _ => Features::empty(),
    }
}

fn of_type(ctx: &Context, ty: Type) -> Features {
    let when = |holds: bool, feature| if holds { feature } else { Features::empty() };
    when(ty.is_tensor(ctx), Features::TENSORS)
        | when(ty.is_vector(ctx), Features::VECTORS)
        | when(terrace_dialects::quant::QuantizedType::is(ctx, ty), Features::SHORTHANDS)
        | when(is_wide(ctx, ty), Features::WIDE_INTEGERS)
        | when(ty.layout(ctx).is_some() && ty.strides_and_offset(ctx).is_none(), Features::CURVED_LAYOUTS)
        | when(narrow_format(ctx, ty).is_some(), Features::ODD_FLOATS)
        | ty.complex_part(ctx).map_or(Features::empty(), |part| Features::COMPLEX | of_type(ctx, part))
        | if ty.is_shaped(ctx) { of_type(ctx, ty.element(ctx)) } else { Features::empty() }
}

#[test]
fn every_pass_is_essential_but_those_for_extra_dialects() {
    let extras = Features::STABLEHLO
        | Features::CHLO
        | Features::QUANT
        | Features::TENSORS
        | Features::LINALG
        | Features::BUFFERIZATION
        | Features::COMPLEX;
    for (wanted, passes) in [TO_ENTRIES, TO_ADDRESSES, TO_BRANCHES].concat() {
        let is_extra = wanted != ALWAYS && extras.contains(wanted);
        let registry = if is_extra { &crate::REGISTRY } else { &crate::ESSENTIALS };
        assert!(Pipeline::parse(&spelled_out(passes, Target::Wasm), registry).is_ok(), "{passes}");
    }
}
