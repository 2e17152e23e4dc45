//! The `builtin` dialect, which every context has.

use crate::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "builtin",
    summary: "Modules, and the casts that hold a half-finished conversion together.",
    operations: &[OPERATIONS],
    ..Dialect::EMPTY
};

operations! {
    /// Holds functions, globals and other symbols.
    ModuleOp = "builtin.module"()
        attributes(sym_name: optional(SymbolName), sym_visibility: optional(Text))
        regions(region: one(One))
    {
        traits: ISOLATED | SYMBOL_TABLE | SYMBOL | NO_TERMINATOR | GRAPH_REGIONS | AFFINE_SCOPE,
        default_dialect: "builtin",
        format: "{ $sym_name}$keyword_attributes $region",
        example: "builtin.module @library {\n}",
        verify: verify_module,
    }

    /// Stands for a conversion between types that a later pass is expected to cancel.
    UnrealizedConversionCastOp = "builtin.unrealized_conversion_cast"(inputs: many(ANY)) -> (outputs: many(ANY)) {
        traits: PURE,
        format: "{ $inputs : $type(inputs)} to $type(outputs)$attributes",
        example: "%0 = builtin.unrealized_conversion_cast %i : index to i64",
        verify: verify_cast,
        fold: fold_cast,
    }
}

impl ModuleOp {
    /// An empty module that is in no block.
    pub fn create(ir: &mut Ir, location: Location) -> Self {
        let mut state = OperationState::new(ir.ctx.operation(Self::DECLARATION), location);
        state.regions.push(ir.create_region());
        ir.append_block(state.regions[0], &[], location);
        Self(ir.create(&state))
    }

    /// The block that holds its contents.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a module has one block")
    }
}

impl UnrealizedConversionCastOp {
    /// The cast whose outputs are exactly the inputs of this one.
    pub fn preceding(self, ir: &Ir) -> Option<Self> {
        let inner = self.inputs(ir).first()?.defined_by::<Self>(ir)?;
        inner.outputs(ir).eq(self.inputs(ir).iter().copied()).then_some(inner)
    }
}

fn verify_module(ir: &Ir, op: ModuleOp) -> Result {
    ensure!(ir, op, op.body(ir).arguments(ir).is_empty(), "cannot have block arguments");
    for name in op.discardable_attributes(ir).iter().map(|entry| entry.name.as_str(ir)) {
        ensure!(ir, op, name.contains('.'), "only takes attributes that have a dialect's prefix, not `{name}`");
    }
    Ok(())
}

fn verify_cast(ir: &Ir, op: UnrealizedConversionCastOp) -> Result {
    ensure!(ir, op, !op.outputs(ir).is_empty(), "needs at least one result");
    Ok(())
}

/// A cast to the same types, or one that undoes another, is its input.
fn fold_cast(ir: &mut Ir, op: UnrealizedConversionCastOp) -> Option<Folded> {
    let source = [Some(op), op.preceding(ir)]
        .into_iter()
        .flatten()
        .find(|cast| cast.operand_types(ir) == op.result_types(ir))?;
    Some(Folded::values(source.inputs(ir)))
}
