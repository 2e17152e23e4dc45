//! The statements of a function's body.

use ruff_python_ast::{self as ast, Stmt as Statement};
use ruff_text_size::{Ranged, TextRange};
use terrace_ir::{Result, Severity};

use super::objects::{Frame, META, Object, expr};
use super::subscripts::region_as_vector;
use super::{Body, Reader, Syntax, Value, is_constexpr};
use crate::bail;
use crate::python::{Text, branches};
use crate::tirx::tree::{Dtype, Expr, ExprKind, Loc, Stmt, StmtKind, TensorType, Type, Var};
use crate::tirx::{operators, prim};

impl<'a, 'r> Reader<'a, 'r> {
    /// Takes a statement in a function, unless Python's own meaning is the right one.
    pub(super) fn statement_of_function(&mut self, statement: &'a Statement) -> Result<bool> {
        let is_inline = !self.library.callers.is_empty();
        match statement {
            Statement::Expr(effect) => {
                self.evaluate(&effect.value).and_then(|value| self.effect_of(value, statement))?
            }
            Statement::Assign(assignment) => {
                let value = self.evaluate(&assignment.value)?;
                assignment.targets.iter().try_for_each(|target| {
                    self.unpack(target, value.clone(), &mut |this, target, value| {
                        this.assign_one(target, value, statement)
                    })
                })?;
            }
            Statement::AugAssign(update) => {
                self.updated(update).and_then(|value| self.assign_one(&update.target, value, statement))?
            }
            Statement::AnnAssign(declaration) => self.annotated(declaration)?,
            Statement::If(choice) => self.choose(&branches(choice).collect::<Vec<_>>())?,
            Statement::For(repeat) if repeat.orelse.is_empty() => self.for_loop(repeat)?,
            Statement::While(repeat) if is_constexpr(&repeat.test) => {
                bail!("`T.constexpr` is supported in `if`, but not in `while`")
            }
            Statement::While(repeat) if repeat.orelse.is_empty() => {
                let (condition, body) = (self.read(&repeat.test)?, self.suite(&repeat.body)?);
                self.emit(StmtKind::While { condition, body }, statement)?;
            }
            Statement::With(with) => self.with(&with.items, &with.body)?,
            Statement::Break(_) => self.emit(StmtKind::Break {}, statement)?,
            Statement::Continue(_) => self.emit(StmtKind::Continue {}, statement)?,
            Statement::Return(exit) if !is_inline => {
                let value = exit.value.as_deref().map_or(Ok(Value::None), |value| self.evaluate(value))?;
                self.leave(&value, exit.range)?;
            }
            Statement::Assert(assertion) => self.assertion(assertion)?,
            Statement::FunctionDef(definition) if !definition.decorator_list.is_empty() => {
                self.declare_inline(definition)?
            }
            Statement::Pass(_) | Statement::Return(_) | Statement::FunctionDef(_) => return Ok(false),
            _ => bail!(
                "this Python is not supported in a function: there are assignments, calls, `for`, `while`, `if`, `with`, `assert`, `break`, `continue` and `return`"
            ),
        }
        Ok(true)
    }

    /// The statements that `work` emits.
    pub(super) fn nested(&mut self, work: impl FnOnce(&mut Self) -> Result) -> Result<Stmt> {
        self.nested_in(Body::default(), work).and_then(|body| Stmt::sequence(body.statements))
    }

    pub(super) fn nested_in(&mut self, body: Body, work: impl FnOnce(&mut Self) -> Result) -> Result<Body> {
        self.unfinished()?.bodies.push(body);
        self.scoped(work)?;
        loop {
            let mut body = self.unfinished()?.bodies.pop().expect("it was pushed above");
            let Some((frame, vars, loc)) = body.frame.take() else { return Ok(body) };
            let wrapped = self.wrap(frame, vars, Stmt::sequence(body.statements)?, loc)?;
            self.body()?.statements.push(wrapped);
        }
    }

    pub(super) fn suite(&mut self, statements: &'a [Statement]) -> Result<Stmt> {
        self.nested(|this| this.run_through(statements))
    }

    /// An inline function's `return` is Python's, so it cannot depend on what happens when the kernel runs.
    pub(super) fn run_through(&mut self, statements: &'a [Statement]) -> Result {
        if self.run(statements)?.is_some() {
            bail!("an inline function can only return at its outermost level");
        }
        Ok(())
    }

    fn effect_of(&mut self, value: Value<'a, 'r>, statement: &Statement) -> Result {
        match value {
            Value::Object(Object::Frame(frame)) => self.open(frame, "", statement).map(drop),
            Value::Object(Object::Expr(value)) if value.as_var().is_none() && value.as_int().is_none() => {
                self.emit(StmtKind::Evaluate { value }, statement)
            }
            _ => Ok(()),
        }
    }

