//! Compiles the functions of a module side by side.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::thread;

use cranelift_codegen::CodegenResult;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::TargetIsa;
use cranelift_module::{FuncId, Module, ModuleReloc};
use terrace_ir::prelude::*;

use crate::{Symbols, Translated, failed, translate};

/// A thread is worth starting for this many instructions.
const INSTRUCTIONS_PER_THREAD: usize = 100;

struct Code {
    alignment: u64,
    bytes: Vec<u8>,
    relocations: Vec<ModuleReloc>,
}

/// Compiles into `target`, on up to `threads` threads, a module that is in machine form with the target's addresses.
///
/// # Errors
/// At the first operation or type that is not machine form.
pub fn compile<'c>(ir: &Ir<'c>, module: Operation, target: &mut dyn Module, threads: usize) -> Result<Symbols<'c>> {
    let (symbols, mut functions) = translate(ir, module, target)?;
    let size = |function: &Translated| function.context.func.dfg.num_insts();
    functions.sort_by_key(|function| Reverse(size(function)));
    // The largest function keeps one thread busy by itself.
    let helpers = functions.iter().skip(1).map(size).sum::<usize>() / INSTRUCTIONS_PER_THREAD;
    let helpers = helpers.min(threads.min(functions.len()).saturating_sub(1));

    let (queue, isa) = (Mutex::new(functions.into_iter()), target.isa());
    let work = || {
        let next = || queue.lock().ok()?.next();
        std::iter::from_fn(next).map(|own| (own.id, own.source, generate(own.id, own.context, isa))).collect::<Vec<_>>()
    };
    let mut compiled = thread::scope(|scope| {
        let helpers: Vec<_> =
            (0..helpers).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let mut all = work();
        for helper in helpers {
            all.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        all
    });
    compiled.sort_by_key(|&(id, ..)| id);
    for (id, source, code) in compiled {
        let Code { alignment, bytes, relocations } = code.map_err(|error| failed(ir, *source, error))?;
        target
            .define_function_bytes(id, alignment, &bytes, &relocations)
            .map_err(|error| failed(ir, *source, error))?;
    }
    Ok(symbols)
}

fn generate(id: FuncId, mut context: cranelift_codegen::Context, isa: &dyn TargetIsa) -> CodegenResult<Code> {
    context.compile(isa, &mut ControlPlane::default()).map_err(|error| error.inner)?;
    let buffer = &context.compiled_code().expect("it has just been compiled").buffer;
    Ok(Code {
        alignment: buffer.alignment.into(),
        bytes: buffer.data().to_vec(),
        relocations: buffer.relocs().iter().map(|own| ModuleReloc::from_mach_reloc(own, &context.func, id)).collect(),
    })
}
