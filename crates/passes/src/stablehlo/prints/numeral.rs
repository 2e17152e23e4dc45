//! A number as it will be written, so that it can be measured first.

use terrace_dialects::stablehlo::ElementKind;
use terrace_ir::prelude::*;

use super::decimal::Decimal;
use crate::term::Term;

#[derive(Clone, Copy)]
pub struct Numeral<'a> {
    pub decimal: Decimal<'a>,
    /// The power of ten of its first digit.
    pub exponent: Term<'a>,
    pub is_negative: Term<'a>,
    pub is_finite: Term<'a>,
    pub is_nan: Term<'a>,
    /// What stands for the sign if it is not negative.
    pub plus: &'static str,
    pub is_scientific: Term<'a>,
    /// Zeros make up this many digits after the point.
    pub least_places: Term<'a>,
    /// Whether there is a point even with no digits after it.
    pub keeps_point: bool,
}

impl<'a> Numeral<'a> {
    /// An `i64` that holds an integer of this kind.
    pub fn integer(x: Term<'a>, kind: ElementKind) -> Self {
        let is_negative = if kind == ElementKind::Signed { x.below(0) } else { x.flag(false) };
        Self::new(Decimal::whole(x.unless(is_negative, -x)), is_negative)
    }

    /// An `f64`, with the digits that [`Decimal::of`] gives.
    pub fn float(
        x: Term<'a>,
        least_places: Term<'a>,
        precision: i64,
        is_scientific: Term<'a>,
        format: Option<FloatKind>,
    ) -> Self {
        let (is_finite, is_nan) = (x.is_finite(), x.is_nan());
        let decimal = Decimal::of(x.unless(!is_finite, 0.0), [least_places, x.long(precision)], is_scientific, format);
        Self { is_finite, is_nan, is_scientific, least_places, ..Self::new(decimal, x.bits().below(0) & !is_nan) }
    }

    fn new(decimal: Decimal<'a>, is_negative: Term<'a>) -> Self {
        let (no, least_places) = (is_negative.flag(false), is_negative.long(0));
        Self {
            decimal,
            exponent: decimal.exponent(),
            is_negative,
            is_finite: !no,
            is_nan: no,
            plus: "",
            is_scientific: no,
            least_places,
            keeps_point: false,
        }
    }

    /// How many characters come before the point.
    pub fn head(self) -> Term<'a> {
        self.whole_digits().unless(!self.is_finite, 3) + self.is_negative.tally().max(self.plus.len() as i64)
    }

    /// How many digits come after the point.
    pub fn places(self) -> Term<'a> {
        (self.decimal.places + self.shift()).max(self.least_places)
    }

    /// How many characters it has.
    pub fn length(self) -> Term<'a> {
        let tail = self.has_point().tally() + self.places() + (self.exponent_digits() + 2) * self.is_scientific.tally();
        self.head() + tail.unless(!self.is_finite, 0)
    }

    /// Prints it, with this many zeros after the sign.
    pub fn write(self, zeros: Term<'a>) {
        let (shift, whole) = (self.shift(), self.whole_digits());
        self.is_negative.either(|| shift.say("-"), || shift.say(self.plus));
        zeros.repeat("0");
        (!self.is_finite).when(|| self.is_nan.either(|| shift.say("nan"), || shift.say("inf")));
        self.is_finite.when(|| {
            self.decimal.write(shift + whole - 1, whole);
            self.has_point().when(|| shift.say("."));
            self.decimal.write(shift - 1, self.places());
            self.is_scientific.when(|| {
                shift.below(0).either(|| shift.say("e-"), || shift.say("e+"));
                Decimal::whole(shift.max(-shift)).write(self.exponent_digits() - 1, self.exponent_digits());
            });
        });
    }

    /// The power of ten of the digit before the point.
    fn shift(self) -> Term<'a> {
        self.exponent.unless(!self.is_scientific, 0)
    }

    fn whole_digits(self) -> Term<'a> {
        (self.exponent - self.shift()).max(0) + 1
    }

    fn has_point(self) -> Term<'a> {
        self.places().above(if self.keeps_point { -1 } else { 0 })
    }

    fn exponent_digits(self) -> Term<'a> {
        self.exponent.max(-self.exponent).at_least(100).tally() + 2
    }
}
