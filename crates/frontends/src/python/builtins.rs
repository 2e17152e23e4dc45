//! The built-in functions, `math`, and the methods of strings and dictionaries.

use std::cmp::Ordering;

use ruff_python_ast::Operator as Binary;
use terrace_ir::{Diagnostic, Result};

use super::operators::order;
use super::{Arguments, Evaluator, Items, Library, Operator, Text, Value, format};
use crate::bail;

const NAMES: &str = "abs all any bool complex dict divmod enumerate float frozenset int len list max min pow print range \
                     reversed round set sorted str sum tuple zip";

pub fn is_builtin(name: &str) -> bool {
    NAMES.split(' ').any(|own| own == name)
}

pub fn constant(path: &str) -> Option<f64> {
    match path.strip_prefix("math.").or(path.strip_prefix("numpy."))? {
        "pi" => Some(std::f64::consts::PI),
        "e" => Some(std::f64::consts::E),
        "inf" => Some(f64::INFINITY),
        "nan" => Some(f64::NAN),
        _ => None,
    }
}

impl<'a, L: Library> Evaluator<'a, L> {
    /// Calls a built-in function, unless the call is the library's business.
    pub(super) fn builtin(&mut self, name: &str, arguments: &mut Arguments<'a, L>) -> Result<Option<Value<'a, L>>> {
        if arguments.positional.iter().any(|argument| matches!(argument, Value::Object(_))) {
            return Ok(None);
        }
        let mut items = |name| arguments.take(name).map_or(Ok(Vec::new()), |value| value.iterate());
        let value = match name {
            "len" => Value::Int(items("obj")?.len() as i128),
            "tuple" => Value::tuple(items("iterable")?)?,
            "list" | "set" | "frozenset" => Value::list(items("iterable")?)?,
            "all" | "any" => {
                let truths = items("iterable")?.iter().map(Value::to).collect::<Result<Vec<bool>>>()?;
                Value::Bool(if name == "all" { !truths.contains(&false) } else { truths.contains(&true) })
            }
            "sorted" => sorted(items("iterable")?)?,
            "reversed" => Value::list(items("sequence")?.into_iter().rev())?,
            "enumerate" => {
                let (items, start) = (items("iterable")?, arguments.optional::<i64>("start")?.unwrap_or(0));
                let pairs = (start.into()..).zip(items).map(|(index, item)| Value::tuple([Value::Int(index), item]));
                Value::list(pairs.collect::<Result<Vec<_>>>()?)?
            }
            "sum" | "math.prod" => {
                let (operator, start) = if name == "sum" { (Binary::Add, 0) } else { (Binary::Mult, 1) };
                let mut items = items("iterable")?.into_iter();
                items.try_fold(Value::Int(start), |total, item| {
                    self.operate(Operator::Binary(operator), &[total, item])
                })?
            }
            "zip" => {
                let columns = arguments.rest::<Value<L>>()?.iter().map(Value::iterate).collect::<Result<Vec<_>>>()?;
                let rows = 0..columns.iter().map(Vec::len).min().unwrap_or(0);
                let rows = rows.map(|row| Value::tuple(columns.iter().map(|column| column[row].clone())));
                Value::list(rows.collect::<Result<Vec<_>>>()?)?
            }
            "dict" => dictionary(arguments)?,
            "range" => self.range(&arguments.rest::<i64>()?)?,
            "min" => extreme(&arguments.rest::<Value<L>>()?, Ordering::Less)?,
            "max" => extreme(&arguments.rest::<Value<L>>()?, Ordering::Greater)?,
            "str" => Value::text(&format::display(&arguments.required("object")?)?),
            "bool" => Value::Bool(arguments.required("x")?),
            "pow" | "divmod" => {
                let operands = [arguments.required("x")?, arguments.required("y")?];
                let mut apply = |operator| self.operate(Operator::Binary(operator), &operands);
                if name == "pow" {
                    apply(Binary::Pow)?
                } else {
                    Value::tuple([apply(Binary::FloorDiv)?, apply(Binary::Mod)?])?
                }
            }
            "abs" | "int" | "float" | "round" | "math.floor" | "math.ceil" => number(name, &arguments.required("x")?)?,
            _ if let Some(function) = real_function(name) => {
                let x: Value<L> = arguments.required("x")?;
                Value::Float(function(x.as_float().map_or_else(|| x.unexpected("a number"), Ok)?))
            }
            _ => return Ok(None),
        };
        self.spend(value.bulk().size).map(|()| Some(value))
    }

    fn range(&mut self, bounds: &[i64]) -> Result<Value<'a, L>> {
        let [start, stop, step] = match bounds[..] {
            [stop] => [0, stop, 1],
            [start, stop] => [start, stop, 1],
            [start, stop, step] if step != 0 => [start, stop, step],
            _ => bail!("`range` takes a stop, or a start, a stop and a step that is not zero"),
        }
        .map(i128::from);
        let count = ((stop - start + step - step.signum()) / step).max(0);
        self.spend(count.try_into().unwrap_or(usize::MAX))?;
        Value::list((0..count).map(|index| Value::Int(start + index * step)))
    }

