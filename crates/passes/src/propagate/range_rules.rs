//! The range of each operation's result, from those of its operands.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_integer::Integer;
use terrace_dialects::arith::{self, IntegerPredicate, Overflow};
use terrace_dialects::{affine, index, memref, scf, tensor, vector};
use terrace_ir::affine::Operator;
use terrace_ir::declare::{AttributeClass, OperationMap};
use terrace_ir::prelude::*;

use super::range::{Interval, Range};
use super::{Fact, Facts};

/// Wider integers are not analysed.
const MAX_WIDTH: u32 = 1024;

type Binary = fn(&Range, &Range, Overflow) -> Option<Range>;

macro_rules! binaries {
    ($($arith:ident $index:ident => $rule:expr,)*) => {
        LazyLock::new(|| {
            let rules: &[([_; 2], Binary)] = &[$(([arith::$arith::DECLARATION, index::$index::DECLARATION], $rule)),*];
            rules.iter().flat_map(|&(declarations, rule)| declarations.map(|declaration| (declaration, rule))).collect()
        })
    };
}

static BINARIES: LazyLock<OperationMap<Binary>> = binaries! {
    AddIOp AddOp => |x, y, flags| wrapping(x, flags, &|sign| x.read(sign).corners(y.read(sign), |x, y| x + y)),
    SubIOp SubOp => |x, y, flags| wrapping(x, flags, &|sign| x.read(sign).corners(y.read(sign), |x, y| x - y)),
    MulIOp MulOp => |x, y, flags| wrapping(x, flags, &|sign| x.read(sign).corners(y.read(sign), |x, y| x * y)),
    ShLIOp ShlOp => |x, y, flags| powers(y).and_then(|y| wrapping(x, flags, &|sign| x.read(sign).corners(&y, |x, y| x * y))),
    ShRUIOp ShrUOp => |x, y, _| Some(Range::of(x.width, &x.unsigned.corners(&powers(y)?, BigInt::div_floor))),
    ShRSIOp ShrSOp => |x, y, _| Some(Range::of(x.width, &x.signed.corners(&powers(y)?, BigInt::div_floor))),
    DivUIOp DivUOp => |x, y, _| quotient(x, y, false, |x, y| x / y),
    DivSIOp DivSOp => |x, y, _| quotient(x, y, true, |x, y| x / y),
    CeilDivUIOp CeilDivUOp => |x, y, _| quotient(x, y, false, Integer::div_ceil),
    CeilDivSIOp CeilDivSOp => |x, y, _| quotient(x, y, true, Integer::div_ceil),
    FloorDivSIOp FloorDivSOp => |x, y, _| quotient(x, y, true, BigInt::div_floor),
    RemUIOp RemUOp => |x, y, _| Some(Range::of(x.width, &remainder(&x.unsigned, &y.unsigned)?)),
    RemSIOp RemSOp => |x, y, _| Some(Range::of(x.width, &remainder(&x.signed, &y.signed)?)),
    MaxUIOp MaxUOp => |x, y, _| Some(Range::of(x.width, &x.unsigned.corners(&y.unsigned, |x, y| x.max(y).clone()))),
    MaxSIOp MaxSOp => |x, y, _| Some(Range::of(x.width, &x.signed.corners(&y.signed, |x, y| x.max(y).clone()))),
    MinUIOp MinUOp => |x, y, _| Some(Range::of(x.width, &x.unsigned.corners(&y.unsigned, |x, y| x.min(y).clone()))),
    MinSIOp MinSOp => |x, y, _| Some(Range::of(x.width, &x.signed.corners(&y.signed, |x, y| x.min(y).clone()))),
    AndIOp AndOp => |x, y, _| Some(Range::of(x.width, &open_bits(x).corners(&open_bits(y), |x, y| x & y))),
    OrIOp OrOp => |x, y, _| Some(Range::of(x.width, &open_bits(x).corners(&open_bits(y), |x, y| x | y))),
    XOrIOp XOrOp => |x, y, _| {
        let (x_bits, y_bits) = (open_bits(x), open_bits(y));
        let open = (&x_bits.low ^ &x_bits.high) | (&y_bits.low ^ &y_bits.high);
        let high = (x_bits.low ^ y_bits.low) | &open;
        Some(Range::of(x.width, &Interval::new(&high ^ open, high.clone())))
    },
};

