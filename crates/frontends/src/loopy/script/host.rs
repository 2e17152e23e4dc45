//! The code around a kernel that makes its data, runs it and checks the result. None of that is run, but it may show
//! the types of the arguments, and what the user wants to see.

use terrace_ir::{Result, Severity};

use super::arguments::{Call, expression};
use super::{Object, Shown, Value};
use crate::bail;
use crate::loopy::expr::{Expr, Head};
use crate::loopy::syntax::dtype_named;
use crate::tirx::tree::Dtype;

const MODULES: [&str; 6] = ["numpy.", "pyopencl.", "warnings.", "logging.", "time.", "sys."];

pub fn call<'a>(callee: &Value<'a>, call: &mut Call<'_, 'a>) -> Result<Value<'a>> {
    let shown = |value: &Value| match value {
        Value::Object(Object::Program(step)) => Some(Shown::Step(*step)),
        Value::Object(Object::Code) => Some(Shown::Code),
        _ => None,
    };
    let dtype = match callee {
        Value::Path(path) if matches!(&**path, "print" | "str") => {
            let library = &mut call.evaluator.library;
            library.shown = call.arguments.positional.iter().find_map(shown).or(library.shown);
            call.arguments.clear();
            return Ok(Value::Object(Object::Host(None)));
        }
        Value::Object(Object::Code) => return Ok(finished(call, Object::Code)),
        Value::Object(Object::Program(step)) => return Ok(run(*step, call)),
        Value::Object(Object::Expr(function)) if let Some(name) = function.as_name() => {
            let parts = call
                .arguments
                .rest::<Value>()?
                .iter()
                .map(|own| expression(own, &call.loc))
                .collect::<Result<Vec<_>>>()?;
            return Ok(Value::Object(Object::Expr(Expr::new(Head::Call(name.clone()), parts).checked()?)));
        }
        Value::Path(path) if &**path == "numpy.dtype" => return call.required("dtype"),
        Value::Path(path)
            if dtype_named(path).is_some()
                && call.arguments.positional.front().is_some_and(|own| own.as_float().is_some()) =>
        {
            return call.required("value");
        }
        Value::Path(path)
            if &**path == "numpy.array"
                && let Some(array) = literal_array(call) =>
        {
            return Ok(finished(call, array));
        }
        Value::Path(path) if MODULES.iter().any(|module| path.starts_with(module)) || !path.contains('.') => {
            dtype_named(path).or(given_dtype(call)).or(path.starts_with("numpy.").then_some(
                if path.ends_with("arange") || path.ends_with("randint") { Dtype::INT64 } else { Dtype::FLOAT64 },
            ))
        }
        Value::Object(Object::Host(own)) => given_dtype(call).or(*own),
        Value::Method(receiver, _) if let Value::Object(Object::Array(own, ..)) = &**receiver => {
            given_dtype(call).or(*own)
        }
        _ => bail!("{} is not supported", callee.describe()),
    };
    Ok(skipped(call, dtype))
}

fn finished<'a>(call: &mut Call<'_, 'a>, object: Object) -> Value<'a> {
    call.arguments.clear();
    Value::Object(object)
}

/// Says, once, that such calls are left aside.
pub fn skipped<'a>(call: &mut Call<'_, 'a>, dtype: Option<Dtype>) -> Value<'a> {
    if !std::mem::replace(&mut call.evaluator.library.has_host_code, true) {
        let message = "the code that makes data, runs the kernel and checks its results is left aside: the inputs come from Terrace";
        call.evaluator.remark(Severity::Remark, call.evaluator.call_range, message);
    }
    finished(call, Object::Host(dtype))
}

/// `knl(queue, a=array)`.
fn run<'a>(step: usize, call: &mut Call<'_, 'a>) -> Value<'a> {
    let library = &mut call.evaluator.library;
    library.passed = call
        .arguments
        .keywords
        .iter()
        .filter_map(|(name, value)| Some((name.to_string(), element_type(value)?)))
        .collect();
    library.used = Some(step);
    skipped(call, None)
}

fn element_type(value: &Value) -> Option<Dtype> {
    if let Value::Object(Object::Host(dtype) | Object::Array(dtype, ..)) = value { *dtype } else { None }
}

/// The type that a call names, or else that of an array which it is given.
fn given_dtype(call: &Call) -> Option<Dtype> {
    let all = || call.arguments.positional.iter().chain(call.arguments.keywords.iter().map(|(_, value)| value));
    all()
        .filter(|value| element_type(value).is_none())
        .find_map(|value| value.to().ok())
        .or_else(|| all().find_map(element_type))
}

fn literal_array(call: &Call) -> Option<Object> {
    let (mut level, mut shape) = (vec![call.arguments.positional.front()?.clone()], Vec::new());
    while let Some(length) = level.first().and_then(Value::as_sequence).map(<[_]>::len) {
        level = level
            .iter()
            .map(|row| row.as_sequence().filter(|row| row.len() == length))
            .collect::<Option<Vec<_>>>()?
            .concat();
        shape.push(length as i64);
    }
    let values =
        level.iter().map(|value| value.as_float().and(expression(value, &call.loc).ok())).collect::<Option<_>>()?;
    let usual = if level.iter().all(|value| value.as_int().is_some()) { Dtype::INT64 } else { Dtype::FLOAT64 };
    Some(Object::Array(given_dtype(call).or(Some(usual)), shape.into(), values))
}

/// An operator on something that only Python could compute gives another such thing.
pub fn operate<'a>(operands: &[Value<'a>]) -> Option<Value<'a>> {
    let is_host = operands
        .iter()
        .any(|operand| matches!(operand, Value::Object(Object::Host(_) | Object::Array(..) | Object::Code)));
    is_host.then(|| Value::Object(Object::Host(operands.iter().find_map(element_type))))
}
