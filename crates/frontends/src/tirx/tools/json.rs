//! TIRx's JSON: a list of nodes, each of which refers to earlier ones by their position.

use serde_json::{Map, Value};
use terrace_ir::parse::Source;
use terrace_ir::{Diagnostic, HashMap, Position, Result};

use crate::python::quote;
use crate::tirx::Registry;
use crate::tirx::tree::{Any, Expr, Field, Fields, Target, Var, make_node};
use crate::{Bulk, bail};

/// The release of TIRx whose nodes these are. Their fields change from one to the next.
pub const JSON_VERSION: &str = "0.1.0a4";

/// The fields whose numbers stand for themselves.
const NUMBERS: [&str; 7] = ["kind", "index", "data_alignment", "start_line", "start_column", "end_line", "end_column"];
const NAMED: [&str; 5] = ["runtime.MemoryScope", "tirx.Axis", "ir.SourceName", "ir.EnvFunc", Target::KIND];
/// How JSON would have to write the floats that it has no numbers for.
const SPECIAL: [(&str, f64); 3] = [("-Infinity", f64::NEG_INFINITY), ("Infinity", f64::INFINITY), ("NaN", f64::NAN)];

/// A tree as TIRx's `save_json` writes it.
pub fn save_json(root: &Any) -> String {
    let mut writer = Writer::default();
    let (root, nodes) = (writer.write(root), writer.nodes.join(",\n"));
    format!("{{\"root_index\":{root},\"nodes\":[\n{nodes}\n],\"metadata\":{{\"tvm_version\":\"{JSON_VERSION}\"}}}}\n")
}

#[derive(Default)]
struct Writer {
    nodes: Vec<String>,
    /// Nodes that read the same are written once, unless they are variables.
    positions: HashMap<String, usize>,
    variables: HashMap<Var, usize>,
}

impl Writer {
    fn write(&mut self, any: &Any) -> usize {
        let variable = Var::restore(any).ok();
        if let Some(&position) = variable.as_ref().and_then(|var| self.variables.get(var)) {
            return position;
        }
        let mut list = |items: &mut dyn Iterator<Item = &Any>| {
            format!("{:?}", items.map(|item| self.write(item)).collect::<Vec<_>>())
        };
        let (key, data) = match any {
            Any::Int(value) if i64::try_from(*value).is_err() => ("ffi.BigInt", format!("\"{value}\"")),
            Any::Int(value) => ("int", value.to_string()),
            Any::Text(text) | Any::Named(_, text) => (any.kind(), quote(text)),
            Any::Array(items) => (any.kind(), list(&mut items.iter())),
            Any::Map(entries) => (any.kind(), list(&mut entries.iter().flat_map(|(key, value)| [key, value]))),
            Any::Expr(expr) if let Some(operator) = expr.as_operator() => ("ir.Op", quote(operator.name)),
            _ => match any.node().filter(|(_, fields)| !fields.0.is_empty()) {
                Some((key, fields)) => (key, self.object(&fields)),
                None => (any.kind(), inline(any).unwrap_or("null".into())),
            },
        };
        let (node, next) = (format!("{{\"type\":\"{key}\",\"data\":{data}}}"), self.nodes.len());
        let position = match variable {
            Some(var) => *self.variables.entry(var).or_insert(next),
            None => *self.positions.entry(node.clone()).or_insert(next),
        };
        self.nodes.extend((position == next).then_some(node));
        position
    }

    fn object(&mut self, fields: &Fields) -> String {
        let field = |(name, any): &(_, Any)| {
            format!("\"{name}\":{}", inline(any).unwrap_or_else(|| self.write(any).to_string()))
        };
        format!("{{{}}}", fields.0.iter().map(field).collect::<Vec<_>>().join(","))
    }
}

/// The text of a value that a node holds in place.
fn inline(any: &Any) -> Option<String> {
    Some(match *any {
        Any::Bool(value) => value.to_string(),
        Any::Count(value) => value.to_string(),
        Any::Float(value) if value.is_finite() => format!("{value:?}"),
        Any::Float(value) => SPECIAL.iter().find(|(_, own)| *own == value || own.is_nan())?.0.into(),
        Any::Dtype(dtype) => quote(dtype.to_string().trim_start_matches("void")),
        _ => return None,
    })
}

/// Reads what TIRx's `save_json` wrote.
///
/// # Errors
/// If it is not such JSON, is from another release, or holds a node that is unknown or ill-typed.
pub fn load_json(source: Source, operators: &Registry) -> Result<Any> {
    let at = |line: usize, column: usize| {
        Some(Position {
            file: source.name.into(),
            line: source.first_line + line.max(1) as u32 - 1,
            column: column.max(1) as u32,
        })
    };
    let graph: Value =
        serde_json::from_str(&quote_specials(source.text.trim_start_matches('\u{feff}'))).map_err(|error| {
            Diagnostic::error(format_args!("this is not JSON: {error}")).at(at(error.line(), error.column()))
        })?;
    read_graph(&graph, operators).map_err(|error| crate::locate(error, || at(1, 1)))
}

