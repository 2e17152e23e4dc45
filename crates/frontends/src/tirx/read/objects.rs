//! What the vocabulary's functions give, and Python's operators and attributes on that.

use std::rc::Rc;

use ruff_python_ast::{CmpOp, Operator as Binary, UnaryOp};
use terrace_ir::{Diagnostic, Result, did_you_mean};

use super::{Tirx, Value};
use crate::bail;
use crate::python::{FromValue, Operator, Text};
use crate::tirx::tree::{
    Any, Attributes, BinaryOp, Dtype, Expr, ExprKind, Field, ForKind, Layout, Scope, Target, Type, Var,
};
use crate::tirx::{operators, prim, views};

/// `T.meta_var(x)` is held as this method of `x`. An assignment unwraps it, and emits no statement.
pub const META: &str = "meta_var";

#[derive(Clone)]
pub enum Object {
    Expr(Expr),
    /// A variable that can be assigned to: a tensor of one element.
    Cell(Var),
    Type(Type),
    /// `T.let`, or `T.let[type]`.
    Let(Option<Type>),
    /// `T.float32[4]`.
    Array(Dtype, Vec<Expr>),
    /// `A.sub`, which gives views when it is subscripted.
    Views(Var),
    Layout(Layout),
    Target(Target),
    Frame(Frame),
    /// The functions of a module, by name.
    Module(Rc<[(Rc<str>, Expr)]>),
}

/// What a `for` or a `with` opens.
#[derive(Clone)]
pub enum Frame {
    Loops(Vec<Loop>),
    Region {
        op: &'static operators::Operator,
        args: Vec<Expr>,
        attrs: Attributes,
        index: Option<Var>,
    },
    Block(Rc<str>),
    Init,
    /// Only a scope, as with `T.attr`.
    Plain,
}

#[derive(Clone)]
pub struct Loop {
    /// The beginning, the end and the step.
    pub bounds: [Expr; 3],
    pub kind: ForKind,
    pub annotations: Attributes,
    pub thread: Option<Rc<str>>,
}

impl Object {
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Expr(expr) if matches!(expr.ty(), Type::Tensor(_)) => "a tensor",
            Self::Expr(_) | Self::Cell(_) => "an expression",
            Self::Type(_) | Self::Let(_) | Self::Array(..) => "a type",
            Self::Views(_) => "a tensor's views",
            Self::Layout(_) => "a layout",
            Self::Target(_) => "a target",
            Self::Frame(Frame::Loops(_)) => "the range of a loop",
            Self::Frame(_) => "something for `with`",
            Self::Module(_) => "a module",
        }
    }
}

pub fn expr<'a, 'r>(expr: Expr) -> Value<'a, 'r> {
    Value::Object(Object::Expr(expr))
}

/// The types that have a name of their own.
pub fn constant(name: &str) -> Option<Object> {
    let long = |short, long| {
        name.strip_prefix(short).filter(|bits| bits.parse::<u8>().is_ok()).map(|bits| format!("{long}{bits}"))
    };
    let spelled = long("f", "float").or(long("bf", "bfloat")).or(long("i", "int")).or(long("u", "uint"));
    Some(match name {
        "let" => Object::Let(None),
        "handle" => Object::Type(Type::Pointer(Dtype::VOID, Scope::global())),
        "boolean" => Object::Type(Dtype::BOOL.into()),
        _ => Object::Type(Dtype::parse(spelled.as_deref().unwrap_or(name))?.into()),
    })
}

pub fn parts(object: &Object) -> Option<Vec<Object>> {
    let Object::Expr(tuple) = object else { return None };
    let Type::Tuple(fields) = tuple.ty() else { return None };
    let item = |index| {
        Expr::new(ExprKind::TupleItem { tuple_value: tuple.clone(), index }, Type::Missing).ok().map(Object::Expr)
    };
    (0..fields.len() as u32).map(item).collect()
}

