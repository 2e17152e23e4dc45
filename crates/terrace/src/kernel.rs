//! Running a module in this process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use terrace_dialects::func::FuncOp;
use terrace_host::{Array, Call, Machine, Manifest, Outputs, Signature};
use terrace_interpreter::{Options, run_with};
use terrace_ir::{Diagnostic, Result};
use terrace_passes::Target;
use terrace_runtime::{NativeMachine, Sink, WasmMachine, seconds};
use terrace_wasm::Features;

use crate::{Engine, Module, diagnose, lowering_manager};

/// One function, ready to be called.
pub struct Kernel<'c> {
    signature: Signature,
    code: Code<'c>,
}

enum Code<'c> {
    Compiled(Box<dyn Machine + Send>, Arc<Manifest>),
    Interpreted(Box<Module<'c>>, FuncOp, Sink),
}

impl<'c> Kernel<'c> {
    /// Compiles the function that [`Module::select_entry`] picks. What it prints goes to `sink`.
    pub fn compile(mut module: Module<'c>, entry: Option<&str>, engine: Engine, sink: Sink) -> Result<Self> {
        let (function, signature) = module.select_entry(entry)?;
        let code = match engine {
            Engine::Wasm => {
                let (bytes, manifest) =
                    module.into_wasm_for(Features { relaxed: true, shared: false }, &mut lowering_manager())?;
                let manifest = Arc::new(manifest);
                Code::Compiled(Box::new(WasmMachine::new(&bytes, &manifest, &sink)?), manifest)
            }
            Engine::Native => {
                let manifest = Arc::new(module.lower(Target::Native, &mut lowering_manager())?);
                Code::Compiled(Box::new(NativeMachine::new(&module.ir, module.root, &manifest, &sink)?), manifest)
            }
            Engine::Interpreter => {
                module.link_runtime()?;
                Code::Interpreted(Box::new(module), function, sink)
            }
        };
        Ok(Self { signature, code })
    }

    /// What it takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Calls it. The inputs are copied, so they are disjoint and stay as they are.
    ///
    /// # Errors
    /// If the inputs do not fit its signature, or the run traps.
    pub fn call(&mut self, inputs: &[Array]) -> Result<Outputs> {
        on_deep_stack(|| self.timed_call(inputs)).map(|(outputs, _)| outputs)
    }

    /// How long each of several calls took, leaving out the copying. It goes on while `again` says so.
    pub fn time(&mut self, inputs: &[Array], again: impl Fn(&[Duration]) -> bool + Send) -> Result<Vec<Duration>> {
        on_deep_stack(move || {
            let mut times = Vec::new();
            while again(&times) {
                times.push(self.timed_call(inputs)?.1);
            }
            Ok(times)
        })
    }

    fn timed_call(&mut self, inputs: &[Array]) -> Result<(Outputs, Duration)> {
        match &mut self.code {
            Code::Compiled(machine, manifest) => {
                let (call, start) =
                    (Call::prepare(&mut **machine, &self.signature, inputs).map_err(diagnose)?, Instant::now());
                call.invoke(&mut **machine, manifest).map_err(diagnose)?;
                let elapsed = start.elapsed();
                Ok((call.finish(&mut **machine).map_err(diagnose)?, elapsed))
            }
            Code::Interpreted(module, function, sink) => {
                let (start, options) = (Instant::now(), Options { clock: Some(seconds), ..Options::default() });
                let finished =
                    run_with(&module.ir, *function, &self.signature, inputs, options, &mut |text| sink(text))?;
                Ok((finished.outputs, start.elapsed()))
            }
        }
    }
}

/// A kernel may recurse more deeply than its caller's stack allows.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder =
        std::thread::Builder::new().stack_size(terrace_runtime::STACK_BYTES.max(terrace_interpreter::STACK_BYTES));
    std::thread::scope(|scope| {
        let thread = builder
            .spawn_scoped(scope, work)
            .map_err(|error| Diagnostic::error(format_args!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
