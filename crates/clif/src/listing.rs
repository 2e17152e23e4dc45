//! Compiles machine form for any processor, and keeps only the text of what Cranelift makes of it.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::Configurable;
use cranelift_module::{
    DataDescription, DataId, FuncId, Linkage, Module, ModuleDeclarations, ModuleReloc, ModuleResult,
};
use terrace_ir::prelude::*;

use crate::{Translated, failed, translate};

/// What to list. Cranelift has to have been built with the back end of that processor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Output {
    /// Cranelift's own IR, as it is given to the x86-64 back end.
    Ir,
    /// x86-64, with AVX2 and FMA.
    X86,
    /// AArch64.
    Aarch64,
    /// 64-bit RISC-V, with the vector extension.
    Riscv,
}

/// The lines of a listing of a module with 64-bit addresses. Those of Cranelift's IR come with their operations.
///
/// # Errors
/// If the module is not in machine form, or the back end is missing or cannot compile it.
pub fn listing(ir: &Ir, module: Operation, output: Output) -> Result<Vec<(String, Option<Operation>)>> {
    let mut target = Lister { isa: processor(output)?, declarations: Default::default() };
    let (_, functions) = translate(ir, module, &mut target)?;
    let operations: HashMap<_, _> = module.preorder(ir).map(|op| (op.index(), op)).collect();
    // Cranelift writes an instruction's source location, which is the index of its operation, in the margin.
    let line = |text: &str| match text.strip_prefix('@').and_then(|rest| rest.split_once(' ')) {
        Some((index, rest)) => {
            let op = usize::from_str_radix(index, 16).ok().and_then(|index| operations.get(&index));
            (format!("    {}", rest.trim_start()), op.copied())
        }
        None if text.starts_with(' ') => (format!("    {}", text.trim_start()), None),
        None => (text.trim_start().into(), None),
    };
    let mut lines = Vec::new();
    for Translated { source, id, mut context } in functions {
        context.set_disasm(true);
        let text = match output {
            Output::Ir => context.func.display().to_string(),
            _ => {
                let code = context.compile(&*target.isa, &mut ControlPlane::default());
                code.map_err(|error| failed(ir, *source, error.inner))?.vcode.clone().unwrap_or_default()
            }
        };
        lines.push((format!(";; @{}, which is u0:{}", source.sym_name(ir).escape_debug(), id.as_u32()), None));
        lines.extend(text.lines().chain([""]).map(line));
    }
    Ok(lines)
}

fn processor(output: Output) -> Result<OwnedTargetIsa> {
    let (triple, features): (_, &[_]) = match output {
        Output::Ir | Output::X86 => ("x86_64-unknown-linux-gnu", &["x86-64-v3"]),
        Output::Aarch64 => ("aarch64-unknown-linux-gnu", &[]),
        Output::Riscv => ("riscv64gc-unknown-linux-gnu", &["has_v", "has_zvl128b"]),
    };
    let mut processor =
        isa::lookup_by_name(triple).map_err(|error| Diagnostic::error(format_args!("{triple}: {error}")))?;
    features.iter().try_for_each(|feature| processor.enable(feature)).map_err(Diagnostic::error)?;
    processor.finish(crate::flags()).map_err(Diagnostic::error)
}

/// A Cranelift module that only takes declarations.
struct Lister {
    isa: OwnedTargetIsa,
    declarations: ModuleDeclarations,
}

impl Module for Lister {
    fn isa(&self) -> &dyn TargetIsa {
        &*self.isa
    }

    fn declarations(&self) -> &ModuleDeclarations {
        &self.declarations
    }

    fn declare_function(&mut self, name: &str, linkage: Linkage, signature: &Signature) -> ModuleResult<FuncId> {
        self.declarations.declare_function(name, linkage, signature).map(|(id, _)| id)
    }

    fn declare_anonymous_function(&mut self, signature: &Signature) -> ModuleResult<FuncId> {
        self.declarations.declare_anonymous_function(signature)
    }

    fn declare_data(&mut self, name: &str, linkage: Linkage, writable: bool, tls: bool) -> ModuleResult<DataId> {
        self.declarations.declare_data(name, linkage, writable, tls).map(|(id, _)| id)
    }

    fn declare_anonymous_data(&mut self, writable: bool, tls: bool) -> ModuleResult<DataId> {
        self.declarations.declare_anonymous_data(writable, tls)
    }

    fn define_function_with_control_plane(
        &mut self,
        _: FuncId,
        _: &mut cranelift_codegen::Context,
        _: &mut ControlPlane,
    ) -> ModuleResult<()> {
        Ok(())
    }

    fn define_function_bytes(&mut self, _: FuncId, _: u64, _: &[u8], _: &[ModuleReloc]) -> ModuleResult<()> {
        Ok(())
    }

    fn define_data(&mut self, _: DataId, _: &DataDescription) -> ModuleResult<()> {
        Ok(())
    }
}
