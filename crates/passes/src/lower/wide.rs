//! `split-integers`: holds an integer of 65 to 128 bits as an `i64` and the bits above it.

use terrace_dialects::arith::IntegerPredicate::{self, *};
use terrace_dialects::arith::*;
use terrace_dialects::machine::{self, MemoryBuilder};
use terrace_dialects::math::{CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::prelude::*;

use crate::conversion::{Conversion, Converted, Parts, convert, nothing, one};
use crate::term::{self, Term};

/// The pass.
pub static SPLIT_INTEGERS: Pass = Pass {
    name: "split-integers",
    summary: "Holds each integer of 65 to 128 bits in two halves.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| convert(pass, module, &mut Splitter),
};

/// Whether this is an integer that is split.
pub fn is_wide(ctx: &Context, ty: Type) -> bool {
    ty.is_integer(ctx) && matches!(ty.width(ctx), Some(65..=128))
}

struct Splitter;

impl Conversion for Splitter {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        is_wide(ctx, ty).then(|| smallvec![Type::I64, ctx.integer_type(ty.width(ctx).unwrap_or(128) - 64)])
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        let mut values = op.operands(b).iter().copied().chain(op.results(b));
        let Some(halves) = values.find_map(|value| self.parts(b, value.ty(b))) else { return Ok(None) };
        let operands = parts.all(op.operands(b));
        if let Some(bits) = op.cast::<ConstantOp>(b).and_then(|op| op.value(b).splat_bits(b)) {
            one([b.splat(halves[0], bits), b.splat(halves[1], bits >> 64)])
        } else if let Some(offset) = op.cast::<machine::LoadOp>(b).map(|op| op.offset(b) as u64) {
            one([b.load_at(operands[0], offset, halves[0]), b.load_at(operands[0], offset + 8, halves[1])])
        } else if let Some(offset) = op.cast::<machine::StoreOp>(b).map(|op| op.offset(b) as u64) {
            b.store_at(operands[0], operands[2], offset);
            b.store_at(operands[1], operands[2], offset + 8);
            nothing()
        } else if op.is::<UnrealizedConversionCastOp>(b) || op.is::<BitcastOp>(b) {
            one(operands)
        } else if op.has(b, Traits::ELEMENTWISE) && op.results(b).len() == 1 && !op.is::<SelectOp>(b) {
            Ok(arithmetic(b, parts, op).map(|halves| smallvec![halves]))
        } else {
            Ok(None)
        }
    }
}

/// Computes in 128 bits, and cuts the result to size.
fn arithmetic(b: &mut Builder, parts: &Parts, op: Operation) -> Option<Values> {
    let (name, from, to) = (op.name(b).split_once('.')?.1, op.operands(b)[0].ty(b), op.result(b).ty(b));
    let predicate = op.cast::<CmpIOp>(b).map(|op| op.predicate(b));
    let is_signed = matches!(name, "divsi" | "remsi" | "shrsi" | "extsi" | "index_cast" | "sitofp")
        || predicate.is_some_and(IntegerPredicate::is_signed);
    let (width, is_from_float) = (i64::from(from.width(b)?), from.is_float(b));
    let mut halves = Values::new();
    for operand in Values::from(op.operands(b)) {
        let own: Values = parts
            .of(operand)
            .into_iter()
            .map(|half| if is_from_float { half } else { b.resize(half, Type::I64, is_signed) })
            .collect();
        let high = match own[..] {
            [_, high] => high,
            _ if is_signed => term::build(b, &own, |low| low[0].combine::<ShRSIOp>(63).into())[0],
            _ => b.integer(Type::I64, 0),
        };
        halves.extend([own[0], high]);
    }
    let results = term::build(b, &halves, |halves| {
        let (x, y) = (Wide([halves[0], halves[1]]), Wide([halves[halves.len() - 2], halves[halves.len() - 1]]));
        let Wide([low, high]) = x;
        let result = match name {
            "addi" => x.add(y),
            "subi" => x.add(y.negated()),
            "muli" => x.mul(y),
            "andi" => Wide([low & y.0[0], high & y.0[1]]),
            "ori" => Wide([low | y.0[0], high | y.0[1]]),
            "xori" => Wide([low ^ y.0[0], high ^ y.0[1]]),
            "shli" => x.shifted_left(y.0[0]),
            "shrui" | "shrsi" => x.shifted_right(y.0[0], is_signed),
            "divui" | "divsi" => x.divide(y, is_signed)[0],
            "remui" | "remsi" => x.divide(y, is_signed)[1],
            "extui" | "extsi" | "trunci" | "index_cast" | "index_castui" => x,
            "ctpop" => Wide::small(low.map::<CtPopOp>() + high.map::<CtPopOp>()),
            "ctlz" => Wide::small(x.leading_zeros() - (128 - width)),
            "cttz" => Wide::small(
                low.map::<CountTrailingZerosOp>()
                    .unless(low.equals(0), high.map::<CountTrailingZerosOp>() + 64)
                    .capped(width),
            ),
            "fptoui" | "fptosi" => Wide::truncating(low.to_float(Type::F64)),
            "uitofp" | "sitofp" => return vec![x.to_float(to, is_signed)],
            _ => return predicate.map(|predicate| x.compare(predicate, y)).into_iter().collect(),
        };
        result.0.into()
    });
    let types = Splitter.parts(b, to).unwrap_or(smallvec![to]);
    (!results.is_empty()).then(|| results.into_iter().zip(types).map(|(half, ty)| b.resize(half, ty, false)).collect())
}

