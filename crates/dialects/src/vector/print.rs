//! `vector.print`.

use terrace_ir::declare::prelude::*;

enumeration! {
    /// What `vector.print` writes after its value.
    Punctuation in "vector.punctuation" {
        NoPunctuation = "no_punctuation",
        NewLine = "newline",
        Comma = "comma",
        Open = "open",
        Close = "close",
    }
}

type_constraints! {
    PRINTABLE = "a number or a vector", |ctx, ty| ty.is_vector(ctx) || ty.width(ctx).is_some();
}

operations! {
    /// Writes a number, a vector, a string or a punctuation mark to standard output.
    PrintOp = "vector.print"(source: optional(PRINTABLE))
        attributes(punctuation: default(Punctuation, "#vector.punctuation<newline>"), string_literal "stringLiteral": optional(Bytes))
    {
        effects: [(Write, "")],
        format: "{ $source : $type(source)}$clauses(string_literal, punctuation)$attributes",
        directives: [Directive { name: "clauses", parse: parse_clauses, print: print_clauses }],
        example: "vector.print %v : vector<4xf32>",
        verify: verify,
    }
}

/// A piece of what is printed.
pub enum Printed {
    /// Text.
    Text(String),
    /// The element at this row-major position; a scalar is at 0.
    Element(usize),
}

impl PrintOp {
    /// What it prints, laid out as `mlir-runner` does.
    pub fn pieces(self, ir: &Ir) -> Vec<Printed> {
        if let Some(text) = self.string_literal(ir) {
            return vec![Printed::Text(String::from_utf8_lossy(text).into())];
        }
        let (mut pieces, mut text) = (Vec::new(), String::new());
        if let Some(ty) = self.source(ir).map(|source| source.ty(ir)) {
            let shape = if ty.is_vector(ir) && ty.rank(ir) == 0 { &[1] } else { ty.shape(ir) };
            let rows: Vec<_> =
                (0..shape.len()).map(|dimension| shape[dimension..].iter().product::<i64>() as usize).collect();
            let boundaries = |position: usize| rows.iter().filter(|&&row| position.is_multiple_of(row)).count();
            for position in 0..rows.first().copied().unwrap_or(1) {
                text += &[if position > 0 { ", " } else { "" }, &"( ".repeat(boundaries(position))].concat();
                pieces.extend([Printed::Text(text), Printed::Element(position)]);
                text = " )".repeat(boundaries(position + 1));
            }
        }
        pieces.push(Printed::Text(text + ["", "\n", ", ", "( ", " )"][self.punctuation(ir) as usize]));
        pieces.retain(|piece| !matches!(piece, Printed::Text(text) if text.is_empty()));
        pieces
    }
}

/// Reads `str "text"` and `punctuation <mark>`, each at most once and in either order.
fn parse_clauses(p: &mut Parser, fields: &mut Fields, _: &[&str]) -> Result {
    loop {
        let (key, parse): (_, fn(&mut Parser) -> _) = match p.token_text() {
            "str" => ("stringLiteral", Bytes::parse),
            "punctuation" => ("punctuation", Punctuation::parse),
            _ => return Ok(()),
        };
        if fields.state.get(p, key).is_some() {
            return Err(p.error(format_args!("`{}` is given twice", p.token_text())));
        }
        p.advance();
        let value = parse(p)?;
        fields.state.set(p, key, value);
    }
}

fn print_clauses(p: &mut Printer, op: Operation, _: &[&str]) {
    let ir = p.ir;
    let Some(op) = op.cast::<PrintOp>(ir) else { return };
    if let Some(text) = op.string_literal(ir) {
        p.text(" str ").string(text);
    }
    if op.punctuation(ir) != Punctuation::NewLine || would_take_next_result(ir, op) {
        Punctuation::print(p.text(" punctuation "), op.punctuation(ir).attribute(ir));
    }
}

/// Whether, with nothing after its name, it would be read as printing the next operation's result.
fn would_take_next_result(ir: &Ir, op: PrintOp) -> bool {
    let is_bare =
        op.source(ir).is_none() && op.string_literal(ir).is_none() && op.discardable_attributes(ir).is_empty();
    is_bare && op.next(ir).is_some_and(|next| !next.results(ir).is_empty())
}

fn verify(ir: &Ir, op: PrintOp) -> Result {
    let is_plain = op.source(ir).is_none() && op.punctuation(ir) == Punctuation::NewLine;
    ensure!(
        ir,
        op,
        is_plain || op.string_literal(ir).is_none(),
        "prints a string, so it cannot also have a value or punctuation"
    );
    Ok(())
}
