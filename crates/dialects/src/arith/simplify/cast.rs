//! Casts of casts.

use super::*;

/// Makes a cast take `input`, or folds it to that if it has the result's type already.
fn cast_from(ir: &mut Ir, op: Operation, input: Value) -> Option<Folded> {
    if input.ty(ir) == op.result(ir).ty(ir) {
        return Some(input.into());
    }
    (op.operands(ir) != [input]).then(|| {
        ir.set_operands(op, &[input]);
        Folded::InPlace
    })
}

fn input(ir: &Ir, op: Operation) -> Value {
    let [input] = op.operand_array(ir);
    input
}

/// The input of the cast that `op` takes, if that is of the same kind.
fn repeated_input(ir: &Ir, op: Operation) -> Option<Value> {
    definition(ir, input(ir, op)).filter(|inner| inner.name(ir) == op.name(ir)).map(|inner| input(ir, inner))
}

pub fn fold_extension(ir: &mut Ir, op: Operation) -> Option<Folded> {
    match width(ir, input(ir, op)) {
        0 => filled(ir, op.result(ir), 0).map(Folded::from),
        _ => cast_from(ir, op, repeated_input(ir, op)?),
    }
}

pub fn fold_bitcast(ir: &mut Ir, op: Operation) -> Option<Folded> {
    cast_from(ir, op, repeated_input(ir, op).unwrap_or(input(ir, op)))
}

/// A cast to a wider type and back changes nothing. One to a narrower type and back does.
pub fn fold_index_cast(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let original = repeated_input(ir, op).filter(|original| original.ty(ir) == op.result(ir).ty(ir))?;
    (width(ir, input(ir, op)) >= width(ir, original)).then(|| original.into())
}

pub fn fold_truncation(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let (inner, result) = (input(ir, op).defining_op(ir)?, op.result(ir));
    let (original, flags) = match extended(ir, input(ir, op)) {
        Some((original, _)) if width(ir, original) < width(ir, result) => return None,
        Some((original, _)) => (original, overflow_flags(ir, op)),
        None => (repeated_input(ir, op)?, shared_flags(ir, op, inner)),
    };
    let folded = cast_from(ir, op, original)?;
    ir.set_attribute(op, "overflowFlags", flags);
    Some(folded)
}

/// Undoing a rounding needs the leave of both casts.
pub fn fold_float_extension(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let inner = producer::<TruncFOp>(ir, input(ir, op))?;
    let may_contract = [op, *inner].iter().all(|&cast| FastMath::of(ir, cast).contains(FastMath::CONTRACT));
    (may_contract && inner.input(ir).ty(ir) == op.result(ir).ty(ir)).then(|| inner.input(ir).into())
}

pub fn fold_float_truncation(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let (widened, result) = (input(ir, op), op.result(ir));
    let original = input_of::<ExtFOp>(ir, widened)?;
    let is_reachable = width(ir, original) > width(ir, result) || original.ty(ir) == result.ty(ir);
    (is_reachable && holds_all(format(ir, widened)?, format(ir, original)?)).then(|| cast_from(ir, op, original))?
}

pub(super) fn format(ir: &Ir, value: Value) -> Option<FloatKind> {
    value.ty(ir).element(ir).float_kind(ir)
}

/// Whether every value of the `narrow` format is one of the `wide`. More bits do not make it so.
fn holds_all(wide: FloatKind, narrow: FloatKind) -> bool {
    let ((least, most), nearest) = (narrow.positive_range(), |kind: FloatKind, value| kind.decode(kind.encode(value)));
    let mut edges = [least, most, -0.0, f64::INFINITY, f64::NAN].into_iter().map(|edge| nearest(narrow, edge));
    wide.precision() >= narrow.precision()
        && edges.all(|edge| {
            nearest(wide, edge).to_bits() == edge.to_bits() || edge.is_nan() && nearest(wide, edge).is_nan()
        })
}

/// `extsi(extui(x))` becomes `extui(x)`, as the sign is zero.
pub fn extend_with_zeros(b: &mut Builder, op: ExtSIOp) -> Option<()> {
    let widened = b.resize(input_of::<ExtUIOp>(b, op.input(b))?, op.result(b).ty(b), false);
    replace(b, op, widened)
}

/// `trunci(ext(x))` becomes a shorter extension, if it drops only bits that were added.
pub fn extend_less(b: &mut Builder, op: TruncIOp) -> Option<()> {
    let (original, is_signed) =
        extended(b, op.input(b)).filter(|&(original, _)| width(b, original) < width(b, op.result(b)))?;
    let widened = b.resize(original, op.result(b).ty(b), is_signed);
    replace(b, op, widened)
}

/// `trunci(shrsi(x, n))` becomes `trunci(shrui(x, n))`, if it drops just the bits that are shifted in.
pub fn shift_in_zeros(b: &mut Builder, op: TruncIOp) -> Option<()> {
    let (shift, dropped) = (producer::<ShRSIOp>(b, op.input(b))?, width(b, op.input(b)) - width(b, op.result(b)));
    let [value, amount] =
        Some(shift.operand_array(b)).filter(|&[_, amount]| splat(b, amount) == Some(dropped.into()))?;
    let (exact, flags) = (shift.is_exact(b).then_some(Attribute::UNIT), kept_flags(op.overflow_flags(b), false, true));
    let shifted = ShRUIOp::build(b, value, amount).with_some("isExact", exact).value();
    b.set_operands(op, &[shifted]);
    b.set_attribute(op, "overflowFlags", flags);
    Some(())
}

/// `truncf(sitofp(x))` converts straight to the narrow format, if the wide one holds every integer:
/// rounding twice can differ from rounding once.
pub fn convert_directly(b: &mut Builder, op: TruncFOp) -> Option<()> {
    let inner = op.input(b).defining_op(b).filter(|inner| inner.is::<SIToFPOp>(b) || inner.is::<UIToFPOp>(b))?;
    let (digits, wide) = (
        width(b, input(b, inner)) - u32::from(inner.is::<SIToFPOp>(b)).min(width(b, input(b, inner))),
        format(b, op.input(b))?,
    );
    let is_nearest = op.rounding(b).is_none() && format(b, op.result(b))? != FloatKind::F8E8M0FNU;
    (is_nearest && wide.width() >= 16 && digits <= wide.precision()).then_some(())?;
    let direct = b.insert(&OperationState { result_types: op.result_types(b), ..inner.state(b) }).result(b);
    replace(b, op, direct)
}

/// `index_cast(extsi(x))` becomes `index_cast(x)`, and likewise unsigned.
pub fn skip_extension(b: &mut Builder, op: Operation) -> Option<()> {
    let (original, _) = extended(b, input(b, op)).filter(|&(_, is_signed)| is_signed == op.is::<IndexCastOp>(b))?;
    b.set_operands(op, &[original]);
    Some(())
}
