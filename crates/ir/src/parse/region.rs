//! Reads regions, blocks and their arguments.

use super::location::Trailing;
use super::{Operand, Parser, TokenKind};
use crate::declare::Traits;
use crate::{Block, InsertionPoint, NamedAttribute, OperationState, Region, Result, SmallVec, Type};

/// An argument of a region's first block that is named before the region starts.
#[derive(Clone)]
pub struct Argument {
    /// Its name.
    pub name: Operand,
    /// Its type.
    pub ty: Type,
    /// The attributes written after its type.
    pub attributes: Vec<NamedAttribute>,
    location: Option<Trailing>,
}

impl<'c> Parser<'_, 'c> {
    /// Reads `%name`, for an argument whose type is given or set later.
    pub fn argument(&mut self, ty: Type) -> Result<Argument> {
        let name = self.value_name()?;
        Ok(Argument { name, ty, attributes: Vec::new(), location: self.optional_location()? })
    }

    /// Reads `%name: type`, and then `{attributes}` if they are allowed and there.
    pub fn typed_argument(&mut self, allow_attributes: bool) -> Result<Argument> {
        let name = self.value_name()?;
        self.expect(":")?;
        let ty = self.ty()?;
        let attributes = if allow_attributes && self.is("{") { self.dictionary()? } else { Vec::new() };
        Ok(Argument { name, ty, attributes, location: self.optional_location()? })
    }

    /// Reads the `loc(…)`, if there is one, of an argument that no value stands for.
    pub fn skip_location(&mut self) -> Result {
        self.optional_location().map(drop)
    }

    /// Reads `(%a = %x, %b = %y)`: arguments, whose types are set later, and their first values.
    pub fn assignments(&mut self) -> Result<(SmallVec<[Argument; 4]>, super::Operands)> {
        let assignment = |p: &mut Self| {
            let argument = p.argument(Type::NONE)?;
            p.expect("=")?;
            Ok((argument, p.operand()?))
        };
        Ok(self.list("(", ")", assignment)?.into_iter().unzip())
    }

    /// Reads `{…}` as the next region of `state`, adding the declared terminator if it is left out.
    pub fn region(&mut self, state: &mut OperationState<'c>, arguments: &[Argument]) -> Result<Region> {
        let declaration = state.info.declaration;
        let region = self.region_of(arguments, declaration.traits.contains(Traits::ISOLATED))?;
        if region.entry(self).is_none()
            && (declaration.terminator.is_some() || declaration.traits.contains(Traits::NO_TERMINATOR))
        {
            self.append_block(region, &[], state.location);
        }
        if let (Some(name), Some(block)) = (declaration.terminator, region.last_block(self))
            && block.terminator(self).is_none()
        {
            let mut terminator = OperationState::new(self.ir.ctx.operation_named(name), state.location);
            let is_hollow = !terminator.info.declaration.regions.is_empty()
                && terminator.info.declaration.traits.contains(Traits::NO_TERMINATOR);
            if is_hollow {
                terminator.regions.push(self.create_region());
                self.append_block(terminator.regions[0], &[], state.location);
            }
            let terminator = self.ir.create(&terminator);
            self.ir.move_to(terminator, InsertionPoint::at_end(block));
        }
        state.regions.push(region);
        Ok(region)
    }

    /// Adds an empty region to `state`, for one that the text leaves out.
    pub fn empty_region(&mut self, state: &mut OperationState<'c>) -> Region {
        let region = self.create_region();
        state.regions.push(region);
        region
    }

    pub(super) fn region_of(&mut self, arguments: &[Argument], is_isolated: bool) -> Result<Region> {
        self.expect("{")?;
        let region = self.create_region();
        self.enter_region(is_isolated);
        let outcome = self.nested(|p| p.blocks(region, arguments));
        self.leave_region(outcome.is_ok());
        outcome.map(|()| region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Result {
        if arguments.is_empty() && self.eat("}") {
            return Ok(());
        }
        let mut block = self.ir.append_block(region, &[], crate::Location::UNKNOWN);
        arguments.iter().try_for_each(|argument| self.expect_unused(argument.name))?;
        arguments.iter().try_for_each(|argument| self.add_named_argument(block, argument))?;
        if self.token.kind == TokenKind::Block {
            if !arguments.is_empty() {
                return Err(self.error("the first block cannot have a label, because its arguments are named already"));
            }
            self.block_header(region, Some(block))?;
        }
        while !self.eat("}") && !self.has_given_up() {
            match self.token.kind {
                TokenKind::End => return Err(self.missing("an operation or `}`")),
                TokenKind::Block => block = self.block_header(region, None)?,
                _ => self.recovering(|p| p.operation(block)),
            }
        }
        Ok(())
    }

    fn block_header(&mut self, region: Region, entry: Option<Block>) -> Result<Block> {
        let block = self.define_block(entry)?;
        self.ir.move_block(block, region, None);
        if self.is("(") {
            self.list("(", ")", |p| {
                p.typed_argument(false).and_then(|argument| p.add_named_argument(block, &argument))
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }

    fn add_named_argument(&mut self, block: Block, argument: &Argument) -> Result {
        let value = self.ir.add_argument(block, argument.ty, argument.name.location);
        if let Some(location) = argument.location {
            self.locate_argument(value, location);
        }
        self.define(argument.name, value, 1)
    }
}
