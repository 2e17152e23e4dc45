//! Gives each constant tensor a `memref.global`.

use terrace_dialects::memref::GlobalOp;
use terrace_ir::prelude::*;

/// The constants and the names of each module that has been given a global.
#[derive(Default)]
pub struct Constants(HashMap<Operation, Table>);

#[derive(Default)]
struct Table {
    globals: HashMap<(Attribute, Type, Option<i64>), String>,
    /// Each name that is taken, with how many others have been derived from it.
    names: HashMap<String, usize>,
}

impl Constants {
    /// The name of a constant global with these elements, which is added if the module has none.
    pub fn global(
        &mut self,
        b: &mut Builder,
        user: Operation,
        elements: Attribute,
        ty: Type,
        alignment: Option<i64>,
    ) -> Option<Attribute> {
        let module = user.nearest_symbol_table(b)?;
        let table = self.0.entry(module).or_insert_with(|| Table::of(b, module));
        if let Some(name) = table.globals.get(&(elements, ty, alignment)) {
            return Some(b.symbol_attribute(name));
        }
        let sizes: Vec<_> = ty.shape(b).iter().map(i64::to_string).collect();
        let name = table.unused_name(format!("__constant_{}x{}", sizes.join("x"), ty.element(b).display(b)));
        let top = InsertionPoint::at_start(b, module.regions(b)[0].entry(b)?);
        GlobalOp::build(&mut b.at(top))
            .with("sym_name", name.as_str())
            .with("sym_visibility", "private")
            .with("type", ty)
            .with("initial_value", elements)
            .with("constant", Attribute::UNIT)
            .with_some("alignment", alignment)
            .finish();
        Some(b.symbol_attribute(table.globals.entry((elements, ty, alignment)).or_insert(name)))
    }
}

impl Table {
    fn of(ir: &Ir, module: Operation) -> Self {
        let constant = |op: Operation| {
            let global = op.cast::<GlobalOp>(ir).filter(|global| global.constant(ir))?;
            Some(((global.initial_elements(ir)?, global.ty(ir), global.alignment(ir)), op.symbol_name(ir)?.into()))
        };
        let names = module.children(ir).filter_map(|op| Some((op.symbol_name(ir)?.into(), 0))).collect();
        Self { globals: module.children(ir).filter_map(constant).collect(), names }
    }

    fn unused_name(&mut self, stem: String) -> String {
        let mut name = stem.clone();
        while self.names.contains_key(&name) {
            let count = self.names.entry(stem.clone()).or_default();
            name = format!("{stem}_{count}");
            *count += 1;
        }
        self.names.insert(name.clone(), 0);
        name
    }
}
