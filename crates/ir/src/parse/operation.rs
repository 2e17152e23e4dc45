//! Reads one operation, in generic or custom form.

use super::{Operand, Parser, TokenKind};
use crate::declare::{Dialect, OperationInfo};
use crate::{Block, Error, InsertionPoint, OperationState, Result, SmallVec, Value, closest, counted};

impl<'c> Parser<'_, 'c> {
    /// Reads `{…}` into `state`, if that comes next.
    #[inline]
    pub fn attributes(&mut self, state: &mut OperationState) -> Result {
        if self.is("{") {
            let entries = self.dictionary()?;
            state.set_all(self, &entries);
        }
        Ok(())
    }

    /// Reads `attributes {…}` into `state`, if that comes next.
    pub fn keyword_attributes(&mut self, state: &mut OperationState) -> Result {
        match self.eat("attributes") {
            true if !self.is("{") => Err(self.missing("`{`")),
            true => self.attributes(state),
            false => Ok(()),
        }
    }

    /// Reads an operation, and appends it to `block`.
    pub(super) fn operation(&mut self, block: Block) -> Result {
        let (start, first) = (self.here(), self.token);
        let mut names = SmallVec::<[(Operand, u32); 4]>::new();
        while self.at_operand() || !names.is_empty() {
            let name = self.value_name()?;
            let count = if self.eat(":") { self.integer()? } else { 1 };
            let count = u32::try_from(count).ok().filter(|&count| count > 0);
            names.push((
                name,
                count.ok_or_else(|| self.error_at(name.location, "a name stands for at least one result"))?,
            ));
            if !self.eat(",") {
                self.expect("=")?;
                break;
            }
        }
        let is_generic = self.token.kind == TokenKind::String;
        let mut state = OperationState::new(self.operation_info()?, self.here());
        self.advance();
        let inherited = if is_generic { self.default_dialect } else { "" };
        let outer =
            std::mem::replace(&mut self.default_dialect, state.info.declaration.default_dialect.unwrap_or(inherited));
        let outcome = if is_generic { self.generic_form(&mut state) } else { self.custom_form(&mut state) };
        self.default_dialect = outer;
        outcome?;
        let op = self.ir.create(&state);
        self.ir.move_to(op, InsertionPoint::at_end(block));
        self.trailing_location(op)?;
        if let Some(outliner) = &mut self.outliner {
            outliner.operation(&self.ir, op, self.source.text.as_bytes(), first, self.previous);
        }
        let (named, count) = (names.iter().map(|&(_, count)| count as usize).sum::<usize>(), state.result_types.len());
        if named != count && named > 0 {
            let message =
                format!("`{}` has {} here, but the text names {named}", state.info.name(), counted(count, "result"));
            return Err(self.error_at(start, message));
        }
        let mut next = op.results(self).next().map_or(0, Value::index);
        for (name, count) in names {
            self.define(name, Value::at(next), count)?;
            next += count as usize;
        }
        Ok(())
    }

    /// The operation that the next token names.
    #[inline]
    pub fn operation_info(&mut self) -> Result<&'c OperationInfo> {
        let (ctx, text) = (self.ir.ctx, self.token_text());
        match self.token.kind {
            TokenKind::Word => {
                let prefixed = || ctx.lookup_operation(&[self.default_dialect, text].join("."));
                ctx.lookup_operation(text).or_else(prefixed).ok_or_else(|| self.unknown_operation(text, false))
            }
            TokenKind::String => {
                let name = self.utf8(text)?;
                let is_allowed = ctx.allow_unregistered_dialects && !name.is_empty() && !name.contains('\0');
                let admits = |dialect: &Dialect| dialect.is_open || is_allowed && dialect.is_opaque.is_some();
                match ctx.lookup_operation(&name) {
                    Some(info) => Ok(info),
                    None if ctx.dialect_of(&name).map_or(is_allowed, admits) => Ok(ctx.operation_named(&name)),
                    None => Err(self.unknown_operation(&name, true)),
                }
            }
            _ => Err(self.missing("an operation")),
        }
    }

    #[cold]
    fn unknown_operation(&self, name: &str, is_generic: bool) -> Error {
        let names = || self.declarations().map(|declaration| declaration.name);
        // The operations of the old standard dialect could be written with or without its prefix.
        let is_spelled = |old| old == name || Some(old) == name.strip_prefix("std.");
        let retired = self.dialects().iter().flat_map(|dialect| dialect.retired).find(|&&(old, _)| is_spelled(old));
        let suffix = |name: &str| name.split_once('.').map_or(name, |(_, rest)| rest).to_string();
        let similar = closest(name, names()).or_else(|| names().find(|other| suffix(other) == suffix(name)));
        let hint = match (retired, similar, name.split_once('.')) {
            (Some((_, new)), ..) => Some(format!("that is an older spelling: write `{new}`")),
            _ if self.dialect_of(name).is_some_and(|dialect| dialect.is_opaque.is_some()) => Some(
                "only part of this dialect is implemented; --allow-unregistered-dialect lets the rest through in generic form".into(),
            ),
            (_, Some(similar), _) if !is_generic || self.dialect_of(name).is_some() => {
                Some(format!("did you mean `{similar}`?"))
            }
            (.., Some((dialect, _))) if self.dialect(dialect).is_none() => Some(format!(
                "the dialect `{dialect}` is not known; --allow-unregistered-dialect lets its operations through in generic form"
            )),
            _ => None,
        };
        self.error(format_args!("unknown operation `{name}`")).hint(hint)
    }

    #[inline]
    fn custom_form(&mut self, state: &mut OperationState<'c>) -> Result {
        match (state.info.declaration.parse, &state.info.template) {
            (Some(parse), _) => parse(self, state),
            (_, Some(template)) => self.template(template, state),
            _ => Err(self.error_at(state.location, format_args!("`{}` has only the generic form", state.info.name()))),
        }
    }

    fn generic_form(&mut self, state: &mut OperationState<'c>) -> Result {
        let operands = self.list("(", ")", Self::operand)?;
        if self.is("[") {
            state.successors = self.between("[", "]", |p| p.separated(Self::successor))?;
        }
        let properties = if self.is("<") { Some(self.between("<", ">", Self::attribute)?) } else { None };
        if self.is("(") {
            state.regions = self.between("(", ")", |p| p.separated(|p| p.region_of(&[], false)))?;
        }
        self.attributes(state)?;
        match properties.map(|properties| properties.as_dictionary(self.ir.ctx)) {
            _ if !state.info.is_registered() => state.properties[0] = properties,
            // As upstream does, this drops the properties that another version of the operation had.
            Some(Some(entries)) => {
                for entry in entries {
                    if let Some(slot) = state.info.property_slot(entry.name.as_str(self)) {
                        state.properties[slot] = Some(entry.value);
                    }
                }
            }
            Some(None) => return Err(self.error_at(state.location, "an operation's properties must be a dictionary")),
            None => {}
        }
        self.expect(":")?;
        let location = self.here();
        let (inputs, results) = self.signature()?;
        if inputs.len() != operands.len() {
            let message =
                format!("this type has {} for {}", counted(inputs.len(), "input"), counted(operands.len(), "operand"));
            return Err(self.error_at(location, message));
        }
        self.add_operands(state, &operands, inputs)?;
        state.segments.clear();
        state.result_types = results.into();
        Ok(())
    }
}
