//! Calling a function, by name or through a value.

use terrace_ir::declare::prelude::*;
use terrace_ir::did_you_mean;

use super::{FuncBuilder, FuncOp};

operations! {
    /// Calls a function by name.
    CallOp = "func.call"(arguments: many(ANY)) -> (results: many(ANY))
        attributes(callee: required(FlatSymbol), arg_attrs: optional(ArrayOf<Dictionary>), res_attrs: optional(ArrayOf<Dictionary>), no_inline: flag(Unit))
    {
        traits: FORWARDS,
        format: " $callee($arguments)$attributes : $signature(arguments, results)",
        example: "func.func @forever() {\n  func.call @forever() : () -> ()\n  return\n}",
        verify_symbols: |ir, op: CallOp, tables| {
            verify_callee(ir, *op, tables, op.callee(ir), ir.function_type(&op.operand_types(ir), &op.result_types(ir)))
        },
    }

    /// Calls the function that a value refers to.
    CallIndirectOp = "func.call_indirect"(callee: one(FUNCTION), arguments: many(ANY)) -> (results: many(ANY))
        attributes(arg_attrs: optional(ArrayOf<Dictionary>), res_attrs: optional(ArrayOf<Dictionary>))
    {
        directives: [CALLEE_TYPE],
        format: " $callee($arguments)$attributes : $callee_type()",
        example: "%0 = func.call_indirect %f(%x) : (i32) -> i32",
        verify: verify_indirect,
        canonicalize: [pattern!(call_known_function)],
    }

    /// Gives a value that refers to a function.
    ConstantOp = "func.constant"() -> (result: one(ANY)) attributes(value: required(FlatSymbol)) {
        traits: PURE | CONSTANT,
        format: "$attributes $value : $type(result)",
        example: "func.func @itself() {\n  %f = func.constant @itself : () -> ()\n  return\n}",
        result_name: |_, _, _| Some("f".into()),
        verify_symbols: |ir, op: ConstantOp, tables| verify_callee(ir, *op, tables, op.value(ir), op.result(ir).ty(ir)),
    }
}

/// The type of the callee, which gives those of the arguments and results.
const CALLEE_TYPE: Directive = Directive {
    name: "callee_type",
    parse: |p, fields, _| {
        let (inputs, results) = p.signature()?;
        fields.add_types("callee", &[p.function_type(inputs, results)]);
        fields.add_types("arguments", inputs);
        fields.add_types("results", results);
        Ok(())
    },
    print: |p, op, _| _ = p.type_of(CallIndirectOp(op).callee(p)),
};

fn verify_callee(ir: &Ir, op: Operation, tables: &mut SymbolTables, name: &str, ty: Type) -> Result {
    let Some(function) = tables.lookup(ir, op, name).and_then(|symbol| symbol.cast::<FuncOp>(ir)) else {
        let known = op
            .nearest_symbol_table(ir)
            .into_iter()
            .flat_map(|table| table.children(ir))
            .filter_map(|symbol| symbol.symbol_name(ir));
        return Err(op
            .error(ir, format_args!("refers to `@{name}`, but there is no such function"))
            .hint(did_you_mean(name, known)));
    };
    if function.function_type(ir) != ty {
        let error = op.error(ir, format_args!("takes `@{name}` to be `{}`", ty.display(ir)));
        return Err(error.note(
            ir,
            function.location(ir),
            format_args!("but it is `{}`", function.function_type(ir).display(ir)),
        ));
    }
    Ok(())
}

fn verify_indirect(ir: &Ir, op: CallIndirectOp) -> Result {
    let (callee, used) = (op.callee(ir).ty(ir), ir.function_type(&ir.types_of(op.arguments(ir)), &op.result_types(ir)));
    ensure!(ir, op, callee == used, "calls a `{}` as a `{}`", callee.display(ir), used.display(ir));
    Ok(())
}

fn call_known_function(b: &mut Builder, op: CallIndirectOp) -> Option<()> {
    let name = op.callee(b).defined_by::<ConstantOp>(b)?.value(b);
    let results = b.call(name, &Values::from(op.arguments(b)), &op.result_types(b));
    b.replace(op, &results);
    Some(())
}
