//! The reference meaning of every operation that Terrace runs.
//!
//! The interpreter depends on no lowering, so it is what the compiled engines are compared with.
//! It is written to be plainly right rather than fast.

mod affine;
mod buffer;
mod control;
mod datum;
mod elementwise;
mod evaluator;
mod memref;
mod vector;

use terrace_dialects::func::FuncOp;
use terrace_host::{Array, Outputs, Parameter, Signature};
use terrace_ir::prelude::*;

use self::buffer::BufferView;
use self::datum::Datum;
use self::evaluator::Evaluator;

/// The stack that [`run`] needs to reach the deepest recursion that it allows.
pub const STACK_BYTES: usize = 1 << 30;

/// Runs `function`, whose signature for hosts is `signature`, giving what it prints to `print`.
///
/// # Errors
/// If the inputs do not fit, the run traps, or it reaches an operation that has no meaning here.
pub fn run(
    ir: &Ir,
    function: FuncOp,
    signature: &Signature,
    inputs: &[Array],
    print: &mut dyn FnMut(&str),
) -> Result<Outputs> {
    signature.check(inputs).map_err(Diagnostic::error)?;
    let argument = |(input, &ty): (&Array, &Type)| match ty.is_memref(ir) {
        true => BufferView::of_input(ir, ty, input).map(Datum::from).map_err(|fault| fault.at(ir, *function)),
        false => Ok(Datum::Scalar(input.bits(0).into())),
    };
    let arguments = inputs.iter().zip(function.signature(ir).0).map(argument).collect::<Result<Vec<_>>>()?;
    let results = Evaluator::new(ir, print).call(function, &arguments).map_err(|fault| fault.at(ir, *function))?;
    let export = |data: &[Datum], parameters: &[Parameter]| {
        let array = |(datum, parameter): (&Datum, &Parameter)| match datum {
            Datum::MemRef(view) => view.to_array(parameter.element),
            _ => Array::from_bits(parameter.element, Vec::new(), [datum.bits() as u64]),
        };
        data.iter().zip(parameters).map(array).collect()
    };
    Ok(Outputs { results: export(&results, &signature.results), arguments: export(&arguments, &signature.parameters) })
}
