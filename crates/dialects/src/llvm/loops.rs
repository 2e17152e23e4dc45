//! The hints that a loop may carry for LLVM's optimiser, each a list of `key = value`.

use terrace_ir::declare::prelude::*;

macro_rules! hints {
    ($($key:literal $alias:literal $summary:literal $example:literal,)*) => {
        /// The key under which an annotation holds each hint, and the hint's name.
        const KEYS: &[(&str, &str)] = &[$(($key, concat!("llvm.", $alias))),*];

        pub(super) const ATTRIBUTES: &[Syntax<Attribute>] = &[$(
            Syntax { alias: Some($alias), ..Syntax::new(concat!("llvm.", $alias), |p| parse(p, concat!("llvm.", $alias)), print) }
                .described($summary, concat!("#llvm.", $alias, $example))
        ),*];
    };
}

hints! {
    "" "loop_annotation" "All the hints for one loop." "<mustProgress = true>",
    "vectorize" "loop_vectorize" "How to vectorise a loop." "<width = 8 : i32>",
    "interleave" "loop_interleave" "How many iterations to interleave." "<count = 2 : i32>",
    "unroll" "loop_unroll" "How to unroll a loop." "<full = true>",
    "unrollAndJam" "loop_unroll_and_jam" "How to unroll a loop and fuse the copies of the one inside." "<count = 2 : i32>",
    "licm" "loop_licm" "Whether to hoist invariant code." "<disable = true>",
    "distribute" "loop_distribute" "Whether to split a loop into several." "<disable = true>",
    "pipeline" "loop_pipeline" "Whether to overlap iterations." "<disable = true>",
    "peeled" "loop_peeled" "How many iterations have been peeled." "<count = 1 : i32>",
    "unswitch" "loop_unswitch" "Whether to hoist invariant conditions." "<partialDisable = true>",
}

/// The parameters are the keys, as strings, each followed by its values.
fn parse(p: &mut Parser, name: &'static str) -> Result<Attribute> {
    let mut parameters = Vec::new();
    let item = |p: &mut Parser| {
        // An attribute in place of a key continues the list of the key before.
        let key = if parameters.is_empty() || !p.token_text().starts_with('#') { p.word()? } else { "" };
        if !key.is_empty() {
            p.expect("=")?;
            parameters.push(key.into_attribute(p));
        }
        let kind = KEYS.iter().find(|&&(own, _)| own == key).unwrap_or(&KEYS[0]).1;
        parameters.push(if p.is("<") { p.nested(|p| parse(p, kind))? } else { p.attribute()? });
        Ok(())
    };
    p.list("<", ">", item)?;
    Ok(p.dialect_attribute(name, &parameters))
}

fn print(p: &mut Printer, parameters: &[Attribute]) {
    let (ir, mut separator) = (p.ir, "");
    p.text("<");
    for &parameter in parameters {
        p.text(separator);
        match parameter.as_str(ir) {
            Some(key) => p.text(key),
            None => p.attribute(parameter),
        };
        separator = if parameter.as_str(ir).is_some() { " = " } else { ", " };
    }
    p.text(">");
}
