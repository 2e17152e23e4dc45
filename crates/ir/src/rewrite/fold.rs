//! Folding: replacing an operation by values that exist already, or by constants.

use crate::declare::Traits;
use crate::{Attribute, Builder, Context, Ir, Operation, SmallVec, Type, Value, Values};

/// What one result folds to. It also serves wherever something is a value or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FoldResult {
    /// A value that exists already.
    Value(Value),
    /// A constant.
    Constant(Attribute),
}

/// What an operation's fold did.
pub enum Folded {
    /// It changed the operation, which stays.
    InPlace,
    /// The operation is to be replaced by these, one for each result.
    To(SmallVec<[FoldResult; 2]>),
}

impl FoldResult {
    /// A constant of type `index`.
    pub fn index(ctx: &Context, value: i64) -> Self {
        Self::Constant(ctx.integer_attribute(Type::INDEX, value))
    }

    /// `value`, or the constant that it is defined as.
    pub fn of(ir: &Ir, value: Value) -> Self {
        value.constant(ir).map_or(Self::Value(value), Self::Constant)
    }

    /// The integer that this is, or that its value is defined as.
    pub fn as_integer(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Value(value) => value.constant_integer(ir),
            Self::Constant(constant) => constant.as_integer(ir),
        }
    }
}

impl Folded {
    /// Each result folds to the matching value.
    pub fn values(values: &[Value]) -> Self {
        Self::To(values.iter().map(|&value| FoldResult::Value(value)).collect())
    }
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<FoldResult> for Folded {
    fn from(result: FoldResult) -> Self {
        Self::To([result].into_iter().collect())
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::values(&[value])
    }
}

impl From<Attribute> for Folded {
    fn from(constant: Attribute) -> Self {
        Self::To([FoldResult::Constant(constant)].into_iter().collect())
    }
}

/// Folds `op`, making any constants at the builder's point. Returns what the results are to be
/// replaced by, which is nothing if it changed in place, or `None` if it did not fold.
pub fn fold(b: &mut Builder, op: Operation) -> Option<Values> {
    let folded = op.declaration(b).fold.and_then(|fold| fold(b, op));
    let Some(Folded::To(results)) = folded else {
        return (move_constant_right(b, op) || folded.is_some()).then(Values::new);
    };
    let mut values = Values::new();
    for (folded, result) in results.iter().zip(op.results(b)) {
        values.extend(match *folded {
            // In a graph region an operation may feed itself.
            FoldResult::Value(value) => Some(value).filter(|&value| value != result),
            FoldResult::Constant(constant) => b.materialize(op, constant, result.ty(b)),
        });
    }
    (values.len() == results.len()).then_some(values)
}

fn move_constant_right(b: &mut Builder, op: Operation) -> bool {
    match *op.operands(b) {
        [lhs, rhs] if op.has(b, Traits::COMMUTATIVE) && lhs.constant(b).is_some() && rhs.constant(b).is_none() => {
            b.set_operand(op, 0, rhs);
            b.set_operand(op, 1, lhs);
            true
        }
        _ => false,
    }
}

impl Builder<'_, '_> {
    /// The value of a newly made operation after folding it, which may erase it.
    pub fn folded(&mut self, value: Value) -> Value {
        let Some(op) = value.defining_op(self).filter(|op| op.results(self).len() == 1) else { return value };
        while let Some(values) = fold(self, op) {
            if let [folded] = values[..] {
                self.erase(op);
                return folded;
            }
        }
        value
    }

    /// Like [`Builder::folded`], but no operation is made for a constant.
    pub fn fold_result(&mut self, value: Value) -> FoldResult {
        let Some(op) = value.defining_op(self).filter(|op| op.results(self).len() == 1) else { return value.into() };
        while let Some(folded) = op.declaration(self).fold.and_then(|fold| fold(self, op)) {
            if let Folded::To(results) = folded {
                self.erase(op);
                return results[0];
            }
        }
        value.into()
    }
}
