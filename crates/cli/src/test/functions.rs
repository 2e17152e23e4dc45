//! A test without `RUN:` lines, which passes if its functions run to their ends.

use std::sync::Arc;

use terrace::dialects::func::{FuncBuilder, FuncOp};
use terrace::ir::SymbolTables;
use terrace::ir::prelude::*;
use terrace::passes::interface;
use terrace::{Kernel, Language, Module};

use crate::Outcome;
use crate::inputs::Given;
use crate::program::{EngineFlags, Program};

/// Runs `main`, or else every public function without arguments. If there are inputs, or it is a script, whose
/// kernels have nothing but their arguments to work on, those with arguments are run too.
pub fn run(program: &Program, given: &Given, flags: EngineFlags) -> Outcome {
    let ctx = crate::program::context();
    let module = program.transform(program.parse(&ctx)?, 1)?;
    let (ir, mut functions) = (&module.ir, module.public_functions());
    match functions.iter().find(|function| function.sym_name(ir) == "main") {
        Some(&main) => functions = vec![main],
        None if matches!(program.language(), Language::Tirx | Language::Loopy) || !given.is_empty() => {}
        None => functions.retain(|function| function.signature(ir).0.is_empty()),
    }
    if functions.is_empty() {
        let reason = "nothing ran: there is no RUN line, no `@main` and no public function without arguments";
        return Err(reason.to_string().into());
    }
    for function in functions {
        let mut module = module.clone();
        let name = entry_for(&mut module, function);
        let mut kernel =
            Kernel::compile_with_threads(module, Some(name), flags.engine(), Arc::new(|_| {}), flags.threads())
                .map_err(|error| program.text.blame(error))?;
        let inputs = match given.is_empty() {
            true => kernel.signature().generate(0)?,
            false => given.clone().complete(kernel.signature(), program)?.arrays,
        };
        kernel.call(&inputs).map_err(|error| program.text.blame(error))?;
    }
    Ok(())
}

/// The function itself; or, if a host cannot take its results, a new one that calls it and drops them.
fn entry_for<'c>(Module { ir, root }: &mut Module<'c>, function: FuncOp) -> &'c str {
    let (name, (inputs, results), mut symbols) =
        (function.sym_name(ir), function.signature(ir), SymbolTables::default());
    if !inputs.is_empty() || interface::signature(ir, function, &mut symbols).is_ok() {
        return name;
    }
    let mut fresh = format!("test_{name}");
    while symbols.lookup(ir, *root, &fresh).is_some() {
        fresh.push('_');
    }
    let (point, location) = (InsertionPoint::after(ir, function), function.location(ir));
    let caller = Builder::new(ir, point, location).function(&fresh, &[], &[], |b, _| {
        b.call(name, &[], results);
        Values::new()
    });
    caller.sym_name(ir)
}
