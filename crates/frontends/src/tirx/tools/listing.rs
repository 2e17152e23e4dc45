//! A tree drawn as text, one field to a line.
//!
//! ```text
//! TensorStore(dest=B, indices=[i])
//! └── value: Add
//!     ├── a: TensorLoad(source=A, indices=[i])
//!     └── b: FloatImm(value=1.0)
//! ```

use super::print_expr;
use crate::Traced;
use crate::tirx::tree::{Any, Dtype, Field, Fields, Loc, TensorType, Type, Var};

/// Which fields [`format_tree`] shows, and how. A selector is a field's name, as in `indices`, or that of a class too, as in
/// `For.step` or `Expr.ty`. The selector with the narrowest class wins; then `expand` wins over `fold`, that over `hide`,
/// and that over the defaults.
#[derive(Clone, Default, Debug)]
pub struct TreeOptions {
    /// Fields to write on their node's line.
    pub fold: Vec<String>,
    /// Fields to give lines of their own.
    pub expand: Vec<String>,
    /// Fields to leave out.
    pub hide: Vec<String>,
    /// How many levels to show.
    pub max_depth: Option<usize>,
    /// Whether to show fields that have their usual value.
    pub show_defaults: bool,
}

impl TreeOptions {
    /// The fields that are folded unless something else is asked.
    pub const DEFAULT_FOLD: [&str; 11] = [
        "Var.ty",
        "source",
        "dest",
        "indices",
        "op",
        "For.begin",
        "For.end",
        "For.step",
        "ty_args",
        "IterVar.dom",
        "TensorRegion.region",
    ];
    /// The fields that are hidden unless something else is asked.
    pub const DEFAULT_HIDE: [&str; 5] =
        ["loc", "Function.attrs", "Function.ret_type", "Expr.ty", "IRModule.global_var_map_"];
    /// Writes a folded number as a script does.
    pub const DEFAULT_FOLD_FORMATTER: fn(&Any) -> Option<String> = |any| match any {
        Any::Expr(expr) if expr.as_int().is_some() || expr.as_float().is_some() => Some(print_expr(expr)),
        _ => None,
    };

