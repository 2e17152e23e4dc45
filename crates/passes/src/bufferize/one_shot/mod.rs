//! `one-shot-bufferize`: gives every tensor a buffer, and copies one only where writing to it would
//! destroy something that is still needed.
//!
//! ```mlir
//! %a = tensor.insert %x into %t[%i]          %copy = memref.alloc()
//! %b = tensor.insert %y into %a[%j]    =>    memref.copy %t, %copy
//! %old = tensor.extract %t[%i]               memref.store %x, %copy[%i]
//!                                            memref.store %y, %copy[%j]
//!                                            %old = memref.load %t[%i]
//! ```
//!
//! Each function goes through these steps, after the functions that it calls:
//!
//! 1. `timeline`, `roles` and `lineage` gather facts;
//! 2. `analysis` and `carried` decide what must be copied, and `summary` keeps what callers need;
//! 3. `copies` makes those copies explicit;
//! 4. `types` finds each buffer's layout, and `rewrite` and `expand` replace the operations.

mod analysis;
mod carried;
mod conflict;
mod constants;
mod copies;
mod empty_tensors;
mod expand;
mod lineage;
mod options;
mod rewrite;
mod roles;
mod summary;
mod tenancy;
mod timeline;
mod types;

use terrace_dialects::bufferization::{BUFFER_LAYOUT, WRITABLE};
use terrace_dialects::func::FuncOp;
use terrace_dialects::memref;
use terrace_ir::pass::prelude::*;

pub use self::empty_tensors::{ELIMINATE_EMPTY_TENSORS, EMPTY_TENSOR_TO_ALLOC_TENSOR};

use self::analysis::Analysis;
use self::carried::Homes;
use self::constants::Constants;
use self::copies::StandIns;
use self::options::{OPTIONS, Options};
use self::rewrite::{Rewriter, has_tensors, tidy};
use self::summary::Summaries;
use self::types::BufferTypes;
use super::passing::{Calls, returns};
use super::results::{dictionaries, set_dictionaries};

/// The pass.
pub static ONE_SHOT_BUFFERIZE: Pass = Pass {
    name: "one-shot-bufferize",
    summary: "Replaces tensors by buffers, writing in place wherever the old elements are not needed again.",
    options: OPTIONS,
    scope: Scope::Any,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let options = &Options::read(pass)?;
    let has_tensor_signature = |op: Operation| {
        op.cast::<FuncOp>(pass).is_some_and(|function| mentions_tensors(pass, function.function_type(pass)))
    };
    if !root.preorder(pass).any(|op| has_tensors(pass, op) || has_tensor_signature(op)) {
        return Ok(());
    }
    let only_analyses = pass.flag("test-analysis-only");
    if !pass.flag("allow-unknown-ops") && !only_analyses {
        refuse_unknown(pass, root, options)?;
    }
    let calls = &Calls::new(pass, root);
    let units = units(pass, root, calls);
    let (mut summaries, mut stand_ins) = (Summaries::new(calls), StandIns::default());
    let (is_analysing, exempt) = (!pass.flag("copy-before-write"), pass.list("no-analysis-func-filter"));
    for &unit in &units {
        let is_analysed = is_analysing && !exempt.iter().any(|name| unit.symbol_name(pass) == Some(name));
        let analysis = match is_analysed {
            true => analyse(pass, unit, options, calls, &mut summaries)?.0,
            false => Analysis::new(pass, unit, options, &summaries).copying_every_write(pass),
        };
        match only_analyses {
            true => copies::annotate(pass, &analysis),
            false => copies::insert_copies(pass, &analysis, is_analysed, &mut stand_ins),
        }
    }
    if only_analyses { Ok(()) } else { convert(pass, &units, options, calls, &stand_ins) }
}

/// What is converted on its own: each function, and then whatever stands outside them.
fn units(ir: &Ir, root: Operation, calls: &Calls) -> Vec<Operation> {
    calls.functions.iter().map(|&function| *function).chain((!root.is::<FuncOp>(ir)).then_some(root)).collect()
}

