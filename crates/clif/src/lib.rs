//! Translates machine form to Cranelift IR, for any Cranelift [`Module`]: a JIT or an object file.

mod compile;
mod function;
mod instruction;
mod listing;

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::settings::{self, Configurable, Flags};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module};
use terrace_dialects::func::FuncOp;
use terrace_dialects::machine::{Class, DataOp};
use terrace_host::layout::{ALIGNMENT, MAX_BUFFER_BYTES};
use terrace_host::{CLOCK, Import};
use terrace_ir::prelude::*;

pub use self::compile::compile;
pub use self::listing::{Output, listing};

/// The symbols that `machine.gemm` calls with its operands, for `f32` and for `f64`.
pub const GEMM: [&str; 2] = ["terrace_sgemm", "terrace_dgemm"];

/// What a module's symbols became.
#[derive(Default)]
pub struct Symbols<'c> {
    /// The functions, by name.
    pub functions: HashMap<&'c str, FuncId>,
    data: HashMap<&'c str, DataId>,
}

/// A function in Cranelift's IR, which is declared and not yet defined.
struct Translated {
    source: FuncOp,
    id: FuncId,
    context: cranelift_codegen::Context,
}

/// Declares in `target` all that is in a module. Functions have no linker names, so none can clash with a library's.
fn translate<'c>(ir: &Ir<'c>, module: Operation, target: &mut dyn Module) -> Result<(Symbols<'c>, Vec<Translated>)> {
    let mut symbols = Symbols::default();
    for op in module.children(ir).filter_map(|op| op.cast::<DataOp>(ir)) {
        ensure!(ir, op, op.size(ir) as u64 <= MAX_BUFFER_BYTES, "is larger than the limit of {MAX_BUFFER_BYTES} bytes");
        let (mut description, size) = (DataDescription::new(), (op.size(ir) as usize).max(1));
        match op.contents(ir) {
            Some(contents) => {
                description.define(contents.iter().copied().chain(std::iter::repeat(0)).take(size).collect())
            }
            None => description.define_zeroinit(size),
        }
        description.set_align(ALIGNMENT);
        let id = target.declare_anonymous_data(true, false).map_err(|error| failed(ir, *op, error))?;
        target.define_data(id, &description).map_err(|error| failed(ir, *op, error))?;
        symbols.data.insert(op.sym_name(ir), id);
    }
    let functions: Vec<_> = module.children(ir).filter_map(|op| op.cast::<FuncOp>(ir)).collect();
    for &function in &functions {
        let name = function.sym_name(ir);
        let id = match function.is_external(ir) {
            false => target.declare_anonymous_function(&signature(ir, function, target)?),
            true if Import::named(name).is_some() && function.signature(ir) == (&[Type::I64], &[])
                || name == CLOCK && function.signature(ir) == (&[], &[Type::F64]) =>
            {
                target.declare_function(name, Linkage::Import, &signature(ir, function, target)?)
            }
            true => continue,
        };
        symbols.functions.insert(name, id.map_err(|error| failed(ir, *function, error))?);
    }
    let (mut translated, mut scratch) = (Vec::new(), FunctionBuilderContext::new());
    for source in functions.into_iter().filter(|function| !function.is_external(ir)) {
        let mut context = target.make_context();
        context.func.signature = signature(ir, source, target)?;
        function::translate(ir, source, &symbols, target, &mut context.func, &mut scratch)?;
        translated.push(Translated { source, id: symbols.functions[source.sym_name(ir)], context });
    }
    Ok((symbols, translated))
}

/// The settings that kernels are compiled with.
pub fn flags() -> Flags {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_multi_ret_implicit_sret", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    Flags::new(flags)
}

fn failed(ir: &Ir, op: Operation, error: impl std::fmt::Display) -> terrace_ir::Error {
    op.error(ir, format_args!("could not be compiled: {error}"))
}

fn signature(ir: &Ir, function: FuncOp, target: &dyn Module) -> Result<Signature> {
    let convert = |types: &[Type]| {
        types.iter().map(|&ty| Ok(AbiParam::new(clif_type(Class::of(ir, *function, ty)?)))).collect::<Result<_>>()
    };
    let (inputs, results) = function.signature(ir);
    Ok(Signature { params: convert(inputs)?, returns: convert(results)?, ..target.make_signature() })
}

fn clif_type(class: Class) -> types::Type {
    match class {
        Class::I1 => types::I8,
        Class::I32 => types::I32,
        Class::I64 => types::I64,
        Class::F32 => types::F32,
        Class::F64 => types::F64,
        Class::I32x4 | Class::Mask4 => types::I32X4,
        Class::I64x2 | Class::Mask2 => types::I64X2,
        Class::F32x4 => types::F32X4,
        Class::F64x2 => types::F64X2,
    }
}
