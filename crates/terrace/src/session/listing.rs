//! Stages as text, with the operation that each line belongs to.

use serde::{Deserialize, Serialize};
use terrace_ir::print::{PrintOptions, print_mapped};
use terrace_ir::{Diagnostic, Ir, Operation, Result};
use terrace_passes::{Target, interface};

use super::{Session, diff};
use crate::lowering_manager;

/// Text to show, perhaps of two versions merged.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    /// The text. In a comparison it has the removed lines too.
    pub text: String,
    /// The operation of each line.
    pub operations: Vec<Option<u32>>,
    /// The lines, from 0, that only the newer version has.
    pub added: Vec<u32>,
    /// The lines, from 0, that only the older version has.
    pub removed: Vec<u32>,
}

impl Listing {
    pub(super) fn of(ir: &Ir, root: Operation, options: &PrintOptions) -> Self {
        let mapped = print_mapped(ir, root, options);
        let operations = mapped.lines.iter().map(|line| line.filter(|&op| op != root).map(|op| op.index() as u32));
        Self { operations: operations.collect(), text: mapped.text, ..Self::default() }
    }
}

impl FromIterator<(String, Option<u32>)> for Listing {
    fn from_iter<Lines: IntoIterator<Item = (String, Option<u32>)>>(lines: Lines) -> Self {
        let (lines, operations): (Vec<_>, _) = lines.into_iter().unzip();
        Self { text: lines.join("\n"), operations, ..Self::default() }
    }
}

impl Session {
    /// The text of a stage.
    pub fn listing(&self, stage: usize) -> Result<Listing> {
        if let Some(draft) = self.script.drafts.get(stage) {
            return Ok(draft.listing().clone());
        }
        let module = self.module(stage)?;
        Ok(Listing::of(&module.ir, module.root, &PrintOptions::default()))
    }

    /// The text of the stage `new` against that of the stage `old`.
    pub fn comparison(&self, old: usize, new: usize) -> Result<Listing> {
        let is_ir = old.min(new) >= self.first_ir_stage();
        if old == new || is_ir && std::ptr::eq(self.module(old)?, self.module(new)?) {
            return self.listing(new);
        }
        let compare = if is_ir { diff::compare } else { diff::compare_plainly };
        Ok(compare(&self.listing(old)?, &self.listing(new)?))
    }

    /// The WebAssembly module as text.
    pub fn wasm_listing(&self) -> Result<Listing> {
        let (encoding, _) = self.wasm.as_ref().ok_or_else(|| Diagnostic::error("the program does not compile"))?;
        let (config, mut storage) = (wasmprinter::Config::new(), String::new());
        let lines = config.offsets_and_lines(&encoding.bytes, &mut storage).map_err(Diagnostic::error)?;
        let line = |(offset, text): (Option<usize>, &str)| {
            let op = offset.and_then(|offset| encoding.operation_at(offset));
            (text.trim_end().into(), op.map(|op| op.index() as u32))
        };
        Ok(lines.filter(|(_, text)| !text.starts_with("  (@custom")).map(line).collect())
    }

    /// Machine form with 64-bit addresses, which Cranelift takes. The stages are on the way to WebAssembly,
    /// so each line has the operation that it stems from in the last stage before `export-entries`.
    pub fn native_form(&self) -> Result<Listing> {
        let first = self.first_ir_stage();
        let is_shared =
            |stage: &usize| self.module(*stage).is_ok_and(|module| !interface::is_exported(&module.ir, module.root));
        let mut module = self.module((first..self.stages.len()).rfind(is_shared).unwrap_or(first))?.clone();
        let shared = module.ir.operation_capacity();
        module.lower_with(self.settings.passes, Target::Native, &mut lowering_manager())?;
        let mapped = print_mapped(&module.ir, module.root, &PrintOptions::default());
        let ancestor =
            |op| std::iter::successors(op, |op: &Operation| op.origin(&module.ir)).find(|op| op.index() < shared);
        let operations = mapped.lines.iter().map(|&op| ancestor(op).map(|op| op.index() as u32)).collect();
        Ok(Listing { text: mapped.text, operations, ..Listing::default() })
    }
}
