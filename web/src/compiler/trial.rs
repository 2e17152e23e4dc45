//! Running a program inside the compiler worker: in the interpreter, to check its passes, and against the clock.

use std::cell::RefCell;
use std::rc::Rc;

use terrace::check::{Check, Checked, Execution};
use terrace::dialects::func::FuncOp;
use terrace::host::{Array, Outputs, Signature};
use terrace::interpreter::{self, Options};
use terrace::ir::print::{PrintOptions, print_mapped};
use terrace::passes::interface::is_exported;
use terrace::session::Listing;
use terrace::{Engine, Error, Module, Session, StageKind, diagnose, lowering_manager, parse_pipeline, pictures};

use super::Compiler;
use crate::machine::{Code, Loaded, inputs, returned, seconds};
use crate::printer::Printer;
use crate::protocol::{Call, Failure, Paused, Race, Returned};
use crate::worker::now;

pub const LIMITS: Options = Options { clock: Some(seconds), ..Options::BROWSER };

/// How far a run can be stepped. Each step replays the run up to there.
const MOST_STEPS: u64 = 2_000_000;

/// How long one measurement goes on, in milliseconds. A browser's clock is coarse, so it takes many calls.
const LAP: f64 = 20.0;
/// How many laps each pipeline gets, and how many before those, in which the browser optimises its code.
const LAPS: usize = 15;
const WARM_UP_LAPS: usize = 8;
/// After this many milliseconds a race makes do with the laps that it has.
const RACE_TIME: f64 = 2500.0;

/// A stage and a call, ready for the interpreter.
pub struct Interpretable<'c> {
    module: Module<'c>,
    /// What the page calls each operation. Those of the runner utilities, which are linked in, have no name.
    aliases: Vec<Option<u32>>,
    function: FuncOp,
    signature: Signature,
    pub inputs: Vec<Array>,
}

impl<'c> Interpretable<'c> {
    pub fn new(session: &'c Session, stage: usize, call: &Call) -> Result<Self, Failure> {
        let mut module = session.module(stage)?.clone();
        if is_exported(&module.ir, module.root) {
            return Err(
                "the interpreter runs the stages before `export-entries`; from there on, only WebAssembly does"
                    .to_string()
                    .into(),
            );
        }
        let indices = || (0..module.ir.operation_capacity() as u32).map(Some).collect();
        let aliases = session.aliases(stage).map_or_else(indices, Vec::from);
        // The call is of a script's last kernel. An earlier one may have another name, and other arguments.
        let is_kernel = session.stages[stage].kind == StageKind::Kernel;
        let (function, mut signature) = module.select_entry(call.entry.as_deref().filter(|_| !is_kernel))?;
        session.name_parameters(std::slice::from_mut(&mut signature));
        module.link_runtime()?;
        let last = session.wasm.as_ref().and_then(|(_, manifest)| manifest.entry(call.entry.as_deref()).ok());
        let own = last.filter(|_| is_kernel).map(|last| call.moved(last, &signature));
        Ok(Self { inputs: inputs(&signature, own.as_ref().unwrap_or(call))?, module, aliases, function, signature })
    }

    pub fn stage(&self) -> pictures::Stage<'_, 'c> {
        let call = pictures::Call { function: self.function, signature: &self.signature, inputs: &self.inputs };
        pictures::Stage { ir: &self.module.ir, root: self.module.root, call: Some(call), aliases: Some(&self.aliases) }
    }

    pub fn run(&self) -> Result<Returned, Failure> {
        let (mut printer, start) = (Printer::default(), now());
        let print = &mut |text: &str| printer.print(|| text.into());
        let finished =
            interpreter::run_with(&self.module.ir, self.function, &self.signature, &self.inputs, LIMITS, print);
        Ok(returned(&self.signature, &self.inputs, &finished.map_err(Error::from)?.outputs, now() - start))
    }

