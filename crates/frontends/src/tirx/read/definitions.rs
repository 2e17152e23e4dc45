//! The decorated definitions: functions, modules and inline helpers.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Stmt as Statement};
use terrace_ir::{HashMap, HashSet, Result, Severity};

use super::objects::{Object, expr};
use super::{Arguments, Reader, Syntax, Unfinished, Value, member};
use crate::bail;
use crate::tirx::prim;
use crate::tirx::tree::{Any, Attributes, Dtype, Expr, ExprKind, Function, Module, Stmt, Type, Var};

/// A function whose signature has been read, so that others can call it.
struct Declared<'a, 'r> {
    definition: &'a ast::StmtFunctionDef,
    /// With an empty body.
    function: Function,
    syntax: Syntax,
    names: Vec<(Rc<str>, Value<'a, 'r>)>,
    /// Its statements, but for those that declare sizes.
    body: Vec<&'a Statement>,
}

impl<'a, 'r> Reader<'a, 'r> {
    /// Takes a statement outside any function, if it is one of TVM's.
    pub(super) fn definition(&mut self, statement: &'a Statement) -> Result<bool> {
        match statement {
            Statement::FunctionDef(definition) if !definition.decorator_list.is_empty() => {
                let Some(declared) = self.declare(definition)? else { return Ok(true) };
                let function = self.finish(declared)?;
                self.define(&definition.name, Value::Object(Object::Module(Rc::new([]))));
                let mut module = self.library.module.take().filter(|module| module.is_implicit).unwrap_or_default();
                module.functions.retain(|(name, _)| **name != *definition.name);
                module.functions.push((definition.name.as_str().into(), function));
                self.library.module = Some(Module { is_implicit: true, ..module });
            }
            Statement::ClassDef(class) => self.module(class)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The name of a definition's one decorator, and its arguments.
    fn decorator(&mut self, decorators: &'a [ast::Decorator]) -> Result<(String, Arguments<'a, 'r>)> {
        let [decorator] = decorators else {
            bail!(
                "a function or a class takes one decorator: `@T.function`, `@T.prim_func`, `@T.inline` or `@I.ir_module`"
            )
        };
        let (callee, arguments) = match &decorator.expression {
            ast::Expr::Call(call) => (self.evaluate(&call.func)?, self.arguments(&call.arguments)?),
            other => (self.evaluate(other)?, Arguments::of([])),
        };
        let name = if let Value::Path(path) = &callee { member(path) } else { None };
        name.map_or_else(|| callee.unexpected("one of TVM's decorators"), |name| Ok((name.into(), arguments)))
    }

    fn module(&mut self, class: &'a ast::StmtClassDef) -> Result {
        if self.decorator(&class.decorator_list)?.0 != "ir_module" {
            bail!("the only classes that are supported are those with `@I.ir_module`");
        }
        if self.library.module.replace(Module::default()).is_some() {
            self.remark(
                Severity::Remark,
                &class.name,
                "this module takes the place of what the script defined before it",
            );
        }
        let mut declared = Vec::new();
        for statement in &class.body {
            match statement {
                Statement::FunctionDef(definition) => {
                    declared.extend(self.within(statement, |this| this.declare(definition))?)
                }
                _ => _ = self.run(std::slice::from_ref(statement))?,
            }
        }
        let global =
            |own: &Declared| (Rc::from(own.definition.name.as_str()), own.function.global(&own.definition.name));
        self.define(&class.name, Value::Object(Object::Module(declared.iter().map(global).collect())));
        for own in declared {
            let function = (own.definition.name.as_str().into(), self.within(own.definition, |this| this.finish(own))?);
            self.library.module.get_or_insert_default().functions.push(function);
        }
        Ok(())
    }

    /// Defines a function whose calls are replaced by its statements.
    pub(super) fn declare_inline(&mut self, definition: &'a ast::StmtFunctionDef) -> Result {
        match &*self.decorator(&definition.decorator_list)?.0 {
            "inline" | "macro" => self.define_function(definition),
            other => bail!(
                "`@T.{other}` is not supported here: there are `@T.function`, `@T.prim_func`, `@T.inline` and `@T.macro`"
            ),
        }
    }

    fn declare(&mut self, definition: &'a ast::StmtFunctionDef) -> Result<Option<Declared<'a, 'r>>> {
        let (decorator, mut arguments) = self.decorator(&definition.decorator_list)?;
        let syntax = match &*decorator {
            "function" => Syntax::Tirx,
            "prim_func" if self.library.is_tutorial => Syntax::Tutorial,
            "prim_func" => Syntax::Tvm,
            "relax.function" => {
                self.remark(
                    Severity::Warning,
                    &definition.name,
                    "Relax is not supported, so this function is left out",
                );
                return Ok(None);
            }
            _ => return self.declare_inline(definition).map(|()| None),
        };
        let mut attrs = Attributes::default();
        if arguments.keyword("private")? != Some(true) {
            attrs.set(Function::SYMBOL, Any::Text(definition.name.as_str().into()));
        }
        if syntax != Syntax::Tirx {
            attrs.set(Function::COMPARES, Any::Bool(true));
        }
        let loc = self.loc(definition.name.range);
        let function = Function { params: Vec::new(), ret_type: Type::NOTHING, body: Stmt::sequence([])?, attrs, loc };
        let mut declared = Declared { definition, function, syntax, names: Vec::new(), body: Vec::new() };
        self.scoped(|this| this.signature(&mut declared)).map(|()| Some(declared))
    }

    /// A shape may name a size that only the body declares, or a parameter that comes later.
    fn signature(&mut self, declared: &mut Declared<'a, 'r>) -> Result {
        let definition = declared.definition;
        let mut name = |this: &mut Self, name: &str, value: Expr| {
            declared.names.push((name.into(), expr(value.clone())));
            this.define(name, expr(value));
        };
        for parameter in definition.type_params.iter().flat_map(|all| &all.type_params) {
            let bound = parameter.as_type_var().and_then(|own| own.bound.as_deref());
            let dtype = bound.map_or(Ok(Dtype::INT32), |bound| self.read(bound))?;
            name(self, parameter.name(), Var::new(parameter.name(), dtype).at(self.loc(parameter)).expr());
        }
        for statement in &definition.body {
            match statement {
                Statement::Assign(assignment) if declares_sizes(&assignment.value) => {
                    let value = self.evaluate(&assignment.value)?;
                    self.unpack(&assignment.targets[0], value, &mut |this, target, value| {
                        let own = this.script.text(target);
                        name(this, own, Var::new(own, value.to::<Type>()?).at(this.loc(target)).expr());
                        Ok(())
                    })?;
                }
                _ => declared.body.push(statement),
            }
        }
        let parameters: Vec<_> = definition.parameters.iter_non_variadic_params().collect();
        if parameters.len() != definition.parameters.len() {
            bail!("a function cannot take `*args` or `**kwargs`");
        }
        let mut params = vec![None; parameters.len()];
        self.library.signature = Some(HashMap::default());
        for is_scalar in [true, false] {
            for (slot, parameter) in params.iter_mut().zip(&parameters) {
                let annotation = self.within(parameter, |_| {
                    parameter.annotation().map_or_else(|| bail!("this parameter needs a type"), Ok)
                })?;
                if annotation.is_attribute_expr() == is_scalar {
                    let var = Var::new(parameter.name(), self.read::<Type>(annotation)?).at(self.loc(parameter));
                    name(self, parameter.name(), slot.insert(var).expr());
                }
            }
        }
        for (own, var) in self.library.signature.take().unwrap_or_default() {
            name(self, &own, var.expr());
        }
        declared.function.params = params.into_iter().flatten().collect();
        declared.function.ret_type =
            definition.returns.as_deref().map_or(Ok(Type::NOTHING), |result| self.read(result))?;
        Ok(())
    }

    fn finish(&mut self, Declared { function, syntax, names, body, .. }: Declared<'a, 'r>) -> Result<Function> {
        let mut open_sizes: HashSet<Var> = names.iter().filter_map(|(_, value)| value.to().ok()).collect();
        function.size_variables().iter().chain(&function.params).for_each(|var| _ = open_sizes.remove(var));
        let Function { params, ret_type: result, attrs, loc, .. } = function;
        let (bodies, threads, ranges) = Default::default();
        self.library.function = Some(Unfinished {
            syntax,
            params,
            result,
            attrs,
            bodies,
            threads,
            ranges,
            open_sizes,
            is_in_loop_header: false,
            reducer: None,
        });
        let body = self.scoped(|this| {
            names.into_iter().for_each(|(name, value)| this.define(&name, value));
            this.nested(|this| {
                body.into_iter().try_for_each(|statement| this.run(std::slice::from_ref(statement)).map(drop))
            })
        });
        let Unfinished { params, result: ret_type, attrs, .. } =
            self.library.function.take().expect("it was begun above");
        let body = if syntax == Syntax::Tirx { body? } else { body?.map_exprs(&mut keep_digits)? };
        Ok(Function { params, ret_type, body, attrs, loc })
    }
}

/// Whether it is like `T.int32()` or `T.var("int64")`, or a tuple of such.
fn declares_sizes(value: &ast::Expr) -> bool {
    match value {
        ast::Expr::Tuple(tuple) => !tuple.is_empty() && tuple.iter().all(declares_sizes),
        ast::Expr::Call(call) if let ast::Expr::Attribute(callee) = &*call.func => {
            &*callee.attr == "var"
                || call.arguments.args.is_empty() && Dtype::parse(&callee.attr).is_some_and(Dtype::is_integer)
        }
        _ => false,
    }
}

/// TVM 0.27 converts a float literal without first rounding it to its own type, so `0.1` can be a `float64`.
fn keep_digits(expr: Expr) -> Result<Expr> {
    match expr.kind() {
        ExprKind::Cast { value } if let (Some(value), true) = (value.as_float(), expr.dtype().is_float()) => {
            prim::float(expr.dtype(), value)
        }
        _ => Ok(expr),
    }
}
