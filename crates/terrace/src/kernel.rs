//! Running a module in this process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use terrace_dialects::func::FuncOp;
use terrace_host::{Array, Call, Machine, Manifest, Outputs, Signature};
use terrace_interpreter::{Options, run_with};
use terrace_ir::{Diagnostic, Result};
use terrace_passes::Target;
use terrace_runtime::{NativeMachine, Sink, WasmMachine, all_cores, seconds};
use terrace_wasm::Features;

use crate::{Engine, Module, diagnose, lowering_manager};

/// One function, ready to be called.
pub struct Kernel<'c> {
    signature: Signature,
    code: Code<'c>,
    stack: DeepStack,
}

enum Code<'c> {
    Compiled(Box<dyn Machine + Send>, Arc<Manifest>),
    Interpreted(Box<Interpreted<'c>>),
}

struct Interpreted<'c> {
    module: Module<'c>,
    function: FuncOp,
    sink: Sink,
}

impl<'c> Kernel<'c> {
    /// Compiles the function that [`Module::select_entry`] picks, to run on all cores. What it prints goes to `sink`.
    pub fn compile(module: Module<'c>, entry: Option<&str>, engine: Engine, sink: Sink) -> Result<Self> {
        Self::compile_with_threads(module, entry, engine, sink, all_cores())
    }

    /// Like [`Kernel::compile`], for at most `threads` threads. If it has loops to share, the others start
    /// with the first call, sleep between calls, and end when the kernel is dropped.
    pub fn compile_with_threads(
        mut module: Module<'c>,
        entry: Option<&str>,
        engine: Engine,
        sink: Sink,
        threads: usize,
    ) -> Result<Self> {
        let (function, signature) = module.select_entry(entry)?;
        let code = match engine {
            Engine::Wasm => {
                let (bytes, manifest) =
                    module.into_wasm_for(Features { relaxed: true, shared: threads > 1 }, &mut lowering_manager())?;
                let manifest = Arc::new(manifest);
                Code::Compiled(Box::new(WasmMachine::new(&bytes, &manifest, &sink, threads)?), manifest)
            }
            Engine::Native => {
                let manifest = Arc::new(module.lower(Target::Native, &mut lowering_manager())?);
                Code::Compiled(
                    Box::new(NativeMachine::new(&module.ir, module.root, &manifest, &sink, threads)?),
                    manifest,
                )
            }
            Engine::Interpreter => {
                module.link_runtime()?;
                Code::Interpreted(Box::new(Interpreted { module, function, sink }))
            }
        };
        Ok(Self { signature, code, stack: DeepStack::new()? })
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
        let mut outputs = Outputs { results: Vec::new(), arguments: inputs.to_vec() };
        self.call_in_place(&mut outputs.arguments, &mut outputs.results).map(|()| outputs)
    }

    /// Calls it with the least copying: the arguments that it writes are updated, and `results` is replaced. Given
    /// the results of an earlier call, it uses their storage again.
    ///
    /// # Errors
    /// As for [`Kernel::call`]. The arguments are then as they were.
    pub fn call_in_place(&mut self, arguments: &mut [Array], results: &mut Vec<Array>) -> Result {
        let Self { signature, code, stack } = self;
        stack.run(|| match code {
            Code::Compiled(machine, manifest) => {
                let call = Call::prepare(&mut **machine, signature, arguments).map_err(diagnose)?;
                call.invoke(&mut **machine, manifest).map_err(diagnose)?;
                call.finish_in_place(&mut **machine, arguments, results).map_err(diagnose)
            }
            Code::Interpreted(interpreted) => interpreted.call(signature, arguments).map(|outputs| {
                arguments.iter_mut().zip(outputs.arguments).for_each(|(argument, left)| *argument = left);
                *results = outputs.results;
            }),
        })
    }

    /// How long each of several calls took, leaving out the copying. It goes on while `again` says so.
    pub fn time(&mut self, inputs: &[Array], again: impl Fn(&[Duration]) -> bool) -> Result<Vec<Duration>> {
        let repeat = |call: &mut dyn FnMut() -> Result<Duration>| {
            let mut times = Vec::new();
            while again(&times) {
                times.push(call()?);
            }
            Ok(times)
        };
        let Self { signature, code, stack } = self;
        stack.run(|| match code {
            Code::Compiled(machine, manifest) => {
                let call = Call::prepare(&mut **machine, signature, inputs).map_err(diagnose)?;
                repeat(&mut || {
                    call.rewind(&mut **machine, inputs);
                    timed(|| call.invoke(&mut **machine, manifest).map_err(diagnose))
                })
            }
            Code::Interpreted(interpreted) => repeat(&mut || timed(|| interpreted.call(signature, inputs))),
        })
    }
}

impl Interpreted<'_> {
    fn call(&self, signature: &Signature, inputs: &[Array]) -> Result<Outputs> {
        let (options, mut print) =
            (Options { clock: Some(seconds), ..Options::default() }, |text: &str| (self.sink)(text));
        Ok(run_with(&self.module.ir, self.function, signature, inputs, options, &mut print)?.outputs)
    }
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|_| start.elapsed())
}

/// A kernel may recurse more deeply than its caller's stack allows. Only the pages that are touched cost anything.
pub(crate) struct DeepStack(DefaultStack);

impl DeepStack {
    pub fn new() -> Result<Self> {
        let stack = DefaultStack::new(terrace_runtime::STACK_BYTES.max(terrace_interpreter::STACK_BYTES));
        Ok(Self(stack.map_err(|error| Diagnostic::error(format_args!("cannot make a stack: {error}")))?))
    }

    /// Switches stacks on this thread, which costs far less than starting another.
    pub fn run<T>(&mut self, work: impl FnOnce() -> T) -> T {
        corosensei::on_stack(&mut self.0, work)
    }
}
