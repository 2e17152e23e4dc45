//! `symbol-dce`: erases the private functions and globals that nothing public leads to.

use terrace_ir::SymbolTables;
use terrace_ir::declare::Traits;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

/// The pass.
pub static SYMBOL_DCE: Pass = Pass {
    name: "symbol-dce",
    summary: "Erases the private symbols that nothing public refers to.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let is_optional =
        |op: &Operation| op.has(pass, Traits::SYMBOL) && op.symbol_name(pass).is_some() && !op.is_public(pass);
    let (optional, mut pending): (Vec<_>, Vec<_>) = module.children(pass).partition(is_optional);
    let (mut symbols, mut live) = (SymbolTables::default(), pending.iter().copied().collect::<HashSet<_>>());
    while let Some(symbol) = pending.pop() {
        let names = symbol.preorder(pass).flat_map(|op| op.referenced_symbols(pass));
        pending.extend(names.filter_map(|name| symbols.lookup(pass, module, name)).filter(|&used| live.insert(used)));
    }
    optional.into_iter().filter(|symbol| !live.contains(symbol)).for_each(|symbol| pass.erase(symbol));
    Ok(())
}
