//! What `loopy`, and the libraries that scripts use beside it, mean to the Python evaluator.

mod apply;
mod arguments;
mod host;
mod make;
mod objects;
mod programs;
mod transforms;

use std::collections::BTreeSet;
use std::rc::Rc;

use ruff_python_ast as ast;
use terrace_ir::Result;
use terrace_ir::parse::Source;

use self::arguments::Call;
use super::expr::{Expr, Head, Name};
use super::kernel::Program;
use super::syntax::Draft;
use super::variable::Variable;
use crate::python::{self, Arguments, Library, Operator, Script};
use crate::tirx::tree::{Dtype, Loc};
use crate::{Form, History, Step, bail};

type Evaluator<'a> = python::Evaluator<'a, Loopy>;
type Value<'a> = python::Value<'a, Loopy>;

/// Something that a script holds.
#[derive(Clone)]
pub enum Object {
    /// The program of a step.
    Program(usize),
    Variables(Rc<[(Name, Variable)]>),
    Expr(Expr),
    Instruction(Rc<Draft>),
    /// A NumPy array of literals, with its shape and its values in order.
    Array(Option<Dtype>, Rc<[i64]>, Rc<[Expr]>),
    /// Something that only exists when Python runs, and its element type if it shows one.
    Host(Option<Dtype>),
    /// What `generate_code_v2` gives.
    Code,
}

/// A program that a line of the script made, and the steps that it was made from.
struct Made {
    program: Program,
    parents: Vec<usize>,
    name: String,
    summary: String,
    line: Option<u32>,
}

/// What a script asks to see.
#[derive(Clone, Copy)]
enum Shown {
    Step(usize),
    Code,
}

/// What a script has done so far.
#[derive(Default)]
pub struct Loopy {
    steps: Vec<Made>,
    /// The step that was run or given to the code generator, if no kernel has been made since.
    used: Option<usize>,
    shown: Option<Shown>,
    /// The types of the arrays that it passes to its kernel.
    passed: Vec<(String, Dtype)>,
    has_host_code: bool,
}

/// Evaluates a script. The history has the steps that lead to its kernel, and `shown` is just past them if the script
/// asks for the generated code.
pub fn read(source: Source, inputs: &[(String, Dtype)]) -> History {
    let script = match Script::parse(source) {
        Ok(script) => script,
        Err(error) => return History { failure: Some(error), ..History::default() },
    };
    let mut evaluator =
        Evaluator::new(&script, Loopy::default(), &[("lp", "loopy"), ("loopy", "loopy"), ("np", "numpy")]);
    let failure = evaluator.run(script.body()).err();
    let named =
        if let Some(&Value::Object(Object::Program(step))) = evaluator.lookup("knl") { Some(step) } else { None };
    let Loopy { steps, used, shown, passed, .. } = evaluator.library;
    let mut lineage = BTreeSet::from_iter(used.or(named).or(steps.len().checked_sub(1)));
    for (position, step) in steps.iter().enumerate().rev() {
        if lineage.contains(&position) {
            lineage.extend(&step.parents);
        }
    }
    let shown = shown.and_then(|shown| match shown {
        Shown::Step(step) => lineage.iter().position(|own| *own == step),
        Shown::Code => Some(lineage.len()),
    });
    let step = |(_, Made { program, name, summary, line, .. }): (usize, Made)| Step {
        name,
        summary,
        line,
        form: Form::Kernel(Program { inputs: [inputs, &passed].concat(), ..program }),
    };
    let steps = steps.into_iter().enumerate().filter(|(position, _)| lineage.contains(position)).map(step).collect();
    History { steps, shown, remarks: evaluator.remarks, failure }
}

/// The place of the call that is being made.
fn call_loc(evaluator: &Evaluator) -> Loc {
    let (script, range) = (evaluator.script, evaluator.call_range);
    Loc::source(script.source.name.into(), script.place(range.start()), script.place(range.end()))
}

/// Keeps a program as a step.
fn record<'a>(
    evaluator: &mut Evaluator<'a>,
    name: &str,
    summary: &str,
    program: Program,
    parents: Vec<usize>,
) -> Result<Value<'a>> {
    let size = program
        .kernels
        .iter()
        .map(|kernel| Ok(kernel.size()? / 8 + 16 * kernel.inames().count() + 256))
        .sum::<Result<usize>>()?;
    evaluator.spend(size)?;
    let line = Some(evaluator.script.place(evaluator.call_range.start()).0);
    evaluator.library.used = None;
    evaluator.library.steps.push(Made { program, parents, name: name.into(), summary: summary.into(), line });
    Ok(Value::Object(Object::Program(evaluator.library.steps.len() - 1)))
}

