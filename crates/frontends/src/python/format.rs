//! Values as text: `str`, `%`, `str.format` and f-strings.

use terrace_ir::{Diagnostic, Result};

use super::{Arguments, Library, Value};
use crate::{MAX_SIZE, bail};

/// A Python literal for a string.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `str(value)`.
pub fn display<L: Library>(value: &Value<L>) -> Result<String> {
    let items = |items: &[Value<L>]| {
        let item =
            |item: &Value<L>| if let Value::Text(text) = item { Ok(format!("'{}'", &**text)) } else { display(item) };
        items.iter().map(item).collect::<Result<Vec<_>>>().map(|items| items.join(", "))
    };
    Ok(match value {
        Value::None => "None".into(),
        Value::Bool(value) => if *value { "True" } else { "False" }.into(),
        Value::Int(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Text(text) => text.text.to_string(),
        Value::Tuple(all) => format!("({}{})", items(all)?, if all.len() == 1 { "," } else { "" }),
        Value::List(all) => format!("[{}]", items(all)?),
        Value::Object(object) if let Some(text) = L::display(object) => text,
        _ => bail!("{} cannot be written into a string", value.describe()),
    })
}

/// A value under a format specification: nothing, `s`, `d`, or `f` or `e` with an optional precision.
pub fn with_specification<L: Library>(value: &Value<L>, specification: &str) -> Result<String> {
    let digits = |kind| match specification.strip_suffix(kind)? {
        "" => Some(6),
        precision => precision.strip_prefix('.')?.parse::<u8>().ok().map(usize::from),
    };
    match (specification, value.as_float(), digits('f'), digits('e')) {
        ("d" | "i", Some(number), ..) => Ok(value.as_int().unwrap_or(number as i128).to_string()),
        ("" | "s", ..) | ("r", Some(_), ..) => display(value),
        (_, Some(number), Some(digits), _) => Ok(format!("{number:.digits$}")),
        (_, Some(number), _, Some(digits)) => Ok(format!("{number:.digits$e}")),
        _ => {
            bail!("the format `{specification}` is not supported on {}: use `s`, `d`, `.Nf` or `.Ne`", value.describe())
        }
    }
}

/// `template % values`.
pub fn percent<L: Library>(template: &str, values: &Value<L>) -> Result<String> {
    let mut positional = if let Value::Tuple(items) = values { items } else { std::slice::from_ref(values) }.iter();
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        let (key, after) = after.strip_prefix('(').and_then(|after| after.split_once(')')).unwrap_or(("", after));
        let end = after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%').map_or(0, |end| end + 1);
        let value = match values {
            _ if &after[..end] == "%" => Some(&Value::Ellipsis),
            Value::Dict(items) => items.pairs().find(|(own, _)| own.equals(&Value::text(key))).map(|(_, value)| value),
            _ => positional.next(),
        };
        let field = match value.ok_or_else(missing)? {
            Value::Ellipsis => "%".into(),
            value => with_specification(value, &after[..end])?,
        };
        append(&mut text, &[before, &field])?;
        rest = &after[end..];
    }
    Ok(text + rest)
}

/// `template.format(arguments)`.
pub fn braces<L: Library>(template: &str, arguments: &Arguments<L>) -> Result<String> {
    let (mut text, mut rest, mut next) = (String::new(), template, 0..);
    while let Some(start) = rest.find(['{', '}']) {
        let (before, brace, after) = (&rest[..start], &rest[start..=start], &rest[start + 1..]);
        if let Some(after) = after.strip_prefix(brace) {
            append(&mut text, &[before, brace])?;
            rest = after;
            continue;
        }
        let Some((field, after)) = after.split_once('}').filter(|_| brace == "{") else {
            bail!("a `{brace}` in this format is not matched")
        };
        let (key, specification) = field.split_once(':').unwrap_or((field, ""));
        let value = match if key.is_empty() { next.next() } else { key.parse().ok() } {
            Some(position) => arguments.positional.get(position),
            None => arguments.keywords.iter().find(|(name, _)| **name == *key).map(|(_, value)| value),
        };
        append(&mut text, &[before, &with_specification(value.ok_or_else(missing)?, specification)?])?;
        rest = after;
    }
    Ok(text + rest)
}

pub fn append(text: &mut String, parts: &[&str]) -> Result {
    text.extend(parts.iter().copied());
    if text.len() > 16 * MAX_SIZE {
        bail!("this string is longer than the limit of {} bytes", 16 * MAX_SIZE);
    }
    Ok(())
}

fn missing() -> terrace_ir::Error {
    Diagnostic::error("a field of this format has no value")
}
