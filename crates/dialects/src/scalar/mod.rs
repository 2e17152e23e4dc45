//! The meaning of an elementwise operation, on one element.
//!
//! An operation gives it once, as its [`Scalar`] interface. Constant folding and the interpreter
//! both use it, so they cannot disagree.
//!
//! An element is its bits, zero-extended. A complex number has its real part in the low half, and
//! a quantized number is the integer that stores it.

mod float;
mod fold;
mod wide;

use terrace_ir::prelude::*;
use terrace_ir::{sign_extend, truncate};

pub use self::fold::fold_constants;
pub(crate) use self::fold::{fold_constants_if, fold_poison};
use crate::quant::QuantizedType;

/// Computes one element of a result, as its bits.
pub struct Scalar(pub fn(&Inputs) -> Outcome);

/// The bits of an element, or why it has none.
pub type Outcome = Result<u128, Undefined>;

/// Why an element has no value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Undefined {
    /// An integer was divided by zero, which stops a run.
    DivisionByZero,
    /// The smallest integer was divided by -1, which stops a run.
    DivisionOverflow,
    /// The result is poison. A run that goes on uses these bits.
    Poison(u128),
    /// It cannot be computed for these types: a function of a maths library on `f80` or `f128`, or
    /// a cast whose scale depends on the element's position.
    Unsupported,
}

/// One element of each operand.
pub struct Inputs<'a, 'c> {
    /// The IR.
    pub ir: &'a Ir<'c>,
    /// The operation.
    pub op: Operation,
    /// The bits of each element, zero-extended.
    pub bits: &'a [u128],
    /// Which of the operation's results is wanted.
    pub result: usize,
}

impl Scalar {
    /// The bits in an element of this type, if meanings can take it: an integer, float, complex or
    /// quantized number of 1 to 128 bits.
    pub fn width(ctx: &Context, ty: Type) -> Option<u32> {
        let composite = || match ty.complex_part(ctx) {
            Some(part) => Some(2 * part.width(ctx)?),
            None => Some(QuantizedType::of(ctx, ty)?.storage?.width),
        };
        ty.width(ctx).or_else(composite).filter(|width| (1..=128).contains(width))
    }

    /// Whether this is an integer or a float type on which every operation can be computed.
    pub fn supports(ctx: &Context, ty: Type) -> bool {
        ty.width(ctx).is_some_and(|width| (1..=if ty.is_float(ctx) { 64 } else { 128 }).contains(&width))
    }

    /// The bits of one element of the wanted result. Every type must have a [`Scalar::width`].
    pub fn evaluate(&self, inputs: &Inputs) -> Outcome {
        let fit = |bits| truncate(bits, inputs.result_width());
        self.0(inputs)
            .map(fit)
            .map_err(|why| if let Undefined::Poison(bits) = why { Undefined::Poison(fit(bits)) } else { why })
    }
}

impl Inputs<'_, '_> {
    /// The scalar type of an operand.
    pub fn ty(&self, operand: usize) -> Type {
        self.op.operands(self.ir)[operand].ty(self.ir).element(self.ir)
    }

    /// The scalar type of the wanted result.
    pub fn result_type(&self) -> Type {
        self.op.results(self.ir).get(self.result).ty(self.ir).element(self.ir)
    }

    /// The width of the first operand.
    pub fn width(&self) -> u32 {
        self.ty(0).width(self.ir).unwrap_or(128)
    }

    /// The width of the wanted result.
    pub fn result_width(&self) -> u32 {
        self.result_type().width(self.ir).unwrap_or(128)
    }

    /// An integer operand, read in two's complement.
    pub fn signed(&self, operand: usize) -> i128 {
        sign_extend(self.bits[operand], self.ty(operand).width(self.ir).unwrap_or(128))
    }
}

/// These bits, which are poison unless `is_defined`.
pub(crate) fn poison_unless(is_defined: bool, bits: u128) -> Outcome {
    if is_defined { Ok(bits) } else { Err(Undefined::Poison(bits)) }
}
