//! The dialect reference, as Markdown written from the declarations.

mod example;

use std::fmt::Write;

use terrace_ir::declare::{Arity, AttributeField, Blocks, Declaration, Dialect, Effect, Syntax, Traits, ValueField};

pub use self::example::example_module;

/// The traits that a reader of IR cares about. A set comes before its members, and hides them.
const TRAITS: [(Traits, &str); 13] = [
    (Traits::PURE, "pure"),
    (Traits::NO_EFFECTS, "no memory effects"),
    (Traits::RECURSIVE, "has the effects of its regions"),
    (Traits::TERMINATOR, "terminator"),
    (Traits::CONSTANT, "constant"),
    (Traits::COMMUTATIVE, "commutative"),
    (Traits::ELEMENTWISE, "elementwise"),
    (Traits::SAME_TYPE, "operands and results have one type"),
    (Traits::ISOLATED, "isolated from above"),
    (Traits::SYMBOL, "defines a symbol"),
    (Traits::SYMBOL_TABLE, "symbol table"),
    (Traits::AFFINE_SCOPE, "affine scope"),
    (Traits::ALLOCATION_SCOPE, "allocation scope"),
];

const NOTICE: &str =
    "<!-- Generated from the declarations. To refresh: UPDATE_EXPECT=1 cargo test -p terrace-dialects reference -->";

/// The page that lists the dialects. It links to `NAME.md` for each.
pub fn index(dialects: &[&Dialect]) -> String {
    let mut dialects = dialects.to_vec();
    dialects.sort_by_key(|dialect| dialect.name);
    let mut out = format!(
        "{NOTICE}\n\n# Dialects\n\n\
         Each page lists a dialect's operations with their operands, results and attributes, and an example.\n\
         An example is the inside of a function, and the values that it uses without defining are that\n\
         function's arguments. The tests read, verify and print every one.\n\n\
         | Dialect | Operations | Purpose |\n|---|--:|---|\n"
    );
    for dialect in dialects {
        let Dialect { name, summary, .. } = dialect;
        _ = writeln!(out, "| [`{name}`]({name}.md) | {} | {summary} |", dialect.declarations().count());
    }
    out
}

/// The page of one dialect.
pub fn page(dialect: &Dialect) -> String {
    let mut declarations: Vec<_> = dialect.declarations().collect();
    declarations.sort_by_key(|declaration| declaration.name);
    let mut out = format!("{NOTICE}\n\n# The `{}` dialect\n\n{}\n", dialect.name, dialect.summary);
    if dialect.is_opaque.is_some() {
        out += "\nOnly part of it is implemented. Types and attributes that are not listed are kept as text,\nunchecked, and other operations pass in generic form with `--allow-unregistered-dialect`.\n";
    }
    let contents = declarations.iter().map(|Declaration { name, summary, .. }| {
        [format!("[`{name}`](#{})", name.replace('.', "")), first_sentence(summary).into()]
    });
    table(&mut out, "", ["Operation", "Summary"], contents);
    table(
        &mut out,
        "Types",
        ["Type", "Summary", "Example"],
        dialect.types.iter().map(|syntax| syntax_row('!', syntax)),
    );
    let attributes = dialect.attributes.iter().map(|syntax| syntax_row('#', syntax));
    table(&mut out, "Attributes", ["Attribute", "Summary", "Example"], attributes);
    if !declarations.is_empty() {
        out += "\n## Operations\n";
    }
    for declaration in declarations {
        _ = write!(out, "\n### `{}`\n\n{}", declaration.name, operation(declaration));
    }
    let retired = dialect.retired.iter().map(|&(old, new)| [code(old), code(new)]);
    table(&mut out, "Older spellings", ["Older text has", "Write"], retired);
    out
}

/// What there is to say about one operation: its summary, example, fields and traits.
pub fn operation(declaration: &Declaration) -> String {
    let mut out = format!("{}\n\n```mlir\n{}\n```\n", declaration.summary, declaration.example);
    let operands = declaration.operands.iter().map(|field| value_row("operand", field));
    let results = declaration.results.iter().map(|field| value_row("result", field));
    let regions = declaration.regions.iter().map(|field| {
        let blocks = match field.blocks {
            Blocks::One => "one block",
            Blocks::AtMostOne => "at most one block",
            Blocks::Any => "any number of blocks",
        };
        [code(field.name), role("region", field.arity), blocks.into()]
    });
    let successors =
        declaration.successors.iter().map(|field| [code(field.name), role("successor", field.arity), "a block".into()]);
    let fields = operands.chain(results).chain(declaration.attributes.iter().map(attribute_row));
    table(&mut out, "", ["Field", "Role", "Holds"], fields.chain(regions).chain(successors));
    let facts = facts(declaration);
    if !facts.is_empty() {
        _ = writeln!(out, "\nTraits: {}.", facts.join("; "));
    }
    out
}

fn facts(declaration: &Declaration) -> Vec<String> {
    let (mut traits, mut facts) = (declaration.traits, Vec::new());
    for (set, words) in TRAITS {
        if traits.contains(set) {
            traits.remove(set);
            facts.push(words.into());
        }
    }
    facts.extend(declaration.effects.iter().map(|&(effect, field)| {
        let verb = match effect {
            Effect::Read => "reads",
            Effect::Write => "writes",
            Effect::Allocate => "allocates",
            Effect::Free => "frees",
        };
        if field.is_empty() { format!("{verb} state outside its operands") } else { format!("{verb} `{field}`") }
    }));
    if !declaration.parents.is_empty() {
        facts.push(format!("stands directly inside `{}`", declaration.parents.join("` or `")));
    }
    facts.extend(declaration.terminator.map(|name| format!("its blocks end with `{name}`")));
    facts
}

fn value_row(noun: &str, field: &ValueField) -> [String; 3] {
    [code(field.name), role(noun, field.arity), field.constraint.summary.into()]
}

fn attribute_row(field: &AttributeField) -> [String; 3] {
    let arity = if field.is_required { Arity::One } else { Arity::Optional };
    let default = field.default.map(|default| format!("; `{default}` by default")).unwrap_or_default();
    [code(field.key), role("attribute", arity), format!("{}{default}", field.summary)]
}

fn syntax_row<T>(sigil: char, syntax: &Syntax<T>) -> [String; 3] {
    [format!("`{sigil}{}`", syntax.name), syntax.summary.into(), code(syntax.example)]
}

fn role(noun: &str, arity: Arity) -> String {
    match arity {
        Arity::One => noun.into(),
        Arity::Optional => format!("optional {noun}"),
        Arity::Many => format!("{noun}s"),
    }
}

fn code(text: &str) -> String {
    if text.contains('`') { text.into() } else { format!("`{text}`") }
}

fn first_sentence(text: &str) -> &str {
    text.split_inclusive(". ").next().unwrap_or_default().trim_end()
}

/// Writes a table, under a heading if one is given, unless it has no rows.
fn table<const N: usize>(out: &mut String, heading: &str, columns: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            if !heading.is_empty() {
                _ = writeln!(out, "\n## {heading}");
            }
            _ = writeln!(out, "\n| {} |\n{}|", columns.join(" | "), "|---".repeat(N));
        }
        _ = writeln!(out, "| {} |", row.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
}
