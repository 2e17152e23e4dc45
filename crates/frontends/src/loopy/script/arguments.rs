//! Reads the arguments of Loopy's functions, most of which can be written in several ways.

use terrace_ir::{Result, Severity};

use super::{Evaluator, Loopy, Object, Value};
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Space, Tag};
use crate::loopy::syntax::{Match, Snippet, comma_separated, dtype_named, is_name, parse_expression};
use crate::python::{Arguments, FromValue, Text};
use crate::tirx::tree::{Dtype, Loc};

/// A call that is being made.
pub struct Call<'c, 'a> {
    pub evaluator: &'c mut Evaluator<'a>,
    pub arguments: &'c mut Arguments<'a, Loopy>,
    pub loc: Loc,
}

impl<'a> Call<'_, 'a> {
    /// Gives the positional arguments that are left their names, so that they can be read in any order.
    pub fn name_the_rest(&mut self, names: &str) {
        let Arguments { positional, keywords } = self.arguments;
        keywords.extend(names.split_whitespace().map_while(|name| Some((name.into(), positional.pop_front()?))));
    }

    /// The next argument, unless it is left out, is `None` or is `lp.auto`.
    pub fn optional<T: FromValue<'a, Loopy>>(&mut self, name: &str) -> Result<Option<T>> {
        let given = self.arguments.optional::<Value>(name)?.filter(|value| !is_auto(value));
        given.map(|value| Arguments::of([value]).required(name)).transpose()
    }

    pub fn required<T: FromValue<'a, Loopy>>(&mut self, name: &str) -> Result<T> {
        self.arguments.required(name)
    }

    /// The next argument, or else what stands for none.
    pub fn or_default<T: FromValue<'a, Loopy> + Default>(&mut self, name: &str) -> Result<T> {
        self.optional(name).map(Option::unwrap_or_default)
    }

    pub fn names(&mut self, name: &str) -> Result<Vec<Name>> {
        self.required(name).map(|Names(names)| names)
    }

    pub fn expression(&mut self, name: &str) -> Result<Option<Expr>> {
        self.optional::<Value>(name)?.map(|value| expression(&value, &self.loc)).transpose()
    }

    pub fn warn(&mut self, message: impl std::fmt::Display) {
        self.evaluator.remark(Severity::Warning, self.evaluator.call_range, message);
    }

    pub fn snippet(&self, text: Text) -> Snippet {
        Snippet { text, call: self.loc.clone() }
    }

    /// Names and a value for each, from a dictionary, from pairs, or from a string such as `i:g.0, j:l.0`.
    pub fn assignments(&mut self, name: &str) -> Result<Vec<(Name, Value<'a>)>> {
        let pairs: Vec<_> = match self.required::<Value>(name)? {
            Value::Dict(items) => {
                items.pairs().map(|(key, value)| Ok((key.clone(), value.clone()))).collect::<Result<_>>()?
            }
            Value::Text(text) => {
                let pair =
                    |item: &str| item.split_once(':').map(|(key, value)| (Value::text(key), Value::text(value.trim())));
                let pairs = comma_separated(&text).into_iter().map(pair).collect::<Option<_>>();
                pairs.map_or_else(|| crate::bail!("expected pairs such as `i:g.0, j:l.0`, found `{}`", &*text), Ok)?
            }
            other => {
                let pair = |item: Value<'a>| {
                    if let Some([key, value]) = item.as_sequence() {
                        Ok((key.clone(), value.clone()))
                    } else {
                        item.unexpected("a pair")
                    }
                };
                other.iterate()?.into_iter().map(pair).collect::<Result<_>>()?
            }
        };
        let spread = |(key, value): (Value<'a>, Value<'a>)| {
            Ok(Vec::from_iter(key.to::<Words>()?.0.into_iter().map(|name| (name.into(), value.clone()))))
        };
        Ok(pairs.into_iter().map(spread).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The same, or none if the argument is left out.
    pub fn optional_assignments(&mut self, name: &str) -> Result<Vec<(Name, Value<'a>)>> {
        let Some(value) = self.optional::<Value>(name)? else { return Ok(Vec::new()) };
        self.arguments.positional.push_front(value);
        self.assignments(name)
    }
}

