//! Reads an operation's custom form by following its declared format.

use super::{Operand, Operands, Parser, TokenKind};
use crate::declare::template::{Anchor, Group, Piece, Template};
use crate::declare::{Arity, Slot, TypeSlots, position};
use crate::{Attribute, DYNAMIC, IntoAttribute, Location, OperationState, Result, SmallVec, Type, Types};

/// What a format has read so far. A [`Directive`](crate::declare::Directive) adds to it.
pub struct Fields<'s, 'c> {
    /// The attributes, regions and successors. Operands and results are added at the end.
    pub state: &'s mut OperationState<'c>,
    /// Each operand with the number of its group. A format may write the groups in any order.
    operands: SmallVec<[(usize, Operand); 8]>,
    /// Each written type with its group.
    types: SmallVec<[(Slot, Type); 8]>,
    all_operand_types: Option<Types>,
    has_all_results: bool,
}

impl Fields<'_, '_> {
    /// Adds to the group of operands called `name`.
    pub fn add_operands(&mut self, name: &str, operands: &[Operand]) {
        let group = position(self.state.info.declaration.operands, name);
        self.operands.extend(operands.iter().map(|&operand| (group, operand)));
    }

    /// Adds to the types of the operands or results called `name`.
    pub fn add_types(&mut self, name: &str, types: &[Type]) {
        let slot = Slot::named(self.state.info.declaration, name).expect("a directive names a declared field");
        self.types.extend(types.iter().map(|&ty| (slot, ty)));
    }

    /// The types read so far for the operands or results called `name`.
    pub fn types(&self, name: &str) -> Types {
        Slot::named(self.state.info.declaration, name).map(|slot| self.types_of(slot)).unwrap_or_default()
    }

    /// Sets the declared attribute whose accessor is called `name`.
    pub fn set(&mut self, name: &str, value: Attribute) {
        let fields = self.state.info.declaration.attributes;
        self.state.properties
            [fields.iter().position(|field| field.name == name).expect("a directive names a declared field")] =
            Some(value);
    }

    #[inline]
    fn types_of(&self, slot: Slot) -> Types {
        self.types.iter().filter(|&&(own, _)| own == slot).map(|&(_, ty)| ty).collect()
    }

    #[inline]
    fn set_types(&mut self, group: Group, types: &[Type]) {
        match group {
            Group::Operands(index) => types.iter().for_each(|&ty| self.types.push((Slot::Operands(index), ty))),
            Group::Results(index) => types.iter().for_each(|&ty| self.types.push((Slot::Results(index), ty))),
            Group::AllOperands => self.all_operand_types = Some(types.into()),
            Group::AllResults => (self.state.result_types, self.has_all_results) = (types.into(), true),
        }
    }
}