/// The low and the high 64 bits.
#[derive(Clone, Copy)]
struct Wide<'a>([Term<'a>; 2]);

impl<'a> Wide<'a> {
    fn small(low: Term<'a>) -> Self {
        Self([low, low.constant(0)])
    }

    fn unless(self, condition: Term<'a>, other: Self) -> Self {
        Self([0, 1].map(|half| self.0[half].unless(condition, other.0[half])))
    }

    fn add(self, other: Self) -> Self {
        let low = self.0[0] + other.0[0];
        Self([low, self.0[1] + other.0[1] + low.compare(Ult, other.0[0]).convert::<ExtUIOp>(Type::I64)])
    }

    fn negated(self) -> Self {
        Self(self.0.map(|half| !half)).add(Self::small(self.0[0].constant(1)))
    }

    fn mul(self, other: Self) -> Self {
        let ([x0, x1], [y0, y1]) = (self.0, other.0);
        let product = x0.results(|b| *MulUIExtendedOp::build(b, x0.value, y0.value).finish());
        Self([product[0], product[1] + x0 * y1 + x1 * y0])
    }

    /// What crosses between the halves moves in two steps, since a shift by 64 is poison.
    fn shifted_left(self, by: Term<'a>) -> Self {
        let ([low, high], within) = (self.0, by & 63);
        let near = Self([low << within, high << within | low >> 1 >> (within ^ 63)]);
        near.unless((by & 64).differs(0), Self([low.constant(0), near.0[0]]))
    }

    fn shifted_right(self, by: Term<'a>, is_signed: bool) -> Self {
        let ([low, high], within) = (self.0, by & 63);
        let (top, fill) = if is_signed {
            (high.combine::<ShRSIOp>(within), high.combine::<ShRSIOp>(63))
        } else {
            (high >> within, high.constant(0))
        };
        Self([low >> within | high << 1 << (within ^ 63), top]).unless((by & 64).differs(0), Self([top, fill]))
    }

    fn compare(self, predicate: IntegerPredicate, other: Self) -> Term<'a> {
        let unsigned = [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][predicate as usize];
        self.0[1]
            .compare(predicate, other.0[1])
            .unless(self.0[1].equals(other.0[1]), self.0[0].compare(unsigned, other.0[0]))
    }

    fn leading_zeros(self) -> Term<'a> {
        let [low, high] = self.0.map(Term::map::<CountLeadingZerosOp>);
        high.unless(self.0[1].equals(0), low + 64)
    }

    /// Its magnitude, and whether it is negative.
    fn unsigned(self, is_signed: bool) -> (Self, Term<'a>) {
        let is_negative = self.0[1].below(0) & self.0[1].integer(Type::I1, is_signed.into());
        (self.unless(is_negative, self.negated()), is_negative)
    }

    /// The quotient and the remainder, by long division. The quotient's bits take the place of the dividend's.
    fn divide(self, divisor: Self, is_signed: bool) -> [Self; 2] {
        let ((dividend, is_negative), (divisor, flips)) = (self.unsigned(is_signed), divisor.unsigned(is_signed));
        let (zero, one, subtrahend) = (self.0[0].constant(0), self.0[0].constant(1), divisor.negated());
        let step = |[count, low, high, rest_low, rest_high]: [Term<'a>; 5]| {
            let (moved, rest) = (Self([low, high]).shifted_left(one), Self([rest_low, rest_high]).shifted_left(one));
            let rest = Self([rest.0[0] | high >> 63, rest.0[1]]);
            let fits = rest.compare(Uge, divisor) | rest_high.below(0);
            let rest = rest.unless(fits, rest.add(subtrahend));
            [count + 1, moved.0[0].unless(fits, moved.0[0] | 1), moved.0[1], rest.0[0], rest.0[1]]
        };
        let [_, low, high, rest_low, rest_high] =
            Term::iterate([zero, dividend.0[0], dividend.0[1], zero, zero], |[count, ..]| count.below(128), step);
        [(Self([low, high]), is_negative ^ flips), (Self([rest_low, rest_high]), is_negative)]
            .map(|(size, is_negative)| size.unless(is_negative, size.negated()))
    }

    /// The top 64 bits are converted, with all the others folded into the last of them.
    fn to_float(self, ty: Type, is_signed: bool) -> Term<'a> {
        let (size, is_negative) = self.unsigned(is_signed);
        let shift = size.leading_zeros().capped(64);
        let [rest, top] = size.shifted_left(shift).0;
        let scale = (shift.constant(1023 + 64) - shift) << 52;
        let rounded = top.unless(rest.differs(0), top | 1).convert::<UIToFPOp>(ty).to_float(Type::F64);
        let value = (rounded * scale.convert::<BitcastOp>(Type::F64)).to_float(ty);
        value.unless(is_negative, -value)
    }

    fn truncating(x: Term<'a>) -> Self {
        let unit = 2_f64.powi(64);
        let high = (x.abs() / unit).convert::<FPToUIOp>(Type::I64);
        let size = Self([(x.abs() - high.convert::<UIToFPOp>(Type::F64) * unit).convert::<FPToUIOp>(Type::I64), high]);
        size.unless(x.below(0.0), size.negated())
    }
}