    fn assign_one(&mut self, target: &'a ast::Expr, value: Value<'a, 'r>, statement: &Statement) -> Result {
        let name = match target {
            ast::Expr::Name(name) => name.id.as_str(),
            ast::Expr::Subscript(subscript) => {
                let (tensor, key): (Var, _) = (self.read(&subscript.value)?, self.evaluate(&subscript.slice)?);
                let indices = self.indices(&tensor, &key)?;
                return self.store(tensor, indices, &value, statement);
            }
            _ => bail!("only a name or an element of a tensor can be assigned to"),
        };
        if let Some(Value::Object(Object::Cell(cell))) = self.lookup(name).cloned() {
            return self.store(cell, vec![prim::index(0)], &value, statement);
        }
        let named = self.name_value(name, value, statement)?;
        self.define(name, named);
        Ok(())
    }

    /// What a name stands for once a value has been assigned to it.
    fn name_value(&mut self, name: &str, value: Value<'a, 'r>, statement: &Statement) -> Result<Value<'a, 'r>> {
        let line = |loc: Loc| loc.position().map(|position| position.line);
        let first = line(self.loc(statement));
        let is_new = |var: &Var| var.name().is_empty() && line(var.loc()).is_none_or(|own| Some(own) >= first);
        let own: Expr = match &value {
            Value::Object(Object::Frame(frame)) if !matches!(frame, Frame::Loops(_)) => {
                return self.open(frame.clone(), name, statement);
            }
            Value::Method(own, method) if &**method == META => return Ok(Value::clone(own)),
            Value::Object(Object::Expr(own)) if let Some(var) = own.as_var().filter(is_new) => {
                return self.christen(&var, name).map(|var| expr(var.expr()));
            }
            Value::Object(Object::Cell(cell)) if is_new(cell) => {
                return self.christen(cell, name).map(|cell| Value::Object(Object::Cell(cell)));
            }
            Value::Object(Object::Expr(_) | Object::Cell(_))
            | Value::Bool(_)
            | Value::Int(_)
            | Value::Float(_)
            | Value::Text(_) => value.to()?,
            _ => return Ok(value),
        };
        match own.ty() {
            &Type::Prim(dtype) if self.unfinished()?.syntax == Syntax::Tvm => {
                self.local_cell(name, dtype, Some(&value), statement.range())
            }
            Type::Region | Type::String => Ok(value),
            _ if own.as_var().is_some() => Ok(value),
            _ => self.bind(name, own, statement).map(|var| expr(var.expr())),
        }
    }

    /// Gives a name to a variable that was just made without one, in the statement or the axis that defines it too.
    pub(super) fn christen(&mut self, nameless: &Var, name: &str) -> Result<Var> {
        let named = Var::new(name, nameless.ty().clone()).at(nameless.loc());
        let rename = |var: &mut Var| {
            if var == nameless {
                *var = named.clone();
            }
        };
        let function = self.unfinished()?;
        function.params.iter_mut().for_each(rename);
        if let Some(thread) = function.threads.remove(nameless) {
            function.threads.insert(named.clone(), thread);
        }
        if matches!(named.ty(), Type::Prim(_)) && function.axis(nameless).is_none() {
            function.open_sizes.insert(named.clone());
        }
        let Body { statements, block, .. } = self.body()?;
        block.iter_mut().flat_map(|header| &mut header.axes).for_each(|axis| rename(&mut axis.var));
        if let Some(first) = statements.iter().rposition(|stmt| stmt.definitions().contains(nameless)) {
            let mut rename = |expr: Expr| Ok(if expr.is(nameless) { named.expr() } else { expr });
            statements[first..]
                .iter_mut()
                .try_for_each(|stmt| stmt.map_exprs(&mut rename).map(|renamed| *stmt = renamed))?;
        }
        Ok(named)
    }

    fn annotated(&mut self, declaration: &'a ast::StmtAnnAssign) -> Result {
        let Some(name) = declaration.target.as_name_expr().map(|name| name.id.as_str()) else {
            bail!("only a name can be given a type")
        };
        let value = declaration.value.as_deref().map(|value| self.evaluate(value)).transpose()?;
        let ty = match self.evaluate(&declaration.annotation)? {
            Value::Object(Object::Let(ty)) => ty,
            Value::Object(Object::Array(dtype, shape)) if value.is_none() => {
                let tensor = self.allocate(name, TensorType::new(shape, dtype, "local"), declaration)?;
                self.define(name, expr(tensor.expr()));
                return Ok(());
            }
            annotation => match annotation.to()? {
                Type::Prim(dtype) if self.unfinished()?.syntax != Syntax::Tutorial => {
                    return self
                        .local_cell(name, dtype, value.as_ref(), declaration.range)
                        .map(|cell| self.define(name, cell));
                }
                ty => Some(ty),
            },
        };
        let Some(value) = value else { bail!("`{name}` cannot be assigned to later, so it needs its value here") };
        let value = match (value.to::<Expr>()?, &ty) {
            (literal, &Some(Type::Prim(dtype))) if value.as_float().is_some() => convert(literal, dtype)?,
            (value, _) => value,
        };
        let var = Var::new(name, ty.unwrap_or(value.ty().clone())).at(self.loc(declaration));
        self.define(name, expr(var.expr()));
        self.emit(StmtKind::Bind { var, value }, declaration)
    }

