//! The custom forms of attributes within an operation.

use terrace_ir::declare::prelude::*;
use terrace_ir::declare::{AttributeField, Wrap};

use crate::stablehlo::{ConstantOp, DotDimensions, DotGeneralOp, ReducePrecisionOp, SliceOp};

/// `, name = value` for each of these attributes that is set.
pub const OPTIONS: Directive = Directive {
    name: "options",
    parse: |p, fields, names| {
        while p.eat(",") {
            parse_named(p, fields, names, names)?;
        }
        Ok(())
    },
    print: |p, op, names| {
        for &name in names {
            if let Some((field, value)) = stated(p.ir, op, name) {
                (field.print)(p.text(", ").text(name).text(" = "), value);
            }
        }
    },
};

const WINDOW_WORDS: &[&str] = &["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

/// `{stride = [2], pad = [[0, 1]], …}`.
pub const WINDOW: Directive = Directive {
    name: "window",
    parse: |p, fields, names| p.list("{", "}", |p| parse_named(p, fields, WINDOW_WORDS, names)).map(drop),
    print: |p, op, names| {
        let ir = p.ir;
        let entries = WINDOW_WORDS.iter().zip(names).filter_map(|(word, name)| Some((word, stated(ir, op, name)?)));
        p.text("{").list(entries, |p, (word, (field, value))| {
            (field.print)(p.text(word).text(" = "), value);
            p
        });
        p.text("}");
    },
};

/// `batching_dims = [0] x [0], contracting_dims = [2] x [1]`.
pub const DOT_DIMENSIONS: Directive = Directive {
    name: "dot_dimensions",
    parse: |p, fields, names| {
        let pair = |p: &mut Parser, word| -> Result<_> {
            p.expect_all(&[word, "="])?;
            Ok([p.list("[", "]", Parser::integer)?, p.expect("x").and_then(|()| p.list("[", "]", Parser::integer))?])
        };
        let [lhs_batching, rhs_batching] = &match p.is("batching_dims") {
            true => pair(p, "batching_dims").and_then(|pair| p.expect(",").map(|()| pair))?,
            false => Default::default(),
        };
        let [lhs_contracting, rhs_contracting] = &pair(p, "contracting_dims")?;
        fields.set(
            names[0],
            DotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting }.into_attribute(p),
        );
        Ok(())
    },
    print: |p, op, _| {
        let DotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting } =
            DotGeneralOp::wrap(op).dimension_numbers(p.ir);
        if !lhs_batching.is_empty() {
            p.display(format_args!("batching_dims = {lhs_batching:?} x {rhs_batching:?}, "));
        }
        p.display(format_args!("contracting_dims = {lhs_contracting:?} x {rhs_contracting:?}"));
    },
};

/// `[start:limit, start:limit:stride]`.
pub const RANGES: Directive = Directive {
    name: "ranges",
    parse: |p, fields, names| {
        let range = |p: &mut Parser| {
            Ok([p.integer()?, p.expect(":").and_then(|()| p.integer())?, if p.eat(":") { p.integer()? } else { 1 }])
        };
        let ranges = p.list("[", "]", range)?;
        for (part, name) in names.iter().enumerate() {
            fields.set(name, ranges.iter().map(|range| range[part]).collect::<Vec<_>>().into_attribute(p));
        }
        Ok(())
    },
    print: |p, op, _| {
        let ranges = SliceOp::wrap(op).ranges(p.ir);
        p.text("[").list(ranges, |p, [start, limit, stride]| {
            p.integer(start).text(":").integer(limit);
            if stride == 1 { p } else { p.text(":").integer(stride) }
        });
        p.text("]");
    },
};

/// `e5m10`: the bits of an exponent and of a mantissa.
pub const FLOAT_FORMAT: Directive = Directive {
    name: "float_format",
    parse: |p, fields, names| {
        let parts = p.token_text().strip_prefix('e').and_then(|rest| rest.split_once('m'));
        let bits = parts.and_then(|(exponent, mantissa)| Some([exponent.parse::<i32>().ok()?, mantissa.parse().ok()?]));
        for (name, bits) in names.iter().zip(bits.ok_or_else(|| p.unexpected("a format such as `e5m10`"))?) {
            fields.set(name, bits.into_attribute(p));
        }
        p.advance();
        Ok(())
    },
    print: |p, op, _| {
        let (ir, op) = (p.ir, ReducePrecisionOp::wrap(op));
        p.text("e").integer(op.exponent_bits(ir)).text("m").integer(op.mantissa_bits(ir));
    },
};

/// Reads the value, or `() <{value = …}> : () -> type` for a type that is not the value's own.
pub fn parse_constant<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    if !p.eat("(") {
        p.attributes(state)?;
        let (location, value) = (p.here(), p.attribute()?);
        state.set(p, "value", value);
        state.result_types.extend(value.ty(p));
        return p.check_attributes(state, &[], location);
    }
    p.expect(")")?;
    if p.is("<") {
        p.between("<", ">", |p| p.attributes(state))?;
    }
    p.attributes(state)?;
    p.expect_all(&[":", "(", ")", "->"])?;
    state.result_types = p.result_types()?;
    Ok(())
}

pub fn print_constant(p: &mut Printer, op: ConstantOp) {
    let (value, ty) = (op.value(p.ir), op.result(p.ir).ty(p.ir));
    match value.ty(p) == Some(ty) {
        true => p.attributes(op, &["value"]).text(" ").attribute(value),
        false => {
            p.text("() <").dictionary([("value", value)]).text(">").attributes(op, &["value"]).text(" : () -> ").ty(ty)
        }
    };
}

/// Reads `word = value`, where each of the `words` stands for the attribute at the same place among the `names`.
fn parse_named(p: &mut Parser, fields: &mut Fields, words: &[&str], names: &[&str]) -> Result {
    let declared = fields.state.info.declaration.attributes;
    let slot = words
        .iter()
        .position(|word| p.is(word))
        .and_then(|at| declared.iter().position(|field| field.name == names[at]));
    let slot = slot.filter(|&slot| fields.state.properties[slot].is_none());
    let slot = slot.ok_or_else(|| p.unexpected(format_args!("one of `{}`, each at most once", words.join("`, `"))))?;
    p.advance();
    p.expect("=")?;
    fields.state.properties[slot] = Some((declared[slot].parse)(p)?);
    Ok(())
}

/// The attribute whose accessor is called `name`, unless it is absent or has its default value.
fn stated(ir: &Ir, op: Operation, name: &str) -> Option<(&'static AttributeField, Attribute)> {
    let (slot, field) = op.declaration(ir).attributes.iter().enumerate().find(|(_, field)| field.name == name)?;
    Some((field, op.properties(ir)[slot].filter(|&value| Some(value) != op.info(ir).implied(slot))?))
}
