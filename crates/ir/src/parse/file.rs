//! The top level of a file: operations, aliases and resources.

use super::recovery::MAX_ERRORS;
use super::{Parser, TokenKind};
use crate::builtin::ModuleOp;
use crate::declare::View;
use crate::{Block, Context, Error, Ir, Location, Operation, OperationState, Region, Result, Type};

/// Text to read, and what diagnostics call it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The file's name.
    pub name: &'a str,
    /// The text.
    pub text: &'a str,
    /// The number of the text's first line within the file.
    pub first_line: u32,
}

impl<'a> Source<'a> {
    /// A whole file.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, first_line: 1 }
    }
}

/// Reads a module, which is implied unless the text is exactly one. It is not verified.
///
/// # Errors
/// Every syntax error, up to twenty: after one, reading goes on with the next operation.
pub fn parse_module<'c>(ctx: &'c Context, source: Source) -> Result<(Ir<'c>, Operation), Vec<Error>> {
    let mut p = Parser::new(ctx, source);
    let (location, (region, block)) = (p.file_start(), p.top_level()?);
    let mut ir = p.ir;
    let module = match block.first(&ir).filter(|op| op.is::<ModuleOp>(&ir) && op.next(&ir).is_none()) {
        Some(module) => module,
        None => {
            let state = OperationState::new(ctx.operation(ModuleOp::DECLARATION), location);
            ir.create(&OperationState { regions: [region].into_iter().collect(), ..state })
        }
    };
    ir.detach(module);
    Ok((ir, module))
}

/// The values that a module's text uses without defining, in order, each with the type of its use.
///
/// # Errors
/// Every other syntax error.
pub fn undefined_values<'a>(ctx: &Context, source: Source<'a>) -> Result<Vec<(&'a str, Type)>, Vec<Error>> {
    let mut p = Parser::new(ctx, source);
    p.scopes.free_values = Some(Vec::new());
    p.top_level()?;
    Ok(p.scopes.free_values.unwrap_or_default())
}

impl Parser<'_, '_> {
    fn file_start(&self) -> Location {
        self.ir.file_location(self.file, 0, 0)
    }

    /// Reads the whole text into the one block of a new region.
    pub(super) fn top_level(&mut self) -> Result<(Region, Block), Vec<Error>> {
        if u32::try_from(self.source.text.len()).is_err() {
            return Err(vec![self.error("a text must be shorter than 4 GiB")]);
        }
        let region = self.create_region();
        let block = self.ir.append_block(region, &[], self.file_start());
        self.enter_region(true);
        while self.token.kind != TokenKind::End && !self.has_given_up() {
            self.recovering(|p| p.top_level_item(block));
        }
        self.leave_region(true);
        self.resolve_locations();
        let mut errors = std::mem::take(&mut self.recovery.errors);
        errors.append(&mut self.recovery.undefined);
        errors.truncate(MAX_ERRORS);
        if errors.is_empty() { Ok((region, block)) } else { Err(errors) }
    }

    fn top_level_item(&mut self, block: Block) -> Result {
        match self.token.kind {
            TokenKind::Hash | TokenKind::Bang => self.alias_definition(),
            _ if self.is("{-#") => self.resource_section(),
            _ => self.operation(block),
        }
    }
}