    pub(super) fn allocate(&mut self, name: &str, ty: TensorType, node: impl Ranged) -> Result<Var> {
        self.bind(name, prim::typed_call(operators::ALLOC_TENSOR.expr(), [], ty.into())?, node)
    }

    fn local_cell(
        &mut self,
        name: &str,
        dtype: Dtype,
        initial: Option<&Value<'a, 'r>>,
        range: TextRange,
    ) -> Result<Value<'a, 'r>> {
        let cell = self.allocate(name, TensorType::new(vec![prim::index(1)], dtype, "local"), range)?;
        self.cell(cell, initial, range)
    }

    /// A tensor of one element, as a variable.
    pub(super) fn cell(
        &mut self,
        cell: Var,
        initial: Option<&Value<'a, 'r>>,
        node: TextRange,
    ) -> Result<Value<'a, 'r>> {
        initial.map_or(Ok(()), |value| self.store(cell.clone(), vec![prim::index(0)], value, node))?;
        Ok(Value::Object(Object::Cell(cell)))
    }

    pub(super) fn store(&mut self, dest: Var, indices: Vec<Expr>, value: &Value<'a, 'r>, node: impl Ranged) -> Result {
        let (value, wanted): (Expr, _) = (value.to()?, prim::load(&dest, indices.clone())?.dtype());
        let value = if let ExprKind::Region { source, region } = value.kind() {
            region_as_vector(source, region)?
        } else {
            value
        };
        if value.dtype().is_float() && wanted.integers().is_some() {
            self.remark(
                Severity::Warning,
                &node,
                format_args!("storing `{}` in a tensor of `{wanted}` drops the fraction", value.dtype()),
            );
        }
        self.emit(StmtKind::Store { dest, indices, value: convert(value, wanted)? }, node)
    }

    /// TVM 0.27 settles a condition that Python can; TIRx keeps it, unless it is marked.
    fn choose(&mut self, branches: &[(Option<&'a ast::Expr>, &'a [Statement])]) -> Result {
        let Some((&(test, body), others)) = branches.split_first() else { return Ok(()) };
        let Some(test) = test else { return self.run_through(body) };
        let condition = self.evaluate(test)?;
        let is_settled = self.unfinished()?.syntax != Syntax::Tirx || !self.library.callers.is_empty();
        match if is_constexpr(test) { Some(condition.to()?) } else { condition.truth().filter(|_| is_settled) } {
            Some(true) => self.run_through(body),
            Some(false) => self.choose(others),
            None => {
                let (condition, then_case) = (condition.to()?, self.suite(body)?);
                let else_case = (!others.is_empty())
                    .then(|| self.within(test, |this| this.nested(|this| this.choose(others))))
                    .transpose()?;
                self.emit(StmtKind::If { condition, then_case, else_case }, test)
            }
        }
    }

    pub(super) fn leave(&mut self, value: &Value<'a, 'r>, range: TextRange) -> Result {
        let function = self.unfinished()?;
        let value: Expr = if let Value::None = value { Value::tuple([])?.to()? } else { value.to()? };
        let value = if let Type::Prim(dtype) = function.result { convert(value, dtype)? } else { value };
        if function.result.is_void() {
            function.result = value.ty().clone();
        }
        self.emit(StmtKind::Return { value }, range)
    }

    fn assertion(&mut self, assertion: &'a ast::StmtAssert) -> Result {
        let message = assertion.msg.as_deref().map_or(Ok(Value::text("")), |message| self.evaluate(message))?;
        let (kind, parts) = match &message {
            Value::Tuple(pair) if pair.len() == 2 => (pair[0].to()?, &pair[1]),
            _ => (Text::from("RuntimeError"), &message),
        };
        let message_parts = parts.to::<Vec<Text>>()?.iter().map(|part| prim::string(part)).collect();
        let condition = self.read(&assertion.test)?;
        self.emit(StmtKind::Assert { condition, error_kind: prim::string(&kind), message_parts }, assertion)
    }
}

/// A value as the type that it is stored in. Only a literal is repeated to fill a vector.
fn convert(value: Expr, dtype: Dtype) -> Result<Expr> {
    if value.dtype().lanes != dtype.lanes && value.as_int().is_none() && value.as_float().is_none() {
        bail!("{} cannot be stored where `{dtype}` is wanted", value.ty());
    }
    prim::cast(value, dtype)
}