pub fn attribute<'a, 'r>(object: &Object, name: &str) -> Result<Option<Value<'a, 'r>>> {
    let value = Value::Object(object.clone());
    Ok(Some(match (object, name) {
        (Object::Module(_), "script" | "show") => return Ok(None),
        (Object::Module(functions), _) => match functions.iter().find(|(own, _)| **own == *name) {
            Some((_, global)) => expr(global.clone()),
            None => {
                let hint = did_you_mean(name, functions.iter().map(|(name, _)| name));
                return Err(Diagnostic::error(format_args!("the module has no function `{name}`")).hint(hint));
            }
        },
        (_, "data") => expr(prim::call(&operators::TENSOR_DATA_PTR, [value.to::<Var>()?.expr()])?),
        (_, "sub") => Value::Object(Object::Views(value.to()?)),
        (_, "shape") => Value::tuple(value.to::<Var>()?.tensor_type()?.shape.iter().cloned().map(expr))?,
        (_, "ty") => Value::Object(Object::Type(value.to::<Expr>()?.ty().clone())),
        (_, "dtype") => {
            let own: Expr = value.to()?;
            Value::text(&own.tensor_type().map_or(own.dtype(), |tensor| tensor.dtype).to_string())
        }
        _ => return Ok(None),
    }))
}

pub fn operate(operator: Operator, operands: &[Value]) -> Result<Object> {
    if let [Value::Object(Object::Layout(layout)), offset] = operands
        && operator == Operator::Binary(Binary::Add)
    {
        return views::shifted(layout, offset.to()?).map(Object::Layout);
    }
    let op = match operator {
        Operator::Unary(UnaryOp::USub) => return prim::negate(operands[0].to()?).map(Object::Expr),
        Operator::Unary(UnaryOp::UAdd) => return operands[0].to().map(Object::Expr),
        Operator::Unary(UnaryOp::Not) => return prim::not(operands[0].to()?).map(Object::Expr),
        Operator::Unary(UnaryOp::Invert) => return prim::bitwise_not(operands[0].to()?).map(Object::Expr),
        Operator::Choose => {
            return prim::if_then_else(operands[0].to()?, operands[1].to()?, operands[2].to()?).map(Object::Expr);
        }
        Operator::And => BinaryOp::And,
        Operator::Or => BinaryOp::Or,
        Operator::Binary(Binary::Add) => BinaryOp::Add,
        Operator::Binary(Binary::Sub) => BinaryOp::Sub,
        Operator::Binary(Binary::Mult) => BinaryOp::Mul,
        Operator::Binary(Binary::Div) => BinaryOp::Div,
        Operator::Binary(Binary::FloorDiv) => BinaryOp::FloorDiv,
        Operator::Binary(Binary::Mod) => BinaryOp::FloorMod,
        Operator::Binary(Binary::LShift) => BinaryOp::LShift,
        Operator::Binary(Binary::RShift) => BinaryOp::RShift,
        Operator::Binary(Binary::BitAnd) => BinaryOp::BitwiseAnd,
        Operator::Binary(Binary::BitOr) => BinaryOp::BitwiseOr,
        Operator::Binary(Binary::BitXor) => BinaryOp::BitwiseXor,
        Operator::Compare(CmpOp::Eq) => BinaryOp::EQ,
        Operator::Compare(CmpOp::NotEq) => BinaryOp::NE,
        Operator::Compare(CmpOp::Lt) => BinaryOp::LT,
        Operator::Compare(CmpOp::LtE) => BinaryOp::LE,
        Operator::Compare(CmpOp::Gt) => BinaryOp::GT,
        Operator::Compare(CmpOp::GtE) => BinaryOp::GE,
        Operator::Binary(Binary::Pow) => bail!("`**` is not supported on expressions: write `T.pow(x, y)`"),
        _ => return operator.refuse(operands),
    };
    if op == BinaryOp::Div
        && operands.iter().all(|operand| operand.to::<Expr>().is_ok_and(|own| own.dtype().is_signed()))
    {
        bail!("`/` on integers could round either way: write `//`, `T.floordiv` or `T.truncdiv`");
    }
    binary(op, &operands[0], &operands[1]).map(Object::Expr)
}

