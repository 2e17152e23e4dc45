//! Runs the statements that a library leaves to Python: imports, assignments, conditions, loops and functions.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr, Stmt};
use terrace_ir::{Diagnostic, Result, counted};

use super::expressions::path;
use super::{Arguments, Body, Evaluator, Function, Items, Library, Operator, Scope, Value};
use crate::{Bulk, bail};

/// Why a list of statements ended early.
pub enum Exit<'a, L: Library> {
    Break,
    Continue,
    Return(Value<'a, L>),
}

type Outcome<'a, L> = Result<Option<Exit<'a, L>>>;

impl<'a, L: Library> Evaluator<'a, L> {
    pub fn run(&mut self, statements: &'a [Stmt]) -> Outcome<'a, L> {
        for statement in statements {
            let run = |this: &mut Self| if L::statement(this, statement)? { Ok(None) } else { this.run_one(statement) };
            if let Some(exit) = self.within(statement, run)? {
                return Ok(Some(exit));
            }
        }
        Ok(None)
    }

    fn run_one(&mut self, statement: &'a Stmt) -> Outcome<'a, L> {
        match statement {
            Stmt::Pass(_) => {}
            Stmt::Import(import) => {
                for alias in &import.names {
                    let root = alias.name.split('.').next().unwrap_or_default();
                    let (name, module) = alias.asname.as_ref().map_or((root, root), |name| (name, &alias.name));
                    self.define(name, path(module));
                }
            }
            Stmt::ImportFrom(import) => {
                for alias in &import.names {
                    let module = import.module.as_ref().map_or("", |module| module);
                    self.define(
                        alias.asname.as_ref().unwrap_or(&alias.name),
                        path(&format!("{module}.{}", alias.name)),
                    );
                }
            }
            Stmt::Expr(effect) => self.effect(&effect.value)?,
            Stmt::Assign(assignment) => {
                let value = self.evaluate(&assignment.value)?;
                assignment.targets.iter().try_for_each(|target| self.assign(target, value.clone()))?;
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.evaluate(value).and_then(|value| self.assign(target, value))?;
            }
            Stmt::AugAssign(update) => self.updated(update).and_then(|value| self.assign(&update.target, value))?,
            Stmt::FunctionDef(definition) if definition.decorator_list.is_empty() => {
                self.define_function(definition)?
            }
            Stmt::Assert(assertion) if self.read(&assertion.test)? => {}
            Stmt::Assert(_) => bail!("this assertion fails"),
            Stmt::If(choice) => {
                for (test, body) in branches(choice) {
                    if test.map_or(Ok(true), |test| self.read(test))? {
                        return self.run(body);
                    }
                }
            }
            Stmt::For(repeat) if repeat.orelse.is_empty() => {
                for item in self.evaluate(&repeat.iter)?.iterate()? {
                    self.assign(&repeat.target, item)?;
                    match self.run(&repeat.body)? {
                        None | Some(Exit::Continue) => {}
                        Some(Exit::Break) => break,
                        exit => return Ok(exit),
                    }
                }
            }
            Stmt::Break(_) => return Ok(Some(Exit::Break)),
            Stmt::Continue(_) => return Ok(Some(Exit::Continue)),
            Stmt::Return(exit) => {
                let value = exit.value.as_deref().map_or(Ok(Value::None), |value| self.evaluate(value))?;
                return Ok(Some(Exit::Return(value)));
            }
            _ => bail!(
                "this Python is not supported here: Terrace reads imports, assignments, calls, `if`, `for`, `def` and `return`"
            ),
        }
        Ok(None)
    }

    /// Lists never change, so `names.append(item)` gives the name a new one.
    fn effect(&mut self, expr: &'a Expr) -> Result {
        if let Expr::Call(call) = expr
            && let Expr::Attribute(method) = &*call.func
            && let Expr::Name(name) = &*method.value
            && let Some(Value::List(items)) = self.lookup(&name.id)
            && matches!(&*method.attr, "append" | "extend")
        {
            if items.is_shared() {
                bail!("changing a list that is also held elsewhere is not supported");
            }
            let (items, given) = (items.clone(), self.arguments(&call.arguments)?.required::<Value<L>>("object")?);
            let added = if &*method.attr == "append" { vec![given] } else { given.iterate()? };
            self.spend(items.len() / 16)?;
            let scope = self.scopes.iter_mut().rfind(|scope| scope.contains_key(&*name.id)).expect("it was looked up");
            scope.insert(name.id.as_str().into(), Value::list(items.iter().cloned().chain(added))?);
            return Ok(());
        }
        self.evaluate(expr).map(drop)
    }

    /// What `target += value` assigns.
    pub fn updated(&mut self, update: &'a ast::StmtAugAssign) -> Result<Value<'a, L>> {
        let operands = [self.evaluate(&update.target)?, self.evaluate(&update.value)?];
        self.operate(Operator::Binary(update.op), &operands)
    }

    pub fn assign(&mut self, target: &'a Expr, value: Value<'a, L>) -> Result {
        self.unpack(target, value, &mut |this, target, value| {
            let Expr::Name(name) = target else { bail!("only names, and tuples of them, can be assigned to here") };
            this.define(&name.id, value);
            Ok(())
        })
    }

    /// Gives each part of a value to the part of a target that it goes with.
    pub fn unpack(
        &mut self,
        target: &'a Expr,
        value: Value<'a, L>,
        assign: &mut dyn FnMut(&mut Self, &'a Expr, Value<'a, L>) -> Result,
    ) -> Result {
        self.within(target, |this| match target {
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let items = match &value {
                    Value::Object(object) => {
                        L::parts(object, elts.len()).map(|parts| parts.into_iter().map(Value::Object).collect())
                    }
                    _ => None,
                };
                let items: Vec<_> = items.map_or_else(|| value.iterate(), Ok)?;
                if items.len() != elts.len() {
                    bail!("this takes {}, not {}", counted(elts.len(), "value"), items.len());
                }
                elts.iter().zip(items).try_for_each(|(target, item)| this.unpack(target, item, assign))
            }
            _ => assign(this, target, value),
        })
    }

    pub fn define_function(&mut self, definition: &'a ast::StmtFunctionDef) -> Result {
        let function = self.function(Some(&definition.parameters), Body::Statements(&definition.body))?;
        self.define(&definition.name, function);
        Ok(())
    }

    pub fn function(&mut self, parameters: Option<&'a ast::Parameters>, body: Body<'a>) -> Result<Value<'a, L>> {
        let captured: Scope<L> =
            self.scopes[1..].iter().flatten().map(|(name, value)| (name.clone(), value.clone())).collect();
        self.spend(captured.len())?;
        let bulk = Bulk { size: 1, ..captured.values().map(Value::bulk).collect() }.check()?;
        Ok(Value::Function(Rc::new(Function { parameters, body, captured, bulk })))
    }

    /// Runs a function, which sees the module's names and its own.
    pub fn invoke(&mut self, function: &Function<'a, L>, arguments: &mut Arguments<'a, L>) -> Result<Value<'a, L>> {
        self.spend(function.captured.len())?;
        let callers = self.scopes.split_off(1);
        self.scopes.extend([function.captured.clone(), Scope::default()]);
        let outcome = function.parameters.map_or(Ok(()), |parameters| self.receive(parameters, arguments));
        let outcome = outcome.and_then(|()| match function.body {
            Body::Expression(expr) => self.evaluate(expr),
            Body::Statements(body) => {
                Ok(if let Some(Exit::Return(value)) = self.run(body)? { value } else { Value::None })
            }
        });
        self.scopes.splice(1.., callers);
        outcome
    }

