//! Writes an operation's custom form by following its declared format.

use super::{Printer, RegionStyle};
use crate::declare::Arity;
use crate::declare::template::{Anchor, Group, Piece};
use crate::{DYNAMIC, Ir, Operation, Region, Type, Types, Value};

impl Printer<'_, '_> {
    /// Writes `%a, 4`: the numbers, with the next value in place of each [`DYNAMIC`].
    pub fn mixed_list(&mut self, values: &[Value], numbers: &[i64]) -> &mut Self {
        let mut values = values.iter();
        self.list(numbers, |p, &number| match if number == DYNAMIC { values.next() } else { None } {
            Some(&value) => p.value(value),
            None => p.integer(number),
        })
    }

    pub(super) fn pieces(&mut self, op: Operation, pieces: &[Piece], written: &[&str]) {
        let (ir, declaration) = (self.ir, op.declaration(self.ir));
        for piece in pieces {
            match *piece {
                Piece::Space(text) | Piece::Token(text) => _ = self.text(text),
                Piece::Operands(group) => _ = self.values(op.operand_group(ir, group)),
                Piece::Attribute { index, full } => match op.properties(ir)[index] {
                    Some(value) if full => _ = self.attribute(value),
                    Some(value) => (declaration.attributes[index].print)(self, value),
                    None => {}
                },
                Piece::Regions(index) => {
                    let end =
                        if declaration.regions[index].arity == Arity::One { index + 1 } else { op.regions(ir).len() };
                    let style = |region| RegionStyle::FULL.with_terminator(!has_implied_terminator(ir, op, region));
                    self.list(&op.regions(ir)[index..end], |p, &region| p.region(region, style(region)));
                }
                Piece::Successors(index) => _ = self.successor(op.successors(ir)[index]),
                Piece::Types(Group::Operands(group)) => _ = self.types_of(op.operand_group(ir, group)),
                Piece::Types(Group::Results(group)) => _ = self.list(op.result_group(ir, group), Self::type_of),
                Piece::Types(group) => _ = self.types(&types(ir, op, group)),
                Piece::Signature(inputs, results) => {
                    _ = self.signature(&types(ir, op, inputs), &types(ir, op, results))
                }
                Piece::Mixed { values, numbers } => {
                    let numbers = op.properties(ir)[numbers].and_then(|numbers| numbers.as_dense_array(ir, Type::I64));
                    self.text("[").mixed_list(op.operand_group(ir, values), numbers.unwrap_or_default()).text("]");
                }
                Piece::Dictionary { keyword: false } => _ = self.attributes(op, written),
                Piece::Dictionary { keyword: true } => _ = self.keyword_attributes(op, written),
                Piece::Optional { anchor, ref present, ref absent } => {
                    let is_present = match anchor {
                        Anchor::Values(group) => !types(ir, op, group).is_empty(),
                        Anchor::Attribute(index) => {
                            op.properties(ir)[index].is_some_and(|value| Some(value) != op.info(ir).implied(index))
                        }
                        Anchor::Region(index) => {
                            op.regions(ir).get(index).is_some_and(|region| region.entry(ir).is_some())
                        }
                    };
                    self.pieces(op, if is_present { present } else { absent }, written);
                }
                Piece::Custom(directive, ref names) => (directive.print)(self, op, names),
            }
        }
    }
}

#[inline]
fn types(ir: &Ir, op: Operation, group: Group) -> Types {
    match group {
        Group::Operands(index) => ir.types_of(op.operand_group(ir, index)),
        Group::Results(index) => op.result_group(ir, index).map(|result| result.ty(ir)).collect(),
        Group::AllOperands => op.operand_types(ir),
        Group::AllResults => op.result_types(ir),
    }
}

fn has_implied_terminator(ir: &Ir, op: Operation, region: Region) -> bool {
    let is_bare = |last: Operation| last.operands(ir).is_empty() && last.attributes(ir).is_empty();
    op.declaration(ir).terminator.is_some() && region.entry(ir).and_then(|entry| entry.last(ir)).is_some_and(is_bare)
}
