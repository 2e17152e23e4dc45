//! The rules of operations that work element by element.

use terrace_ir::Number;
use terrace_ir::declare::prelude::*;

use super::*;
use crate::quant::QuantizedType;
use crate::stablehlo::syntax::real_type;
use crate::stablehlo::*;

/// The type of the first of some tensors, with all that the others, which must have its shape, tell of it.
pub fn common_shape(ir: &Ir, values: &[Value]) -> Checked<Type> {
    let (first, rest) = values.split_first().ok_or("needs at least one input")?;
    rest.iter().map(|value| value.ty(ir)).try_fold(first.ty(ir), |known, ty| {
        need!(
            known == ty || shapes_fit(ir, known, ty),
            "needs `{}` and `{}` to have one shape",
            known.display(ir),
            ty.display(ir)
        );
        Ok(if known == ty { known } else { refined_type(ir, known, ty) })
    })
}

/// The same for tensors that must also have one element type.
fn common_type(ir: &Ir, values: &[Value]) -> Checked<Type> {
    values.windows(2).try_for_each(|pair| same_elements(ir, pair[0], pair[1]))?;
    common_shape(ir, values)
}

/// The result has the type of every operand.
pub fn one_type(ir: &Ir, op: Operation) -> Checked<Types> {
    Ok(smallvec![common_type(ir, op.operands(ir))?])
}

/// Like [`one_type`], but a sum may mix tensors that have one scale with those that have many.
pub fn arithmetic(ir: &Ir, op: Operation) -> Checked<Types> {
    let Some(sum) = op.cast::<AddOp>(ir) else { return one_type(ir, op) };
    let values = [sum.lhs(ir), sum.rhs(ir), sum.result(ir)];
    let [Some(lhs), Some(rhs), Some(result)] = values.map(|value| QuantizedType::of_element(ir, value.ty(ir))) else {
        return one_type(ir, op);
    };
    let is_stored_alike = |operand: &QuantizedType| {
        operand.storage.map(|storage| storage.width) == result.storage.map(|storage| storage.width)
            && operand.expressed == result.expressed
    };
    need!(is_stored_alike(&lhs) && is_stored_alike(&rhs), "needs one storage type and one expressed type throughout");
    let [lhs, rhs, result] = values.map(|value| quantized_dimension(ir, value));
    need!(
        lhs.or(rhs) == result && rhs.or(lhs) == result,
        "needs its result to be quantised along the dimension that its operands are"
    );
    Ok(smallvec![common_shape(ir, op.operands(ir))?.with_element(ir, element(ir, op.result(ir)))])
}

/// The dimension along which the scales of a quantised tensor vary.
pub fn quantized_dimension(ir: &Ir, value: Value) -> Option<usize> {
    match QuantizedType::of_element(ir, value.ty(ir))?.scheme {
        crate::quant::Scheme::PerAxis { dimension, .. } => Some(dimension),
        _ => None,
    }
}

/// A function with a tolerance that makes sense.
pub fn function(ir: &Ir, op: Operation) -> Checked<Types> {
    if let Some(accuracy) = op.attribute(ir, "result_accuracy").and_then(|accuracy| ResultAccuracy::get(ir, accuracy)) {
        let [atol, rtol] = [accuracy.atol, accuracy.rtol].map(|tolerance| tolerance.as_float(ir).unwrap_or(0.0));
        let limits = [atol, rtol, accuracy.ulps as f64];
        need!(limits.iter().all(|&limit| limit >= 0.0), "cannot have a negative tolerance");
        let is_tolerant = accuracy.mode == ResultAccuracyMode::Tolerance;
        need!(
            is_tolerant == (limits != [0.0; 3]),
            "needs a tolerance if its accuracy's mode is `TOLERANCE`, and only then"
        );
    }
    one_type(ir, op)
}

/// The result is real, whether or not the operand is.
pub fn real(ir: &Ir, op: Operation) -> Checked<Types> {
    Ok(smallvec![real_type(ir, common_type(ir, op.operands(ir))?)])
}

/// The result says something of each element.
pub fn predicate(ir: &Ir, op: Operation) -> Checked<Types> {
    Ok(smallvec![common_type(ir, op.operands(ir))?.with_element(ir, Type::I1)])
}

