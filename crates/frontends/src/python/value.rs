//! What an expression evaluates to.

use std::ops::Deref;
use std::rc::Rc;

use ruff_python_ast as ast;
use terrace_ir::Result;

use super::{Library, Scope, Text};
use crate::{Bulk, bail};

/// A Python value.
pub enum Value<'a, L: Library> {
    None,
    Ellipsis,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Text),
    Tuple(Items<'a, L>),
    /// A list, a set or a range.
    List(Items<'a, L>),
    /// Keys and values in turn.
    Dict(Items<'a, L>),
    /// The start, the stop and the step.
    Slice(Items<'a, L>),
    /// A built-in or something imported, by its full dotted name.
    Path(Rc<str>),
    Function(Rc<Function<'a, L>>),
    Method(Rc<Self>, Rc<str>),
    Object(L::Object),
}

impl<L: Library> Clone for Value<'_, L> {
    fn clone(&self) -> Self {
        match self {
            Self::None => Self::None,
            Self::Ellipsis => Self::Ellipsis,
            Self::Bool(value) => Self::Bool(*value),
            Self::Int(value) => Self::Int(*value),
            Self::Float(value) => Self::Float(*value),
            Self::Text(text) => Self::Text(text.clone()),
            Self::Tuple(items) => Self::Tuple(items.clone()),
            Self::List(items) => Self::List(items.clone()),
            Self::Dict(items) => Self::Dict(items.clone()),
            Self::Slice(items) => Self::Slice(items.clone()),
            Self::Path(path) => Self::Path(path.clone()),
            Self::Function(function) => Self::Function(function.clone()),
            Self::Method(receiver, name) => Self::Method(receiver.clone(), name.clone()),
            Self::Object(object) => Self::Object(object.clone()),
        }
    }
}

/// The contents of a container, which never change.
pub struct Items<'a, L: Library>(Rc<[Value<'a, L>]>, Bulk);

impl<'a, L: Library> Items<'a, L> {
    pub fn new(items: impl IntoIterator<Item = Value<'a, L>>) -> Result<Self> {
        let items: Rc<[_]> = items.into_iter().collect();
        let bulk = items.iter().map(Value::bulk).collect::<Bulk>().check()?;
        Ok(Self(items, bulk))
    }

    pub fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The keys and values of a dictionary.
    pub fn pairs(&self) -> impl DoubleEndedIterator<Item = (&Value<'a, L>, &Value<'a, L>)> {
        self.0.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }
}

impl<L: Library> Clone for Items<'_, L> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1)
    }
}

impl<'a, L: Library> Deref for Items<'a, L> {
    type Target = [Value<'a, L>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// A `def` or a `lambda`.
pub struct Function<'a, L: Library> {
    pub parameters: Option<&'a ast::Parameters>,
    pub body: Body<'a>,
    /// The names around its definition, but for the module's.
    pub(super) captured: Scope<'a, L>,
    pub(super) bulk: Bulk,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Expression(&'a ast::Expr),
    Statements(&'a [ast::Stmt]),
}

impl<'a, L: Library> Value<'a, L> {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Result<Self> {
        Items::new(items).map(Self::Tuple)
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Result<Self> {
        Items::new(items).map(Self::List)
    }

    pub fn as_sequence(&self) -> Option<&[Self]> {
        match self {
            Self::Tuple(items) | Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// The items of a sequence, or else the value alone.
    pub fn one_or_many(&self) -> &[Self] {
        self.as_sequence().unwrap_or(std::slice::from_ref(self))
    }

    /// What a `for` over it gives.
    pub fn iterate(&self) -> Result<Vec<Self>> {
        Ok(match self {
            Self::Tuple(items) | Self::List(items) => items.to_vec(),
            Self::Dict(items) => items.pairs().map(|(key, _)| key.clone()).collect(),
            Self::Text(text) => text.chars().map(|letter| Self::text(letter.encode_utf8(&mut [0; 4]))).collect(),
            _ => bail!("expected a sequence, found {}", self.describe()),
        })
    }

    pub fn as_int(&self) -> Option<i128> {
        match *self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value),
            _ => self.as_int().map(|value| value as f64),
        }
    }

    /// Whether `if` takes it as true, unless only the library knows.
    pub fn truth(&self) -> Option<bool> {
        Some(match self {
            Self::Object(_) => return None,
            Self::None => false,
            Self::Text(text) => !text.is_empty(),
            Self::Tuple(items) | Self::List(items) | Self::Dict(items) => !items.is_empty(),
            _ => self.as_float() != Some(0.0),
        })
    }

    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) | (Self::Ellipsis, Self::Ellipsis) => true,
            (Self::Int(left), Self::Int(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left.text == right.text,
            (Self::Path(left), Self::Path(right)) => left == right,
            (Self::Tuple(left), Self::Tuple(right)) | (Self::List(left), Self::List(right)) => {
                left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| left.equals(right))
            }
            _ => self.as_float().is_some() && self.as_float() == other.as_float(),
        }
    }

    /// Its kind, for a message.
    pub fn describe(&self) -> String {
        let kind = match self {
            Self::None => "`None`",
            Self::Ellipsis => "`...`",
            Self::Bool(_) => "a Boolean",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Text(_) => "a string",
            Self::Tuple(_) => "a tuple",
            Self::List(_) => "a list",
            Self::Dict(_) => "a dictionary",
            Self::Slice(_) => "a slice",
            Self::Function(_) => "a function",
            Self::Object(object) => L::describe(object),
            Self::Path(path) => return format!("`{path}`"),
            Self::Method(receiver, name) => return format!("`.{name}` of {}", receiver.describe()),
        };
        kind.into()
    }

    pub(super) fn bulk(&self) -> Bulk {
        match self {
            Self::Tuple(items) | Self::List(items) | Self::Dict(items) | Self::Slice(items) => items.1,
            Self::Function(function) => function.bulk,
            Self::Method(receiver, _) => Bulk::from_iter([receiver.bulk()]),
            Self::Text(text) => Bulk { size: 1 + text.len() / 16, depth: 1 },
            _ => Bulk::from_iter([]),
        }
    }
}
