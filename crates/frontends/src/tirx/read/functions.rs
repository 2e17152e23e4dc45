//! Calls: the functions of the vocabulary that build statements and types, and the way to all the others.

use std::rc::Rc;

use terrace_ir::Result;

use super::expressions::literal;
use super::objects::{self, Frame, Object, expr};
use super::{Arguments, Reader, Syntax, Value, loops, member};
use crate::bail;
use crate::python::{Function, Text};
use crate::tirx::prim;
use crate::tirx::tree::{Attributes, Dtype, Expr, ExprKind, Scope, StmtKind, Target, Type, Var};

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn call_library(
        &mut self,
        callee: &Value<'a, 'r>,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Value<'a, 'r>> {
        let made = match callee {
            Value::Path(path) => return self.call_path(path, arguments),
            Value::Function(function) => return self.inline(function, arguments),
            Value::Method(module, _) if matches!(**module, Value::Object(Object::Module(_))) => {
                arguments.clear();
                return Ok(Value::None);
            }
            Value::Method(value, name) if &**name == "astype" => prim::cast(value.to()?, arguments.required("dtype")?)?,
            Value::Method(value, name) if &**name == "equal" => prim::eq(value.to()?, arguments.required("other")?)?,
            Value::Method(tensor, name) => {
                return self.tensor_method(&tensor.to()?, name, arguments);
            }
            Value::Object(Object::Type(Type::Pointer(..))) => {
                return pointer(arguments).map(|ty| Value::Object(Object::Type(ty)));
            }
            &Value::Object(Object::Type(Type::Prim(dtype))) => {
                arguments.ignore(&["is_size_var"]);
                arguments.optional("expr")?.map_or(Ok(Var::new("", dtype).expr()), |value| literal(&value, dtype))?
            }
            _ => prim::typed_call(callee.to()?, arguments.rest()?, Type::Missing)?,
        };
        Ok(expr(made))
    }

    fn call_path(&mut self, path: &str, arguments: &mut Arguments<'a, 'r>) -> Result<Value<'a, 'r>> {
        let name = match path {
            "range" => path,
            "print" => return Ok(Value::None).inspect(|_| arguments.clear()),
            "typing.TypeVar" => "dynamic",
            "abs" | "min" | "max" => bail!("Python's `{path}` does not take expressions: write `T.{path}`"),
            _ if let Some(name) = member(path).filter(|name| !name.ends_with("Schedule")) => name,
            _ => bail!(
                "`{path}` is not supported: Terrace reads the functions that a script defines, and runs them itself. For a schedule, paste what `sch.mod.script()` prints"
            ),
        };
        if let Some(frame) = loops::frame(name, arguments)? {
            return Ok(Value::Object(Object::Frame(frame)));
        }
        if let Some(ty) = type_function(name, arguments)? {
            return Ok(Value::Object(Object::Type(ty)));
        }
        for family in [Self::describe_block, Self::tensor_function, Self::statement_function] {
            if let Some(value) = family(self, name, arguments)? {
                return Ok(value);
            }
        }
        self.expr_function(name, arguments)?.map_or_else(|| self.intrinsic(name, arguments), |made| Ok(expr(made)))
    }

    /// The functions that act on the function or the module that is being read.
    fn statement_function(&mut self, name: &str, arguments: &mut Arguments<'a, 'r>) -> Result<Option<Value<'a, 'r>>> {
        let call = self.call_range;
        match name {
            "func_attr" => {
                let (added, function) = (arguments.required::<Attributes>("attrs")?, self.unfinished()?);
                added.0.into_iter().for_each(|(name, value)| function.attrs.set(&name, value));
            }
            "module_attrs" => self.library.module.get_or_insert_default().attrs = arguments.required("attrs")?,
            // These only tell Relax of its devices, and TVM of the shape that a flat buffer once had.
            "module_global_infos" | "vdevice" | "preflattened_buffer" => arguments.clear(),
            "evaluate" => match arguments.required::<Value>("value")? {
                Value::None | Value::Int(_) => {}
                value => self.emit(StmtKind::Evaluate { value: value.to()? }, call)?,
            },
            "ret" => self.leave(&arguments.required("val")?, call)?,
            "break_loop" => self.emit(StmtKind::Break {}, call)?,
            "continue_loop" => self.emit(StmtKind::Continue {}, call)?,
            "static_assert" if arguments.required("x")? => arguments.clear(),
            "static_assert" => {
                bail!("this assertion fails: {}", &*arguments.optional::<Text>("message")?.unwrap_or_default())
            }
            "target" => {
                let target = Target::from_config(&arguments.required("target_config")?, arguments.optional("host")?)?;
                return Ok(Some(Value::Object(Object::Target(target))));
            }
            "meta_var" => return Ok(Some(Value::Method(Rc::new(arguments.required("value")?), objects::META.into()))),
            "constexpr" => return arguments.required("value").map(Some),
            "Bind" | "bind" if arguments.positional.len() == 2 && self.unfinished()?.syntax == Syntax::Tirx => self
                .emit(StmtKind::Bind { var: arguments.required("var")?, value: arguments.required("value")? }, call)?,
            "Bind" | "bind" | "LetStmt" => {
                return Ok(Some(expr(self.bind("", arguments.required("value")?, call)?.expr())));
            }
            "assign" => match arguments.required::<Expr>("dst")?.kind() {
                ExprKind::Load { source, indices } => {
                    self.store(source.clone(), indices.clone(), &arguments.required("value")?, call)?
                }
                _ => bail!("only a mutable scalar or an element of a tensor can be assigned to"),
            },
            "tensor_store" | "buffer_store" => {
                let (dest, second): (Var, Value) = (arguments.required("dest")?, arguments.required("indices")?);
                let third = arguments.required("value")?;
                let (key, value) = if name == "tensor_store" { (second, third) } else { (third, second) };
                self.store(dest.clone(), self.indices(&dest, &key)?, &value, call)?;
            }
            "attr" | "hint" => {
                // Attributes are advice to TVM's own passes, but for the one that says how threads combine their values.
                if matches!(arguments.positional.get(1), Some(Value::Text(key)) if &**key == "reduce_scope") {
                    self.unfinished()?.reducer = Some(arguments.required("node")?);
                }
                arguments.clear();
                return Ok(Some(Value::Object(Object::Frame(Frame::Plain))));
            }
            "env_thread" => {
                let thread: Text = arguments.required("thread_tag")?;
                let var = Var::new("", arguments.optional("dtype")?.unwrap_or(Dtype::INT32));
                self.unfinished()?.threads.insert(var.clone(), thread.text);
                return Ok(Some(expr(var.expr())));
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::None))
    }

    /// Runs a function of the script's, whose statements then say that they come from this call.
    fn inline(
        &mut self,
        function: &Function<'a, super::Tirx<'r>>,
        arguments: &mut Arguments<'a, 'r>,
    ) -> Result<Value<'a, 'r>> {
        self.library.callers.push(self.loc(self.call_range));
        let outcome = self.invoke(function, arguments);
        self.library.callers.pop();
        outcome
    }
}

fn type_function(name: &str, arguments: &mut Arguments) -> Result<Option<Type>> {
    Ok(Some(match name {
        "Ptr" | "ptr" | "PtrType" => pointer(arguments)?,
        "PrimType" | "Prim" | "dtype" | "type_annotation" => Type::Prim(arguments.required("dtype")?),
        "Tuple" => Type::Tuple(arguments.rest()?),
        "Func" | "FuncType" => {
            Type::Function(arguments.required("arg_types")?, Rc::new(arguments.required("ret_type")?))
        }
        "String" | "StringType" => Type::String,
        "TensorRegionType" => Type::Region,
        "Any" => Type::Any,
        "NoneType" => Type::None,
        "Opaque" => Type::Opaque,
        "Missing" | "MissingType" => Type::Missing,
        _ => return Ok(None),
    }))
}

fn pointer(arguments: &mut Arguments) -> Result<Type> {
    let dtype = arguments.optional("dtype")?.unwrap_or(Dtype::VOID);
    let scope = arguments.optional::<Text>("storage_scope")?.or(arguments.keyword("scope")?);
    Ok(Type::Pointer(dtype, scope.map_or_else(Scope::global, |scope| Scope(scope.text))))
}
