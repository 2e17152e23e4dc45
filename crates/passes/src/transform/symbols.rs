//! `symbol-dce` erases the private functions and globals that nothing public leads to, and
//! `symbol-privatize` makes them private first.
//!
//! ```mlir
//! func.func private @used() { … }          func.func private @used() { … }
//! func.func private @unused() { … }   =>
//! func.func @main() { call @used() … }     func.func @main() { call @used() … }
//! ```

use terrace_ir::SymbolTables;
use terrace_ir::pass::prelude::*;

/// The pass that erases.
pub static SYMBOL_DCE: Pass = Pass {
    name: "symbol-dce",
    summary: "Erases the private symbols that nothing public refers to.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: erase_dead,
};

/// The pass that hides.
pub static SYMBOL_PRIVATIZE: Pass = Pass {
    name: "symbol-privatize",
    summary: "Makes the symbols of a module private, so that `symbol-dce` and `inline` may erase them.",
    options: &[PassOption::new("exclude", OptionKind::Text, "", "The symbols to leave as they are.")],
    scope: Scope::On("builtin.module"),
    run: privatize,
};

/// Whether nothing outside `table` can refer to the `nested` symbols in it.
pub(super) fn is_hidden(ir: &Ir, table: Operation) -> bool {
    table.parent_op(ir).is_none() || table.symbol_name(ir).is_none() || is_private(ir, table)
}

/// Whether a symbol may be erased if nothing that can be seen refers to it.
pub(super) fn is_discardable(ir: &Ir, symbol: Operation, is_hidden: bool) -> bool {
    let is_symbol = symbol.has(ir, Traits::SYMBOL) && symbol.symbol_name(ir).is_some();
    is_symbol && !symbol.is_public(ir) && (is_hidden || is_private(ir, symbol))
}

fn is_private(ir: &Ir, symbol: Operation) -> bool {
    symbol.attribute(ir, "sym_visibility").and_then(|visibility| visibility.as_str(ir)) == Some("private")
}

fn erase_dead(pass: &mut PassContext, module: Operation) -> Result {
    let (mut symbols, mut live, mut doubtful) = (SymbolTables::default(), HashSet::default(), Vec::new());
    // Each operation waits with the table in which its references start.
    let mut pending = vec![(module, module)];
    while let Some((op, table)) = pending.pop() {
        for path in op.symbol_paths(pass).into_iter().filter(|_| op != module) {
            path.iter().try_fold(table, |table, &name| {
                let symbol = symbols.lookup_in(pass, table, name)?;
                pending.extend(live.insert(symbol).then_some((symbol, table)));
                Some(symbol)
            });
        }
        if !op.has(pass, Traits::SYMBOL_TABLE) {
            pending.extend(op.children(pass).map(|child| (child, table)));
            continue;
        }
        let is_hidden = is_hidden(pass, module) || op != module && is_hidden(pass, op);
        for child in op.children(pass) {
            if is_discardable(pass, child, is_hidden) {
                doubtful.push(child);
            } else if live.insert(child) {
                pending.push((child, op));
            }
        }
    }
    doubtful.into_iter().filter(|symbol| !live.contains(symbol)).for_each(|symbol| pass.erase(symbol));
    Ok(())
}

fn privatize(pass: &mut PassContext, module: Operation) -> Result {
    let excluded = pass.list("exclude");
    let is_chosen = |op: &Operation| {
        op.has(pass, Traits::SYMBOL)
            && op.symbol_name(pass).is_some_and(|name| excluded.iter().all(|kept| kept != name))
    };
    for symbol in module.children(pass).filter(is_chosen).collect::<Vec<_>>() {
        pass.set_attribute(symbol, "sym_visibility", "private");
    }
    Ok(())
}