pub fn is_auto(value: &Value) -> bool {
    matches!(value, Value::Path(path) if path.ends_with(".auto"))
}

/// A number, the text of an expression, one that was built, or a sequence of those.
pub fn expression(value: &Value, call: &Loc) -> Result<Expr> {
    match value {
        Value::Text(text) => parse_expression(&Snippet { text: text.clone(), call: call.clone() }),
        Value::Object(Object::Expr(expr)) => Ok(expr.clone()),
        Value::Bool(value) => Ok(Expr::new(Head::Bool(*value), [])),
        Value::Int(_) => value.to().map(Expr::int),
        Value::Float(value) => Ok(Expr::new(Head::Float(*value, None), [])),
        Value::Tuple(items) | Value::List(items) => {
            Expr::several(items.iter().map(|item| expression(item, call)).collect::<Result<_>>()?).checked()
        }
        _ => value.unexpected("an expression"),
    }
}

/// The items of a sequence of strings, or of one with commas.
#[derive(Default)]
pub struct Words(pub Vec<String>);

/// Words that are all names.
#[derive(Default)]
pub struct Names(pub Vec<Name>);

impl<'a> FromValue<'a, Loopy> for Words {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        let texts = value.to::<Vec<Text>>()?;
        Ok(Self(texts.iter().flat_map(|text| comma_separated(text)).map(String::from).collect()))
    }
}

impl<'a> FromValue<'a, Loopy> for Names {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        value.to::<Words>()?.0.iter().map(|word| Value::text(word).to()).collect::<Result<_>>().map(Self)
    }
}

impl<'a> FromValue<'a, Loopy> for Name {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        let text = value.to::<Text>()?;
        if is_name(text.trim()) { Ok(text.trim().into()) } else { crate::bail!("`{}` is not a name", &*text) }
    }
}

impl<'a> FromValue<'a, Loopy> for Dtype {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        let found = match value {
            Value::Path(path) => dtype_named(path),
            Value::Text(name) => dtype_named(name),
            Value::Object(Object::Host(dtype)) => *dtype,
            _ => None,
        };
        found.map_or_else(|| value.unexpected("a type such as `np.float32`"), Ok)
    }
}

impl<'a> FromValue<'a, Loopy> for Option<Tag> {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        if let Value::None = value { Ok(None) } else { Tag::parse(value.to::<Text>()?.trim()) }
    }
}

impl<'a> FromValue<'a, Loopy> for Space {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        let name = if let Value::Path(path) = value {
            path.rsplit('.').next().unwrap_or_default().into()
        } else {
            value.to::<Name>()?
        };
        let found = [Self::Private, Self::Local, Self::Global]
            .into_iter()
            .find(|space| space.to_string().eq_ignore_ascii_case(&name));
        found.map_or_else(|| crate::bail!("`{name}` is not an address space: they are private, local and global"), Ok)
    }
}

impl<'a> FromValue<'a, Loopy> for Match {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        Self::parse(&value.to::<Text>()?)
    }
}

/// How many of a loop's first and last iterations get code of their own.
#[derive(Default)]
pub struct Slabs(pub [i64; 2]);

impl<'a> FromValue<'a, Loopy> for Slabs {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        match value.to::<Vec<i64>>()?[..] {
            [first, last] if first.min(last) >= 0 => Ok(Self([first, last])),
            _ => crate::bail!("slabs are a pair of counts"),
        }
    }
}

/// The step whose program a value is.
pub struct Step(pub usize);

impl<'a> FromValue<'a, Loopy> for Step {
    fn from_value(value: &Value<'a>) -> Result<Self> {
        if let Value::Object(Object::Program(step)) = value { Ok(Self(*step)) } else { value.unexpected("a kernel") }
    }
}
