//! Comparisons, and choosing between two values.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use terrace_ir::declare::prelude::*;

use super::FastMath;
use super::simplify::*;
use crate::scalar::{self, Inputs, Scalar};

enumeration! {
    /// A comparison of integers, read as signed (`s`) or unsigned (`u`).
    IntegerPredicate as I64 {
        Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge", Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    }
}

enumeration! {
    /// A comparison of floats, which for a NaN is false if ordered (`o`) and true if unordered (`u`).
    FloatPredicate as I64 {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", Uno = "uno", True = "true",
    }
}

operations! {
    /// Compares two integers.
    CmpIOp = "arith.cmpi"(lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE)) -> (result: one(BOOL_LIKE))
        attributes(predicate: required(IntegerPredicate))
    {
        traits: PURE | ELEMENTWISE,
        types: [Same(&["lhs", "rhs"]), Derived("result", "lhs", bool_like)],
        format: " $predicate, $lhs, $rhs$attributes : $type(lhs)",
        example: "%0 = arith.cmpi slt, %a, %b : i32",
        interfaces: [&Scalar(|x| Ok(CmpIOp(x.op).predicate(x.ir).holds_for(x).into()))],
        fold: |ir, op| fold(ir, op, fold_comparison),
        canonicalize: [pattern!(compare_before_widening)],
    }

    /// Compares two floats.
    CmpFOp = "arith.cmpf"(lhs: one(FLOAT_LIKE), rhs: one(FLOAT_LIKE)) -> (result: one(BOOL_LIKE))
        attributes(predicate: required(FloatPredicate), fastmath: default(FastMath, "#arith.fastmath<none>"))
    {
        traits: PURE | ELEMENTWISE,
        types: [Same(&["lhs", "rhs"]), Derived("result", "lhs", bool_like)],
        format: " $predicate, $lhs, $rhs{ fastmath$fastmath}$attributes : $type(lhs)",
        example: "%0 = arith.cmpf olt, %a, %b : f32",
        interfaces: [&Scalar(|x| Ok(CmpFOp(x.op).predicate(x.ir).holds(x.ordering(0, 1)).into()))],
        fold: |ir, op| fold(ir, op, fold_float_comparison),
        canonicalize: [pattern!(compare_as_integers)],
    }

    /// Gives its second operand where the condition holds, and its third elsewhere.
    SelectOp = "arith.select"(condition: one(BOOL_LIKE), true_value: one(ANY), false_value: one(ANY)) -> (result: one(ANY)) {
        traits: PURE | ELEMENTWISE,
        types: [Same(&["true_value", "false_value", "result"])],
        directives: [SELECT_TYPES],
        format: " $condition, $true_value, $false_value$attributes : $select_types()",
        example: "%0 = arith.select %c, %a, %b : f32",
        verify: verify_select,
        interfaces: [&Scalar(|x| Ok(x.bits[if x.bits[0] == 0 { 2 } else { 1 }]))],
        fold: |ir: &mut Ir, op: SelectOp| fold_selection(ir, op).or_else(|| scalar::fold_constants(ir, *op)),
        canonicalize: [pattern!(skip_decided_selection), pattern!(swap_choices), pattern!(extend_condition)],
    }
}

impl IntegerPredicate {
    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether it holds for operands that compare so.
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Slt | Self::Ult => ordering.is_lt(),
            Self::Sle | Self::Ule => ordering.is_le(),
            Self::Sgt | Self::Ugt => ordering.is_gt(),
            Self::Sge | Self::Uge => ordering.is_ge(),
        }
    }

    /// Whether it holds for one element of two operands.
    pub fn holds_for(self, x: &Inputs) -> bool {
        self.holds(if self.is_signed() { x.signed(0).cmp(&x.signed(1)) } else { x.bits[0].cmp(&x.bits[1]) })
    }

    /// The predicate that means the same with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntegerPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The predicate that holds exactly when this one does not.
    pub fn inverted(self) -> Self {
        use IntegerPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }
}

impl FloatPredicate {
    /// Whether it holds for operands that compare so; `None` if one is NaN.
    pub fn holds(self, ordering: Option<Ordering>) -> bool {
        use FloatPredicate::*;
        match ordering {
            None => matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
            Some(Less) => matches!(self, Olt | Ole | One | Ord | Ult | Ule | Une | True),
            Some(Equal) => matches!(self, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
            Some(Greater) => matches!(self, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
        }
    }
}

/// The type of the result, after that of the condition if it is not `i1`.
const SELECT_TYPES: Directive = Directive {
    name: "select_types",
    parse: |p, fields, _| {
        let first = p.ty()?;
        let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
        fields.add_types("condition", &[condition]);
        fields.add_types("result", &[result]);
        Ok(())
    },
    print: |p, op, _| {
        let condition = SelectOp(op).condition(p);
        if condition.ty(p) != Type::I1 {
            p.type_of(condition).text(", ");
        }
        p.type_of(op.result(p));
    },
};

fn verify_select(ir: &Ir, op: SelectOp) -> Result {
    let (condition, mask) = (op.condition(ir).ty(ir), op.result(ir).ty(ir).with_element(ir, Type::I1));
    ensure!(
        ir,
        op,
        condition == Type::I1 || condition == mask,
        "needs its condition to be `i1` or `{}`",
        mask.display(ir)
    );
    Ok(())
}
