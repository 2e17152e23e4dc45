//! The syntax of the operands of a map or a set: `(%i, %j)[%n]`, dimensions and then symbols.

use terrace_ir::declare::prelude::*;

/// The operands that are written after a map or a set.
pub(super) struct Inputs {
    pub operands: Operands,
    /// How many of them stood in parentheses.
    dims: usize,
}

impl Inputs {
    pub fn parse(p: &mut Parser) -> Result<Self> {
        let mut operands = p.list("(", ")", Parser::operand)?;
        let dims = operands.len();
        if p.is("[") {
            operands.extend(p.list("[", "]", Parser::operand)?);
        }
        Ok(Self { operands, dims })
    }

    /// The operands, if there are as many of each kind as the map or set takes.
    pub fn matching(self, p: &Parser, location: Location, dims: usize, symbols: usize) -> Result<Operands> {
        let given = (self.dims, self.operands.len() - self.dims);
        if given == (dims, symbols) {
            return Ok(self.operands);
        }
        let describe = |(dims, symbols)| format!("{} and {}", counted(dims, "dimension"), counted(symbols, "symbol"));
        let message = format!("expected {}, but found {}", describe((dims, symbols)), describe(given));
        Err(p.error_at(location, message).hint("dimensions go in `(…)`, and symbols in `[…]` after them".to_string()))
    }

    pub fn print(p: &mut Printer, operands: &[Value], dims: usize) {
        let (dims, symbols) = operands.split_at(dims);
        p.text("(").values(dims).text(")");
        if !symbols.is_empty() {
            p.text("[").values(symbols).text("]");
        }
    }
}

/// Reads an attribute of class `C`, and gives its reading too.
pub(super) fn parse_attribute_as<'c, C: AttributeClass>(p: &mut Parser<'_, 'c>) -> Result<(Attribute, C::Value<'c>)> {
    let (location, attribute) = (p.here(), p.attribute()?);
    match C::get(p.ir.ctx, attribute) {
        Some(value) => Ok((attribute, value)),
        None => Err(p.error_at(location, format_args!("expected {}, found `{}`", C::SUMMARY, attribute.display(p)))),
    }
}

/// Checks that there is an operand for each dimension and symbol of `what`.
pub(super) fn verify_count(ir: &Ir, op: Operation, operands: &[Value], inputs: usize, what: &str) -> Result {
    ensure!(
        ir,
        op,
        operands.len() == inputs,
        "gives {} to its {what}, which takes {inputs}",
        counted(operands.len(), "operand")
    );
    Ok(())
}
