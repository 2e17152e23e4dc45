//! Reads locations. One that follows an operation may name an alias defined at the end of the file.

use super::{Parser, TokenKind};
use crate::{Location, LocationKind, Operation, Result, Value};

/// The `loc(…)` after an operation or an argument.
#[derive(Clone, Copy)]
pub(super) enum Trailing {
    Known(Location),
    /// An alias that is not defined yet: the range of its name in the text, and where that is.
    Later(usize, usize, Location),
}

/// Something that waits for the definition of its location's alias.
pub(super) struct Pending<'a> {
    owner: Result<Operation, Value>,
    alias: &'a str,
    used: Location,
}

impl Parser<'_, '_> {
    /// Reads what stands inside `loc(…)`.
    pub(super) fn location(&mut self) -> Result<Location> {
        self.nested(|p| match p.token_kind() {
            TokenKind::Hash => {
                let (used, attribute) = (p.here(), p.attribute()?);
                attribute.as_location(p).ok_or_else(|| p.error_at(used, "this is not a location"))
            }
            TokenKind::String => p.file_or_name(),
            _ if p.eat("unknown") => Ok(Location::UNKNOWN),
            _ if p.eat("callsite") => p.between("(", ")", |p| {
                let callee = p.location()?;
                if !p.eat("at") {
                    return Err(p.missing("`at`"));
                }
                let caller = p.location()?;
                Ok(p.ir.location(LocationKind::CallSite { callee, caller }))
            }),
            _ if p.eat("fused") => {
                let metadata = if p.is("<") { Some(p.between("<", ">", Self::attribute)?) } else { None };
                let parts = p.list("[", "]", Self::location)?;
                Ok(p.fused_location(&parts, metadata))
            }
            _ => Err(p.missing("a location")),
        })
    }

    #[inline]
    pub(super) fn optional_location(&mut self) -> Result<Option<Trailing>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.between("(", ")", |p| {
            let name = p.token_text();
            if p.token.kind != TokenKind::Hash || name.contains('.') || p.aliases.contains_key(name) {
                // A location is printed as an alias again, so its uses do not add up.
                let (expansion, location) = (p.expansion, p.location()?);
                p.expansion = expansion;
                return Ok(Some(Trailing::Known(location)));
            }
            let later = Trailing::Later(p.token.start, p.token.end, p.here());
            p.advance();
            Ok(Some(later))
        })
    }

    #[inline]
    pub(super) fn trailing_location(&mut self, op: Operation) -> Result {
        if let Some(location) = self.optional_location()? {
            self.locate(Ok(op), location);
        }
        Ok(())
    }

    pub(super) fn locate_argument(&mut self, argument: Value, location: Trailing) {
        self.locate(Err(argument), location);
    }

    pub(super) fn resolve_locations(&mut self) {
        for Pending { owner, alias, used } in std::mem::take(&mut self.pending_locations) {
            match self.aliases.get(alias).and_then(|alias| alias.value.as_location(self)) {
                Some(location) => self.locate(owner, Trailing::Known(location)),
                // After an error, its definition may be among what was skipped.
                _ if !self.recovery.errors.is_empty() => {}
                _ => self.record(self.error_at(used, format_args!("`{alias}` is never defined as a location"))),
            }
        }
    }

    fn locate(&mut self, owner: Result<Operation, Value>, location: Trailing) {
        match (location, owner) {
            (Trailing::Known(location), _) if !(self.ir.ctx.takes_location)(self.ir.ctx, location) => {}
            (Trailing::Known(location), Ok(op)) => self.ir.set_location(op, location),
            (Trailing::Known(location), Err(argument)) => self.ir.set_argument_location(argument, location),
            (Trailing::Later(start, end, used), _) => {
                self.pending_locations.push(Pending { owner, alias: &self.source.text[start..end], used })
            }
        }
    }

    fn file_or_name(&mut self) -> Result<Location> {
        let name = self.name()?;
        if !self.eat(":") {
            let child = if self.is("(") { self.between("(", ")", Self::location)? } else { Location::UNKNOWN };
            return Ok(self.ir.location(LocationKind::Name { name, child }));
        }
        let line = self.coordinate()?;
        let start = (line, if self.eat(":") { self.coordinate()? } else { 0 });
        let mut end = start;
        if self.eat("to") {
            end.0 = if self.is(":") { line } else { self.coordinate()? };
            self.expect(":")?;
            end.1 = self.coordinate()?;
        }
        Ok(self.ir.location(LocationKind::File { file: name, start, end }))
    }

    fn coordinate(&mut self) -> Result<u32> {
        let number = self.token_text().parse().map_err(|_| self.missing("a line or column number"))?;
        self.advance();
        Ok(number)
    }
}
