//! Nodes as type keys with named fields. JSON, structural equality and the tree listing are written on this view,
//! which [`nodes!`] and [`record!`] derive from the one declaration of each node.

use std::rc::Rc;

use terrace_ir::{Diagnostic, Result};

use super::{Axis, Child, Dtype, Expr, Function, Iter, Layout, Loc, Mapper, Module, Range, Stmt, Target, Type};
use crate::bail;

/// Whatever a field or an attribute can hold.
#[derive(Clone, Debug)]
pub enum Any {
    /// Nothing.
    None,
    /// True or false.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A small integer that is part of its node, such as a line number.
    Count(u32),
    /// A float.
    Float(f64),
    /// The type of a number.
    Dtype(Dtype),
    /// A string.
    Text(Rc<str>),
    /// Something that is known by its name, such as a memory scope, with its type key.
    Named(&'static str, Rc<str>),
    /// A list.
    Array(Rc<[Any]>),
    /// Keys and values.
    Map(Rc<[(Any, Any)]>),
    /// An expression.
    Expr(Expr),
    /// A statement.
    Stmt(Stmt),
    /// Any other node, with its type key.
    Record(&'static str, Fields),
}

/// The fields of a node.
#[derive(Clone, Debug)]
pub struct Fields(pub Rc<[(Rc<str>, Any)]>);

impl Fields {
    /// The field with this name. One that is left out is taken as `None`.
    ///
    /// # Errors
    /// If it is not a `T`.
    pub fn get<T: Field>(&self, name: &str) -> Result<T> {
        let any = self.0.iter().find(|(own, _)| **own == *name).map_or(&Any::None, |(_, any)| any);
        T::restore(any).map_err(|error| Diagnostic::error(format_args!("in `{name}`: {}", error.message)))
    }
}

impl<Name: Into<Rc<str>>> FromIterator<(Name, Any)> for Fields {
    fn from_iter<All: IntoIterator<Item = (Name, Any)>>(fields: All) -> Self {
        Self(fields.into_iter().map(|(name, any)| (name.into(), any)).collect())
    }
}

impl Any {
    pub(super) fn record(key: &'static str, fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::Record(key, fields.into_iter().collect())
    }

    /// The type key and the fields, if it is a node.
    pub fn node(&self) -> Option<(&'static str, Fields)> {
        match self {
            Self::Expr(expr) => Some(expr.node()),
            Self::Stmt(stmt) => Some(stmt.node()),
            Self::Record(key, fields) => Some((key, fields.clone())),
            _ => None,
        }
    }

    /// Its type key, or the name of its kind of plain value.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::Count(_) => "int",
            Self::Float(_) => "float",
            Self::Dtype(_) => "DataType",
            Self::Text(_) => "ffi.String",
            Self::Array(_) => "ffi.Array",
            Self::Map(_) => "ffi.Map",
            Self::Named(key, _) | Self::Record(key, _) => key,
            Self::Expr(expr) => expr.node().0,
            Self::Stmt(stmt) => stmt.node().0,
        }
    }

    pub(super) fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        bail!("expected {wanted}, found `{}`", self.kind())
    }
}

/// Builds a node from its type key, such as `prim.Add`, and its fields.
///
/// # Errors
/// If the key is unknown, a field is missing or of the wrong kind, or the node would be ill-typed.
pub fn make_node(key: &str, fields: &Fields) -> Result<Any> {
    fn checked<T: Field>(keys: &[&'static str], key: &str, fields: &Fields) -> Option<Result<Any>> {
        let key = keys.iter().find(|own| **own == key)?;
        Some(T::restore(&Any::Record(key, fields.clone())).map(|node| node.reflect()))
    }
    let made = Expr::make(key, fields)
        .map(|expr| expr.map(Any::Expr))
        .or_else(|| Stmt::make(key, fields).map(|stmt| stmt.map(Any::Stmt)))
        .or_else(|| checked::<Type>(&Type::KEYS, key, fields))
        .or_else(|| checked::<Loc>(&["ir.UnknownLoc", "ir.SourceLoc", "ir.CallSiteLoc"], key, fields))
        .or_else(|| checked::<Attributes>(&["ir.DictAttrs"], key, fields))
        .or_else(|| checked::<Range>(&[Range::KEY], key, fields))
        .or_else(|| checked::<Iter>(&[Iter::KEY], key, fields))
        .or_else(|| checked::<Layout>(&[Layout::KEY], key, fields))
        .or_else(|| checked::<Axis>(&[Axis::KEY], key, fields))
        .or_else(|| checked::<Target>(&[Target::KEY], key, fields))
        .or_else(|| checked::<Function>(&[Function::KEY], key, fields))
        .or_else(|| checked::<Module>(&[Module::KEY], key, fields));
    made.unwrap_or_else(|| bail!("nodes of the type `{key}` are not supported"))
}

/// What a node's field can be.
pub trait Field: Clone {
    /// It as an [`Any`].
    fn reflect(&self) -> Any;

    /// The reverse of [`Field::reflect`].
    ///
    /// # Errors
    /// If it is something else.
    fn restore(any: &Any) -> Result<Self>;

    /// Shows `visit` the outermost expressions and statements in it.
    fn children<'a>(&'a self, _visit: &mut dyn FnMut(Child<'a>)) {}

    /// It with each of those replaced.
    ///
    /// # Errors
    /// If the mapper fails.
    fn map(&self, _mapper: &mut dyn Mapper) -> Result<Self> {
        Ok(self.clone())
    }
}

macro_rules! plain_fields {
    ($($ty:ty, $variant:ident, $wanted:literal, $($pattern:pat => $value:expr),+;)*) => {$(
        impl Field for $ty {
            fn reflect(&self) -> Any {
                Any::$variant(self.to_owned())
            }

            fn restore(any: &Any) -> Result<Self> {
                match any { $($pattern => $value,)+ _ => None }.map_or_else(|| any.unexpected($wanted), Ok)
            }
        }
    )*};
}

plain_fields! {
    i128, Int, "an integer", &Any::Int(value) => Some(value), &Any::Count(value) => Some(value.into());
    u32, Count, "a count", &Any::Count(value) => Some(value), &Any::Int(value) => value.try_into().ok();
    f64, Float, "a float", &Any::Float(value) => Some(value), &Any::Int(value) => Some(value as f64);
    Rc<str>, Text, "a string", Any::Text(text) | Any::Named(_, text) => Some(text.clone());
    Dtype, Dtype, "a supported data type", &Any::Dtype(dtype) => Some(dtype), Any::Text(name) => Dtype::parse(name);
}

impl Field for Any {
    fn reflect(&self) -> Any {
        self.clone()
    }

    fn restore(any: &Any) -> Result<Self> {
        Ok(any.clone())
    }
}

impl<T: Field> Field for Vec<T> {
    fn reflect(&self) -> Any {
        Any::Array(self.iter().map(T::reflect).collect())
    }

    fn restore(any: &Any) -> Result<Self> {
        match any {
            Any::None => Ok(Vec::new()),
            Any::Array(items) => items.iter().map(T::restore).collect(),
            _ => any.unexpected("an array"),
        }
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        self.iter().for_each(|item| item.children(visit));
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        self.iter().map(|item| item.map(mapper)).collect()
    }
}

impl<T: Field> Field for Option<T> {
    fn reflect(&self) -> Any {
        self.as_ref().map_or(Any::None, T::reflect)
    }

    fn restore(any: &Any) -> Result<Self> {
        if matches!(any, Any::None) { Ok(None) } else { T::restore(any).map(Some) }
    }

    fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
        self.iter().for_each(|item| item.children(visit));
    }

    fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
        self.as_ref().map(|item| item.map(mapper)).transpose()
    }
}

