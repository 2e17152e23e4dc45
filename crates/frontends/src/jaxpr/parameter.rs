//! An equation's parameters, which JAX prints as Python prints them.

use super::{Dimension, Dtype, JaxprId};

/// The parameters of one equation.
#[derive(Debug, Default)]
pub struct Parameters(pub(super) Vec<Parameter>);

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    /// As it was printed, unless it holds a jaxpr.
    pub text: String,
    pub value: Python,
}

/// What can be made out of a printed Python value.
#[derive(Clone, PartialEq, Debug)]
pub enum Python {
    /// `None`, or a parameter that is left out.
    None,
    /// `True` or `False`.
    Bool(bool),
    /// An integer, or a symbolic size that is more than a name.
    Size(Dimension),
    /// A float.
    Float(f64),
    /// A name, such as `float32` or `Precision.HIGHEST`, or a string in quotes.
    Name(String),
    /// A tuple or a list.
    Tuple(Vec<Python>),
    /// `Name(field=value, …)`.
    Record(Vec<(String, Python)>),
    /// A jaxpr, in place or by its name.
    Jaxpr(JaxprId),
    /// Anything else, such as a function. Only its [text](Parameters::text) can be had.
    Opaque,
}

impl Parameters {
    /// The value of a parameter, or of its field: `dimension_numbers.offset_dims`.
    pub fn value(&self, path: &str) -> &Python {
        let (name, field) = path.split_once('.').map_or((path, None), |(name, field)| (name, Some(field)));
        let value = self.0.iter().find(|own| own.name == name).map(|own| &own.value);
        let found = match (value, field) {
            (Some(Python::Record(fields)), Some(field)) => {
                fields.iter().find(|(own, _)| own == field).map(|(_, value)| value)
            }
            _ => value.filter(|_| field.is_none()),
        };
        found.unwrap_or(&Python::None)
    }

    /// A parameter as it was printed.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|own| own.name == name).map(|own| own.text.as_str())
    }

    /// Every jaxpr among them.
    pub fn jaxprs(&self) -> Vec<JaxprId> {
        fn within(value: &Python) -> Vec<JaxprId> {
            match value {
                Python::Jaxpr(id) => vec![*id],
                Python::Tuple(items) => items.iter().flat_map(within).collect(),
                Python::Record(fields) => fields.iter().flat_map(|(_, value)| within(value)).collect(),
                _ => Vec::new(),
            }
        }
        self.0.iter().flat_map(|own| within(&own.value)).collect()
    }
}

/// A type that a rule can [read](super::RuleContext::get) a parameter as.
pub trait FromPython: Sized {
    /// What a message calls it.
    fn description() -> String;

    /// The value, if it is of this type.
    fn from_python(value: &Python) -> Option<Self>;
}

macro_rules! readers {
    ($($ty:ty, $description:literal: $($pattern:pat => $value:expr),*;)*) => {$(
        impl FromPython for $ty {
            fn description() -> String {
                $description.into()
            }

            fn from_python(value: &Python) -> Option<Self> {
                match value {
                    $($pattern => $value,)*
                    _ => None,
                }
            }
        }
    )*};
}

readers! {
    bool, "True or False": Python::Bool(value) => Some(*value);
    i64, "an integer": Python::Size(size) => size.constant();
    usize, "a count": Python::Size(size) => size.constant()?.try_into().ok();
    f64, "a number": Python::Float(value) => Some(*value), Python::Size(size) => size.constant().map(|value| value as f64);
    String, "a name": Python::Name(name) => Some(name.clone());
    Dimension, "a size": Python::Size(size) => Some(size.clone()), Python::Name(name) => Some(Dimension::variable(name));
    Dtype, "a type": Python::Name(name) => Dtype::named(name);
    JaxprId, "a jaxpr": Python::Jaxpr(id) => Some(*id);
}

impl<T: FromPython> FromPython for Option<T> {
    fn description() -> String {
        format!("None or {}", T::description())
    }

    fn from_python(value: &Python) -> Option<Self> {
        if *value == Python::None { Some(None) } else { T::from_python(value).map(Some) }
    }
}

impl<T: FromPython> FromPython for Vec<T> {
    fn description() -> String {
        format!("a tuple, each item {}", T::description())
    }

    fn from_python(value: &Python) -> Option<Self> {
        if let Python::Tuple(items) = value { items.iter().map(T::from_python).collect() } else { None }
    }
}

impl<T: FromPython, const COUNT: usize> FromPython for [T; COUNT] {
    fn description() -> String {
        format!("a tuple of {COUNT}, each item {}", T::description())
    }

    fn from_python(value: &Python) -> Option<Self> {
        Vec::from_python(value)?.try_into().ok()
    }
}
