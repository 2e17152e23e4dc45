//! The code around a kernel that makes its data, runs it and checks the result. None of that is run, but it may show
//! the types of the arguments, and what the user wants to see.

use ruff_python_ast::{self as ast, Stmt};
use terrace_ir::{Result, Severity};

use super::arguments::{Call, expression};
use super::{Evaluator, Object, Shown, Value};
use crate::bail;
use crate::loopy::expr::{Expr, Head};
use crate::loopy::syntax::dtype_named;
use crate::python::branches;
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
        // Of one number, these are the functions of `math`.
        Value::Path(path)
            if let Some(name @ ("sqrt" | "exp" | "log" | "log2" | "sin" | "cos" | "tan")) =
                path.strip_prefix("numpy.")
                && call.arguments.positional.front().is_some_and(|own| own.as_float().is_some()) =>
        {
            return call.evaluator.call(&Value::Path(format!("math.{name}").into()), call.arguments);
        }
        Value::Path(path) if matches!(&**path, "islpy.BasicSet" | "islpy.Set") => return call.required("s"),
        Value::Path(path) if &**path == "numpy.dtype" => return call.required("dtype"),
        Value::Path(path)
            if dtype_named(path).is_some()
                && call.arguments.positional.front().is_some_and(|own| own.as_float().is_some()) =>
        {
            let value = call.required::<Value>("value")?;
            return Ok(match (dtype_named(path), value.as_float()) {
                // In a kernel it keeps its type, as a literal with a suffix does.
                (Some(dtype @ (Dtype::FLOAT32 | Dtype::FLOAT64)), Some(number)) => {
                    Value::Object(Object::Expr(Expr::new(Head::Float(number, Some(dtype)), [])))
                }
                _ => value,
            });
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
    match value {
        Value::Object(Object::Host(dtype) | Object::Array(dtype, ..)) => *dtype,
        Value::Object(Object::Expr(number)) if let Head::Float(_, dtype) = number.head() => *dtype,
        _ => None,
    }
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

/// Whether a name is one that the snippets of Loopy's tutorial take for granted.
pub fn is_granted(name: &str) -> bool {
    let is_data = ["_dev", "_host"].iter().any(|suffix| name.ends_with(suffix));
    is_data || name.ends_with("Warning") || ["catch_warnings", "cl", "ctx", "filterwarnings", "queue"].contains(&name)
}

/// Takes a statement that reports or checks the results of a run, and says whether it did.
pub fn statement<'a>(evaluator: &mut Evaluator<'a>, statement: &'a Stmt) -> Result<bool> {
    let mut is_host = |expr| evaluator.evaluate(expr).map(|value| matches!(value, Value::Object(Object::Host(_))));
    let is_report = |own: &Stmt| matches!(own, Stmt::Expr(_) | Stmt::Assert(_) | Stmt::Raise(_) | Stmt::Pass(_));
    match statement {
        Stmt::Assert(assertion) => is_host(&assertion.test),
        Stmt::If(choice) if branches(choice).all(|(_, body)| body.iter().all(is_report)) => is_host(&choice.test),
        // Text that is only printed need not be made, and often could not be.
        Stmt::Expr(effect)
            if let ast::Expr::Call(call) = &*effect.value
                && call.func.as_name_expr().is_some_and(|own| own.id == "print") =>
        {
            Ok(call.arguments.args.iter().any(is_formatted))
        }
        Stmt::With(block) if block.items.iter().all(|item| item.optional_vars.is_none()) => {
            for item in &block.items {
                if !is_host(&item.context_expr)? {
                    return Ok(false);
                }
            }
            match evaluator.run(&block.body)? {
                Some(_) => bail!("leaving a `with` block early is not supported"),
                None => Ok(true),
            }
        }
        _ => Ok(false),
    }
}

fn is_formatted(expr: &ast::Expr) -> bool {
    match expr {
        ast::Expr::BinOp(binary) => binary.left.is_string_literal_expr(),
        ast::Expr::Call(call) => {
            call.func.as_attribute_expr().is_some_and(|method| method.value.is_string_literal_expr())
        }
        _ => expr.is_f_string_expr(),
    }
}
