//! Printing the IR around passes.

use clap::Args;
use terrace::ir::pass::{Observer, Step};
use terrace::ir::print::{PrintOptions, print};
use terrace::ir::{Ir, Operation};

use crate::files::report;

#[derive(Args)]
#[command(next_help_heading = "Printing the IR around passes, to standard error")]
pub struct DumpFlags {
    /// Before every pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// After every pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Before these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// After these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// After a pass only if it changed something
    #[arg(long)]
    mlir_print_ir_after_change: bool,
    /// The whole module, which is what is always printed
    #[arg(long)]
    mlir_print_ir_module_scope: bool,
}

pub struct Dumper<'a> {
    flags: &'a DumpFlags,
    options: &'a PrintOptions,
    revision: u64,
}

impl<'a> Dumper<'a> {
    /// `None` if the flags ask for nothing.
    pub fn new(flags: &'a DumpFlags, options: &'a PrintOptions) -> Option<Self> {
        let is_named = !flags.mlir_print_ir_before.is_empty() || !flags.mlir_print_ir_after.is_empty();
        let is_wanted = is_named
            || flags.mlir_print_ir_before_all
            || flags.mlir_print_ir_after_all
            || flags.mlir_print_ir_after_change;
        is_wanted.then_some(Self { flags, options, revision: 0 })
    }

    fn dump(&self, when: &str, ir: &Ir, root: Operation, step: &Step) {
        report(&format!("// -----// IR Dump {when} {step} //----- //\n{}\n", print(ir, root, self.options)));
    }
}

impl Observer<'_> for Dumper<'_> {
    fn before(&mut self, ir: &Ir, root: Operation, step: &Step) {
        self.revision = ir.revision();
        if self.flags.mlir_print_ir_before_all
            || self.flags.mlir_print_ir_before.iter().any(|name| name == step.pass.name)
        {
            self.dump("Before", ir, root, step);
        }
    }

    fn after(&mut self, ir: &Ir, root: Operation, step: &Step) {
        let DumpFlags {
            mlir_print_ir_after: named,
            mlir_print_ir_after_all: all,
            mlir_print_ir_after_change: only_changes,
            ..
        } = self.flags;
        let is_wanted = *all || named.iter().any(|name| name == step.pass.name) || *only_changes && named.is_empty();
        if is_wanted && (!only_changes || ir.revision() != self.revision) {
            self.dump("After", ir, root, step);
        }
    }
}
