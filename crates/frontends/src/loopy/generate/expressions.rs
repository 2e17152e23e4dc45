//! Computes expressions as the C that Loopy generates does. A literal takes its type from what is being assigned to.

use terrace_ir::Result;

use super::Generator;
use crate::bail;
use crate::loopy::expr::{Expr, Head};
use crate::loopy::functions::Function;
use crate::loopy::types::{common, is_inexact};
use crate::tirx::tree::{self, BinaryOp, Dtype, ExprKind, Type, Var};
use crate::tirx::{operators, prim};

impl Generator<'_> {
    /// An integer of the type that loops count in.
    pub(super) fn index(&self, expr: &Expr) -> Result<tree::Expr> {
        prim::cast(self.value(expr, None)?, self.kernel.index_dtype)
    }

    pub(super) fn condition(&self, expr: &Expr) -> Result<tree::Expr> {
        prim::cast(self.value(expr, None)?, Dtype::BOOL)
    }

    /// The tensor and the indices of an element.
    pub(super) fn element(&self, expr: &Expr) -> Result<(Var, Vec<tree::Expr>)> {
        let Some((name, (tensor, owners))) = expr.variable().and_then(|name| self.tensors.get_key_value(name)) else {
            bail!("`{expr}` has no value here")
        };
        let subscripts = match expr.head() {
            Head::Linear(_) => self.kernel.variables[name].subscripts_at(name, &expr.parts()[0])?,
            _ => expr.parts().to_vec(),
        };
        let copy = owners
            .iter()
            .map(|tag| Ok(self.grid.axes.get(tag).map_or(prim::index(0), |axis| self.values[&axis.name].clone())));
        let indices =
            copy.chain(subscripts.iter().map(|own| self.value(own, None).and_then(widened))).collect::<Result<_>>()?;
        Ok((tensor.clone(), indices))
    }

    /// `target` is the type of what the value is for.
    pub(super) fn value(&self, expr: &Expr, target: Option<Dtype>) -> Result<tree::Expr> {
        let (float, is_integral) =
            (target.map(Dtype::real).filter(|own| own.is_float()), target.is_some_and(Dtype::is_integer));
        let (parts, inferred) = (expr.parts(), || self.kernel.dtype_of(expr).unwrap_or(Dtype::FLOAT64));
        let part = |position: usize| self.value(&parts[position], target);
        match expr.head() {
            &Head::Int(value) => float.map_or(Ok(prim::index(value)), |dtype| prim::float(dtype, value as f64)),
            &Head::Bool(value) => Ok(prim::boolean(value)),
            &Head::Float(value, None) if is_integral && value.is_finite() => Ok(prim::index(value as i64)),
            &Head::Float(value, dtype) => prim::float(dtype.or(float).unwrap_or_else(inferred), value),
            &Head::Imaginary(value, _) => {
                let (complex, real) = (inferred(), inferred().real());
                prim::typed_call(
                    operators::COMPLEX.expr(),
                    [prim::float(real, 0.0)?, prim::float(real, value)?],
                    complex.into(),
                )
            }
            &Head::Extreme(dtype, is_greatest) if dtype.is_float() => {
                prim::float(dtype, if is_greatest { f64::INFINITY } else { f64::NEG_INFINITY })
            }
            &Head::Extreme(dtype, is_greatest) => prim::extreme(dtype, is_greatest),
            Head::Variable(name) if let Some(value) = self.values.get(name) => Ok(value.clone()),
            Head::Variable(_) | Head::Linear(_) => {
                self.element(expr).and_then(|(tensor, indices)| prim::load(&tensor, indices))
            }
            // There are no operations for these two on complex numbers.
            Head::Call(name)
                if let ("sinh" | "cosh", [angle]) = (&**name, parts)
                    && inferred().is_complex() =>
            {
                let turned = |value: Expr, sign| {
                    Expr::new(Head::Imaginary(sign, Some(inferred())), []).binary(BinaryOp::Mul, value)
                };
                let circular = Expr::new(Head::Call(name[..3].into()), [turned(angle.clone(), 1.0)]);
                self.value(&if &**name == "sinh" { turned(circular, -1.0) } else { circular }, target)
            }
            Head::Call(name) => self.function_value(Function::find(name, parts.len())?, expr),
            Head::Negate => {
                let operand = widened(part(0)?)?;
                match operand.dtype() {
                    dtype if dtype.is_float() => prim::call(&operators::NEGATE, [operand]),
                    dtype => arithmetic(BinaryOp::Sub, prim::constant(dtype, 0.0)?, operand),
                }
            }
            Head::Not => prim::not(self.condition(&parts[0])?),
            Head::Invert => tree::Expr::new(ExprKind::BitwiseNot { a: self.integer(&parts[0], "~")? }, Type::Missing),
            &Head::Binary(op) => self.binary(op, expr, target),
            Head::Power => self.power(expr, target),
            Head::Choice => {
                let [yes, no] = alike(part(1)?, part(2)?)?;
                prim::if_then_else(self.condition(&parts[0])?, yes, no)
            }
            &Head::Cast(dtype) => prim::cast(self.value(&parts[0], self.kernel.dtype_of(&parts[0]))?, dtype),
            Head::Step => prim::call(&operators::REASSOCIABLE, [part(0)?]),
            _ => bail!("`{expr}` is not one number"),
        }
    }

    fn integer(&self, expr: &Expr, symbol: &str) -> Result<tree::Expr> {
        let value = widened(self.value(expr, None)?)?;
        if !value.dtype().is_integer() {
            bail!("`{symbol}` takes integers, but `{expr}` is {}", value.dtype());
        }
        Ok(value)
    }

    fn binary(&self, op: BinaryOp, expr: &Expr, target: Option<Dtype>) -> Result<tree::Expr> {
        let (left, right) = (&expr.parts()[0], &expr.parts()[1]);
        let both = |target| Ok::<_, terrace_ir::Error>((self.value(left, target)?, self.value(right, target)?));
        match op {
            BinaryOp::And | BinaryOp::Or => prim::binary(op, self.condition(left)?, self.condition(right)?),
            BinaryOp::FloorDiv | BinaryOp::FloorMod => {
                prim::binary(op, self.integer(left, op.symbol())?, self.integer(right, op.symbol())?)
            }
            _ if op.is_bitwise() => {
                prim::binary(op, self.integer(left, op.symbol())?, self.integer(right, op.symbol())?)
            }
            // TIRx's `!=` is false for a NaN.
            BinaryOp::NE => prim::not(self.binary(BinaryOp::EQ, expr, target)?),
            _ if op.is_comparison() => {
                both(self.kernel.common_dtype(expr.parts())).and_then(|(left, right)| arithmetic(op, left, right))
            }
            BinaryOp::Div => {
                let (left, right) = both(target)?;
                let is_exact = !is_inexact(left.dtype()) && !is_inexact(right.dtype());
                if is_exact && target.is_some_and(Dtype::is_integer) {
                    return arithmetic(op, left, right);
                }
                let dtype = target.filter(|own| *own == Dtype::FLOAT32).unwrap_or(Dtype::FLOAT64);
                arithmetic(op, if is_exact { prim::cast(left, dtype)? } else { left }, right)
            }
            BinaryOp::Min | BinaryOp::Max => {
                both(target).and_then(|(left, right)| extreme(op == BinaryOp::Max, left, right))
            }
            _ => both(target).and_then(|(left, right)| arithmetic(op, left, right)),
        }
    }

    fn power(&self, expr: &Expr, target: Option<Dtype>) -> Result<tree::Expr> {
        let (base, exponent) = (&expr.parts()[0], &expr.parts()[1]);
        match exponent.as_int() {
            Some(0) => return self.value(&Expr::int(1), target),
            Some(1) => return self.value(base, target),
            Some(2) => {
                let value = self.value(base, target)?;
                if value.bulk().size < 16 {
                    return arithmetic(BinaryOp::Mul, value.clone(), value);
                }
                let var = Var::new("base", value.dtype());
                return tree::Expr::new(
                    ExprKind::Let { body: arithmetic(BinaryOp::Mul, var.expr(), var.expr())?, var, value },
                    Type::Missing,
                );
            }
            _ => {}
        }
        let own = self.kernel.dtype_of(expr);
        let target = own
            .filter(|own| is_inexact(*own))
            .map(|own| target.filter(|own| own.is_float()).map_or(own, |target| common(own, target)));
        let [base, exponent] = alike(self.value(base, target)?, self.value(exponent, target)?)?;
        prim::call(if is_inexact(base.dtype()) { &operators::POW } else { &operators::IPOW }, [base, exponent])
    }

    fn function_value(&self, function: Function, call: &Expr) -> Result<tree::Expr> {
        let given = self.kernel.common_dtype(call.parts()).unwrap_or(Dtype::FLOAT64);
        let takes_integers = matches!(function, Function::Abs | Function::Extreme { .. });
        let dtype = if is_inexact(given) || takes_integers { given } else { Dtype::FLOAT32 };
        let mut arguments = call
            .parts()
            .iter()
            .map(|part| prim::cast(self.value(part, Some(dtype))?, dtype))
            .collect::<Result<Vec<_>>>()?;
        match function {
            Function::Math(operator) | Function::Part(operator) => prim::call(operator, arguments),
            Function::IsNan => prim::cast(prim::call(&operators::ISNAN, arguments)?, Dtype::INT32),
            Function::Abs => {
                prim::cast(prim::abs(arguments.remove(0))?, self.kernel.dtype_of(call).unwrap_or(dtype.real()))
            }
            Function::Extreme { is_greatest } => extreme(is_greatest, arguments.remove(0), arguments.remove(0)),
        }
    }
}

