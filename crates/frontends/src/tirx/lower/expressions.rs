//! Expressions other than calls and accesses.

use terrace_dialects::arith::{ArithBuilder, FloatPredicate, IntegerPredicate};
use terrace_dialects::vector::{ShuffleOp, VectorBuilder};
use terrace_ir::prelude::*;

use super::{Lowered, Lowering, ir_type, operation};
use crate::bail;
use crate::tirx::prim;
use crate::tirx::speculation::is_safe_after;
use crate::tirx::tree::{BinaryOp, Dtype, Expr, ExprKind, Scalar};

impl Lowered {
    /// The numbers in it, in order.
    pub(super) fn numbers(&self) -> Values {
        match self {
            Self::Number(value) | Self::Counter(value, _) => smallvec![*value],
            Self::Tuple(fields) => fields.iter().flat_map(Self::numbers).collect(),
            _ => Values::new(),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn number(&mut self, b: &mut Builder, expr: &Expr) -> Result<Value> {
        match self.expr(b, expr)? {
            Lowered::Number(value) | Lowered::Counter(value, _) => Ok(value),
            _ => bail!("expected a number, found {}", expr.ty()),
        }
    }

    pub(super) fn expr(&mut self, b: &mut Builder, expr: &Expr) -> Result<Lowered> {
        if let Some(var) = expr.as_var() {
            return self.lookup(&var).cloned();
        }
        self.at(b, &expr.loc(), |this, b| match expr.kind() {
            ExprKind::Call { .. } => this.call(b, expr),
            ExprKind::Let { var, value, body } => this.scoped(|this| {
                this.bind(b, var, value)?;
                this.expr(b, body)
            }),
            ExprKind::Tuple { fields } => {
                fields.iter().map(|field| this.expr(b, field)).collect::<Result<_>>().map(Lowered::Tuple)
            }
            ExprKind::TupleItem { tuple_value, index } => match &this.expr(b, tuple_value)? {
                Lowered::Tuple(fields) if let Some(field) = fields.get(*index as usize) => Ok(field.clone()),
                _ => bail!("this tuple is not known when the kernel runs"),
            },
            _ => Ok(this.compute(b, expr)?.map_or_else(|| Lowered::Static(expr.clone()), Lowered::Number)),
        })
    }

    fn compute(&mut self, b: &mut Builder, expr: &Expr) -> Result<Option<Value>> {
        let (dtype, ty) = (expr.dtype(), ir_type(b, expr.dtype()));
        Ok(Some(match expr.kind() {
            &ExprKind::Int { value } => self.integer(b, ty, value),
            &ExprKind::Float { value } => self.constant(b, b.float_attribute(ty, value)),
            ExprKind::Load { source, indices } => self.load(b, source, indices)?,
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), a, b: right }
                if dtype.lanes == 1 && !is_safe_after(right, a) =>
            {
                let settled = prim::boolean(*op == BinaryOp::Or);
                if *op == BinaryOp::And {
                    self.choice(b, a, right, &settled)?
                } else {
                    self.choice(b, a, &settled, right)?
                }
            }
            ExprKind::Binary { op, a, b: right } => {
                let in_index = op.is_comparison() && self.is_counted(a) && self.is_counted(right);
                let [lhs, rhs] =
                    [a, right].map(|side| if in_index { self.index(b, side) } else { self.number(b, side) });
                self.arithmetic(b, *op, [a, right], [lhs?, rhs?])
            }
            ExprKind::Not { a } | ExprKind::BitwiseNot { a } => {
                let (value, ones) = (self.number(b, a)?, self.integer(b, ty, -1));
                b.xori(value, ones)
            }
            ExprKind::Cast { value } => self.number(b, value).map(|own| self.convert(b, own, value.dtype(), dtype))?,
            ExprKind::Select { condition, true_value, false_value } => {
                self.choice(b, condition, true_value, false_value)?
            }
            ExprKind::Broadcast { value, .. } => self.number(b, value).map(|value| b.broadcast(value, ty))?,
            ExprKind::Ramp { base, stride, .. } => {
                let [base, stride] =
                    [self.number(b, base)?, self.number(b, stride)?].map(|value| b.broadcast(value, ty));
                let lanes: Values = (0..dtype.lanes).map(|lane| self.integer(b, ty.element(b), lane.into())).collect();
                let lanes = b.assemble(&lanes, ty);
                let steps = b.muli(lanes, stride);
                b.addi(base, steps)
            }
            ExprKind::Shuffle { vectors, indices } => {
                let indices: Vec<_> = indices.iter().filter_map(|index| index.as_int()?.try_into().ok()).collect();
                self.shuffle(b, vectors, &indices, ty)?
            }
            _ => return Ok(None),
        }))
    }

