//! The meaning of an elementwise operation, on one element.
//!
//! An operation gives it once, as its [`Scalar`] interface. Constant folding and the interpreter
//! both use it, so they cannot disagree.

use terrace_ir::prelude::*;
use terrace_ir::{sign_extend, truncate};

/// Computes one element of a result, as its bits.
pub struct Scalar(pub fn(&Inputs) -> Result<u128, Undefined>);

/// Why an element has no value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Undefined {
    /// An integer was divided by zero.
    DivisionByZero,
    /// The smallest integer was divided by -1.
    DivisionOverflow,
    /// The result is poison. A run that goes on uses these bits.
    Poison(u128),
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
    /// Whether values of this scalar type can be computed with.
    pub fn supports(ctx: &Context, ty: Type) -> bool {
        ty.width(ctx).is_some_and(|width| (1..=if ty.is_float(ctx) { 64 } else { 128 }).contains(&width))
    }

    /// The bits of one element of the wanted result.
    pub fn evaluate(&self, inputs: &Inputs) -> Result<u128, Undefined> {
        let fit = |bits| truncate(bits, inputs.result_type().width(inputs.ir).unwrap_or(128));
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

    /// An integer operand, read in two's complement.
    pub fn signed(&self, operand: usize) -> i128 {
        sign_extend(self.bits[operand], self.ty(operand).width(self.ir).unwrap_or(128))
    }

    /// A float operand.
    pub fn float(&self, operand: usize) -> f64 {
        self.ty(operand).float_kind(self.ir).map_or(f64::NAN, |kind| kind.decode(self.bits[operand]))
    }

    /// The float result nearest to `value`. An `f64` has more than twice the digits of every
    /// narrower format, so rounding twice changes no sum, product, quotient or square root.
    pub fn rounded(&self, value: f64) -> Result<u128, Undefined> {
        Ok(self.result_type().float_kind(self.ir).map_or(0, |kind| kind.encode(value)))
    }
}

/// Folds an elementwise operation whose operands are all constant.
pub fn fold_constants(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let constants: SmallVec<[_; 4]> =
        op.operands(ir).iter().map(|operand| operand.constant(ir)).collect::<Option<_>>()?;
    let scalar = op.interface::<Scalar>(ir)?;
    if !op
        .operands(ir)
        .iter()
        .copied()
        .chain(op.results(ir))
        .all(|value| Scalar::supports(ir, value.ty(ir).element(ir)))
    {
        return None;
    }
    let is_splat = constants.iter().all(|constant| constant.splat_bits(ir).is_some());
    let fold = |(result, value): (usize, Value)| {
        let element = |index| {
            let read =
                |constant: &Attribute| constant.splat_bits(ir).or_else(|| Some(constant.as_dense(ir)?.bits(index)));
            let bits: SmallVec<[_; 4]> = constants.iter().map(read).collect::<Option<_>>()?;
            scalar.evaluate(&Inputs { ir, op, bits: &bits, result }).ok()
        };
        let ty = value.ty(ir);
        let count = if ty.is_shaped(ir) { ty.element_count(ir)? as usize } else { 1 };
        Some(FoldResult::Constant(match is_splat {
            true => ir.splat_attribute(ty, element(0)?),
            false => ir.dense_attribute(ty, (0..count).map(element).collect::<Option<Vec<_>>>()?),
        }))
    };
    op.results(ir).enumerate().map(fold).collect::<Option<_>>().map(Folded::To)
}