    pub fn pause(&self, at: u64) -> Result<Paused, Failure> {
        let Module { ir, root } = &self.module;
        let pause = interpreter::pause(
            ir,
            self.function,
            &self.signature,
            &self.inputs,
            Options { steps: Some(MOST_STEPS), ..LIMITS },
            at,
        )
        .map_err(Error::from)?;
        let mapped = print_mapped(ir, *root, &PrintOptions::default());
        let indices: Vec<_> = mapped.lines.iter().map(|op| op.map(|op| op.index() as u32)).collect();
        // A terminator that goes without saying is shown as the brace that closes its loop.
        let parent = || root.preorder(ir).find(|op| op.index() as u32 == pause.operation)?.parent_op(ir);
        let line = indices.iter().position(|&index| index == Some(pause.operation)).or_else(|| {
            let parent = parent();
            mapped.lines.iter().rposition(|&op| op == parent)
        });
        let names =
            pause.values.iter().map(|live| mapped.name(terrace::ir::EntityRef::new(live.value as usize))).collect();
        let operations = indices.into_iter().map(|index| *self.aliases.get(index? as usize)?);
        let listing = Listing { text: mapped.text, operations: operations.collect(), ..Listing::default() };
        Ok(Paused { pause, names, listing, line })
    }
}

pub fn check(compiler: &Compiler, call: &Call) -> Result<Vec<Checked>, Failure> {
    let (session, entry) = (compiler.session(), call.entry.as_deref());
    let inputs = Interpretable::new(session, session.first_ir_stage(), call)?.inputs;
    let execute = |mut module: Module| {
        let (_, signature) = module.select_entry(entry)?;
        let ((wasm, manifest), printed) =
            (module.into_wasm(&mut lowering_manager())?, Rc::new(RefCell::new(String::new())));
        let (code, sink) = (Code { wasm, manifest, is_shared: false }, printed.clone());
        let mut kernel = Loaded::new(code, move |text| *sink.borrow_mut() += &text()).map_err(diagnose)?;
        let outputs = kernel.call(&signature, &inputs).map(|(outputs, _)| outputs).map_err(diagnose);
        Ok(Execution { signature, outputs, printed: printed.take() })
    };
    let pipeline = &parse_pipeline(&compiler.program.pipeline)?;
    let check = Check { entry, pipeline, engine: Engine::Wasm, inputs: &inputs };
    Ok(check.run_with(session.module(session.first_ir_stage())?.clone(), LIMITS, &execute)?)
}

pub fn race(compiler: &Compiler, rival: &str, call: &Call) -> Result<Race, Failure> {
    let rival = compiler.session_with(rival);
    let mut racers = [Racer::new(compiler.session(), call)?, Racer::new(&rival, call)?];
    let [own, other] = racers.each_ref().map(|racer| racer.outputs.shown(&racer.signature).map(|(_, array)| array));
    let (agree, start, mut times) = (own.eq(other), now(), [Vec::new(), Vec::new()]);
    while times[0].len() < WARM_UP_LAPS + LAPS && (times[0].is_empty() || now() - start < RACE_TIME) {
        for (racer, times) in racers.iter_mut().zip(&mut times) {
            times.push(racer.lap()?);
        }
    }
    for times in &mut times {
        times.drain(..times.len() * WARM_UP_LAPS / (WARM_UP_LAPS + LAPS));
        times.sort_by(f64::total_cmp);
    }
    Ok(Race { times, threads: racers.map(|racer| racer.kernel.threads()), agree })
}

struct Racer {
    kernel: Loaded,
    signature: Signature,
    inputs: Vec<Array>,
    outputs: Outputs,
}

impl Racer {
    fn new(session: &Session, call: &Call) -> Result<Self, Failure> {
        let code = Code::new(session.wasm.as_ref().ok_or_else(|| session.messages[0].message.clone())?);
        let signature = code.manifest.entry(call.entry.as_deref())?.clone();
        let (mut kernel, inputs) = (Loaded::new(code, |_| {})?, inputs(&signature, call)?);
        Ok(Self { outputs: kernel.call(&signature, &inputs)?.0, kernel, signature, inputs })
    }

    /// The mean time of a call, over a lap.
    fn lap(&mut self) -> Result<f64, Failure> {
        let (start, mut calls, mut total) = (now(), 0.0, 0.0);
        while calls == 0.0 || now() - start < LAP {
            total += self.kernel.call(&self.signature, &self.inputs)?.1;
            calls += 1.0;
        }
        Ok(total / calls)
    }
}
