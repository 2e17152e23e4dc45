//! Buffers that have a name and last as long as the program.

use terrace_ir::declare::prelude::*;
use terrace_ir::did_you_mean;

use super::Alignment;

operations! {
    /// Defines a named buffer of static shape, or with no `=` declares one.
    GlobalOp = "memref.global"()
        attributes(
            sym_name: required(SymbolName),
            sym_visibility: optional(Text),
            ty "type": required(StaticBuffer),
            initial_value: optional(Contents),
            constant: flag(Unit),
            alignment: optional(Alignment),
        )
    {
        traits: SYMBOL,
        directives: [VISIBILITY, CONTENTS],
        format: "$visibility(sym_visibility){ constant$constant} $sym_name : $contents(ty, initial_value)$attributes",
        example: "memref.global \"private\" constant @primes : memref<4xi32> = dense<[2, 3, 5, 7]>",
        verify: verify_contents,
    }

    /// Gives the buffer that a `memref.global` names.
    GetGlobalOp = "memref.get_global"() -> (result: one(STATIC_MEMREF)) attributes(symbol "name": required(FlatSymbol)) {
        traits: PURE,
        format: " $symbol : $type(result)$attributes",
        example: "memref.global @counter : memref<i64> = dense<0>\n\
                  func.func @find() -> memref<i64> {\n  %0 = memref.get_global @counter : memref<i64>\n  return %0 : memref<i64>\n}",
        verify_symbols: verify_reference,
    }
}

impl GlobalOp {
    /// Whether it is only declared here.
    pub fn is_external(self, ir: &Ir) -> bool {
        self.initial_value(ir).is_none()
    }

    /// The elements that it starts with, unless it is external or `uninitialized`, which is stored as `unit`.
    pub fn initial_elements(self, ir: &Ir) -> Option<Attribute> {
        self.initial_value(ir).filter(|&value| value != Attribute::UNIT)
    }
}

attribute_classes! {
    StaticBuffer: Type = "a memref type of static shape", |ctx, attribute| attribute.as_type(ctx).filter(|&ty| is_static_memref(ctx, ty));
    Contents: Attribute = "`unit` or elements such as `dense<…>`",
        |ctx, attribute| (attribute == Attribute::UNIT || attribute.is_elements(ctx)).then_some(attribute);
}

const STATIC_MEMREF: TypeConstraint = TypeConstraint::new("a memref of static shape", is_static_memref);

/// `"private"`. An optional part of a format would take the symbol's name for it.
const VISIBILITY: Directive = Directive {
    name: "visibility",
    parse: |p, fields, _| {
        if p.token_kind() == TokenKind::String {
            fields.set("sym_visibility", p.attribute_of(Type::NONE)?);
        }
        Ok(())
    },
    print: |p, op, _| {
        if let Some(visibility) = GlobalOp(op).sym_visibility(p) {
            p.text(" ").string(visibility);
        }
    },
};

/// `memref<2xi32> = dense<[1, 2]>`: the elements take their type from the buffer's.
const CONTENTS: Directive = Directive {
    name: "contents",
    parse: |p, fields, _| {
        let ty = p.type_of(STATIC_MEMREF)?;
        fields.set("ty", ty.into_attribute(p));
        if p.eat("=") {
            let tensor = p.tensor_type(ty.shape(p), ty.element(p));
            fields.set("initial_value", if p.eat("uninitialized") { Attribute::UNIT } else { p.attribute_of(tensor)? });
        }
        Ok(())
    },
    print: |p, op, _| {
        let (ir, op) = (p.ir, GlobalOp(op));
        p.ty(op.ty(ir));
        match op.initial_value(ir) {
            Some(Attribute::UNIT) => p.text(" = uninitialized"),
            Some(elements) => p.text(" = ").attribute_without_type(elements),
            None => p,
        };
    },
};

fn is_static_memref(ctx: &Context, ty: Type) -> bool {
    ty.is_memref(ctx) && ty.has_static_shape(ctx)
}

fn verify_contents(ir: &Ir, op: GlobalOp) -> Result {
    let Some(given) = op.initial_elements(ir).and_then(|elements| elements.ty(ir)) else { return Ok(()) };
    let ty = op.ty(ir);
    let fits = given.element(ir) == ty.element(ir) && given.shape(ir) == ty.shape(ir);
    ensure!(
        ir,
        op,
        fits,
        "is a `{}`, so it cannot start with the elements of a `{}`",
        ty.display(ir),
        given.display(ir)
    );
    Ok(())
}

fn verify_reference(ir: &Ir, op: GetGlobalOp, tables: &mut SymbolTables) -> Result {
    let (name, ty) = (op.symbol(ir), op.result(ir).ty(ir));
    let Some(global) = tables.lookup(ir, *op, name).and_then(|symbol| symbol.cast::<GlobalOp>(ir)) else {
        let symbols = op.nearest_symbol_table(ir).into_iter().flat_map(|table| table.children(ir));
        let known = symbols.filter(|symbol| symbol.is::<GlobalOp>(ir)).filter_map(|symbol| symbol.symbol_name(ir));
        let error = op.error(ir, format_args!("refers to `@{name}`, but there is no such `memref.global`"));
        return Err(error.hint(did_you_mean(name, known)));
    };
    if global.ty(ir) != ty {
        let error = op.error(ir, format_args!("takes `@{name}` to be `{}`", ty.display(ir)));
        return Err(error.note(ir, global.location(ir), format_args!("but it is `{}`", global.ty(ir).display(ir))));
    }
    Ok(())
}
