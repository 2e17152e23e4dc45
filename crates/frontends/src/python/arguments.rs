//! The arguments of a call, which the callee takes one at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use terrace_ir::{Diagnostic, Result};

use super::{Library, Text, Value};
use crate::bail;

/// The arguments that have not been taken yet. Any that are left after the call are an error.
pub struct Arguments<'a, L: Library> {
    pub positional: VecDeque<Value<'a, L>>,
    pub keywords: Vec<(Rc<str>, Value<'a, L>)>,
}

impl<'a, L: Library> Arguments<'a, L> {
    pub fn of(positional: impl IntoIterator<Item = Value<'a, L>>) -> Self {
        Self { positional: positional.into_iter().collect(), keywords: Vec::new() }
    }

    /// The next argument, which may also be given by its name.
    pub fn required<T: FromValue<'a, L>>(&mut self, name: &str) -> Result<T> {
        let value =
            self.take(name).ok_or_else(|| Diagnostic::error(format_args!("the argument `{name}` is missing")))?;
        convert(name, &value)
    }

    /// The next argument, unless it is left out or is `None`.
    pub fn optional<T: FromValue<'a, L>>(&mut self, name: &str) -> Result<Option<T>> {
        self.take(name).filter(|value| !matches!(value, Value::None)).map(|value| convert(name, &value)).transpose()
    }

    /// An argument that can only be given by its name.
    pub fn keyword<T: FromValue<'a, L>>(&mut self, name: &str) -> Result<Option<T>> {
        self.named(name).filter(|value| !matches!(value, Value::None)).map(|value| convert(name, &value)).transpose()
    }

    /// The positional arguments that are left.
    pub fn rest<T: FromValue<'a, L>>(&mut self) -> Result<Vec<T>> {
        self.positional.drain(..).map(|value| T::from_value(&value)).collect()
    }

    /// Accepts arguments that make no difference here.
    pub fn ignore(&mut self, names: &[&str]) {
        self.keywords.retain(|(name, _)| !names.contains(&&**name));
    }

    pub fn clear(&mut self) {
        *self = Self::of([]);
    }

    pub fn take(&mut self, name: &str) -> Option<Value<'a, L>> {
        self.positional.pop_front().or_else(|| self.named(name))
    }

    pub fn named(&mut self, name: &str) -> Option<Value<'a, L>> {
        let position = self.keywords.iter().position(|(own, _)| **own == *name)?;
        Some(self.keywords.remove(position).1)
    }

    pub(super) fn finish(&self, callee: &str) -> Result {
        match self.keywords.first() {
            Some((name, _)) => bail!("the argument `{name}` of `{callee}` is not supported, or is given twice"),
            None if !self.positional.is_empty() => bail!("`{callee}` is given too many arguments"),
            None => Ok(()),
        }
    }
}

fn convert<'a, L: Library, T: FromValue<'a, L>>(name: &str, value: &Value<'a, L>) -> Result<T> {
    T::from_value(value).map_err(|mut error| {
        if error.position.is_none() {
            error.message = format!("in the argument `{name}`: {}", error.message);
        }
        error
    })
}

/// What an argument can be read as.
pub trait FromValue<'a, L: Library>: Sized {
    fn from_value(value: &Value<'a, L>) -> Result<Self>;
}

impl<'a, L: Library> Value<'a, L> {
    pub fn to<T: FromValue<'a, L>>(&self) -> Result<T> {
        T::from_value(self)
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        bail!("expected {wanted}, found {}", self.describe())
    }
}

impl<'a, L: Library> FromValue<'a, L> for Value<'a, L> {
    fn from_value(value: &Self) -> Result<Self> {
        Ok(value.clone())
    }
}

impl<'a, L: Library> FromValue<'a, L> for bool {
    fn from_value(value: &Value<'a, L>) -> Result<Self> {
        value.truth().map_or_else(|| value.unexpected("`True` or `False`"), Ok)
    }
}

impl<'a, L: Library> FromValue<'a, L> for i64 {
    fn from_value(value: &Value<'a, L>) -> Result<Self> {
        value.as_int().and_then(|value| value.try_into().ok()).map_or_else(|| value.unexpected("a 64-bit integer"), Ok)
    }
}

impl<'a, L: Library> FromValue<'a, L> for Text {
    fn from_value(value: &Value<'a, L>) -> Result<Self> {
        match value {
            Value::Text(text) => Ok(text.clone()),
            _ => value.unexpected("a string"),
        }
    }
}

/// A sequence, or one item alone.
impl<'a, L: Library, T: FromValue<'a, L>> FromValue<'a, L> for Vec<T> {
    fn from_value(value: &Value<'a, L>) -> Result<Self> {
        value.one_or_many().iter().map(T::from_value).collect()
    }
}
