//! `refuse-unrunnable`: names what no pass can lower, while the IR still looks as the user left it.

use terrace_dialects::func::FuncOp;
use terrace_dialects::memref::GlobalOp;
use terrace_dialects::scalar::Scalar;
use terrace_dialects::{llvm, machine};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::prelude::*;

use crate::Target;
use crate::conversion::unsupported;
use crate::interface::{ADDRESS_BITS, ENTRY, is_exported};

/// The pass.
pub static REFUSE_UNRUNNABLE: Pass = Pass {
    name: "refuse-unrunnable",
    summary: "Keeps a module's own functions and globals, and fails at the first operation in them that no pass can lower.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| {
        let is_reachable =
            |op: &Operation| op.is::<FuncOp>(pass) || op.is::<GlobalOp>(pass) || op.is::<machine::DataOp>(pass);
        let others: Vec<_> = module.children(pass).filter(|op| !is_reachable(op)).collect();
        others.into_iter().rev().for_each(|op| pass.erase(op));
        module.preorder(pass).try_for_each(|op| refuse(pass, op))
    },
};

/// Dialects that Terrace does not lower, each with the pass of upstream's that does.
const UPSTREAM_PASSES: &[(&str, &str)] = &[
    ("async", "async-to-async-runtime"),
    ("gpu", "gpu-kernel-outlining"),
    ("omp", "convert-openmp-to-llvm"),
    ("shape", "convert-shape-to-std"),
    ("sparse_tensor", "sparsification-and-bufferization"),
    ("tosa", "tosa-to-linalg"),
];

fn refuse(ir: &Ir, op: Operation) -> Result {
    let dialect = op.name(ir).split('.').next().unwrap_or_default();
    if !op.info(ir).is_registered() || dialect == "sparse_tensor" || dialect == "llvm" && !op.is::<llvm::UndefOp>(ir) {
        return Err(machine::refusal(ir, op).hint(missing_pass(dialect)));
    }
    if op.is::<UnrealizedConversionCastOp>(ir) && !only_changes_sign(ir, op) {
        return Err(leftover_cast(ir, op));
    }
    let arguments = op.regions(ir).iter().flat_map(|region| region.arguments(ir)).copied();
    arguments.chain(op.results(ir)).map(|value| value.ty(ir)).try_for_each(|ty| {
        let number = ty.element(ir).element(ir);
        if ty.encoding(ir).is_some_and(|encoding| encoding.parameters(ir, "sparse_tensor.encoding").is_some()) {
            Err(unsupported(ir, op, ty).hint(missing_pass("sparse_tensor")))
        } else if number.width(ir).is_some() && !Scalar::supports(ir, number) {
            Err(unsupported(ir, op, ty).hint("integers have 1 to 128 bits, and floats at most 64".to_string()))
        } else {
            Ok(())
        }
    })
}

fn missing_pass(dialect: &str) -> Option<String> {
    let (_, pass) = UPSTREAM_PASSES.iter().find(|&&(own, _)| own == dialect)?;
    Some(format!("the pass that is missing is `{pass}`; run it with `mlir-opt` first"))
}

fn only_changes_sign(ir: &Ir, cast: Operation) -> bool {
    let (&[from], &[to]) = (&cast.operand_types(ir)[..], &cast.result_types(ir)[..]) else { return false };
    let (old, new) = (from.element(ir), to.element(ir));
    let is_value = from == old || from.is_vector(ir);
    is_value
        && old.is_integer(ir)
        && new.is_integer(ir)
        && old.width(ir) == new.width(ir)
        && from.with_element(ir, new) == to
}

/// A cast is left between an operation that has been converted and one that has not.
fn leftover_cast(ir: &Ir, cast: Operation) -> terrace_ir::Error {
    let list = |types: Types| types.iter().map(|ty| ty.display(ir)).collect::<Vec<_>>().join(", ");
    let (from, to) = (list(cast.operand_types(ir)), list(cast.result_types(ir)));
    let mut error =
        cast.error(ir, format_args!("from `{from}` to `{to}` is left over from a conversion, and cannot be run"));
    let source = cast.operands(ir).first().and_then(|operand| operand.defining_op(ir)).map(|op| (op, "gives", &from));
    let user = cast.results(ir).flat_map(|result| result.users(ir)).next().map(|op| (op, "takes", &to));
    for (op, verb, ty) in source.into_iter().chain(user) {
        error = error.note(ir, op.location(ir), format_args!("`{}` {verb} the `{ty}`", op.name(ir)));
    }
    error.hint(
        "the pass that converts one of the two is missing; after it, `reconcile-unrealized-casts` removes the cast"
            .to_string(),
    )
}

/// Refuses addresses that `target` cannot use. Only the sandbox can be trusted with those that the lowering did not make itself.
pub fn refuse_foreign_memory(ir: &Ir, module: Operation, target: Target) -> Result {
    let bits = module.attribute(ir, ADDRESS_BITS).map(|bits| bits.as_integer(ir));
    ensure!(
        ir,
        module,
        bits.is_none() || is_exported(ir, module),
        "has no entry point: `export-entries` must run before `lower-memrefs`"
    );
    if target != Target::Native {
        ensure!(
            ir,
            module,
            bits.is_none_or(|bits| bits == Some(32)),
            "has addresses that WebAssembly cannot use: they must have 32 bits"
        );
        return Ok(());
    }
    let is_check = |op: Operation| op.is::<machine::CheckOp>(ir) || op.is::<machine::CheckAccessOp>(ir);
    let is_mark = |op: Operation| op.is::<machine::ThreadOp>(ir) || op.is::<machine::ProductOp>(ir);
    let is_safe = |op: Operation| is_check(op) || is_mark(op) || op.is::<machine::ThreadsOp>(ir);
    let is_raw =
        |&op: &Operation| op.name(ir).starts_with("machine.") && !is_safe(op) || op.attribute(ir, ENTRY).is_some();
    module.preorder(ir).find(is_raw).map_or(Ok(()), |op| {
        Err(op
            .error(ir, "works on raw memory, so it only runs in the sandbox")
            .hint("use the `wasm` engine".to_string()))
    })
}
