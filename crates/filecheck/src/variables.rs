//! The values that checks capture and use.

use std::collections::BTreeMap;

use crate::error::{Error, Origin};
use crate::numeric::{Block, Number};

#[derive(Clone, Default)]
pub struct Variables(BTreeMap<String, Value>);

#[derive(Clone)]
pub enum Value {
    /// Bytes, because a regular expression may stop inside a character.
    Text(Vec<u8>),
    Number(Number),
}

impl Variables {
    /// Reads the values of `-D` flags.
    pub fn predefined(definitions: &[String]) -> Result<Self, Error> {
        let mut variables = Self::default();
        for definition in definitions {
            variables
                .predefine(definition)
                .map_err(|message| Origin::flag(format!("-D{definition}")).error(message))?;
        }
        Ok(variables)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), value);
    }

    pub fn text(&self, name: &str) -> Result<&[u8], String> {
        match self.get(name)? {
            Value::Text(text) => Ok(text),
            Value::Number(_) => Err(format!("`{name}` is a number, so it is used as `[[#{name}]]`")),
        }
    }

    pub fn number(&self, name: &str) -> Result<Number, String> {
        match self.get(name)? {
            Value::Number(number) => Ok(*number),
            Value::Text(_) => Err(format!("`{name}` is text, so it is used as `[[{name}]]`")),
        }
    }

    /// A sentence on the value of a variable, if it has one.
    pub fn describe(&self, name: &str) -> Option<String> {
        Some(match self.0.get(name)? {
            Value::Text(text) => format!("{name} is `{}`", String::from_utf8_lossy(text)),
            Value::Number(number) => format!("{name} is {}", number.value),
        })
    }

    pub fn forget_locals(&mut self) {
        self.0.retain(|name, _| name.starts_with('$'));
    }

    fn get(&self, name: &str) -> Result<&Value, String> {
        self.0.get(name).ok_or_else(|| format!("the variable `{name}` is not defined here"))
    }

    fn predefine(&mut self, definition: &str) -> Result<(), String> {
        let (name, text) = definition.split_once('=').ok_or("a definition is written `-DNAME=VALUE`")?;
        match name.strip_prefix('#') {
            None => self.set(checked_name(name)?, Value::Text(text.into())),
            Some(name) => {
                let block = Block::parse(&format!("{name}:{text}"), None)?;
                let (value, format) = block.evaluate(self)?;
                let (name, value) = block.defines.zip(value).ok_or("this definition has no value")?;
                self.set(&name, Value::Number(Number { value, format }));
            }
        }
        Ok(())
    }
}

pub fn checked_name(name: &str) -> Result<&str, String> {
    let bare = name.strip_prefix('$').unwrap_or(name);
    let is_valid = bare.starts_with(|first: char| !first.is_ascii_digit()) && bare.chars().all(is_name_character);
    is_valid.then_some(name).ok_or_else(|| format!("`{name}` is not a name for a variable"))
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