impl Fact for Range {
    fn unknown(ctx: &Context, ty: Type) -> Self {
        Self::full(width(ctx, ty))
    }

    fn join(&self, other: &Self) -> Self {
        self.hull(other)
    }

    fn as_bits(&self, _: &Context) -> Option<u128> {
        self.only()
    }

    fn transfer<'c>(ir: &Ir<'c>, _: &mut Ir<'c>, op: Operation, operands: &[Self]) -> Option<Vec<Self>> {
        let width = (op.results(ir).len() == 1).then(|| width(ir, op.result(ir).ty(ir))).filter(|&width| width > 0)?;
        result(ir, op, operands, width).filter(|range| range.width == width).map(|range| vec![range])
    }

    fn argument(ir: &Ir, op: Operation, counter: Value, facts: &Facts<Self>) -> Option<Self> {
        let is_signed = op.cast::<scf::ForOp>(ir).is_none_or(|op| !op.is_unsigned(ir));
        let bound = |bound: FoldResult| match bound {
            FoldResult::Value(value) => Some(facts.get(value)?.read(is_signed).clone()),
            FoldResult::Constant(constant) => constant.as_integer(ir).map(|number| Interval::new(number, number)),
        };
        let first = |map: &AffineMap, operands: &[Value]| {
            let operands: Vec<_> =
                operands.iter().map(|&operand| facts.get(operand).cloned()).collect::<Option<_>>()?;
            Some(expression(map.results.first()?, map.dims, &operands)?.signed)
        };
        let axis = counter.position(ir);
        let (lower, upper) = if let Some(op) = op.cast::<scf::ForOp>(ir) {
            (bound(op.lower_bound(ir).into())?, bound(op.upper_bound(ir).into())?)
        } else if let Some(op) = op.cast::<scf::ParallelOp>(ir) {
            (bound((*op.lower_bounds(ir).get(axis)?).into())?, bound((*op.upper_bounds(ir).get(axis)?).into())?)
        } else if let Some(op) = op.cast::<scf::ForallOp>(ir) {
            (bound(*op.mixed_lower_bounds(ir).get(axis)?)?, bound(*op.mixed_upper_bounds(ir).get(axis)?)?)
        } else {
            let op = op.cast::<affine::ForOp>(ir)?;
            (
                first(op.lower_bound_map(ir), op.lower_bound_operands(ir))?,
                first(op.upper_bound_map(ir), op.upper_bound_operands(ir))?,
            )
        };
        let (width, last) = (width(ir, counter.ty(ir)), upper.high - 1);
        (width > 0 && lower.low <= last).then(|| Self::of(width, &Interval::new(lower.low, last)))
    }
}

fn width(ctx: &Context, ty: Type) -> u32 {
    let element = Some(ty.element(ctx)).filter(|element| !element.is_float(ctx) && !ty.is_memref(ctx));
    element.and_then(|element| element.width(ctx)).filter(|&width| width <= MAX_WIDTH).unwrap_or(0)
}

