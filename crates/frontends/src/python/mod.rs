//! The part of Python that TIRx and Loopy scripts are written in. Nothing is executed: an [`Evaluator`] works out
//! constants, containers, strings and small functions itself, and asks a [`Library`] about everything that is imported.

mod arguments;
mod builtins;
mod expressions;
mod format;
mod operators;
mod script;
mod statements;
mod value;

use std::rc::Rc;

use ruff_python_ast as ast;
use ruff_text_size::{Ranged, TextRange};
use terrace_ir::{Diagnostic, Error, HashMap, Result, Severity};

pub use self::arguments::{Arguments, FromValue};
pub use self::format::quote;
pub use self::operators::Operator;
pub use self::script::{Script, Text};
pub use self::statements::branches;
pub use self::value::{Body, Function, Items, Value};
use crate::{MAX_DEPTH, bail};

/// The most steps that evaluating a script may take, beyond one for each of its bytes.
const MAX_STEPS: usize = 2_000_000;

/// What the names that a script imports mean.
pub trait Library: Sized {
    /// What its functions give.
    type Object: Clone;

    /// What a name means that nothing has defined.
    fn undefined(evaluator: &mut Evaluator<Self>, name: &str) -> Option<Self::Object>;

    /// Whether it has a meaning of its own for a built-in function.
    fn overrides(_: &Evaluator<Self>, _builtin: &str) -> bool {
        false
    }

    /// What an object gives when it is assigned to `count` names.
    fn parts(object: &Self::Object, count: usize) -> Option<Vec<Self::Object>>;

    /// What people call an object in a message.
    fn describe(object: &Self::Object) -> &'static str;

    /// `str(object)`, if it has a text.
    fn display(_: &Self::Object) -> Option<String> {
        None
    }

    /// The value of a dotted path such as `numpy.float32`, if it is more than a name to call.
    fn constant(path: &str) -> Option<Self::Object>;

    /// Calls what a dotted path names, an object or a method of one, or [invokes](Evaluator::invoke) a function.
    fn call<'a>(
        evaluator: &mut Evaluator<'a, Self>,
        callee: &Value<'a, Self>,
        arguments: &mut Arguments<'a, Self>,
    ) -> Result<Value<'a, Self>>;

    /// An attribute of an object, unless it is a method.
    fn attribute<'a>(object: &Self::Object, name: &str) -> Result<Option<Value<'a, Self>>>;

    /// `value[key]`, for an object or a dotted path.
    fn subscript<'a>(
        evaluator: &mut Evaluator<'a, Self>,
        value: &Value<'a, Self>,
        key: Value<'a, Self>,
    ) -> Result<Value<'a, Self>>;

    /// An operator of which some operand is an object.
    fn operate<'a>(operator: Operator, operands: &[Value<'a, Self>]) -> Result<Value<'a, Self>>;

    /// Sees, and may refuse, the object that some text has evaluated to.
    fn evaluated(_: &Evaluator<Self>, _: &Self::Object, _: TextRange) -> Result {
        Ok(())
    }

    /// Takes a statement that means more to the library than it does to Python, and says whether it did.
    fn statement<'a>(evaluator: &mut Evaluator<'a, Self>, statement: &'a ast::Stmt) -> Result<bool>;
}

type Scope<'a, L> = HashMap<Rc<str>, Value<'a, L>>;

/// Evaluates one script.
pub struct Evaluator<'a, L: Library> {
    pub script: &'a Script<'a>,
    pub library: L,
    pub remarks: Vec<Error>,
    /// The call that is being made.
    pub call_range: TextRange,
    /// The module's names, then those of each enclosing function or block.
    scopes: Vec<Scope<'a, L>>,
    steps: usize,
    depth: usize,
}

impl<'a, L: Library> Evaluator<'a, L> {
    /// `imports` are the names that mean a module even if the script does not import it.
    pub fn new(script: &'a Script<'a>, library: L, imports: &[(&str, &str)]) -> Self {
        let scopes = vec![imports.iter().map(|&(name, path)| (name.into(), Value::Path(path.into()))).collect()];
        let steps = MAX_STEPS + script.source.text.len();
        Self { script, library, remarks: Vec::new(), call_range: TextRange::default(), scopes, steps, depth: 0 }
    }

    pub fn lookup(&self, name: &str) -> Option<&Value<'a, L>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn define(&mut self, name: &str, value: Value<'a, L>) {
        self.scopes.last_mut().expect("the module's scope stays").insert(name.into(), value);
    }

    /// Runs `work` in a scope whose names end with it.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope::default());
        let outcome = work(self);
        self.scopes.pop();
        outcome
    }

    /// Runs `work` one level deeper, and puts any error that has no place yet at `node`.
    pub fn within<T>(&mut self, node: impl Ranged, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let outcome = match self.depth > MAX_DEPTH {
            true => Err(crate::too_deep()),
            false => self.spend(1).and_then(|()| work(self)),
        };
        self.depth -= 1;
        outcome.map_err(|error| crate::locate(error, || Some(self.script.position(node.range()))))
    }

    pub fn remark(&mut self, severity: Severity, node: impl Ranged, message: impl std::fmt::Display) {
        let remark = Diagnostic::error(message).at(Some(self.script.position(node.range())));
        self.remarks.push(Box::new(Diagnostic { severity, ..*remark }));
    }

    pub fn spend(&mut self, steps: usize) -> Result {
        match self.steps.checked_sub(steps) {
            Some(left) => self.steps = left,
            None => bail!("this script takes more than the limit of {MAX_STEPS} steps to evaluate"),
        }
        Ok(())
    }
}
