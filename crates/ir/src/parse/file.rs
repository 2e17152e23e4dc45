//! The top level of a file: operations, aliases and resources.

use super::lexer::hex_bytes;
use super::{Parser, TokenKind};
use crate::builtin::ModuleOp;
use crate::declare::View;
use crate::{Block, Context, Error, IntoAttribute, Ir, Operation, OperationState, Result};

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
/// Every syntax error, in order: after one, reading goes on with the next operation.
pub fn parse_module<'c>(ctx: &'c Context, source: Source) -> Result<(Ir<'c>, Operation), Vec<Error>> {
    let mut p = Parser::new(ctx, source);
    let location = ctx.file_location(p.file, 0, 0);
    let region = p.create_region();
    let block = p.append_block(region, &[], location);
    p.enter_region(true);
    while p.token.kind != TokenKind::End && !p.has_given_up() {
        p.recovering(|p| p.top_level_item(block));
    }
    if p.errors.is_empty() {
        let outcome = p.leave_region().and_then(|()| p.resolve_locations());
        p.errors.extend(outcome.err());
    }
    let Parser { mut ir, errors, .. } = p;
    if !errors.is_empty() {
        return Err(errors);
    }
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

impl Parser<'_, '_> {
    fn top_level_item(&mut self, block: Block) -> Result {
        match self.token.kind {
            TokenKind::Hash | TokenKind::Bang => self.alias_definition(),
            _ if self.is("{-#") => self.list("{-#", "#-}", Self::resource_section).map(drop),
            _ => self.operation(block),
        }
    }

    fn alias_definition(&mut self) -> Result {
        let name = self.token_text();
        if self.aliases.contains_key(name) {
            return Err(self.error(format_args!("the alias `{name}` is defined twice")));
        }
        if name.contains('.') {
            return Err(self.error("an alias cannot have a `.` in its name: such names belong to dialects"));
        }
        self.advance();
        self.expect("=")?;
        self.deepest = 0;
        let value = if name.starts_with('!') { self.ty()?.into_attribute(self) } else { self.attribute()? };
        self.aliases.insert(name, (value, self.deepest));
        Ok(())
    }

    fn resource_section(&mut self) -> Result {
        let is_external = self.eat("external_resources");
        if !is_external && !self.eat("dialect_resources") {
            return Err(self.unexpected("`dialect_resources` or `external_resources`"));
        }
        self.expect(":")?;
        let group = |p: &mut Self| {
            if !is_external && !p.is("builtin") {
                return Err(p.unexpected("`builtin`, the only dialect that has resources"));
            }
            p.word()?;
            p.expect(":")?;
            p.list("{", "}", |p| p.resource(is_external))
        };
        self.list("{", "}", group).map(drop)
    }

    /// External resources are meant for other tools, so they are read and dropped.
    fn resource(&mut self, is_external: bool) -> Result {
        let key = self.name()?;
        self.expect(":")?;
        if !is_external {
            let blob = hex_bytes(self.token_text()).unwrap_or_default();
            let parts = blob.split_first_chunk().map(|(alignment, bytes)| (u32::from_le_bytes(*alignment), bytes));
            let Some((alignment, bytes)) =
                parts.filter(|&(alignment, _)| alignment == 0 || alignment.is_power_of_two())
            else {
                return Err(self.unexpected("a string of hexadecimal bytes, the first four an alignment"));
            };
            self.ir.resources.push((key, alignment, bytes.into()));
        }
        self.advance();
        Ok(())
    }
}
