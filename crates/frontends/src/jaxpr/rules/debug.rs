//! `jax.debug.print`, and the callbacks that only Python could run.
//!
//! The format string is filled in here as far as it can be. What is left is texts with an array between each two,
//! which go to the custom call that `stablehlo-expand-prints` gives a meaning.

use terrace_dialects::stablehlo::{ArrayBuilder, token_type};
use terrace_ir::prelude::*;

use super::operand::takes;
use crate::jaxpr::tree::Tree;
use crate::jaxpr::{Dtype, RuleContext};

rules! {
    "debug_print" => debug_print, "A `stablehlo.custom_call` that prints, with a token in and a token out.";
    "debug_callback" | "pure_callback" | "io_callback" | "buffer_callback" => callback, "Refused: it calls a Python function, which is not in the text.";
}

fn callback(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    Err(ctx.error(b, "calls a Python function on the host, which cannot be done here"))
}

fn debug_print(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    takes(b, ctx, ctx.avals_in.iter().all(|aval| aval.dtype != Dtype::Token), "arrays")?;
    let line = Line::of(ctx).map_err(|message| ctx.error(b, message))?;
    let list = |texts: &[String]| b.array_attribute(texts.iter().map(|text| text.as_str().into_attribute(b)));
    let attributes =
        [("has_side_effect", true.into_attribute(b)), ("texts", list(&line.texts)), ("formats", list(&line.formats))];
    let before = ctx.tokens_in.unwrap_or_else(|| b.after_all(&[]));
    let after = b.custom_call("terrace.print", &[&[before], &line.arrays[..]].concat(), &[token_type(b)], &attributes);
    ctx.tokens_out.set(Some(after[0]));
    Ok(Values::new())
}