    /// Calls a method of a string or a dictionary.
    pub(super) fn method(
        &mut self,
        receiver: &Value<'a, L>,
        name: &str,
        arguments: &mut Arguments<'a, L>,
    ) -> Result<Value<'a, L>> {
        let value = match (receiver, name) {
            (Value::Text(template), "format") => {
                let text = format::braces(template, arguments)?;
                arguments.clear();
                Value::Text(template.derive(text))
            }
            (Value::Text(separator), "join") => {
                let parts = arguments.required::<Value<L>>("iterable")?.iterate()?;
                let parts = parts.iter().map(Value::to::<Text>).collect::<Result<Vec<_>>>()?;
                Value::text(&join(parts.iter().map(|part| &**part), separator)?)
            }
            (Value::Text(text), "replace") => {
                let (old, new): (Text, Text) = (arguments.required("old")?, arguments.required("new")?);
                Value::Text(text.derive(join(text.split(&*old), &new)?))
            }
            (Value::Text(text), "split") => match arguments.optional::<Text>("sep")? {
                Some(separator) => Value::list(text.split(&*separator).map(Value::text))?,
                None => Value::list(text.split_whitespace().map(Value::text))?,
            },
            (Value::Text(text), "strip") => Value::Text(text.derive(text.trim())),
            (Value::Dict(_), "keys") => Value::list(receiver.iterate()?)?,
            (Value::Dict(items), "values") => Value::list(items.pairs().map(|(_, value)| value.clone()))?,
            (Value::Dict(items), "items") => Value::list(
                items.chunks(2).map(|pair| Value::tuple(pair.iter().cloned())).collect::<Result<Vec<_>>>()?,
            )?,
            _ => bail!("the method `{name}` of {} is not supported", receiver.describe()),
        };
        self.spend(value.bulk().size).map(|()| value)
    }
}

fn join<'t>(parts: impl Iterator<Item = &'t str>, separator: &str) -> Result<String> {
    let mut text = String::new();
    for (index, part) in parts.enumerate() {
        format::append(&mut text, &[if index == 0 { "" } else { separator }, part])?;
    }
    Ok(text)
}

fn dictionary<'a, L: Library>(arguments: &mut Arguments<'a, L>) -> Result<Value<'a, L>> {
    let mut items = Vec::new();
    match arguments.positional.pop_front() {
        Some(Value::Dict(given)) => items.extend_from_slice(&given),
        given => {
            for pair in given.map_or(Ok(Vec::new()), |pairs| pairs.iterate())? {
                items.extend_from_slice(
                    pair.as_sequence().filter(|pair| pair.len() == 2).map_or_else(|| pair.unexpected("a pair"), Ok)?,
                );
            }
        }
    }
    items.extend(arguments.keywords.drain(..).flat_map(|(name, value)| [Value::text(&name), value]));
    Items::new(items).map(Value::Dict)
}

fn extreme<'a, L: Library>(arguments: &[Value<'a, L>], wanted: Ordering) -> Result<Value<'a, L>> {
    let items = if let [only] = arguments { only.iterate()? } else { arguments.to_vec() };
    let first = items.first().ok_or_else(|| Diagnostic::error("an empty sequence has no least or greatest item"))?;
    let better = |best, item| match order(item, best) {
        Some(order) => Ok(if order == wanted { item } else { best }),
        None => item.unexpected("a number"),
    };
    items.iter().try_fold(first, better).cloned()
}

fn number<'a, L: Library>(name: &str, value: &Value<'a, L>) -> Result<Value<'a, L>> {
    let parsed = if let Value::Text(text) = value { text.trim().parse().ok() } else { value.as_float() };
    let Some(float) = parsed else { return value.unexpected("a number") };
    Ok(match (name, value.as_int()) {
        ("abs", Some(value)) => Value::Int(value.saturating_abs()),
        ("abs", _) => Value::Float(float.abs()),
        ("float", _) => Value::Float(float),
        (_, Some(value)) => Value::Int(value),
        _ if !float.is_finite() => bail!("{float} is not near any integer"),
        ("round", _) => Value::Int(float.round_ties_even() as i128),
        ("math.floor", _) => Value::Int(float.floor() as i128),
        ("math.ceil", _) => Value::Int(float.ceil() as i128),
        _ => Value::Int(float as i128),
    })
}

fn real_function(path: &str) -> Option<fn(f64) -> f64> {
    Some(match path.strip_prefix("math.")? {
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "log" => f64::ln,
        "log2" => f64::log2,
        "log10" => f64::log10,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "atan" => f64::atan,
        "tanh" => f64::tanh,
        _ => return None,
    })
}

fn sorted<L: Library>(mut items: Vec<Value<L>>) -> Result<Value<L>> {
    if !items.iter().all(|item| order(item, &items[0]).is_some()) {
        bail!("only numbers, or only strings, can be sorted");
    }
    items.sort_by(|left, right| order(left, right).unwrap_or(Ordering::Equal));
    Value::list(items)
}