/// C computes with nothing narrower than an `int`.
fn widened(value: tree::Expr) -> Result<tree::Expr> {
    if value.dtype().bits() < 32 && !is_inexact(value.dtype()) { prim::cast(value, Dtype::INT32) } else { Ok(value) }
}

fn alike(left: tree::Expr, right: tree::Expr) -> Result<[tree::Expr; 2]> {
    let (left, right) = (widened(left)?, widened(right)?);
    let (one, other) = (left.dtype(), right.dtype());
    let dtype = if is_inexact(one) && is_inexact(other) { common(one, other) } else { prim::promoted(one, other) };
    Ok([prim::cast(left, dtype)?, prim::cast(right, dtype)?])
}

/// Floats are not folded, since TIRx takes `x * 0` to be zero.
fn arithmetic(op: BinaryOp, left: tree::Expr, right: tree::Expr) -> Result<tree::Expr> {
    let [a, b] = alike(left, right)?;
    if is_inexact(a.dtype()) {
        tree::Expr::new(ExprKind::Binary { op, a, b }, Type::Missing)
    } else {
        prim::binary(op, a, b)
    }
}

fn extreme(is_greatest: bool, left: tree::Expr, right: tree::Expr) -> Result<tree::Expr> {
    let [left, right] = alike(left, right)?;
    match (is_inexact(left.dtype()), is_greatest) {
        (true, _) => prim::call(if is_greatest { &operators::FMAX } else { &operators::FMIN }, [left, right]),
        (false, _) => prim::binary(if is_greatest { BinaryOp::Max } else { BinaryOp::Min }, left, right),
    }
}