fn analyse<'a>(
    ir: &Ir,
    unit: Operation,
    options: &'a Options,
    calls: &Calls,
    summaries: &mut Summaries,
) -> Result<(Analysis<'a>, Homes)> {
    let mut analysis = Analysis::new(ir, unit, options, summaries);
    analysis.decide(ir, summaries)?;
    let homes = analysis.settle_loops(ir)?;
    if let Some(function) = unit.cast::<FuncOp>(ir).filter(|_| options.converts(ir, unit)) {
        if calls.recursive.contains(&function) {
            analysis.copy_foreign_results(ir, function);
        }
        summaries.record(ir, function, &analysis, &homes);
    }
    Ok((analysis, homes))
}

fn convert(ir: &mut Ir, units: &[Operation], options: &Options, calls: &Calls, stand_ins: &StandIns) -> Result {
    let functions: HashSet<_> =
        calls.functions.iter().copied().filter(|&function| options.converts(ir, *function)).collect();
    for &function in &functions {
        ir.set_attribute(function, "function_type", options.signature(ir, function));
        remove_annotations(ir, function);
        retype_function_values(ir, function, options);
    }
    let constants = &mut Constants::default();
    for &unit in units {
        Rewriter { types: BufferTypes::new(ir, unit, options, calls, stand_ins)?, constants }
            .convert_inside(ir, unit)?;
        tidy(ir, unit, options.alignment);
        let function =
            unit.cast(ir).filter(|function| functions.contains(function) && !calls.recursive.contains(function));
        if let Some(function) = function.filter(|_| options.infers_results) {
            infer_results(ir, function);
        }
    }
    Ok(())
}

fn mentions_tensors(ctx: &Context, ty: Type) -> bool {
    ty.as_function(ctx).is_some_and(|(inputs, results)| inputs.iter().chain(results).any(|ty| ty.is_tensor(ctx)))
}

fn refuse_unknown(ir: &Ir, root: Operation, options: &Options) -> Result {
    let is_unknown = |&op: &Operation| {
        has_tensors(ir, op)
            && !op.is_dead(ir)
            && options.includes(ir, op)
            && !options.converts(ir, op)
            && !op.has(ir, Traits::TERMINATOR | Traits::FORWARDS)
    };
    let Some(op) = root.preorder(ir).find(is_unknown) else { return Ok(()) };
    let advice = match op.has(ir, Traits::ELEMENTWISE) {
        true => "run `convert-elementwise-to-linalg` first",
        false => "`allow-unknown-ops` leaves it on tensors",
    };
    Err(op.error(ir, "has no form that works on buffers").hint(advice.to_owned()))
}

/// A value that stands for a function has that function's new signature.
fn retype_function_values(ir: &mut Ir, function: FuncOp, options: &Options) {
    let blocks = function.preorder(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
    let values = blocks
        .flat_map(|block| block.arguments(ir))
        .copied()
        .chain(function.preorder(ir).flat_map(|op| op.results(ir)));
    for value in values.filter(|value| value.ty(ir).as_function(ir).is_some()).collect::<Vec<_>>() {
        ir.set_type(value, options.boundary_type(ir, value.ty(ir)));
    }
}

fn remove_annotations(ir: &mut Ir, function: FuncOp) {
    let without = |entries: &Attribute| {
        let entries = entries.as_dictionary(ir).unwrap_or_default().iter().copied();
        ir.dictionary_attribute(entries.filter(|entry| ![WRITABLE, BUFFER_LAYOUT].contains(&entry.name.as_str(ir))))
    };
    let kept = dictionaries(ir, function, "arg_attrs", 0).iter().map(without).collect();
    set_dictionaries(ir, function, "arg_attrs", kept);
}

/// Returns each buffer with the type that it had before it was cast to the declared one, if all returns agree on that.
fn infer_results(ir: &mut Ir, function: FuncOp) {
    let (ends, (inputs, results)) = (returns(ir, function), function.signature(ir));
    let mut results = Types::from(results);
    for (position, result) in results.iter_mut().enumerate() {
        let uncast = |value: Value| value.defined_by::<memref::CastOp>(ir).map_or(value, |cast| cast.source(ir));
        let sources: Values = ends.iter().map(|end| uncast(end.values(ir)[position])).collect();
        if let [first, rest @ ..] = &ir.types_of(&sources)[..]
            && rest.iter().all(|other| other == first)
        {
            *result = *first;
            ends.iter().zip(sources).for_each(|(&end, source)| ir.set_operand(end, position, source));
        }
    }
    ir.set_attribute(function, "function_type", ir.function_type(inputs, &results));
}
