//! Calls: the functions of the vocabulary that build expressions and types, and the way to all the others.

use std::rc::Rc;

use terrace_ir::{Diagnostic, Result, did_you_mean};

use super::objects::{self, Object, expr};
use super::{Arguments, Reader, Value, loops, member};
use crate::bail;
use crate::python::{Function, Text};
use crate::tirx::operators::{self, Operator, Typing};
use crate::tirx::prim;
use crate::tirx::tree::{Attributes, BinaryOp, Dtype, Expr, ExprKind, Scope, StmtKind, Type, Var};

/// The functions that are an operator of Python's by another name.
const BINARY: [(&str, BinaryOp); 14] = [
    ("min", BinaryOp::Min),
    ("max", BinaryOp::Max),
    ("div", BinaryOp::Div),
    ("truncdiv", BinaryOp::Div),
    ("truncmod", BinaryOp::Mod),
    ("floordiv", BinaryOp::FloorDiv),
    ("floormod", BinaryOp::FloorMod),
    ("indexdiv", BinaryOp::FloorDiv),
    ("indexmod", BinaryOp::FloorMod),
    ("shift_left", BinaryOp::LShift),
    ("shift_right", BinaryOp::RShift),
    ("bitwise_and", BinaryOp::BitwiseAnd),
    ("bitwise_or", BinaryOp::BitwiseOr),
    ("bitwise_xor", BinaryOp::BitwiseXor),
];

