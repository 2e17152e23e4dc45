//! The functions of single elements that formulas are made of, and the operation that each becomes
//! for each kind of number.

use terrace_ir::declare::Declaration;
use terrace_ir::declare::prelude::*;

use crate::arith::{self, ArithBuilder};
use crate::{complex, math};

enumeration! {
    /// A function of one, two or three elements.
    Function in "linalg.elementwise_kind" {
        Exp = "exp", Log = "log", Abs = "abs", Ceil = "ceil", Floor = "floor", NegF = "negf", Reciprocal = "reciprocal",
        Round = "round", Sqrt = "sqrt", Rsqrt = "rsqrt", Square = "square", Tanh = "tanh", Erf = "erf",
        Add = "add", Sub = "sub", Mul = "mul", Div = "div", DivUnsigned = "div_unsigned", MaxSigned = "max_signed",
        MinSigned = "min_signed", MaxUnsigned = "max_unsigned", MinUnsigned = "min_unsigned", PowF = "powf",
        Select = "select",
    }
}

/// `#linalg.unary_fn<exp>`. No operation takes this or the next two, but any may carry them.
pub(in crate::linalg) const UNARY_FUNCTION: Syntax<Attribute> =
    syntax_of_arity::<1>().described("A function of one element.", "#linalg.unary_fn<exp>");
/// `#linalg.binary_fn<add>`.
pub(in crate::linalg) const BINARY_FUNCTION: Syntax<Attribute> =
    syntax_of_arity::<2>().described("A function of two elements.", "#linalg.binary_fn<add>");
/// `#linalg.ternary_fn<select>`.
pub(in crate::linalg) const TERNARY_FUNCTION: Syntax<Attribute> =
    syntax_of_arity::<3>().described("A function of three elements.", "#linalg.ternary_fn<select>");

/// The kinds of number that a function tells apart.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    Bool,
    Integer,
    Float,
    Complex,
}

impl Function {
    /// How many elements it takes.
    pub fn arity(self) -> usize {
        1 + usize::from(self.code() >= Self::Add.code()) + usize::from(self == Self::Select)
    }

    /// Builds it, or says why it does not apply to these operands.
    pub(super) fn build(self, b: &mut Builder, operands: &[Value]) -> Result<Value, String> {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let declaration = match self {
            Self::Select => Some(arith::SelectOp::DECLARATION),
            _ => Number::of(b, first, last).and_then(|number| self.operation(number)),
        };
        let Some(declaration) = declaration else {
            let types: Vec<_> = operands.iter().map(|operand| operand.ty(b).display(b)).collect();
            return Err(format!("cannot apply `{}` to `{}`", self.word(), types.join("` and `")));
        };
        let ty = if self == Self::Select { last.ty(b) } else { first.ty(b) };
        let operands = match self {
            Self::Reciprocal => &[b.float(ty, 1.0), first],
            Self::Square => &[first, first],
            _ => operands,
        };
        Ok(emit(b, declaration, operands, ty))
    }

    /// Whether `op` is what this function becomes for some kind of number.
    pub(super) fn is_done_by(self, ir: &Ir, op: Operation) -> bool {
        let is_op = |number| self.operation(number).is_some_and(|own| std::ptr::eq(own, op.declaration(ir)));
        [Number::Bool, Number::Integer, Number::Float, Number::Complex].into_iter().any(is_op)
    }