impl<'c> Parser<'_, 'c> {
    /// Reads `[%a, 4]` between `open` and `close`: the values, and the numbers with [`DYNAMIC`] for each value.
    pub fn mixed_list(&mut self, open: &str, close: &str) -> Result<(Operands, SmallVec<[i64; 4]>)> {
        let mut values = Operands::new();
        let item = |p: &mut Self| match p.at_operand() {
            true => p.operand().map(|value| values.push(value)).map(|()| DYNAMIC),
            false => p.integer(),
        };
        let numbers = self.list(open, close, item)?;
        Ok((values, numbers))
    }

    pub(super) fn template(&mut self, template: &Template, state: &mut OperationState<'c>) -> Result {
        let mut fields = Fields {
            state,
            operands: SmallVec::new(),
            types: SmallVec::new(),
            all_operand_types: None,
            has_all_results: false,
        };
        self.pieces(&template.pieces, &mut fields)?;
        self.resolve_fields(&mut fields)
    }

    fn pieces(&mut self, pieces: &[Piece], fields: &mut Fields<'_, 'c>) -> Result {
        let declaration = fields.state.info.declaration;
        for piece in pieces {
            match *piece {
                Piece::Space(_) => {}
                Piece::Token(text) => self.expect(text)?,
                Piece::Operands(group) => match declaration.operands[group].arity {
                    Arity::Many => fields.operands.extend(self.operands()?.into_iter().map(|operand| (group, operand))),
                    Arity::Optional if !self.at_operand() => {}
                    _ => fields.operands.push((group, self.operand()?)),
                },
                Piece::Attribute { index, full } => {
                    let parse = declaration.attributes[index].parse;
                    fields.state.properties[index] = Some(if full { self.attribute()? } else { parse(self)? });
                }
                Piece::Regions(index) if declaration.regions[index].arity == Arity::One => {
                    _ = self.region(fields.state, &[])?
                }
                Piece::Regions(_) if self.is("{") => _ = self.separated(|p| p.region(fields.state, &[]))?,
                Piece::Regions(_) => {}
                Piece::Successors(_) => fields.state.successors.push(self.successor()?),
                Piece::Types(group) => {
                    let arity = match group {
                        Group::Operands(index) => declaration.operands[index].arity,
                        Group::Results(index) => declaration.results[index].arity,
                        _ => Arity::Many,
                    };
                    match arity {
                        Arity::Many | Arity::Optional if !self.at_type() => fields.set_types(group, &[]),
                        Arity::Many => fields.set_types(group, &self.types()?),
                        _ => fields.set_types(group, &[self.ty()?]),
                    }
                }
                Piece::Signature(inputs, results) => {
                    let signature = self.signature()?;
                    fields.set_types(inputs, signature.0);
                    fields.set_types(results, signature.1);
                }
                Piece::Mixed { values, numbers } => {
                    let list = self.mixed_list("[", "]")?;
                    fields.operands.extend(list.0.into_iter().map(|operand| (values, operand)));
                    fields.state.properties[numbers] = Some(list.1.into_attribute(self));
                }
                Piece::Dictionary { keyword } if self.is(if keyword { "attributes" } else { "{" }) => {
                    self.checked_dictionary(fields.state, keyword)?
                }
                Piece::Dictionary { .. } => {}
                Piece::Optional { ref present, .. } if self.starts(present) => self.pieces(present, fields)?,
                Piece::Optional { anchor, ref absent, .. } => {
                    if matches!(anchor, Anchor::Region(index) if declaration.regions[index].arity == Arity::One) {
                        self.empty_region(fields.state);
                    }
                    self.pieces(absent, fields)?;
                }
                Piece::Custom(directive, ref names) => (directive.parse)(self, fields, names)?,
            }
        }
        Ok(())
    }

    /// Reads a format's dictionary. A declared attribute of the wrong class is reported here, which
    /// may be lines below the operation's name.
    fn checked_dictionary(&mut self, state: &mut OperationState, keyword: bool) -> Result {
        let (location, before) = (self.here(), state.properties.clone());
        if keyword { self.keyword_attributes(state) } else { self.attributes(state) }?;
        self.check_attributes(state, &before, location)
    }

    /// Reports at `location` a declared attribute of the wrong class, unless it is one of the `earlier` ones.
    pub fn check_attributes(
        &self,
        state: &OperationState,
        earlier: &[Option<Attribute>],
        location: Location,
    ) -> Result {
        for (slot, (field, value)) in state.info.declaration.attributes.iter().zip(&state.properties).enumerate() {
            if let Some(value) = value.filter(|&own| earlier.get(slot) != Some(value) && !(field.accepts)(self, own)) {
                let message = format_args!("`{}` {}", state.info.name(), field.complaint(self, value));
                return Err(self.error_at(location, message));
            }
        }
        Ok(())
    }

    /// Whether the text goes on with the first of `pieces`.
    #[inline]
    fn starts(&self, pieces: &[Piece]) -> bool {
        match pieces.iter().find(|piece| !matches!(piece, Piece::Space(_))) {
            Some(Piece::Token(text)) => self.is(text),
            Some(Piece::Operands(_)) => self.at_operand(),
            Some(Piece::Types(_)) => self.at_type(),
            Some(Piece::Regions(_)) => self.is("{"),
            Some(Piece::Successors(_)) => self.token.kind == TokenKind::Block,
            Some(Piece::Mixed { .. }) => self.is("["),
            _ => self.at_attribute() && !self.is("{"),
        }
    }

    /// The quick way for an operation whose operands were written in order and whose types are all known.
    #[inline]
    fn resolve_plain(&mut self, fields: &mut Fields<'_, 'c>, slots: &mut TypeSlots) -> Result<bool> {
        let count = fields.state.info.declaration.operands.len();
        let is_in_order = fields.operands.iter().map(|&(group, _)| group).eq(0..count);
        let Some(types) = slots.of_values().filter(|_| is_in_order) else { return Ok(false) };
        for (position, ty) in types.enumerate() {
            match fields.operands.get(position) {
                Some(&(_, operand)) => fields.state.operands.push(self.resolve(operand, ty)?),
                None => fields.state.result_types.push(ty),
            }
        }
        Ok(true)
    }

    /// Gives every operand and result its type: the one written, or else the one that the rules imply.
    fn resolve_fields(&mut self, fields: &mut Fields<'_, 'c>) -> Result {
        let (info, location) = (fields.state.info, fields.state.location);
        let underived = |p: &Self, name| {
            p.error_at(
                location,
                format_args!("the types written do not give `{}` a type for its `{name}`", info.name()),
            )
        };
        let mut slots = TypeSlots::new(self, fields.state);
        fields.types.iter().rev().for_each(|&(slot, ty)| *slots.slot(slot) = Some(ty));
        slots.solve(self, &info.links);
        if info.is_plain
            && fields.all_operand_types.is_none()
            && !fields.has_all_results
            && self.resolve_plain(fields, &mut slots)?
        {
            return Ok(());
        }
        let mut listed = fields.all_operand_types.take();
        if let Some(types) = listed.as_ref().filter(|types| types.len() != fields.operands.len()) {
            return self.add_operands(
                fields.state,
                &fields.operands.iter().map(|&(_, operand)| operand).collect::<Operands>(),
                types,
            );
        }
        for (group, field) in info.declaration.operands.iter().enumerate() {
            let operands: Operands =
                fields.operands.iter().filter(|&&(own, _)| own == group).map(|&(_, operand)| operand).collect();
            let written = match &mut listed {
                Some(types) => types.drain(..operands.len()).collect(),
                None => fields.types_of(Slot::Operands(group)),
            };
            match *slots.slot(Slot::Operands(group)) {
                Some(ty) if written.is_empty() => self.add_operands_of(fields.state, &operands, ty)?,
                None if written.is_empty() && !operands.is_empty() && field.arity == Arity::One => {
                    return Err(underived(self, field.name));
                }
                _ => self.add_operands(fields.state, &operands, &written)?,
            }
        }
        if fields.has_all_results {
            return Ok(());
        }
        for (group, field) in info.declaration.results.iter().enumerate() {
            let written = fields.types_of(Slot::Results(group));
            match (*slots.slot(Slot::Results(group)), info.declaration.infer) {
                _ if !written.is_empty() => fields.state.result_types.extend(written),
                (Some(ty), _) if field.arity == Arity::One => fields.state.result_types.push(ty),
                (_, Some(infer)) => {
                    fields.state.result_types = infer(self, fields.state).ok_or_else(|| underived(self, field.name))?;
                    break;
                }
                _ if field.arity == Arity::One => return Err(underived(self, field.name)),
                _ => {}
            }
        }
        Ok(())
    }
}