    /// What to do with a field, if a selector says, and whether that selector was asked for.
    fn action(&self, classes: [&str; 3], field: &str) -> Option<(Action, bool)> {
        classes.into_iter().find_map(|class| {
            let selects = |selector: &str| selector.rsplit_once('.').unwrap_or(("", selector)) == (class, field);
            let asked = [(&self.expand, Action::Expand), (&self.fold, Action::Fold), (&self.hide, Action::Hide)];
            let usual = [(&Self::DEFAULT_FOLD[..], Action::Fold), (&Self::DEFAULT_HIDE, Action::Hide)];
            let asked =
                asked.into_iter().find(|(all, _)| all.iter().any(|own| selects(own))).map(|(_, action)| (action, true));
            asked.or(usual
                .into_iter()
                .find(|(all, _)| all.iter().any(|own| selects(own)))
                .map(|(_, action)| (action, false)))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Fold,
    Expand,
    Hide,
}

/// The fields in which variables are defined, and so are shown with their types.
const DEFINITIONS: [&str; 5] = ["var", "vars", "params", "body_params", "result_vars"];

/// Draws a tree.
pub fn format_tree(root: &Any, options: &TreeOptions) -> Traced {
    format_tree_with(root, options, &TreeOptions::DEFAULT_FOLD_FORMATTER)
}

/// Draws a tree. A folded value is written as `formatter` says, or with its class and its fields if that gives nothing.
pub fn format_tree_with(root: &Any, options: &TreeOptions, formatter: &dyn Fn(&Any) -> Option<String>) -> Traced {
    let mut drawing = Drawing { options, formatter, text: Traced::default() };
    drawing.branch(&Edge { label: String::new(), value: root.clone(), opens_variable: true }, ["", ""], 0, None);
    drawing.text
}

/// A value in a few words.
pub(super) fn summary(any: &Any) -> String {
    let options = TreeOptions { max_depth: Some(2), ..TreeOptions::default() };
    Drawing { options: &options, formatter: &|_| None, text: Traced::default() }.folded(any, 0)
}

struct Drawing<'o> {
    options: &'o TreeOptions,
    formatter: &'o dyn Fn(&Any) -> Option<String>,
    text: Traced,
}

struct Edge {
    label: String,
    value: Any,
    opens_variable: bool,
}

impl Drawing<'_> {
    /// `stems` go before its own line and before those of its children.
    fn branch(&mut self, edge: &Edge, stems: [&str; 2], depth: usize, line: Option<u32>) {
        let (var, mut edges) = (Var::restore(&edge.value).ok(), Vec::new());
        let node = edge.value.node().filter(|_| var.is_none() || edge.opens_variable);
        let loc = node.as_ref().and_then(|(_, fields)| fields.get::<Loc>("loc").ok());
        let line = loc.as_ref().and_then(Loc::range).map(|(_, [line, ..])| *line).or(line);
        let header = match node {
            _ if self.options.max_depth.is_some_and(|most| depth > most) => "...".into(),
            Some((key, fields)) => {
                let name = var.map_or(String::new(), |var| format!("{} = ", var.name()));
                name + &self.header(&edge.value, key, &fields, depth, Some(&mut edges))
            }
            None if spread(&edge.value, "", edge.opens_variable, &mut edges) => edge.value.kind().replace("ffi.", ""),
            None => self.folded(&edge.value, depth),
        };
        self.text.push(&[stems[0], &edge.label, if edge.label.is_empty() { "" } else { ": " }, &header].concat(), line);
        for (index, edge) in edges.iter().enumerate() {
            let [first, rest] =
                if index + 1 == edges.len() { ["└── ", "    "] } else { ["├── ", "│   "] }
                    .map(|stem| [stems[1], stem].concat());
            self.branch(edge, [&first, &rest], depth + 1, line);
        }
    }

    /// A node's class and its folded fields. The others become `edges`, or are folded too if there is no place for those.
    fn header(
        &self,
        node: &Any,
        key: &str,
        fields: &Fields,
        depth: usize,
        mut edges: Option<&mut Vec<Edge>>,
    ) -> String {
        let class = key.rsplit('.').next().unwrap_or(key);
        let base = match node {
            Any::Stmt(_) => "Stmt",
            _ if class.ends_with("Type") => "Type",
            _ if matches!(node, Any::Expr(_)) || class == "Function" => "Expr",
            _ => class,
        };
        let mut folded = Vec::new();
        for (name, value) in fields.0.iter() {
            let (action, is_asked) = self.options.action([class, base, ""], name).unwrap_or((Action::Expand, false));
            let is_usual =
                !self.options.show_defaults && is_default(name, value) || key == "ir.Var" && &**name == "name";
            let is_plain = value.node().is_none() && !matches!(value, Any::Array(_) | Any::Map(_));
            match &mut edges {
                _ if action == Action::Hide || is_usual && !is_asked => {}
                Some(edges) if action == Action::Expand && (is_asked || !is_plain) => {
                    let opens_variable = is_asked || DEFINITIONS.contains(&&**name);
                    if !spread(value, name, opens_variable, edges) {
                        edges.push(Edge { label: name.to_string(), value: value.clone(), opens_variable });
                    }
                }
                _ => folded.push(format!("{name}={}", self.folded(value, depth + 1))),
            }
        }
        if folded.is_empty() { class.into() } else { format!("{class}({})", folded.join(", ")) }
    }

    fn folded(&self, any: &Any, depth: usize) -> String {
        let list = |items: Vec<String>| items.join(", ");
        match any {
            _ if let Some(text) = (self.formatter)(any) => text,
            Any::None => "None".into(),
            Any::Bool(value) => if *value { "True" } else { "False" }.into(),
            Any::Int(value) => value.to_string(),
            Any::Count(value) => value.to_string(),
            Any::Float(value) => format!("{value:?}"),
            Any::Dtype(dtype) => dtype.to_string(),
            Any::Text(text) | Any::Named(_, text) => format!("{text:?}"),
            Any::Expr(expr) if let Some(var) = expr.as_var() => var.name().into(),
            Any::Expr(expr) if let Some(operator) = expr.as_operator() => operator.name.into(),
            Any::Record("ir.PrimType", _) if let Ok(Type::Prim(dtype)) = Type::restore(any) => dtype.to_string(),
            _ if self.options.max_depth.is_some_and(|most| depth > most) => "...".into(),
            Any::Array(items) => format!("[{}]", list(items.iter().map(|item| self.folded(item, depth)).collect())),
            Any::Map(entries) => {
                let entry =
                    |(key, value): &(Any, Any)| format!("{}: {}", self.folded(key, depth), self.folded(value, depth));
                format!("{{{}}}", list(entries.iter().map(entry).collect()))
            }
            _ => any.node().map_or(String::new(), |(key, fields)| self.header(any, key, &fields, depth, None)),
        }
    }
}

/// Gives each item of an array or a map an edge, and says whether there were any.
fn spread(container: &Any, name: &str, opens_variable: bool, edges: &mut Vec<Edge>) -> bool {
    let before = edges.len();
    let mut add = |key: String, value: &Any| {
        edges.push(Edge { label: format!("{name}[{key}]"), value: value.clone(), opens_variable })
    };
    let label = |key: &Any| {
        key.node()
            .and_then(|(_, fields)| fields.get("name_hint").ok())
            .map_or_else(|| summary(key), |name: Any| summary(&name))
    };
    match container {
        Any::Array(items) => items.iter().enumerate().for_each(|(index, item)| add(index.to_string(), item)),
        Any::Map(entries) => entries.iter().for_each(|(key, value)| add(label(key), value)),
        _ => {}
    }
    edges.len() > before
}

fn is_default(name: &str, value: &Any) -> bool {
    match (name, value) {
        (_, Any::None) | ("kind", Any::Count(0)) | ("data_alignment", Any::Count(TensorType::ALIGNMENT)) => true,
        (_, Any::Array(items)) => items.is_empty() && name != "shape",
        (_, Any::Map(entries)) => entries.is_empty(),
        (_, Any::Record("ir.DictAttrs", fields)) => fields.0.iter().all(|(name, value)| is_default(name, value)),
        ("step", Any::Expr(step)) => step.as_int() == Some(1) && step.dtype() == Dtype::INT32,
        ("scope", Any::Named(_, scope)) => &**scope == "global",
        _ => false,
    }
}