    /// One of two values. They are both computed only if that can do no harm.
    pub(super) fn choice(&mut self, b: &mut Builder, condition: &Expr, yes: &Expr, no: &Expr) -> Result<Value> {
        let holds = self.number(b, condition)?;
        if condition.dtype().lanes > 1 || [yes, no].into_iter().all(|arm| is_safe_after(arm, condition)) {
            let (yes, no) = (self.number(b, yes)?, self.number(b, no)?);
            return Ok(b.select(holds, yes, no));
        }
        let arm = &mut |this: &mut Self, b: &mut Builder, is_then| {
            Ok(smallvec![this.number(b, if is_then { yes } else { no })?])
        };
        Ok(self.branch(b, holds, arm)?[0])
    }

    fn shuffle(&mut self, b: &mut Builder, vectors: &[Expr], indices: &[i64], ty: Type) -> Result<Value> {
        let values = vectors.iter().map(|vector| self.number(b, vector)).collect::<Result<Values>>()?;
        if values.len() <= 2 && indices.len() > 1 && vectors.iter().all(|vector| vector.dtype().lanes > 1) {
            let mask = b.dense_array_attribute(Type::I64, indices);
            return Ok(ShuffleOp::build(b, values[0], values[values.len() - 1])
                .with("mask", mask)
                .returning(&[ty])
                .value());
        }
        let lanes: Vec<_> = vectors
            .iter()
            .zip(values)
            .flat_map(|(vector, value)| (0..vector.dtype().lanes).map(move |lane| (value, lane)))
            .collect();
        let chosen: Values =
            indices.iter().map(|&index| lane(b, lanes[index as usize].0, lanes[index as usize].1)).collect();
        Ok(if let [only] = chosen[..] { only } else { b.assemble(&chosen, ty) })
    }

    /// `a op b`, whose operands have been computed, perhaps as indices.
    pub(super) fn arithmetic(
        &mut self,
        b: &mut Builder,
        op: BinaryOp,
        sides: [&Expr; 2],
        [lhs, rhs]: [Value; 2],
    ) -> Value {
        let (dtype, ty) = (sides[0].dtype(), lhs.ty(b));
        if op.is_comparison() {
            return compare(b, op, dtype, lhs, rhs);
        }
        let is_plain = || !dtype.is_signed() || sides.into_iter().all(|side| self.is_natural(side));
        let [signed, unsigned, float, complex] = match op {
            BinaryOp::Min | BinaryOp::Max if dtype.is_float() && self.compares => {
                let is_first =
                    compare(b, if op == BinaryOp::Min { BinaryOp::LT } else { BinaryOp::GT }, dtype, lhs, rhs);
                return b.select(is_first, lhs, rhs);
            }
            BinaryOp::FloorMod if !is_plain() => {
                let quotient = b.floordivsi(lhs, rhs);
                let multiple = b.muli(quotient, rhs);
                return b.subi(lhs, multiple);
            }
            BinaryOp::Add => ["addi", "addi", "addf", "add"],
            BinaryOp::Sub => ["subi", "subi", "subf", "sub"],
            BinaryOp::Mul => ["muli", "muli", "mulf", "mul"],
            BinaryOp::Div => ["divsi", "divui", "divf", "div"],
            BinaryOp::Mod => ["remsi", "remui", "remf", ""],
            BinaryOp::FloorDiv => [if is_plain() { "divui" } else { "floordivsi" }, "divui", "", ""],
            BinaryOp::FloorMod => ["remui"; 4],
            BinaryOp::Min => ["minsi", "minui", "minimumf", ""],
            BinaryOp::Max => ["maxsi", "maxui", "maximumf", ""],
            BinaryOp::LShift => ["shli"; 4],
            BinaryOp::RShift => ["shrsi", "shrui", "", ""],
            BinaryOp::BitwiseAnd | BinaryOp::And => ["andi"; 4],
            BinaryOp::BitwiseOr | BinaryOp::Or => ["ori"; 4],
            _ => ["xori"; 4],
        };
        let name = match dtype.scalar {
            Scalar::Int(_) => ["arith.", signed],
            Scalar::Float(_) => ["arith.", float],
            Scalar::Complex(_) => ["complex.", complex],
            _ => ["arith.", unsigned],
        };
        operation(b, &name.concat(), &[lhs, rhs], ty)
    }