/// What TVM 0.27 calls some operators.
const OLDER_NAMES: [(&str, &str); 4] = [
    ("tvm_storage_sync", "gpu_storage_sync"),
    ("vectorlow", "vector_low"),
    ("vectorhigh", "vector_high"),
    ("vectorcombine", "vector_combine"),
];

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
                return self.tensor_method(&tensor.to()?, name, arguments).map(Value::Object);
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
                let function = self.unfinished()?;
                arguments
                    .required::<Attributes>("attrs")?
                    .0
                    .into_iter()
                    .for_each(|(name, value)| function.attrs.set(&name, value));
            }
            "module_attrs" => self.library.module.get_or_insert_default().attrs = arguments.required("attrs")?,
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
            "target" => return arguments.required("target_config").inspect(|_| arguments.clear()).map(Some),
            "meta_var" => {
                return arguments
                    .required("value")
                    .map(|value| Some(Value::Method(Rc::new(value), objects::META.into())));
            }
            "env_thread" => {
                let (thread, var) = (
                    arguments.required::<Text>("thread_tag")?,
                    Var::new("", arguments.optional("dtype")?.unwrap_or(Dtype::INT32)),
                );
                self.unfinished()?.threads.insert(var.clone(), thread.text);
                return Ok(Some(expr(var.expr())));
            }
            _ => return Ok(None),
        }
        Ok(Some(Value::None))
    }

    fn expr_function(&mut self, full_name: &str, arguments: &mut Arguments<'a, 'r>) -> Result<Option<Expr>> {
        let name = full_name.trim_start_matches("prim.");
        let node = |kind| Expr::new(kind, Type::Missing);
        if let Some(&(_, op)) = BINARY.iter().find(|(own, _)| *own == name) {
            arguments.ignore(&["dtype"]);
            return objects::binary(op, &arguments.required("a")?, &arguments.required("b")?).map(Some);
        }
        if let Some(op) = BinaryOp::from_key(&format!("prim.{name}")) {
            return node(ExprKind::Binary { op, a: arguments.required("a")?, b: arguments.required("b")? }).map(Some);
        }
        let made = match name {
            "dynamic" => {
                Var::new(&arguments.required::<Text>("name")?, arguments.optional("dtype")?.unwrap_or(Dtype::INT32))
                    .expr()
            }
            "var" => Var::new("", arguments.optional("dtype")?.unwrap_or(Dtype::INT32)).expr(),
            "Var" => Var::new(&arguments.required::<Text>("name")?, arguments.required::<Type>("ty")?).expr(),
            "IntImm" | "FloatImm" => {
                arguments.required("dtype").and_then(|dtype| literal(&arguments.required("value")?, dtype))?
            }
            "const" => arguments.required("value").and_then(|value: Value| {
                arguments.optional("dtype")?.map_or_else(|| value.to(), |dtype| literal(&value, dtype))
            })?,
            "StringImm" => prim::string(&arguments.required::<Text>("value")?),
            "DataTypeImm" => node(ExprKind::DataType { value: arguments.required("value")? })?,
            "GenericConst" => arguments
                .required("ty")
                .and_then(|ty: Type| Expr::new(ExprKind::Constant { value: arguments.required("value")? }, ty))?,
            "Cast" => arguments
                .required("dtype")
                .and_then(|dtype: Dtype| Expr::new(ExprKind::Cast { value: arguments.required("value")? }, dtype))?,
            "cast" => prim::cast(arguments.required("value")?, dtype(arguments)?)?,
            "min_value" | "max_value" => prim::extreme(dtype(arguments)?, name == "max_value")?,
            "infinity" => prim::float(dtype(arguments)?, f64::INFINITY)?,
            "Not" | "logical_not" => node(ExprKind::Not { a: arguments.required("a")? })?,
            "BitwiseNot" | "bitwise_not" => node(ExprKind::BitwiseNot { a: arguments.required("a")? })?,
            "all" | "logical_and" => prim::all(arguments.rest()?)?,
            "any" | "logical_or" => arguments.rest()?.into_iter().try_fold(prim::boolean(false), prim::or)?,
            "ceildiv" => prim::ceildiv(arguments.required("lhs")?, arguments.required("rhs")?)?,
            "abs" => prim::abs(arguments.required("x")?)?,
            "isinf" => prim::isinf(arguments.required("x")?)?,
            "isfinite" => prim::isfinite(arguments.required("x")?)?,
            "power" | "pow" if full_name != "pow" => {
                prim::call(&operators::POW, prim::promote(arguments.required("x")?, arguments.required("y")?)?)?
            }
            "Select" => {
                let (condition, [yes, no]) = (
                    arguments.required("condition")?,
                    prim::promote(arguments.required("true_value")?, arguments.required("false_value")?)?,
                );
                prim::select(condition, yes, no)?
            }
            "if_then_else" | "select" => {
                let (condition, [yes, no]) =
                    (arguments.required("cond")?, prim::promote(arguments.required("t")?, arguments.required("f")?)?);
                prim::call(&operators::IF_THEN_ELSE, [condition, yes, no])?
            }
            "Ramp" | "ramp" => {
                prim::ramp(arguments.required("base")?, arguments.required("stride")?, arguments.required("lanes")?)?
            }
            "Broadcast" | "broadcast" => {
                node(ExprKind::Broadcast { value: arguments.required("value")?, lanes: arguments.required("lanes")? })?
            }
            "Shuffle" => node(ExprKind::Shuffle {
                vectors: arguments.required("vectors")?,
                indices: arguments.required("indices")?,
            })?,
            "TensorLoad" | "BufferLoad" => prim::load(&arguments.required("source")?, arguments.required("indices")?)?,
            "Let" => match (arguments.required("expr")?, arguments.required("where")?) {
                (body, Value::Dict(pair)) if pair.len() == 2 => {
                    node(ExprKind::Let { var: pair[0].to()?, value: pair[1].to()?, body })?
                }
                _ => bail!("`T.Let` takes one variable and its value, as in `where={{x: 1}}`"),
            },
            "Lambda" => self.lambda(arguments.required("parameter_types")?, &arguments.required("function")?)?,
            "Call" => {
                let callee = match arguments.required("op")? {
                    Value::Text(name) => self.library.operators.get(&name)?.expr(),
                    other => other.to()?,
                };
                prim::typed_call(
                    callee,
                    arguments.required::<Vec<_>>("args")?,
                    arguments.keyword("ty")?.unwrap_or(Type::Missing),
                )?
            }
            _ => return Ok(None),
        };
        arguments.ignore(&["dtype"]);
        Ok(Some(made))
    }

    fn lambda(&mut self, types: Vec<Type>, function: &Value<'a, 'r>) -> Result<Expr> {
        let vars: Vec<_> =
            types.into_iter().enumerate().map(|(index, ty)| Var::new(&format!("arg{index}"), ty)).collect();
        let body = self.call(function, &mut Arguments::of(vars.iter().map(|var| expr(var.expr()))))?.to()?;
        Expr::new(ExprKind::Lambda { vars, body }, Type::Missing)
    }

    fn intrinsic(&mut self, name: &str, arguments: &mut Arguments<'a, 'r>) -> Result<Value<'a, 'r>> {
        let name = OLDER_NAMES
            .iter()
            .find(|(older, _)| *older == name)
            .map_or(name.trim_start_matches("prim."), |(_, name)| name);
        let known = || self.library.operators.operators();
        let Some(operator) = known().find(|operator| operator.short_name() == name) else {
            let hint = did_you_mean(name, known().map(Operator::short_name).chain(BINARY.map(|(name, _)| name)));
            let supported = "there are the functions of `prim`, loops, blocks, tensors and their views, and launches of threads; \
                             there are no calls of outside code, and no intrinsics of a GPU";
            return Err(Diagnostic::error(format_args!("`T.{name}` is not supported: {supported}")).hint(hint));
        };
        if let Typing::Region(_) = operator.typing {
            return self.region(operator, arguments).map(|frame| Value::Object(Object::Frame(frame)));
        }
        // TVM 0.27 gives the type first, and tutorials as `dtype`.
        let is_typed_first =
            matches!(operator.typing, Typing::Given) && matches!(arguments.positional.front(), Some(Value::Text(_)));
        let ty = if is_typed_first {
            arguments.optional("ty")?
        } else {
            arguments.keyword("ty")?.or(arguments.keyword("dtype")?)
        };
        let attrs = arguments.keyword("attrs")?.or(arguments.keyword("annotations")?);
        let is_allocation = operator.name == operators::ALLOC_TENSOR.name;
        let (args, ty_args) = (arguments.rest()?, arguments.keyword("ty_args")?.unwrap_or_default());
        let kind = ExprKind::Call {
            op: operator.expr(),
            args,
            attrs: attrs.or(is_allocation.then(Attributes::default)),
            ty_args,
        };
        let call = Expr::new(kind, ty.unwrap_or(Type::Missing))?;
        Ok(expr(if is_allocation { self.bind("", call, self.call_range)?.expr() } else { call }))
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
        "PrimType" | "Prim" | "dtype" => Type::Prim(arguments.required("dtype")?),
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

/// The type that TIRx calls `ty`, and TVM `dtype`.
fn dtype(arguments: &mut Arguments) -> Result<Dtype> {
    arguments.keyword("ty")?.map_or_else(|| arguments.required("dtype"), Ok)
}

/// `T.float32(value)` and its like.
fn literal(value: &Value, dtype: Dtype) -> Result<Expr> {
    match value {
        &Value::Int(value) if dtype.is_integer() => prim::broadcast(prim::int(dtype.element(), value)?, dtype.lanes),
        Value::Text(text) => {
            text.parse().map_or_else(|_| bail!("`{}` is not a number", &**text), |value| prim::constant(dtype, value))
        }
        _ => value.as_float().map_or_else(|| prim::cast(value.to()?, dtype), |value| prim::constant(dtype, value)),
    }
}