/// Values by name, on a function, a module, a call, a loop or a region.
#[derive(Clone, Default, Debug)]
pub struct Attributes(pub Vec<(Rc<str>, Any)>);

impl Attributes {
    /// The value with this name.
    pub fn get(&self, name: &str) -> Option<&Any> {
        self.0.iter().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }

    /// Adds a value, or replaces it.
    pub fn set(&mut self, name: &str, value: Any) {
        self.remove(name);
        self.0.push((name.into(), value));
    }

    /// Takes a value out.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| **own != *name);
    }

    pub(super) fn as_map(&self) -> Any {
        Any::Map(self.0.iter().map(|(name, value)| (name.reflect(), value.clone())).collect())
    }
}

impl Field for Attributes {
    fn reflect(&self) -> Any {
        Any::record("ir.DictAttrs", [("dict", self.as_map())])
    }

    fn restore(any: &Any) -> Result<Self> {
        match any {
            Any::None => Ok(Self::default()),
            Any::Record("ir.DictAttrs", fields) => fields.get("dict"),
            Any::Map(entries) => entries
                .iter()
                .map(|(name, value)| Ok((Field::restore(name)?, value.clone())))
                .collect::<Result<_>>()
                .map(Self),
            _ => any.unexpected("attributes"),
        }
    }
}

/// Declares the kinds of expression or statement: each with its type key and its fields.
macro_rules! nodes {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $key:literal { $($field:ident: $ty:ty),* $(,)? })* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[expect(missing_docs, reason = "fields are described with their variants")]
        pub enum $name { $($(#[$about])* $variant { $($field: $ty),* }),* }

        impl $name {
            fn fields(&self) -> (&'static str, Vec<(&'static str, Any)>) {
                match self { $(Self::$variant { $($field),* } => ($key, vec![$((stringify!($field), $field.reflect())),*])),* }
            }

            fn from_fields(key: &str, fields: &Fields) -> Result<Option<Self>> {
                Ok(match key { $($key => Some(Self::$variant { $($field: fields.get(stringify!($field))?),* }),)* _ => None })
            }

            pub(super) fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
                match self { $(Self::$variant { $($field),* } => { $($field.children(visit);)* })* }
            }

            pub(super) fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
                Ok(match self { $(Self::$variant { $($field),* } => Self::$variant { $($field: Field::map($field, mapper)?),* }),* })
            }
        }
    };
}

/// Declares a node that is a plain struct, with its type key.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident = $key:literal { $($(#[$about:meta])* $field:ident: $ty:ty),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name { $($(#[$about])* pub $field: $ty),* }

        impl $name {
            /// Its type key.
            pub const KEY: &str = $key;
        }

        impl Field for $name {
            fn reflect(&self) -> Any {
                Any::record($key, [$((stringify!($field), self.$field.reflect())),*])
            }

            fn restore(any: &Any) -> Result<Self> {
                let Any::Record($key, fields) = any else { return any.unexpected(concat!("`", $key, "`")) };
                Ok(Self { $($field: fields.get(stringify!($field))?),* })
            }

            fn children<'a>(&'a self, visit: &mut dyn FnMut(Child<'a>)) {
                $(self.$field.children(visit);)*
            }

            fn map(&self, mapper: &mut dyn Mapper) -> Result<Self> {
                Ok(Self { $($field: Field::map(&self.$field, mapper)?),* })
            }
        }
    };
}

pub(super) use {nodes, record};