    pub(super) fn convert(&mut self, b: &mut Builder, value: Value, from: Dtype, to: Dtype) -> Value {
        let ty = ir_type(b, to);
        let name = match (from.scalar, to.scalar) {
            _ if from == to => return value,
            (Scalar::Complex(_), _) | (_, Scalar::Complex(_)) => return self.convert_complex(b, value, from, to),
            (_, Scalar::Bool) => {
                let zero = self.integer(b, value.ty(b), 0);
                return if from.is_float() {
                    b.cmpf(FloatPredicate::Une, value, zero)
                } else {
                    b.cmpi(IntegerPredicate::Ne, value, zero)
                };
            }
            // Neither format holds the other, but `float32` holds both.
            (Scalar::Float(_), Scalar::Float(_)) if from.bits().max(to.bits()) <= 16 => {
                let wide = Dtype::FLOAT32.with_lanes(from.lanes);
                let value = self.convert(b, value, from, wide);
                return self.convert(b, value, wide, to);
            }
            (Scalar::Float(_), Scalar::Float(_)) if from.bits() < to.bits() => "arith.extf",
            (Scalar::Float(_), Scalar::Float(_)) => "arith.truncf",
            // Processors convert to 32 bits, of which a narrower integer keeps the last.
            (Scalar::Float(_), _) if to.bits() < 32 => {
                let whole = operation(b, "arith.fptosi", &[value], ir_type(b, Dtype::INT32.with_lanes(to.lanes)));
                return b.resize(whole, ty, true);
            }
            (Scalar::Float(_), Scalar::Int(_)) => "arith.fptosi",
            (Scalar::Float(_), _) => "arith.fptoui",
            (Scalar::Int(_), Scalar::Float(_)) => "arith.sitofp",
            (_, Scalar::Float(_)) => "arith.uitofp",
            _ => return b.resize(value, ty, from.is_signed()),
        };
        operation(b, name, &[value], ty)
    }

    fn convert_complex(&mut self, b: &mut Builder, value: Value, from: Dtype, to: Dtype) -> Value {
        let part = ir_type(b, from.real());
        let parts = match from.is_complex() {
            true => ["complex.re", "complex.im"].map(|name| operation(b, name, &[value], part)),
            false => [value, self.integer(b, part, 0)],
        };
        let parts = parts.map(|own| self.convert(b, own, from.real(), to.real()));
        if to.is_complex() { operation(b, "complex.create", &parts, ir_type(b, to)) } else { parts[0] }
    }
}

/// One lane of a vector, or a scalar itself.
pub fn lane(b: &mut Builder, value: Value, lane: u32) -> Value {
    if value.ty(b).is_vector(b) { b.extract_at(value, &[lane.into()]) } else { value }
}

/// As in TVM's code for a processor, even `!=` is false for a NaN.
fn compare(b: &mut Builder, op: BinaryOp, dtype: Dtype, lhs: Value, rhs: Value) -> Value {
    use {FloatPredicate as Float, IntegerPredicate::*};
    let (signed, unsigned, float) = match op {
        BinaryOp::EQ => (Eq, Eq, Float::Oeq),
        BinaryOp::NE => (Ne, Ne, Float::One),
        BinaryOp::LT => (Slt, Ult, Float::Olt),
        BinaryOp::LE => (Sle, Ule, Float::Ole),
        BinaryOp::GT => (Sgt, Ugt, Float::Ogt),
        _ => (Sge, Uge, Float::Oge),
    };
    match dtype.scalar {
        Scalar::Complex(_) => {
            operation(b, if op == BinaryOp::EQ { "complex.eq" } else { "complex.neq" }, &[lhs, rhs], Type::I1)
        }
        Scalar::Float(_) => b.cmpf(float, lhs, rhs),
        _ => b.cmpi(if dtype.is_signed() { signed } else { unsigned }, lhs, rhs),
    }
}
