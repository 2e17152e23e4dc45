//! Symbols: operations that are referred to by name.

use crate::declare::Traits;
use crate::{Attribute, AttributeKind, HashMap, Identifier, Ir, Operation};

/// Looks symbols up, indexing each table when it is first searched. Drop it after adding,
/// renaming or erasing a symbol.
#[derive(Default)]
pub struct SymbolTables {
    tables: HashMap<Operation, HashMap<Identifier, Operation>>,
}

impl SymbolTables {
    /// The symbol called `name` in the nearest table at or around `from`.
    pub fn lookup(&mut self, ir: &Ir, from: Operation, name: &str) -> Option<Operation> {
        self.lookup_in(ir, from.nearest_symbol_table(ir)?, ir.identifier(name))
    }

    /// The symbol that `@outer::@inner` names, starting in the nearest table at or around `from`.
    pub fn resolve(&mut self, ir: &Ir, from: Operation, reference: Attribute) -> Option<Operation> {
        let AttributeKind::SymbolRef(path) = reference.kind(ir) else { return None };
        path.iter().try_fold(from.nearest_symbol_table(ir)?, |table, &name| self.lookup_in(ir, table, name))
    }

    /// The symbol called `name` directly inside `table`.
    pub fn lookup_in(&mut self, ir: &Ir, table: Operation, name: Identifier) -> Option<Operation> {
        let index = || table.children(ir).filter_map(|op| Some((ir.identifier(op.symbol_name(ir)?), op))).collect();
        self.tables.entry(table).or_insert_with(index).get(&name).copied()
    }
}

impl Operation {
    /// The name of the symbol that it defines.
    pub fn symbol_name<'c>(self, ir: &Ir<'c>) -> Option<&'c str> {
        self.attribute(ir, "sym_name")?.as_str(ir.ctx)
    }

    /// Whether it is a symbol that can be referred to from outside its table.
    pub fn is_public(self, ir: &Ir) -> bool {
        self.attribute(ir, "sym_visibility").is_none_or(|visibility| visibility.as_str(ir) == Some("public"))
    }

    /// The nearest symbol table at or around it.
    pub fn nearest_symbol_table(self, ir: &Ir) -> Option<Operation> {
        [self].into_iter().chain(self.ancestors(ir)).find(|op| op.has(ir, Traits::SYMBOL_TABLE))
    }

    /// The outermost name of each symbol reference among its attributes, at any depth.
    pub fn referenced_symbols<'c>(self, ir: &Ir<'c>) -> Vec<&'c str> {
        self.symbol_paths(ir).into_iter().map(|path| path[0].as_str(ir.ctx)).collect()
    }

    /// All the names of each such reference, from the outermost.
    pub fn symbol_paths<'c>(self, ir: &Ir<'c>) -> Vec<&'c [Identifier]> {
        let discardable = self.discardable_attributes(ir).iter().map(|entry| entry.value);
        let mut pending: Vec<_> = self.properties(ir).iter().flatten().copied().chain(discardable).collect();
        let (mut paths, mut seen) = (Vec::new(), crate::HashSet::default());
        while let Some(attribute) = pending.pop() {
            match attribute.kind(ir.ctx) {
                AttributeKind::SymbolRef(path) => paths.push(&path[..]),
                AttributeKind::Array(elements) if seen.insert(attribute) => pending.extend(elements),
                AttributeKind::Dictionary(entries) if seen.insert(attribute) => {
                    pending.extend(entries.iter().map(|entry| entry.value))
                }
                _ => {}
            }
        }
        paths
    }
}