/// The text with each bare `NaN` and `Infinity` made a string.
fn quote_specials(text: &str) -> String {
    let (mut quoted, mut rest, mut is_in_string) = (String::with_capacity(text.len()), text, false);
    while let Some(letter) = rest.chars().next() {
        let special = SPECIAL.iter().find(|(word, _)| !is_in_string && rest.starts_with(word));
        let length = match special {
            Some((word, _)) => word.len(),
            None if letter == '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            None => letter.len_utf8(),
        };
        let mark = if special.is_some() { "\"" } else { "" };
        quoted.extend([mark, &rest[..length], mark]);
        is_in_string ^= letter == '"';
        rest = &rest[length..];
    }
    quoted
}

fn read_graph(graph: &Value, operators: &Registry) -> Result<Any> {
    let Some(nodes) = graph["nodes"].as_array() else {
        bail!("this JSON has no `nodes`, so TIRx's `save_json` did not write it")
    };
    match graph["metadata"]["tvm_version"].as_str() {
        Some(JSON_VERSION) => {}
        version => bail!(
            "this JSON is from version {} of TVM, and only that of TIRx {JSON_VERSION} is read: paste what `script()` prints instead",
            version.unwrap_or("unknown")
        ),
    }
    let mut reader = Reader { nodes: Vec::new(), bulk: Bulk::from_iter([]), operators };
    for (position, node) in nodes.iter().enumerate() {
        let key = node["type"].as_str().unwrap_or_default();
        reader
            .read(key, &node["data"])
            .map_err(|error| Diagnostic::error(format_args!("in node {position}, a `{key}`: {}", error.message)))?;
    }
    reader.earlier(&graph["root_index"])
}

struct Reader<'r> {
    nodes: Vec<(Any, Bulk)>,
    /// That of the node that is being read.
    bulk: Bulk,
    operators: &'r Registry,
}

impl Reader<'_> {
    fn earlier(&mut self, position: &Value) -> Result<Any> {
        let Some((any, bulk)) = position.as_u64().and_then(|position| self.nodes.get(usize::try_from(position).ok()?))
        else {
            bail!("`{position}` is not the position of an earlier node")
        };
        // An array is not a level of the tree.
        let is_list = matches!(any, Any::Array(items) if !items.iter().any(|item| matches!(item, Any::Array(_))));
        self.bulk = self.bulk.with(Bulk { depth: bulk.depth - usize::from(is_list), ..*bulk });
        Ok(any.clone())
    }

    fn read(&mut self, key: &str, data: &Value) -> Result {
        self.bulk = Bulk::from_iter([]);
        let any = match (key, data) {
            ("None", _) => Any::None,
            ("bool", &Value::Bool(value)) => Any::Bool(value),
            ("int", _) if let Some(value) = data.as_i64() => Any::Int(value.into()),
            ("ffi.BigInt", Value::String(digits)) if let Ok(value) = digits.parse() => Any::Int(value),
            ("float", _) => float(data)?,
            ("ffi.String", Value::String(text)) => Any::Text(text.as_str().into()),
            ("DataType", Value::String(name)) => Any::Dtype(Field::restore(&Any::Text(name.as_str().into()))?),
            ("ir.Op", Value::String(name)) => self.operators.get(name)?.expr().reflect(),
            (_, Value::String(name)) if let Some(key) = NAMED.into_iter().find(|own| *own == key) => {
                Any::Named(key, name.as_str().into())
            }
            ("ffi.Array", Value::Array(items)) => {
                Any::Array(items.iter().map(|item| self.earlier(item)).collect::<Result<_>>()?)
            }
            ("ffi.Map", Value::Array(items)) if items.len() % 2 == 0 => Any::Map(
                items
                    .chunks(2)
                    .map(|pair| Ok((self.earlier(&pair[0])?, self.earlier(&pair[1])?)))
                    .collect::<Result<_>>()?,
            ),
            (_, Value::Object(fields)) => self.node(key, fields)?,
            (_, Value::Null) => self.node(key, &Map::new())?,
            _ => bail!("this kind of node is not supported"),
        };
        // Types and places are shared by many nodes, and are not what a walk spends its time on.
        let is_leaf = key.ends_with("Loc") && self.bulk.depth < 4
            || key == "ir.PrimType"
            || Expr::restore(&any).is_ok_and(|expr| expr.as_int().is_some());
        let bulk = self.bulk.check()?;
        self.nodes.push((any, if is_leaf { Bulk { size: 0, depth: 1 } } else { bulk }));
        Ok(())
    }

    fn node(&mut self, key: &str, fields: &Map<String, Value>) -> Result<Any> {
        let mut field = |name: &str, value: &Value| match value {
            _ if key == "ir.FloatImm" && name == "value" => float(value),
            Value::String(text) => Ok(Any::Text(text.as_str().into())),
            &Value::Bool(value) => Ok(Any::Bool(value)),
            _ if NUMBERS.contains(&name) && key != Target::KEY => {
                Ok(value.as_i64().map_or(Any::None, |value| Any::Int(value.into())))
            }
            _ => self.earlier(value),
        };
        let fields =
            fields.iter().map(|(name, value)| Ok((name.as_str(), field(name, value)?))).collect::<Result<Fields>>()?;
        self.bulk.check().and_then(|_| make_node(key, &fields))
    }
}

fn float(value: &Value) -> Result<Any> {
    let special = || SPECIAL.iter().find(|(word, _)| value == word).map(|(_, value)| *value);
    value.as_f64().or_else(special).map_or_else(|| bail!("`{value}` is not a float"), |value| Ok(Any::Float(value)))
}
