//! The functions of the vocabulary that build an expression other than a plain call of an operator.

use terrace_ir::Result;

use super::objects::{self, expr};
use super::{Arguments, Reader, Syntax, Value};
use crate::bail;
use crate::python::Text;
use crate::tirx::tree::{BinaryOp, Dtype, Expr, ExprKind, Type, Var};
use crate::tirx::{operators, prim};

/// The functions that are an operator of Python's by another name.
pub(super) const BINARY: [(&str, BinaryOp); 14] = [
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

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn expr_function(&mut self, full_name: &str, arguments: &mut Arguments<'a, 'r>) -> Result<Option<Expr>> {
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
                let name: Text = arguments.required("name")?;
                Var::new(&name, arguments.optional("dtype")?.unwrap_or(Dtype::INT32)).expr()
            }
            "var" => Var::new("", arguments.optional("dtype")?.unwrap_or(Dtype::INT32)).expr(),
            "Var" => Var::new(&arguments.required::<Text>("name")?, arguments.required::<Type>("ty")?).expr(),
            "IntImm" | "FloatImm" => {
                let dtype = arguments.required("dtype")?;
                literal(&arguments.required("value")?, dtype)?
            }
            "const" => {
                match (arguments.required::<Value>("value")?, arguments.keyword("ty")?.or(arguments.optional("dtype")?))
                {
                    (value, Some(dtype)) => literal(&value, dtype)?,
                    (value, None) => value.to()?,
                }
            }
            "StringImm" => prim::string(&arguments.required::<Text>("value")?),
            "DataTypeImm" => node(ExprKind::DataType { value: arguments.required("value")? })?,
            "GenericConst" => {
                let ty: Type = arguments.required("ty")?;
                Expr::new(ExprKind::Constant { value: arguments.required("value")? }, ty)?
            }
            "Cast" => {
                let dtype: Dtype = arguments.required("dtype")?;
                Expr::new(ExprKind::Cast { value: arguments.required("value")? }, dtype)?
            }
            "cast" => prim::cast(arguments.required("value")?, dtype(arguments)?)?,
            "min_value" | "max_value" => prim::extreme(dtype(arguments)?, name == "max_value")?,
            "infinity" => prim::float(dtype(arguments)?, f64::INFINITY)?,
            "Not" | "logical_not" => node(ExprKind::Not { a: arguments.required("a")? })?,
            "BitwiseNot" | "bitwise_not" => prim::bitwise_not(arguments.required("a")?)?,
            "all" | "logical_and" => prim::all(arguments.rest()?)?,
            "any" | "logical_or" => prim::any(arguments.rest()?)?,
            "ceildiv" => prim::ceildiv(arguments.required("lhs")?, arguments.required("rhs")?)?,
            "abs" => prim::abs(arguments.required("x")?)?,
            "isinf" => prim::isinf(arguments.required("x")?)?,
            "isfinite" => prim::isfinite(arguments.required("x")?)?,
            "power" | "pow" => {
                let (x, y): (Expr, _) = (arguments.required("x")?, arguments.required("y")?);
                arguments.ignore(&["ty"]);
                // TIRx's `T.pow` is the bare operator, whose type is that of its base.
                let is_tirx = self.library.function.as_ref().is_some_and(|own| own.syntax == Syntax::Tirx);
                let is_bare = is_tirx && full_name == "pow" && x.dtype().is_float();
                if is_bare { prim::call(&operators::POW, [x, y])? } else { prim::power(x, y)? }
            }
            "q_multiply_shift" => {
                let [x, y, q, s] = ["x", "y", "q", "s"].map(|name| arguments.required(name));
                q_multiply_shift([x?, y?, q?, s?])?
            }
            "Select" => {
                let condition = arguments.required("condition")?;
                let [yes, no] = prim::promote(arguments.required("true_value")?, arguments.required("false_value")?)?;
                prim::select(condition, yes, no)?
            }
            "if_then_else" | "select" => {
                let condition = arguments.required("cond")?;
                let [yes, no] = prim::promote(arguments.required("t")?, arguments.required("f")?)?;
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
                let args: Vec<_> = arguments.required("args")?;
                prim::typed_call(callee, args, arguments.keyword("ty")?.unwrap_or(Type::Missing))?
            }
            _ => return Ok(None),
        };
        arguments.ignore(&["dtype"]);
        Ok(Some(made))
    }

    pub(super) fn lambda(&mut self, types: Vec<Type>, function: &Value<'a, 'r>) -> Result<Expr> {
        let vars: Vec<_> =
            types.into_iter().enumerate().map(|(index, ty)| Var::new(&format!("arg{index}"), ty)).collect();
        let body = self.call(function, &mut Arguments::of(vars.iter().map(|var| expr(var.expr()))))?.to()?;
        Expr::new(ExprKind::Lambda { vars, body }, Type::Missing)
    }
}

/// The type that TIRx calls `ty`, and TVM `dtype`.
fn dtype(arguments: &mut Arguments) -> Result<Dtype> {
    arguments.keyword("ty")?.map_or_else(|| arguments.required("dtype"), Ok)
}

/// `T.float32(value)` and its like.
pub(super) fn literal(value: &Value, dtype: Dtype) -> Result<Expr> {
    match value {
        &Value::Int(value) if dtype.is_integer() => prim::broadcast(prim::int(dtype.element(), value)?, dtype.lanes),
        Value::Text(text) => {
            text.parse().map_or_else(|_| bail!("`{}` is not a number", &**text), |value| prim::constant(dtype, value))
        }
        _ => value.as_float().map_or_else(|| prim::cast(value.to()?, dtype), |value| prim::constant(dtype, value)),
    }
}

/// `x * y * 2**(s - q)`, rounded to the nearest `int32`, and upwards from a half.
fn q_multiply_shift([x, y, q, s]: [Expr; 4]) -> Result<Expr> {
    let wide = |value: Expr| prim::cast(value.clone(), Dtype::INT64.with_lanes(value.dtype().lanes));
    let (s, [zero, one]) = (wide(s)?, [0, 1].map(prim::index));
    let (left, right) = (prim::max(s.clone(), zero.clone())?, prim::add(prim::max(prim::negate(s)?, zero)?, q)?);
    let product = prim::mul(prim::binary(BinaryOp::LShift, wide(x)?, left)?, y)?;
    let half = prim::binary(BinaryOp::LShift, one.clone(), prim::sub(right.clone(), one)?)?;
    let rounded = prim::binary(BinaryOp::RShift, prim::add(product, half)?, right)?;
    prim::cast(rounded.clone(), Dtype::INT32.with_lanes(rounded.dtype().lanes))
}
