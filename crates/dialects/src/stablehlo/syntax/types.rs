//! Short ways to write an operation's types. Where one does not apply, the whole signature is written.

use terrace_ir::declare::prelude::*;
use terrace_ir::declare::{Arity, Wrap};

use crate::stablehlo::{ComplexOp, SelectOp};

/// One type for every operand and the result.
pub const ONE_TYPE: Directive = Directive {
    name: "one_type",
    parse: |p, fields, _| {
        let count = fields.state.info.declaration.operands.len();
        parse_types(p, fields, |p| Ok(smallvec![p.ty()?; count + 1]))
    },
    print: |p, op, _| print_types(p, op, is_one_type(p.ir, op).then_some(&op.result_types(p.ir))),
};

/// The type of the result, for operands that are its parts.
pub const COMPLEX_TYPE: Directive = Directive {
    name: "complex_type",
    parse: |p, fields, _| {
        parse_types(p, fields, |p| {
            let ty = p.type_of(crate::stablehlo::types::COMPLEX_NUMBERS)?;
            Ok(smallvec![real_type(p, ty), real_type(p, ty), ty])
        })
    },
    print: |p, op, _| {
        let (ir, complex) = (p.ir, ComplexOp::wrap(op));
        let ty = complex.result(ir).ty(ir);
        let is_plain = [complex.lhs(ir), complex.rhs(ir)].iter().all(|part| part.ty(ir) == real_type(ir, ty));
        print_types(p, op, is_plain.then_some(&[ty]));
    },
};

/// The type of the predicate, then the one of everything else.
pub const SELECT_TYPE: Directive = Directive {
    name: "select_type",
    parse: |p, fields, _| {
        parse_types(p, fields, |p| {
            let (pred, ty) = (p.ty()?, p.expect(",").and_then(|()| p.ty())?);
            Ok(smallvec![pred, ty, ty, ty])
        })
    },
    print: |p, op, _| {
        let (ir, select) = (p.ir, SelectOp::wrap(op));
        let ty = select.result(ir).ty(ir);
        let is_plain = select.on_true(ir).ty(ir) == ty && select.on_false(ir).ty(ir) == ty;
        print_types(p, op, is_plain.then_some(&[select.pred(ir).ty(ir), ty]));
    },
};

/// Operands that are each followed by a comma.
pub const LEADING: Directive = Directive {
    name: "leading",
    parse: |p, fields, names| {
        while p.at_operand() {
            fields.add_operands(names[0], &[p.operand()?]);
            p.expect(",")?;
        }
        // Upstream writes a comma even for no operands.
        p.eat(",");
        Ok(())
    },
    print: |p, op, _| {
        let single = op.declaration(p).operands.iter().filter(|field| field.arity == Arity::One).count();
        op.operands(p.ir)[single..].iter().for_each(|&operand| _ = p.value(operand).text(", "));
    },
};

/// Operands and attributes, then the type of the tuple that they make.
pub const MEMBERS: Directive = Directive {
    name: "members",
    parse: |p, fields, names| {
        parse_gathered(p, fields, names, |ctx, ty, _| match ty.kind(ctx) {
            TypeKind::Tuple(members) => members.clone(),
            _ => Types::new(),
        })
    },
    print: print_gathered,
};

/// Operands and attributes, then the type that they and the result all have.
pub const TOKENS: Directive = Directive {
    name: "tokens",
    parse: |p, fields, names| parse_gathered(p, fields, names, |_, ty, count| smallvec![ty; count]),
    print: print_gathered,
};

/// `%a, %b : types` for operands whose types the results repeat, or `()`.
pub const BARRIER: Directive = Directive {
    name: "barrier",
    parse: |p, fields, names| {
        if p.eat("(") {
            return p.expect(")");
        }
        fields.add_operands(names[0], &p.operands()?);
        let types = p.expect(":").and_then(|()| p.types())?;
        names.iter().for_each(|name| fields.add_types(name, &types));
        Ok(())
    },
    print: |p, op, _| match op.operands(p.ir) {
        [] => _ = p.text("()"),
        operands => _ = p.text(" ").values(operands).text(" : ").types_of(operands),
    },
};

/// The same tensor type with the parts of its complex elements in their place.
pub fn real_type(ctx: &Context, ty: Type) -> Type {
    ty.element(ctx).complex_part(ctx).map_or(ty, |part| ty.with_element(ctx, part))
}

fn is_one_type(ir: &Ir, op: Operation) -> bool {
    op.operands(ir).iter().all(|operand| operand.ty(ir) == op.result(ir).ty(ir))
}

/// Reads a signature, or else the `short` form, which gives the types of the operands and then of the result.
fn parse_types(p: &mut Parser, fields: &mut Fields, short: impl FnOnce(&mut Parser) -> Result<Types>) -> Result {
    let (location, declaration) = (p.here(), fields.state.info.declaration);
    let types = match p.is("(") {
        true => match p.signature()? {
            (inputs, &[result]) if inputs.len() == declaration.operands.len() => {
                inputs.iter().copied().chain([result]).collect()
            }
            _ => {
                let inputs = counted(declaration.operands.len(), "input");
                return Err(p.error_at(
                    location,
                    format_args!("`{}` needs a type with {inputs} and one result", declaration.name),
                ));
            }
        },
        false => short(p)?,
    };
    declaration
        .operands
        .iter()
        .chain(declaration.results)
        .zip(types)
        .for_each(|(field, ty)| fields.add_types(field.name, &[ty]));
    Ok(())
}

fn print_types(p: &mut Printer, op: Operation, short: Option<&[Type]>) {
    match short {
        Some(types) => p.types(types),
        None => p.signature(&op.operand_types(p.ir), &op.result_types(p.ir)),
    };
}

fn parse_gathered(
    p: &mut Parser,
    fields: &mut Fields,
    names: &[&str],
    inputs_of: fn(&Context, Type, usize) -> Types,
) -> Result {
    let operands = p.operands()?;
    p.attributes(fields.state)?;
    p.expect(":")?;
    let (inputs, results) = match p.is("(") {
        true => p.signature().map(|(inputs, results)| (inputs.into(), Types::from(results)))?,
        false => p.ty().map(|ty| (inputs_of(p, ty, operands.len()), smallvec![ty]))?,
    };
    fields.add_operands(names[0], &operands);
    fields.add_types(names[0], &inputs);
    fields.add_types(names[1], &results);
    Ok(())
}

fn print_gathered(p: &mut Printer, op: Operation, _: &[&str]) {
    let ir = p.ir;
    p.text(" ").values(op.operands(ir)).attributes(op, &[]).text(" : ").type_of(op.result(ir));
}
