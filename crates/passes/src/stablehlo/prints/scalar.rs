//! Prints a scalar as Python does, by itself or to a specification such as `>8.3f`.

use terrace_dialects::stablehlo::ElementKind;
use terrace_ir::prelude::*;

use super::Printable;
use super::decimal::MAX_DIGITS;
use super::numeral::Numeral;
use crate::term::Term;

/// `[[fill]align][sign][0][width][.precision][type]`.
pub struct Specification {
    fill: char,
    /// `<`, `>` or `^`; or `=`, for zeros after the sign.
    align: char,
    plus: &'static str,
    width: u16,
    precision: Option<u16>,
    presentation: Option<char>,
}

impl Specification {
    /// Reads one, if it is of that form and suits this kind of number.
    pub fn read(text: &str, kind: ElementKind) -> Option<Self> {
        let mark = text.char_indices().take(2).filter(|&(_, own)| "<>^".contains(own)).last();
        let (fill, rest) = mark.map_or((None, text), |(at, _)| (text[..at].chars().next(), &text[at + 1..]));
        let plus = ["+", " "].into_iter().find(|&sign| rest.starts_with(sign)).unwrap_or_default();
        let rest = rest.strip_prefix(['+', ' ', '-']).unwrap_or(rest);
        let presentation = rest.chars().last().filter(|&last| "dfeg%".contains(last));
        let numbers = &rest[..rest.len() - usize::from(presentation.is_some())];
        let (width, precision) =
            numbers.split_once('.').map_or((numbers, None), |(width, precision)| (width, Some(precision)));
        let (default_fill, default_align) = if width.starts_with('0') { ('0', '=') } else { (' ', '>') };
        let is_suitable = match kind {
            ElementKind::Complex => false,
            ElementKind::Float => presentation != Some('d'),
            _ => precision.is_none() || presentation.is_some_and(|own| own != 'd'),
        };
        is_suitable.then_some(Self {
            fill: fill.unwrap_or(default_fill),
            align: mark.map_or(default_align, |(_, align)| align),
            plus,
            width: format!("0{width}").parse().ok()?,
            precision: precision.map(str::parse).transpose().ok()?,
            presentation,
        })
    }

    fn write(&self, x: Term, kind: ElementKind) {
        let (numeral, suffix) = (
            Numeral { plus: self.plus, ..self.numeral(x, kind) },
            if self.presentation == Some('%') { "%" } else { "" },
        );
        let (room, none) = ((x.long(i64::from(self.width) - suffix.len() as i64) - numeral.length()).max(0), x.long(0));
        let [before, zeros, after] = match self.align {
            '<' => [none, none, room],
            '^' => [room / 2, none, room - room / 2],
            '=' => [none, room, none],
            _ => [room, none, none],
        };
        before.repeat(&self.fill.to_string());
        numeral.write(zeros);
        x.say(suffix);
        after.repeat(&self.fill.to_string());
    }

    fn numeral<'a>(&self, x: Term<'a>, kind: ElementKind) -> Numeral<'a> {
        let precision = i64::from(self.precision.unwrap_or(6));
        let float = || {
            if kind == ElementKind::Unsigned {
                x.convert::<terrace_dialects::arith::UIToFPOp>(Type::F64)
            } else {
                x.to(Type::F64)
            }
        };
        let fixed =
            |x: Term<'a>, is_scientific| Numeral::float(x, x.long(precision), precision, x.flag(is_scientific), None);
        match (self.presentation, self.precision) {
            (None | Some('d'), _) if kind != ElementKind::Float => Numeral::integer(x, kind),
            (Some('f'), _) => fixed(float(), false),
            (Some('%'), _) => fixed(float() * 100.0, false),
            (Some('e'), _) => fixed(float(), true),
            (Some(_), _) => general(float(), precision.max(1), None, precision.max(1)),
            (None, Some(_)) => with_place(general(x, precision.max(1), None, precision.max(1) - 1)),
            (None, None) => with_place(shortest(x, FloatKind::F64)),
        }
    }
}

impl Printable<'_, '_> {
    pub(super) fn write_scalar(self, specification: Option<&Specification>) {
        let x = self.parts[0].scalar();
        let none = x.long(0);
        match (specification, self.kind) {
            (Some(specification), kind) => specification.write(x, kind),
            (_, ElementKind::Boolean) => x.equals(0).either(|| x.say("False"), || x.say("True")),
            (_, ElementKind::Float) => with_place(shortest(x, self.float)).write(none),
            (_, ElementKind::Complex) => {
                let imaginary = shortest(self.parts[1].scalar(), self.float);
                let both = || {
                    x.say("(");
                    shortest(x, self.float).write(none);
                    Numeral { plus: "+", ..imaginary }.write(none);
                    x.say("j)");
                };
                x.bits().differs(0).either(both, || (imaginary.write(none), x.say("j")).1);
            }
            (_, kind) => Numeral::integer(x, kind).write(none),
        }
    }
}

/// At most this many significant digits, in scientific notation if the exponent is below -4 or at least `limit`.
fn general(x: Term, digits: i64, format: Option<FloatKind>, limit: i64) -> Numeral {
    let numeral = Numeral::float(x, x.long(0), digits - 1, x.flag(true), format);
    Numeral { is_scientific: numeral.exponent.below(-4) | numeral.exponent.at_least(limit), ..numeral }
}

fn shortest(x: Term, format: FloatKind) -> Numeral {
    general(
        x,
        MAX_DIGITS,
        Some(format),
        if format == FloatKind::F64 { 16 } else { super::array::scientific_from(format) },
    )
}

/// `1.0` rather than `1`.
fn with_place(numeral: Numeral) -> Numeral {
    Numeral { least_places: (!numeral.is_scientific).tally(), ..numeral }
}