fn result(ir: &Ir, op: Operation, operands: &[Range], width: u32) -> Option<Range> {
    macro_rules! is_any {
        ($($view:ty),*) => { $(op.is::<$view>(ir))||* };
    }
    if let Some(constant) = op.result(ir).constant(ir).filter(|_| width <= 128) {
        let all = || {
            constant.as_dense(ir)?.iter(ir).map(|bits| Range::exactly(width, bits)).reduce(|all, next| all.hull(&next))
        };
        return constant.splat_bits(ir).map(|bits| Range::exactly(width, bits)).or_else(all);
    }
    if is_any!(memref::DimOp, tensor::DimOp) {
        let (shape, wanted) = (op.operands(ir)[0].ty(ir).ranked_shape(ir).unwrap_or(&[DYNAMIC]), &operands[1].signed);
        let size = |&size: &i64| if size == DYNAMIC { Interval::new(0, i64::MAX) } else { Interval::new(size, size) };
        let sizes = shape.iter().enumerate().filter(|&(axis, _)| shape.len() == 1 || wanted.contains(&axis.into()));
        return sizes.map(|(_, own)| size(own)).reduce(|all, next| all.hull(&next)).map(|all| Range::of(width, &all));
    }
    if operands.iter().any(|operand| operand.width == 0) {
        return None;
    }
    let is_portable = op.name(ir).starts_with("index.");
    let narrow = |operand: usize| operands[operand].resized(32, false);
    if let Some(rule) = BINARIES.get(ir, op) {
        let flags =
            op.attribute(ir, "overflowFlags").and_then(|flags| Overflow::get(ir, flags)).unwrap_or(Overflow::NONE);
        let wide = rule(&operands[0], &operands[1], flags)?;
        if !is_portable {
            return Some(wide);
        }
        // What the `index` dialect folds to must also hold where an index has 32 bits.
        let (short, cut) = (rule(&narrow(0), &narrow(1), flags)?, wide.resized(32, false));
        return Some(if cut.hull(&short) == cut {
            wide
        } else {
            wide.hull(&short.resized(64, false)).hull(&short.resized(64, true))
        });
    }
    let predicate =
        op.cast::<arith::CmpIOp>(ir).map(|op| op.predicate(ir)).or_else(|| Some(op.cast::<index::CmpOp>(ir)?.pred(ir)));
    if let Some(predicate) = predicate {
        let holds = compare(predicate, &operands[0], &operands[1])?;
        (!is_portable || compare(predicate, &narrow(0), &narrow(1)) == Some(holds))
            .then(|| Range::exactly(1, u8::from(holds)))
    } else if is_any!(arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp, index::CastSOp) {
        Some(operands[0].resized(width, true))
    } else if is_any!(arith::ExtUIOp, arith::IndexCastUIOp, index::CastUOp) {
        Some(operands[0].resized(width, false))
    } else if op.is::<arith::SelectOp>(ir) {
        Some(
            operands[0].only().map_or_else(|| operands[1].hull(&operands[2]), |bit| operands[2 - bit as usize].clone()),
        )
    } else if is_any!(vector::BroadcastOp, vector::ExtractOp, vector::ShapeCastOp, vector::TransposeOp, tensor::SplatOp)
    {
        Some(operands[0].clone())
    } else if op.is::<vector::InsertOp>(ir) {
        Some(operands[0].hull(&operands[1]))
    } else if op.is::<vector::StepOp>(ir) {
        let ty = Some(op.result(ir).ty(ir)).filter(|ty| !ty.is_scalable(ir))?;
        Some(Range::of(width, &Interval::new(0, ty.element_count(ir)? - 1)))
    } else if op.is::<index::SizeOfOp>(ir) {
        Some(Range::of(width, &Interval::new(32, 64)))
    } else {
        let map = op.cast::<affine::ApplyOp>(ir)?.map(ir);
        expression(&map.results[0], map.dims, operands)
    }
}

/// `exact` gives the result before it wraps, from the operands read as signed or not. A flag promises that it does not wrap.
fn wrapping(like: &Range, flags: Overflow, exact: &dyn Fn(bool) -> Interval) -> Option<Range> {
    let [unsigned, signed] = [(false, Overflow::UNSIGNED), (true, Overflow::SIGNED)].map(|(is_signed, promise)| {
        let exact = exact(is_signed);
        Range::of(
            like.width,
            &if flags.contains(promise) { exact.meet(&Interval::full(like.width, is_signed)) } else { exact },
        )
    });
    Some(unsigned.meet(&signed))
}

/// Two to the power of a shift, if that is less than the width.
fn powers(shift: &Range) -> Option<Interval> {
    let power =
        |bits: &BigInt| u32::try_from(bits).ok().filter(|&bits| bits < shift.width).map(|bits| BigInt::from(1) << bits);
    Some(Interval::new(power(&shift.unsigned.low)?, power(&shift.unsigned.high)?))
}

