//! Reads the `{-# … #-}` section, which holds the bytes of `dense_resource` attributes, and data
//! for other tools.

use super::lexer::{hex_bytes, unescape};
use super::{Parser, TokenKind};
use crate::{ExternalResource, Identifier, ResourceValue, Result};

impl Parser<'_, '_> {
    pub(super) fn resource_section(&mut self) -> Result {
        self.list("{-#", "#-}", |p| {
            let is_external = p.eat("external_resources");
            if !is_external && !p.eat("dialect_resources") {
                return Err(p.unexpected("`dialect_resources` or `external_resources`"));
            }
            p.expect(":")?;
            p.list("{", "}", |p| p.resource_group(is_external)).map(drop)
        })
        .map(drop)
    }

    fn resource_group(&mut self, is_external: bool) -> Result {
        let (location, name) = (self.here(), self.word()?);
        self.expect(":")?;
        let group = self.ir.identifier(name);
        let entries = self.list("{", "}", |p| p.resource(group, is_external))?;
        if is_external {
            self.ir.external_resources.extend(entries);
        } else if name == "builtin" {
            self.ir.resources.extend(entries.into_iter().filter_map(|entry| match entry.value {
                ResourceValue::Blob(alignment, bytes) => Some((entry.key, alignment, bytes)),
                _ => None,
            }));
        } else {
            return Err(self.error_at(location, format_args!("only `builtin` has resources here, not `{name}`")));
        }
        Ok(())
    }

    fn resource(&mut self, group: Identifier, is_external: bool) -> Result<ExternalResource> {
        let key = self.name()?;
        self.expect(":")?;
        let value = match self.token_text() {
            word @ ("true" | "false") if is_external => ResourceValue::Bool(word == "true"),
            text if is_external && self.token.kind == TokenKind::String && !text.starts_with("\"0x") => {
                ResourceValue::String(unescape(text).into())
            }
            text => blob(text)
                .ok_or_else(|| self.unexpected("a string of hexadecimal bytes, the first four an alignment"))?,
        };
        self.advance();
        Ok(ExternalResource { group, key, value })
    }
}

fn blob(token: &str) -> Option<ResourceValue> {
    let bytes = hex_bytes(token)?;
    let (alignment, bytes) = bytes.split_first_chunk()?;
    let alignment = u32::from_le_bytes(*alignment);
    (alignment == 0 || alignment.is_power_of_two()).then(|| ResourceValue::Blob(alignment, bytes.into()))
}