    fn receive(&mut self, parameters: &'a ast::Parameters, arguments: &mut Arguments<'a, L>) -> Result {
        let by_position = parameters.posonlyargs.len() + parameters.args.len();
        for (index, parameter) in parameters.iter_non_variadic_params().enumerate() {
            let name = parameter.name();
            let given = if index < by_position { arguments.take(name) } else { arguments.named(name) };
            let value = given.map(Ok).or_else(|| parameter.default().map(|default| self.evaluate(default)));
            self.define(
                name,
                value.ok_or_else(|| Diagnostic::error(format_args!("the argument `{name}` is missing")))??,
            );
        }
        if let Some(rest) = &parameters.vararg {
            self.define(&rest.name, Value::tuple(arguments.positional.drain(..))?);
        }
        if let Some(rest) = &parameters.kwarg {
            let items = Items::new(arguments.keywords.drain(..).flat_map(|(name, value)| [Value::text(&name), value]))?;
            self.define(&rest.name, Value::Dict(items));
        }
        Ok(())
    }
}

/// The condition and the body of `if`, of each `elif`, and of `else`.
pub fn branches(choice: &ast::StmtIf) -> impl Iterator<Item = (Option<&Expr>, &[Stmt])> {
    let others = choice.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
    [(Some(&*choice.test), &choice.body[..])].into_iter().chain(others)
}
