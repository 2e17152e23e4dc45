//! Calling a function for a host: its arrays go in as values, and the results come back as arrays.

use terrace_dialects::func::FuncOp;
use terrace_host::layout::MAX_CALL_DEPTH;
use terrace_host::{Array, Outputs, Parameter, Signature};
use terrace_ir::prelude::*;

use crate::datum::{Data, Datum, Number, little_endian};
use crate::evaluator::Evaluator;
use crate::memory::Owner;
use crate::stop::{Cause, Fault, Outcome, Stop};

/// How to run.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most steps to take. Running an operation is one, and so is each element of a buffer that it fills.
    pub steps: Option<u64>,
    /// Whether outputs may have elements that are poison or uninitialised. They come back as zeros.
    pub masks_undefined: bool,
    /// What `rtclock` gives. Without this, the time stands still at 0.
    pub clock: Option<fn() -> f64>,
    /// How many calls may be in progress at once.
    pub call_depth: u64,
    /// How many regions may be in progress at once, across all calls. Each takes room on the stack.
    pub region_depth: usize,
    /// The most bytes in all buffers at once. As many again record which of them have a value.
    pub buffer_bytes: u64,
}

impl Options {
    /// Limits for a browser, whose stack of about 1 MB cannot overflow without ending the worker.
    pub const BROWSER: Self = Self { call_depth: 200, region_depth: 256, buffer_bytes: 256 << 20, ..Self::NATIVE };

    /// The default: limits for a stack of [`STACK_BYTES`](crate::STACK_BYTES).
    const NATIVE: Self = Self {
        steps: None,
        masks_undefined: false,
        clock: None,
        call_depth: MAX_CALL_DEPTH,
        region_depth: 50_000,
        buffer_bytes: 1 << 32,
    };
}

impl Default for Options {
    fn default() -> Self {
        Self::NATIVE
    }
}

/// What a run gave.
#[derive(Clone, Debug)]
pub struct Finished {
    /// The results and the arguments.
    pub outputs: Outputs,
    /// For each result, whether each of its elements has no value.
    pub undefined_results: Vec<Vec<bool>>,
    /// The same for each argument. A buffer that the function freed has no values left.
    pub undefined_arguments: Vec<Vec<bool>>,
    /// How many steps it took.
    pub steps: u64,
}

/// Runs `function`, whose signature for hosts is `signature`, giving what it prints to `print`.
pub fn run(
    ir: &Ir,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    print: &mut dyn FnMut(&str),
) -> Result<Outputs, Stop> {
    run_with(ir, function, signature, inputs, Options::default(), print).map(|finished| finished.outputs)
}

/// Like [`run`], with options.
pub fn run_with(
    ir: &Ir,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    options: Options,
    print: &mut dyn FnMut(&str),
) -> Result<Finished, Stop> {
    enter(&mut Evaluator::new(ir, options, print), function, signature, inputs, options)
}

pub fn enter(
    e: &mut Evaluator,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    options: Options,
) -> Result<Finished, Stop> {
    signature.check(inputs).map_err(|message| Stop { cause: Cause::Inputs, diagnostic: Diagnostic::error(message) })?;
    call(e, function, signature, inputs, options).map_err(|fault| fault.into_stop(e.ir, *function))
}

fn call(
    e: &mut Evaluator,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    options: Options,
) -> Outcome<Finished> {
    let types = function.signature(e.ir).0;
    let arguments: Data =
        inputs.iter().zip(types).map(|(input, &ty)| import(e, *function, ty, input)).collect::<Outcome<_>>()?;
    let results = e.call(function, arguments.clone())?;
    let result = |(datum, parameter)| export(datum, parameter, options);
    let argument = |((datum, parameter), input): ((&Datum, &Parameter), &Array)| match datum {
        Datum::Array(view) if view.buffer.is_freed() => Ok((input.clone(), vec![true; input.count()])),
        _ => export(datum, parameter, options),
    };
    let (results, undefined_results) = results.iter().zip(&signature.results).map(result).collect::<Outcome<_>>()?;
    let (arguments, undefined_arguments) =
        arguments.iter().zip(&signature.parameters).zip(inputs).map(argument).collect::<Outcome<_>>()?;
    Ok(Finished { outputs: Outputs { results, arguments }, undefined_results, undefined_arguments, steps: e.steps() })
}

fn import(e: &Evaluator, function: Operation, ty: Type, input: &Array) -> Outcome<Datum> {
    if !ty.is_shaped(e.ir) {
        return Ok(Datum::Scalar(Ok(little_endian(&input.bytes))));
    }
    let sizes: Vec<_> = input.shape.iter().map(|&size| size as i64).collect();
    let view = e.allocate(function, ty, &sizes, &[], Owner::Heap)?;
    view.fill(input.bytes.chunks(input.element.size()).map(|bytes| Ok(little_endian(bytes))))?;
    Ok(view.into())
}

fn export(datum: &Datum, parameter: &Parameter, options: Options) -> Outcome<(Array, Vec<bool>)> {
    let refusal = |origin| Fault::observing(origin, &format!("in `{}`, this gives the host", parameter.name));
    let (mut bytes, mut undefined) = (Vec::new(), Vec::new());
    let mut push = |number: Number| match number {
        Err(origin) if !options.masks_undefined => Err(refusal(origin)),
        _ => {
            bytes.extend_from_slice(&number.unwrap_or(0).to_le_bytes()[..parameter.element.size()]);
            undefined.push(number.is_err());
            Ok(())
        }
    };
    let shape = match *datum {
        Datum::Array(ref view) => view.numbers()?.try_for_each(push).map(|()| &view.sizes[..])?,
        Datum::Scalar(Err(origin)) if parameter.shape.is_some() => return Err(refusal(origin)),
        _ => push(datum.lane(0)).map(|()| &[])?,
    };
    let shape = shape.iter().map(|&size| size as usize).collect();
    Ok((Array { element: parameter.element, shape, bytes }, undefined))
}
