//! Python's operators, on its own values.

use std::cmp::Ordering;

use num_integer::Integer;
use ruff_python_ast::{CmpOp, Operator as Binary, UnaryOp};
use terrace_ir::{Diagnostic, Result};

use super::{Evaluator, Items, Library, Value, format};
use crate::bail;

/// Anything that is written between or before its operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Unary(UnaryOp),
    Binary(Binary),
    Compare(CmpOp),
    And,
    Or,
    /// `yes if condition else no`, with the condition first.
    Choose,
}

impl Operator {
    /// The error for operands that it does not take.
    pub fn refuse<T, L: Library>(self, operands: &[Value<L>]) -> Result<T> {
        let symbol = match self {
            Self::Unary(operator) => operator.as_str(),
            Self::Binary(operator) => operator.as_str(),
            Self::Compare(operator) => operator.as_str(),
            Self::And => "and",
            Self::Or => "or",
            Self::Choose => "if",
        };
        let kinds: Vec<_> = operands.iter().map(Value::describe).collect();
        bail!("`{symbol}` is not supported on {}", kinds.join(" and "))
    }
}

impl<'a, L: Library> Evaluator<'a, L> {
    pub fn operate(&mut self, operator: Operator, operands: &[Value<'a, L>]) -> Result<Value<'a, L>> {
        let is_none = |value: &Value<L>| matches!(value, Value::None);
        let outcome = match (operator, operands) {
            (Operator::Compare(test @ (CmpOp::Is | CmpOp::IsNot)), [left, right]) if operands.iter().any(is_none) => {
                Some(Value::Bool(left.equals(right) == (test == CmpOp::Is)))
            }
            (Operator::Binary(Binary::Mod), [Value::Text(template), values]) => {
                Some(Value::Text(template.derive(format::percent(template, values)?)))
            }
            _ if operands.iter().any(|operand| matches!(operand, Value::Object(_))) => {
                Some(L::operate(operator, operands)?)
            }
            (Operator::Unary(operator), [operand]) => unary(operator, operand),
            (Operator::Binary(operator), [left, right]) => self.binary(operator, left, right)?,
            (Operator::Compare(operator), [left, right]) => compare(operator, left, right).map(Value::Bool),
            _ => None,
        };
        outcome.map_or_else(|| operator.refuse(operands), Ok)
    }

    fn binary(&mut self, operator: Binary, left: &Value<'a, L>, right: &Value<'a, L>) -> Result<Option<Value<'a, L>>> {
        if let Some((x, y)) = left.as_float().zip(right.as_float()) {
            if y == 0.0 && matches!(operator, Binary::Div | Binary::FloorDiv | Binary::Mod) {
                bail!("division by zero");
            }
            return match left.as_int().zip(right.as_int()) {
                Some((x, y)) if operator != Binary::Div && (operator != Binary::Pow || y >= 0) => {
                    integers(operator, x, y).map(|value| Some(Value::Int(value))).ok_or_else(out_of_range)
                }
                _ => Ok(floats(operator, x, y).map(Value::Float)),
            };
        }
        let parts: Vec<_> = match (operator, left, right) {
            (Binary::Add, ..) => vec![left, right],
            (Binary::Mult, part, &Value::Int(count)) | (Binary::Mult, &Value::Int(count), part) => {
                let count = usize::try_from(count.max(0)).map_err(|_| out_of_range())?;
                self.spend(count)?;
                vec![part; count]
            }
            _ => return Ok(None),
        };
        self.spend(parts.iter().map(|part| part.bulk().size).fold(0, usize::saturating_add))?;
        let items = || {
            parts.iter().map(|part| part.as_sequence()).collect::<Option<Vec<_>>>().map(|all| Items::new(all.concat()))
        };
        Ok(match if left.as_int().is_some() { right } else { left } {
            Value::Tuple(_) => items().transpose()?.map(Value::Tuple),
            Value::List(_) => items().transpose()?.map(Value::List),
            Value::Text(first) => {
                let texts = parts.iter().map(|part| if let Value::Text(text) = part { Some(&**text) } else { None });
                texts.collect::<Option<String>>().map(|text| Value::Text(first.derive(text)))
            }
            _ => None,
        })
    }
}

fn out_of_range() -> terrace_ir::Error {
    Diagnostic::error("this is not an integer of at most 128 bits")
}

fn unary<'a, L: Library>(operator: UnaryOp, operand: &Value<'a, L>) -> Option<Value<'a, L>> {
    Some(match (operator, operand) {
        (UnaryOp::Not, _) => Value::Bool(!operand.truth()?),
        (UnaryOp::USub, Value::Float(value)) => Value::Float(-value),
        (UnaryOp::UAdd, Value::Float(value)) => Value::Float(*value),
        (UnaryOp::USub, _) => Value::Int(operand.as_int()?.checked_neg()?),
        (UnaryOp::UAdd, _) => Value::Int(operand.as_int()?),
        (UnaryOp::Invert, _) => Value::Int(!operand.as_int()?),
    })
}

fn integers(operator: Binary, x: i128, y: i128) -> Option<i128> {
    match operator {
        Binary::Add => x.checked_add(y),
        Binary::Sub => x.checked_sub(y),
        Binary::Mult => x.checked_mul(y),
        Binary::FloorDiv => x.checked_div(y).map(|_| Integer::div_floor(&x, &y)),
        Binary::Mod => x.checked_div(y).map(|_| x.mod_floor(&y)),
        Binary::Pow => x.checked_pow(y.try_into().ok()?),
        Binary::LShift => x.checked_mul(2_i128.checked_pow(y.try_into().ok()?)?),
        Binary::RShift => Some(x >> u32::try_from(y).ok()?.min(127)),
        Binary::BitAnd => Some(x & y),
        Binary::BitOr => Some(x | y),
        Binary::BitXor => Some(x ^ y),
        Binary::Div | Binary::MatMult => None,
    }
}

fn floats(operator: Binary, x: f64, y: f64) -> Option<f64> {
    Some(match operator {
        Binary::Add => x + y,
        Binary::Sub => x - y,
        Binary::Mult => x * y,
        Binary::Div => x / y,
        Binary::FloorDiv => (x / y).floor(),
        Binary::Mod => x - (x / y).floor() * y,
        Binary::Pow => x.powf(y),
        _ => return None,
    })
}

pub(super) fn order<'a, L: Library>(left: &Value<'a, L>, right: &Value<'a, L>) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
        (Value::Text(left), Value::Text(right)) => Some(left.text.cmp(&right.text)),
        _ => left.as_float()?.partial_cmp(&right.as_float()?),
    }
}

fn compare<'a, L: Library>(operator: CmpOp, left: &Value<'a, L>, right: &Value<'a, L>) -> Option<bool> {
    let contains = || match (left, right) {
        (Value::Text(part), Value::Text(whole)) => Some(whole.contains(&**part)),
        _ => Some(right.iterate().ok()?.iter().any(|item| item.equals(left))),
    };
    Some(match operator {
        CmpOp::Eq | CmpOp::Is => left.equals(right),
        CmpOp::NotEq | CmpOp::IsNot => !left.equals(right),
        CmpOp::Lt => order(left, right)?.is_lt(),
        CmpOp::LtE => order(left, right)?.is_le(),
        CmpOp::Gt => order(left, right)?.is_gt(),
        CmpOp::GtE => order(left, right)?.is_ge(),
        CmpOp::In => contains()?,
        CmpOp::NotIn => !contains()?,
    })
}