impl Library for Loopy {
    type Object = Object;

    fn undefined(_: &mut Evaluator, name: &str) -> Option<Object> {
        host::is_granted(name).then_some(Object::Host(None))
    }

    fn parts(object: &Object, count: usize) -> Option<Vec<Object>> {
        matches!(object, Object::Host(_) | Object::Code).then(|| vec![object.clone(); count])
    }

    fn describe(object: &Object) -> &'static str {
        match object {
            Object::Program(_) => "a kernel",
            Object::Variables(_) => "a declaration",
            Object::Expr(_) => "an expression",
            Object::Instruction(_) => "an instruction",
            Object::Array(..) => "an array",
            Object::Host(_) => "something that only Python could compute",
            Object::Code => "generated code",
        }
    }

    fn display(object: &Object) -> Option<String> {
        let Object::Expr(expr) = object else { return None };
        Some(match *expr.head() {
            Head::Float(value, Some(Dtype::FLOAT32)) => format!("{:?}", f64::from(value as f32)),
            Head::Float(value, _) => format!("{value:?}"),
            Head::Variable(_) => expr.to_string(),
            _ => format!("({expr})"),
        })
    }

    fn constant(_: &str) -> Option<Object> {
        None
    }

    fn call<'a>(
        evaluator: &mut Evaluator<'a>,
        callee: &Value<'a>,
        arguments: &mut Arguments<'a, Self>,
    ) -> Result<Value<'a>> {
        if let Value::Function(function) = callee {
            return evaluator.invoke(function, arguments);
        }
        let mut call = Call { loc: call_loc(evaluator), evaluator, arguments };
        match callee {
            Value::Path(path) if path.starts_with("loopy.") || path.starts_with("pymbolic.") => {
                let name = path.rsplit('.').next().unwrap_or_default();
                let made =
                    make::call(name, &mut call).transpose().or_else(|| objects::call(name, &mut call).transpose());
                made.unwrap_or_else(|| programs::call(name, &mut call))
            }
            Value::Method(receiver, name) if let Value::Object(Object::Program(step)) = **receiver => {
                programs::method(step, name, &mut call)
            }
            _ => host::call(callee, &mut call),
        }
    }

    fn attribute<'a>(object: &Object, name: &str) -> Result<Option<Value<'a>>> {
        Ok(match (object, name) {
            (Object::Program(_), "default_entrypoint" | "callables_table") | (Object::Host(_) | Object::Code, _) => {
                Some(Value::Object(object.clone()))
            }
            (Object::Array(_, shape, _), "shape") => {
                Some(Value::tuple(shape.iter().map(|&size| Value::Int(size.into())))?)
            }
            (Object::Array(dtype, ..), "dtype") => Some(Value::text(&dtype.unwrap_or(Dtype::FLOAT64).to_string())),
            _ => None,
        })
    }

    fn subscript<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, key: Value<'a>) -> Result<Value<'a>> {
        match value {
            Value::Object(Object::Host(_) | Object::Code) => Ok(value.clone()),
            Value::Object(Object::Expr(array)) if let Some(name) = array.as_name() => {
                let subscripts = key
                    .one_or_many()
                    .iter()
                    .map(|own| arguments::expression(own, &Loc::Unknown))
                    .collect::<Result<Vec<_>>>()?;
                Ok(Value::Object(Object::Expr(Expr::element(name, subscripts).checked()?)))
            }
            &Value::Object(Object::Program(step)) => {
                let (program, name) = (&evaluator.library.steps[step].program, key.to::<Name>()?);
                let kernel = program.kernels[program.position(&name)?].clone();
                if program.kernels.len() == 1 {
                    return Ok(value.clone());
                }
                record(evaluator, &name, "One kernel of a program.", Program::from(kernel), vec![step])
            }
            _ => bail!("{} has no subscripts", value.describe()),
        }
    }

    fn operate<'a>(operator: Operator, operands: &[Value<'a>]) -> Result<Value<'a>> {
        host::operate(operands).map_or_else(|| objects::operate(operator, operands), Ok)
    }

    fn statement<'a>(evaluator: &mut Evaluator<'a>, statement: &'a ast::Stmt) -> Result<bool> {
        host::statement(evaluator, statement)
    }
}