fn quotient(x: &Range, y: &Range, is_signed: bool, divide: fn(&BigInt, &BigInt) -> BigInt) -> Option<Range> {
    let divisor =
        if is_signed { y.signed.clone() } else { y.unsigned.meet(&Interval::new(1, y.unsigned.high.clone())) };
    let is_defined = !divisor.contains(&BigInt::ZERO) && divisor.low <= divisor.high;
    is_defined.then(|| Range::of(x.width, &x.read(is_signed).corners(&divisor, divide)))
}

/// It has the dividend's sign, and is smaller than the divisor.
fn remainder(x: &Interval, y: &Interval) -> Option<Interval> {
    let most: BigInt = BigInt::from(y.low.magnitude().max(y.high.magnitude()).clone()) - 1;
    (most >= BigInt::ZERO).then_some(())?;
    Some(match y.only().filter(|&y| &x.low / y == &x.high / y) {
        Some(y) => Interval::new(&x.low % y, &x.high % y),
        None => {
            Interval::new((-&most).max(x.low.clone()).min(BigInt::ZERO), most.min(x.high.clone()).max(BigInt::ZERO))
        }
    })
}

/// The bits that all its values share, followed by zeros and by ones.
fn open_bits(x: &Range) -> Interval {
    let open: BigInt = (BigInt::from(1) << (&x.unsigned.low ^ &x.unsigned.high).bits()) - 1;
    let high = &x.unsigned.high | &open;
    Interval::new(&high ^ open, high.clone())
}

fn compare(predicate: IntegerPredicate, x: &Range, y: &Range) -> Option<bool> {
    use IntegerPredicate::*;
    let below = |x: &Range, y: &Range, is_signed: bool| {
        let (x, y) = (x.read(is_signed), y.read(is_signed));
        (x.high < y.low || x.low >= y.high).then_some(x.high < y.low)
    };
    let is_signed = predicate.is_signed();
    match predicate {
        Slt | Ult => below(x, y, is_signed),
        Sgt | Ugt => below(y, x, is_signed),
        Sge | Uge => below(x, y, is_signed).map(|holds| !holds),
        Sle | Ule => below(y, x, is_signed).map(|holds| !holds),
        Eq | Ne => {
            let is_apart = [(x, y), (y, x)]
                .iter()
                .any(|(x, y)| below(x, y, false) == Some(true) || below(x, y, true) == Some(true));
            (is_apart || x.only().is_some() && x.only() == y.only()).then_some(is_apart == (predicate == Ne))
        }
    }
}

fn expression(expr: &AffineExpr, dims: usize, operands: &[Range]) -> Option<Range> {
    let (operator, x, y) = match expr {
        &AffineExpr::Dim(position) => return operands.get(position as usize).cloned(),
        &AffineExpr::Symbol(position) => return operands.get(dims + position as usize).cloned(),
        &AffineExpr::Constant(number) => return Some(Range::exactly(64, number)),
        AffineExpr::Binary(operator, sides) => (*operator, &sides[0], &sides[1]),
    };
    let [x, y] = [x, y].map(|side| expression(side, dims, operands).unwrap_or_else(|| Range::full(64)));
    let exact = |function| Some(Range::of(64, &x.signed.corners(&y.signed, function)));
    match operator {
        Operator::Add => exact(|x, y| x + y),
        Operator::Mul => exact(|x, y| x * y),
        Operator::FloorDiv => quotient(&x, &y, true, BigInt::div_floor),
        Operator::CeilDiv => quotient(&x, &y, true, Integer::div_ceil),
        Operator::Mod => {
            let window = Some(Interval::new(0, &y.signed.high - 1)).filter(|_| y.signed.low > BigInt::ZERO)?;
            Some(Range::of(64, &if y.only().is_some() { x.signed.wrapped(window) } else { window }))
        }
    }
}
