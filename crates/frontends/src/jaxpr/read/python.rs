//! Reads an equation's parameters. Each is whatever `str` gives in Python, with nothing to quote it, so one
//! that cannot be made out runs to the next `name=` or to the closing bracket.

use terrace_ir::Result;

use super::Reader;
use super::cursor::Cursor;
use crate::jaxpr::dimension::Function;
use crate::jaxpr::parameter::Parameter;
use crate::jaxpr::{Parameters, Python};

impl<'a> Reader<'a> {
    pub(super) fn parameters(&mut self, primitive: &str) -> Result<Parameters> {
        self.cursor.expect("[")?;
        let mut parameters = Vec::new();
        while !self.cursor.eat("]") {
            if !at_parameter(self.cursor) {
                return Err(self.cursor.unexpected("a parameter such as `axis=0`, or `]`"));
            }
            let name = self.cursor.word();
            let (text, value) = match (primitive, name) {
                ("debug_print", "fmt") => (self.free_text("has_placeholders=")?, Python::Opaque),
                _ => self.parameter(name)?,
            };
            parameters.push(Parameter { name: name.into(), text, value });
        }
        Ok(Parameters(parameters))
    }

    /// Reads `=` and the user's own text, which may look like anything, up to the parameter that follows it.
    fn free_text(&mut self, follower: &str) -> Result<String> {
        let end = self.cursor.rest().find(follower);
        let end = end.ok_or_else(|| self.cursor.error(format_args!("expected `{follower}` after this text")))?;
        // The next parameter is after a space, or on a line of its own.
        let text = self.cursor.advance(end)[1..].replace("\r\n", "\n");
        let own = text.trim_end_matches([' ', '\t']).strip_suffix('\n').or(text.strip_suffix(' '));
        Ok(own.unwrap_or(&text).into())
    }

    /// Reads `=` and a value.
    fn parameter(&mut self, name: &str) -> Result<(String, Python)> {
        self.cursor.expect("=")?;
        let (start, holds_one) = (self.cursor, name.ends_with("jaxpr"));
        let is_in_place = start.rest().starts_with(['{', '(']) || name != "jaxpr" && { start }.word() == "None";
        if holds_one && !is_in_place {
            let name = self.opaque()?;
            return Ok((String::new(), Python::Jaxpr(self.shared_jaxpr(name, start))));
        }
        let holds_jaxprs = holds_one || name.ends_with("jaxprs") || name == "branches";
        Ok(match self.python(holds_jaxprs)? {
            Some(value) if holds_jaxprs => (String::new(), value),
            Some(value) if at_end(self.cursor) => (start.up_to(&self.cursor).into(), value),
            _ => {
                self.cursor = start;
                (self.opaque()?.into(), Python::Opaque)
            }
        })
    }

    /// Reads the rest of a parameter, of which only the brackets are understood.
    fn opaque(&mut self) -> Result<&'a str> {
        let (start, mut depth) = (self.cursor, 0_usize);
        while depth > 0 || !at_end(self.cursor) {
            let first = self.cursor.rest().chars().next().ok_or_else(|| start.error("this parameter does not end"))?;
            depth = (depth + usize::from("([{".contains(first))).saturating_sub(usize::from(")]}".contains(first)));
            if self.cursor.word().is_empty() {
                self.cursor.advance(first.len_utf8());
            }
        }
        Ok(start.up_to(&self.cursor))
    }

    /// Reads a value, or gives `None` if it is of no known form. Only a jaxpr in it can have an error.
    fn python(&mut self, holds_jaxprs: bool) -> Result<Option<Python>> {
        let (rest, mut ahead) = (self.cursor.rest(), self.cursor);
        let name = ahead.take(|character| character.is_alphanumeric() || "_.".contains(character));
        let constant = [("None", Python::None), ("True", Python::Bool(true)), ("False", Python::Bool(false))]
            .into_iter()
            .find(|&(own, _)| own == name);
        if let Some((_, value)) = constant {
            self.cursor = ahead;
            return Ok(Some(value));
        }
        Ok(match rest.chars().next() {
            Some('{') if rest[1..].trim_start().starts_with("lambda") => Some(Python::Jaxpr(self.inner_jaxpr()?)),
            // A jaxpr that a record prints has its own shared ones.
            _ if holds_jaxprs && name == "let" => Some(Python::Jaxpr(self.group()?)),
            Some('(' | '[') => {
                self.items(holds_jaxprs)?.map(|items| Python::Tuple(items.into_iter().map(|(_, item)| item).collect()))
            }
            Some(quote @ ('\'' | '"')) => {
                rest[1..].find(quote).map(|end| Python::Name(self.cursor.advance(end + 2)[1..=end].into()))
            }
            _ if rest[name.len()..].starts_with('(') && Function::NAMES.iter().all(|&(own, _)| own != name) => {
                self.cursor = ahead;
                // NumPy wraps its scalars, as in `np.int64(1)`.
                self.items(holds_jaxprs)?.map(|mut fields| match &fields[..] {
                    [(field, _)] if field.is_empty() => fields.remove(0).1,
                    _ => Python::Record(fields),
                })
            }
            _ if holds_jaxprs && !name.is_empty() => {
                let start = std::mem::replace(&mut self.cursor, ahead);
                Some(Python::Jaxpr(self.shared_jaxpr(name, start)))
            }
            _ => self.scalar(name, ahead),
        })
    }

    /// Reads a number, a size or a name, whichever goes furthest. `name` would end at `after_name`.
    fn scalar(&mut self, name: &str, after_name: Cursor<'a>) -> Option<Python> {
        let (mut after_size, mut after_float) = (self.cursor, self.cursor);
        let size = after_size.dimension().ok();
        let float = after_float.take(|character| character.is_alphanumeric() || "+-.".contains(character)).parse().ok();
        let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let candidates = [
            (after_float, float.map(Python::Float)),
            (after_size, size.map(Python::Size)),
            (after_name, is_name.then(|| Python::Name(name.into()))),
        ];
        // Of equally long ones the last wins, but for `inf` and `nan`.
        let found = candidates.into_iter().rev().filter_map(|(end, value)| Some((end, value?)));
        let (end, value) = found.min_by_key(|(end, _)| end.rest().len())?;
        self.cursor = end;
        Some(if matches!(name, "inf" | "nan") { float.map_or(value, Python::Float) } else { value })
    }

    /// Reads items in brackets, each with its field's name if it has one. Jaxprs have no commas between them.
    fn items(&mut self, holds_jaxprs: bool) -> Result<Option<Vec<(String, Python)>>> {
        self.cursor.descend()?;
        let (close, mut items) = (if self.cursor.advance(1) == "(" { ")" } else { "]" }, Vec::new());
        while !self.cursor.eat(close) {
            let field = if at_parameter(self.cursor) { (self.cursor.word(), self.cursor.eat("=")).0 } else { "" };
            let Some(item) = self.python(holds_jaxprs)? else { return Ok(None) };
            items.push((field.into(), item));
            self.cursor.eat(",");
        }
        self.cursor.ascend();
        Ok(Some(items))
    }
}

fn at_end(cursor: Cursor) -> bool {
    cursor.rest().starts_with(']') || at_parameter(cursor)
}

fn at_parameter(mut cursor: Cursor) -> bool {
    !cursor.word().is_empty() && cursor.rest().starts_with('=')
}