/// In an operation on bits, a bare integer takes the type of the other side.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Result<Expr> {
    let (a, b): (Expr, Expr) = (left.to()?, right.to()?);
    let adopt = |value: &Value, own: &Expr, other: &Expr| match value {
        Value::Int(_) if op.is_bitwise() && other.dtype().is_integer() && other.as_int().is_none() => {
            prim::cast(own.clone(), other.dtype())
        }
        _ => Ok(own.clone()),
    };
    prim::binary(op, adopt(left, &a, &b)?, adopt(right, &b, &a)?)
}

impl<'a, 'r> FromValue<'a, Tirx<'r>> for Expr {
    fn from_value(value: &Value<'a, 'r>) -> Result<Self> {
        match value {
            Value::Object(Object::Expr(expr)) => Ok(expr.clone()),
            Value::Object(Object::Cell(cell)) => prim::load(cell, vec![prim::index(0)]),
            &Value::Bool(value) => Ok(prim::boolean(value)),
            Value::Int(_) => value.to().map(prim::index),
            &Value::Float(value) => prim::float(
                if value.is_finite() && value.abs() > f32::MAX.into() { Dtype::FLOAT64 } else { Dtype::FLOAT32 },
                value,
            ),
            Value::Text(text) => Ok(prim::string(text)),
            Value::Tuple(_) | Value::List(_) => Self::new(ExprKind::Tuple { fields: value.to()? }, Type::Missing),
            _ => value.unexpected("an expression"),
        }
    }
}

impl<'a, 'r> FromValue<'a, Tirx<'r>> for Var {
    fn from_value(value: &Value<'a, 'r>) -> Result<Self> {
        match value {
            Value::Object(Object::Cell(cell)) => Ok(cell.clone()),
            _ => value.to::<Expr>()?.as_var().map_or_else(|| value.unexpected("a variable"), Ok),
        }
    }
}

impl<'a, 'r> FromValue<'a, Tirx<'r>> for Type {
    fn from_value(value: &Value<'a, 'r>) -> Result<Self> {
        match value {
            Value::None => Ok(Self::NOTHING),
            Value::Object(Object::Type(ty)) => Ok(ty.clone()),
            Value::Object(Object::Expr(expr)) if expr.as_var().is_some() => Ok(expr.ty().clone()),
            Value::Text(name) if let Some(Object::Type(ty)) = constant(name) => Ok(ty),
            Value::Text(name) => bail!(
                "the type `{}` is not supported: there are `bool`, `int8` to `uint64`, the floats, and vectors such as `float32x4`",
                &**name
            ),
            _ => value.unexpected("a type"),
        }
    }
}

impl<'a, 'r> FromValue<'a, Tirx<'r>> for Dtype {
    fn from_value(value: &Value<'a, 'r>) -> Result<Self> {
        match value.to()? {
            Type::Prim(dtype) => Ok(dtype),
            other => bail!("expected the type of a number, found {other}"),
        }
    }
}

impl<'a, 'r> FromValue<'a, Tirx<'r>> for Any {
    fn from_value(value: &Value<'a, 'r>) -> Result<Self> {
        Ok(match value {
            Value::None => Self::None,
            &Value::Bool(value) => Self::Bool(value),
            &Value::Int(value) => Self::Int(value),
            &Value::Float(value) => Self::Float(value),
            Value::Text(text) => Self::Text(text.text.clone()),
            Value::Tuple(items) | Value::List(items) => {
                Self::Array(items.iter().map(Value::to).collect::<Result<_>>()?)
            }
            Value::Dict(items) => {
                Self::Map(items.pairs().map(|(key, value)| Ok((key.to()?, value.to()?))).collect::<Result<_>>()?)
            }
            Value::Object(Object::Target(target)) => target.reflect(),
            _ => Self::Expr(value.to()?),
        })
    }
}

impl<'a, 'r> FromValue<'a, Tirx<'r>> for Attributes {
    fn from_value(value: &Value<'a, 'r>) -> Result<Self> {
        let Value::Dict(items) = value else { return value.unexpected("a dictionary") };
        items.pairs().map(|(name, value)| Ok((name.to::<Text>()?.text, value.to()?))).collect::<Result<_>>().map(Self)
    }
}
