//! Passes as flags. There are too many for the flag parser to list, and their order matters.

use std::ffi::OsString;

use clap::Args;

use super::Opt;

pub const EXAMPLES: &str = "Examples:
  terrace opt kernel.mlir --canonicalize --cse
  terrace opt kernel.mlir --pass-pipeline 'builtin.module(func.func(cse))' --mlir-print-ir-after-all
  terrace opt kernel.mlir --lower --remarks

`--help` lists the passes.";

/// Rewrites the arguments of `terrace opt` so that `--name=options` is `--pass-pipeline=name{options}`,
/// and so that a long flag may have one dash, as in `mlir-opt`.
pub fn gather_passes(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_none_or(|command| command != "opt") {
        return arguments;
    }
    let command = Opt::augment_args(clap::Command::new("opt"));
    let mut is_value = false;
    for argument in arguments.iter_mut().skip(2).take_while(|argument| *argument != "--") {
        let flag =
            argument.to_str().filter(|text| !std::mem::take(&mut is_value) && text.starts_with('-') && text.len() > 2);
        let Some(flag) = flag.map(|flag| flag.trim_start_matches('-')) else { continue };
        let (name, options) = flag.split_once('=').map_or((flag, None), |(name, options)| (name, Some(options)));
        let known = command.get_arguments().find(|known| {
            known.get_long() == Some(name) || known.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
        });
        is_value = options.is_none() && known.is_some_and(|known| known.is_allow_hyphen_values_set());
        *argument = match options {
            _ if known.is_some() || name == "help" => format!("--{flag}"),
            Some(path) if name == "o" => format!("-o={path}"),
            Some(options) => format!("--pass-pipeline={name}{{{options}}}"),
            None => format!("--pass-pipeline={name}"),
        }
        .into();
    }
    arguments
}

pub fn help() -> String {
    let mut text = "Passes:\n".to_string();
    for pass in terrace::passes::REGISTRY.passes() {
        text += &format!("  --{}\n          {}\n", pass.name, pass.summary);
        text.extend(
            pass.options
                .iter()
                .map(|option| format!("            {}={}: {}\n", option.name, option.default, option.summary)),
        );
    }
    text
}