pub fn complex(ir: &Ir, op: Operation) -> Checked<Types> {
    let ty = common_type(ir, op.operands(ir))?;
    need!(matches!(ty.element(ir), Type::F32 | Type::F64), "needs parts of `f32` or `f64`");
    Ok(smallvec![ty.with_element(ir, ir.ty(TypeKind::Complex(ty.element(ir))))])
}

/// The type `ty`, given that `operand` has either its shape or rank 0.
fn with_scalar_or_whole(ir: &Ir, ty: Type, name: &str, operand: Value) -> Checked<Type> {
    let own = operand.ty(ir);
    need!(
        own.rank(ir) == 0 || shapes_fit(ir, own, ty),
        "needs its `{name}` to have rank 0 or the shape of `{}`",
        ty.display(ir)
    );
    Ok(refined_type(ir, ty, own))
}

pub fn select(ir: &Ir, op: SelectOp) -> Checked<Types> {
    let ty = common_type(ir, &[op.on_true(ir), op.on_false(ir)])?;
    Ok(smallvec![with_scalar_or_whole(ir, ty, "pred", op.pred(ir))?])
}

pub fn clamp(ir: &Ir, op: ClampOp) -> Checked<Types> {
    let mut ty = op.operand(ir).ty(ir);
    for (name, limit) in [("min", op.min(ir)), ("max", op.max(ir))] {
        same_elements(ir, op.operand(ir), limit)?;
        ty = with_scalar_or_whole(ir, ty, name, limit)?;
    }
    Ok(smallvec![ty])
}

pub fn convert(ir: &Ir, op: Operation) -> Checked<Types> {
    Ok(smallvec![common_shape(ir, op.operands(ir))?.with_element(ir, element(ir, op.result(ir)))])
}

/// The bits in an element of a tensor.
pub fn bit_width(ctx: &Context, ty: Type) -> u32 {
    match Number::of(ctx, ty.element(ctx)) {
        Some(number) => number.width * number.parts as u32,
        None => QuantizedType::of_element(ctx, ty)
            .and_then(|quantized| quantized.storage)
            .map_or(0, |storage| storage.width),
    }
}

pub fn bitcast_convert(ir: &Ir, op: BitcastConvertOp) -> Checked<Types> {
    let [from, to] = [op.operand(ir), op.result(ir)].map(|value| element(ir, value));
    need!(
        from.complex_part(ir).is_some() == to.complex_part(ir).is_some(),
        "cannot convert between real and complex types"
    );
    let [from, to] = [from, to].map(|ty| i64::from(bit_width(ir, ty).max(1)));
    need!(from.max(to) % from.min(to) == 0, "cannot divide {} bits into elements of {}", from.max(to), from.min(to));
    let mut sizes = Shape::from(shape(ir, op.operand(ir)));
    sizes.extend((from > to).then_some(from / to));
    if from < to {
        need!(
            sizes.pop().is_some_and(|last| agree(last, to / from)),
            "needs its operand's last size to be {}",
            to / from
        );
    }
    shaped_like(ir, op.result(ir), &sizes)
}

pub fn reduce_precision(ir: &Ir, op: ReducePrecisionOp) -> Checked<Types> {
    need!(op.exponent_bits(ir) >= 1, "needs at least one bit of exponent");
    need!(op.mantissa_bits(ir) >= 0, "cannot have a negative number of bits of mantissa");
    one_type(ir, *op)
}

/// The float that the elements of a tensor are, or stand for.
fn expressed_type(ir: &Ir, value: Value) -> Type {
    QuantizedType::of_element(ir, value.ty(ir)).and_then(|quantized| quantized.expressed).unwrap_or(element(ir, value))
}

pub fn uniform_quantize(ir: &Ir, op: UniformQuantizeOp) -> Checked<Types> {
    let ty = expressed_type(ir, op.operand(ir));
    need!(ty == expressed_type(ir, op.result(ir)), "needs its result to stand for `{}`", ty.display(ir));
    convert(ir, *op)
}

pub fn uniform_dequantize(ir: &Ir, op: UniformDequantizeOp) -> Checked<Types> {
    Ok(smallvec![op.operand(ir).ty(ir).with_element(ir, expressed_type(ir, op.operand(ir)))])
}