/// An argument of the call, as `repr` would show it.
enum Argument<'t> {
    Array(Value),
    /// A value that was known when the program was traced.
    Static(Tree<'t>),
    /// A container: its brackets, and its items with their keys.
    Container([&'t str; 2], Vec<(&'t str, Argument<'t>)>),
}

impl<'t> Argument<'t> {
    /// Puts the next leaves where a tree has `*`.
    fn unflatten(tree: &Tree<'t>, leaves: &mut dyn Iterator<Item = Self>) -> Result<Self, String> {
        let brackets = match tree.text.chars().next() {
            Some('*') => return leaves.next().ok_or_else(|| "has fewer operands than its `in_tree` has leaves".into()),
            Some('(') => ["(", if tree.items.len() == 1 { ",)" } else { ")" }],
            Some('[') => ["[", "]"],
            Some('{') => ["{", "}"],
            _ if tree.text == "None" => return Ok(Self::Static(tree.clone())),
            _ => return Err(format!("can print tuples, lists and dictionaries, but not `{}`", tree.text)),
        };
        let items = tree.items.iter().map(|item| Ok((item.key, Self::unflatten(item, leaves)?)));
        Ok(Self::Container(brackets, items.collect::<Result<_, String>>()?))
    }

    /// The item of a container that has this number or key.
    fn item(&self, name: &str) -> Option<&Self> {
        let Self::Container(_, items) = self else { return None };
        let by_key = items.iter().find(|(key, _)| !key.is_empty() && key.trim_matches(['\'', '"']) == name);
        by_key.or_else(|| items.get(name.parse::<usize>().ok()?)).map(|(_, item)| item)
    }
}

/// What is printed. There is one more text than there are arrays, each of which has a format.
struct Line {
    texts: Vec<String>,
    arrays: Values,
    formats: Vec<String>,
}

impl Line {
    fn of(ctx: &RuleContext) -> Result<Self, String> {
        let (call, template) = (arguments(ctx)?, ctx.parameters.text("fmt").ok_or("needs a `fmt`")?);
        let (Some(positional @ Argument::Container(_, items)), Some(named)) = (call.item("0"), call.item("1")) else {
            return Err("needs `in_tree` to have positional and named arguments".into());
        };
        let mut line = Self { texts: vec![String::new()], arrays: Values::new(), formats: Vec::new() };
        if ctx.parameters.text("has_placeholders") == Some("False") {
            line.text(template);
            for (_, item) in items {
                line.text(" ");
                line.argument(item, "!s")?;
            }
        } else {
            line.fill(template, positional, named)?;
        }
        line.text("\n");
        Ok(line)
    }

    /// Does what `str.format` does.
    fn fill(&mut self, mut rest: &str, positional: &Argument, named: &Argument) -> Result<(), String> {
        let mut automatic = 0..;
        while let Some(start) = rest.find(['{', '}']) {
            let (brace, after) = rest[start..].split_at(1);
            self.text(&rest[..start]);
            if let Some(after) = after.strip_prefix(brace) {
                self.text(brace);
                rest = after;
                continue;
            }
            let closed = after.split_once('}').filter(|_| brace == "{");
            let (field, after) = closed.ok_or_else(|| format!("has a `{brace}` by itself in its format"))?;
            let (path, format) = field.split_at(field.find(['!', ':']).unwrap_or(field.len()));
            let mut steps = path.split('[').map(|step| step.trim_end_matches(']'));
            let whole = match steps.next().unwrap_or_default() {
                "" => automatic.next().and_then(|number: usize| positional.item(&number.to_string())),
                name => positional.item(name).or_else(|| named.item(name).filter(|_| name.parse::<usize>().is_err())),
            };
            let argument = whole.and_then(|whole| steps.try_fold(whole, Argument::item));
            let refusal =
                || format!("cannot fill in `{{{field}}}`: it is neither an argument nor an item of a container");
            self.argument(argument.ok_or_else(refusal)?, format.trim_end_matches(':'))?;
            rest = after;
        }
        self.text(rest);
        Ok(())
    }

    fn argument(&mut self, argument: &Argument, format: &str) -> Result<(), String> {
        match argument {
            Argument::Array(array) => {
                self.arrays.push(*array);
                self.formats.push(format.into());
                self.texts.push(String::new());
            }
            _ if !["", "!s", "!r", ":s"].contains(&format) => {
                return Err(format!("can apply `{format}` only to an array"));
            }
            Argument::Static(value) => {
                self.text(value.string().filter(|_| format != "!r").as_deref().unwrap_or(value.text))
            }
            Argument::Container([open, close], items) => {
                self.text(open);
                for (position, (key, item)) in items.iter().enumerate() {
                    self.text(
                        &[if position > 0 { ", " } else { "" }, key, if key.is_empty() { "" } else { ": " }].concat(),
                    );
                    self.argument(item, "!r")?;
                }
                self.text(close);
            }
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        self.texts.last_mut().expect("there is always a text").push_str(text);
    }
}

/// The pair of the positional and the named arguments. `static_args` numbers the leaves that are not operands.
fn arguments<'t>(ctx: &RuleContext<'t>) -> Result<Argument<'t>, String> {
    let read = |name: &str, default| {
        Tree::read(ctx.parameters.text(name).unwrap_or(default)).ok_or(format!("cannot make out its `{name}`"))
    };
    let (tree, statics) = (read("in_tree", "")?, read("static_args", "()")?);
    let statics: HashMap<usize, _> = statics
        .items
        .iter()
        .filter_map(|pair| Some((pair.items.first()?.text.parse().ok()?, pair.items.get(1)?)))
        .collect();
    let mut operands = ctx.inputs.iter().map(|&input| Argument::Array(input));
    let mut leaves = (0..).map_while(|number| {
        statics.get(&number).map(|&value| Argument::Static(value.clone())).or_else(|| operands.next())
    });
    let call = Argument::unflatten(tree.items.first().ok_or("needs an `in_tree`")?, &mut leaves)?;
    leaves.next().map_or(Ok(call), |_| Err("has more operands than its `in_tree` has leaves".into()))
}