    fn operation(self, number: Number) -> Option<&'static Declaration> {
        use Number::{Bool, Complex, Float, Integer};
        Some(match (self, number) {
            (Self::Exp, Float) => math::ExpOp::DECLARATION,
            (Self::Log, Float) => math::LogOp::DECLARATION,
            (Self::Abs, Float) => math::AbsFOp::DECLARATION,
            (Self::Ceil, Float) => math::CeilOp::DECLARATION,
            (Self::Floor, Float) => math::FloorOp::DECLARATION,
            (Self::NegF, Float) => arith::NegFOp::DECLARATION,
            (Self::Round, Float) => math::RoundOp::DECLARATION,
            (Self::Sqrt, Float) => math::SqrtOp::DECLARATION,
            (Self::Rsqrt, Float) => math::RsqrtOp::DECLARATION,
            (Self::Tanh, Float) => math::TanhOp::DECLARATION,
            (Self::Erf, Float) => math::ErfOp::DECLARATION,
            (Self::PowF, Float) => math::PowFOp::DECLARATION,
            (Self::Add, Bool) => arith::OrIOp::DECLARATION,
            (Self::Add, Integer) => arith::AddIOp::DECLARATION,
            (Self::Add, Float) => arith::AddFOp::DECLARATION,
            (Self::Add, Complex) => complex::AddOp::DECLARATION,
            (Self::Sub, Integer) => arith::SubIOp::DECLARATION,
            (Self::Sub, Float) => arith::SubFOp::DECLARATION,
            (Self::Sub, Complex) => complex::SubOp::DECLARATION,
            (Self::Mul, Bool) => arith::AndIOp::DECLARATION,
            (Self::Mul, Integer) => arith::MulIOp::DECLARATION,
            (Self::Mul | Self::Square, Float) => arith::MulFOp::DECLARATION,
            (Self::Mul, Complex) => complex::MulOp::DECLARATION,
            (Self::Div, Integer) => arith::DivSIOp::DECLARATION,
            (Self::Div | Self::Reciprocal, Float) => arith::DivFOp::DECLARATION,
            (Self::Div, Complex) => complex::DivOp::DECLARATION,
            (Self::DivUnsigned, Integer) => arith::DivUIOp::DECLARATION,
            (Self::MaxSigned, Bool | Integer) => arith::MaxSIOp::DECLARATION,
            (Self::MaxSigned, Float) => arith::MaximumFOp::DECLARATION,
            (Self::MinSigned, Bool | Integer) => arith::MinSIOp::DECLARATION,
            (Self::MinSigned, Float) => arith::MinimumFOp::DECLARATION,
            (Self::MaxUnsigned, Integer) => arith::MaxUIOp::DECLARATION,
            (Self::MinUnsigned, Integer) => arith::MinUIOp::DECLARATION,
            _ => return None,
        })
    }
}

impl Number {
    /// The kind of two values, if they have one type.
    fn of(ir: &Ir, lhs: Value, rhs: Value) -> Option<Self> {
        match lhs.ty(ir).kind(ir) {
            _ if lhs.ty(ir) != rhs.ty(ir) => None,
            TypeKind::Integer { width: 1, .. } => Some(Self::Bool),
            TypeKind::Integer { .. } => Some(Self::Integer),
            TypeKind::Float(_) => Some(Self::Float),
            TypeKind::Complex(_) => Some(Self::Complex),
            _ => None,
        }
    }
}

/// Inserts an operation without folding it, because the generic form shows an implied body as it is.
pub(super) fn emit(b: &mut Builder, declaration: &'static Declaration, operands: &[Value], ty: Type) -> Value {
    let mut state = OperationState::new(b.ir.ctx.operation(declaration), b.location);
    (state.operands, state.result_types) = (operands.into(), smallvec![ty]);
    b.insert(&state).result(b)
}

const fn syntax_of_arity<const ARITY: usize>() -> Syntax<Attribute> {
    const NAMES: [&str; 3] = ["linalg.unary_fn", "linalg.binary_fn", "linalg.ternary_fn"];
    let parse = |p: &mut Parser| match p.between("<", ">", Function::parse_words)? {
        function if function.arity() == ARITY => {
            Ok(p.dialect_attribute(NAMES[ARITY - 1], &[function.code().into_attribute(p)]))
        }
        _ => Err(p.error(format_args!("`#{}` needs a function of {}", NAMES[ARITY - 1], counted(ARITY, "element")))),
    };
    Syntax::new(NAMES[ARITY - 1], parse, Function::SYNTAX.print)
}
