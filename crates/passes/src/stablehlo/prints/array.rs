//! Prints an array as NumPy does by default: the points line up, long lines are broken, and of a large array only the
//! corners are shown.

use terrace_dialects::stablehlo::ElementKind;
use terrace_ir::prelude::*;

use super::Printable;
use super::numeral::Numeral;
use crate::term::{Term, each_index};

const PRECISION: i64 = 8;
const LINE_WIDTH: i64 = 75;
/// An array with more elements than this shows only [`EDGE`] items at each end of an axis.
const THRESHOLD: i64 = 1000;
const EDGE: i64 = 3;
const PREFIX: &str = "Array(";

/// The power of ten from which floats are in scientific notation: as many digits as the format has, or 8.
pub fn scientific_from(format: FloatKind) -> i64 {
    ((f64::from(format.precision() - 1) * std::f64::consts::LOG10_2) as i64).min(8)
}

/// The items of an axis that are shown.
#[derive(Clone, Copy)]
struct Axis<'a> {
    count: Term<'a>,
    /// How many are left out after the first [`EDGE`].
    skipped: Term<'a>,
}

impl<'a> Axis<'a> {
    fn index(self, step: Term<'a>) -> Term<'a> {
        step.unless(step.at_least(EDGE), step + self.skipped)
    }
}

/// How every element of a real array is laid out.
struct Column<'a> {
    array: Term<'a>,
    kind: ElementKind,
    float: FloatKind,
    plus: &'static str,
    is_scientific: Term<'a>,
    /// The characters before the point, the digits after it, and the characters in all.
    head: Term<'a>,
    places: Term<'a>,
    width: Term<'a>,
}

impl<'a> Column<'a> {
    fn measure(array: Term<'a>, of: Printable, plus: &'static str, axes: &[Axis<'a>]) -> Self {
        let counts: Vec<_> = axes.iter().map(|axis| axis.count).collect();
        let fold = |initial: &[Term<'a>], step: &dyn Fn(Term<'a>, &[Term<'a>]) -> Vec<Term<'a>>| {
            let element = |steps: &[Term<'a>]| {
                array.at(&axes.iter().zip(steps).map(|(axis, &step)| axis.index(step)).collect::<Vec<_>>())
            };
            each_index(&counts, initial, &|steps, so_far| step(element(steps), so_far))
        };
        let none = array.long(0);
        let mut column = Self {
            array,
            kind: of.kind,
            float: of.float,
            plus,
            is_scientific: array.flag(false),
            head: none,
            places: none,
            width: none,
        };
        if of.kind == ElementKind::Boolean {
            return Self { width: array.long(5), ..column };
        }
        if array.element() == Type::F64 {
            let range = fold(&[f64::INFINITY, 0.0].map(|start| array.zero(Type::F64).constant(start)), &|x, range| {
                let (size, counts) = (x.abs(), x.is_finite() & x.differs(0.0));
                vec![
                    range[0].unless(counts & size.below(range[0]), size),
                    range[1].unless(counts & size.above(range[1]), size),
                ]
            });
            let (small, large) =
                (of.float.decode(of.float.encode(1e-4)), 10_f64.powi(scientific_from(of.float) as i32));
            column.is_scientific =
                range[1].at_least(large) | range[0].below(small) | (range[1] / range[0]).above(1000.0);
        }
        // What follows the head, apart from the places; and the longest of all, which may be `-inf`.
        let most = fold(&[none; 4], &|x, most| {
            let numeral = column.numeral(x);
            let (head, places, length) = (numeral.head(), numeral.places(), numeral.length());
            let finite = [head, places, length - head - places].map(|count| count.unless(!numeral.is_finite, 0));
            finite.into_iter().chain([length]).zip(most).map(|(own, &most)| most.max(own)).collect()
        });
        let width = (most[0] + most[1] + most[2]).max(most[3]);
        Self { head: width - most[1] - most[2], places: most[1], width, ..column }
    }

    fn numeral(&self, x: Term<'a>) -> Numeral<'a> {
        let least_places = self.places.unless(!self.is_scientific, 0);
        if x.element() != Type::F64 {
            return Numeral::integer(x, self.kind);
        }
        Numeral {
            plus: self.plus,
            keeps_point: true,
            ..Numeral::float(x, least_places, PRECISION, self.is_scientific, Some(self.float))
        }
    }

    /// Prints an element, and gives the number of spaces that must follow it.
    fn write(&self, indices: &[Term<'a>]) -> Term<'a> {
        let x = self.array.at(indices);
        if self.kind == ElementKind::Boolean {
            x.equals(0).either(|| x.say("False"), || x.say(if indices.is_empty() { "True" } else { " True" }));
            return x.long(0);
        }
        let numeral = self.numeral(x);
        let room = self.width - numeral.length();
        let before = (self.head - numeral.head()).unless(!numeral.is_finite, room);
        before.repeat(" ");
        numeral.write(x.long(0));
        room - before
    }
}

impl<'a> Printable<'a, '_> {
    /// `Array([1, 2], dtype=int32)`.
    pub(super) fn write_representation(self, dtype: &str) {
        self.parts[0].say(PREFIX);
        self.write_array(true);
        self.parts[0].say(&format!(", dtype={dtype})"));
    }

    /// `[1 2]`, or with commas as part of a representation.
    pub(super) fn write_array(self, is_representation: bool) {
        let (array, sizes) = (self.parts[0], self.parts[0].sizes());
        let count = array.product_of(&sizes);
        let axis = |&size: &Term<'a>| {
            let shown = size.unless(count.above(THRESHOLD), size.min(2 * EDGE));
            Axis { count: shown, skipped: size - shown }
        };
        let axes: Vec<_> = sizes.iter().map(axis).collect();
        count.equals(0).either(
            || array.say("[]"),
            || {
                let columns = self
                    .parts
                    .iter()
                    .zip(["", "+"])
                    .map(|(&part, plus)| Column::measure(part, self, plus, &axes))
                    .collect();
                let (comma, indent) = if is_representation { (",", PREFIX.len()) } else { ("", 0) };
                Table { axes: &axes, columns, comma, indent }.write(&[]);
            },
        );
    }
}

/// An array that has been measured.
struct Table<'a, 't> {
    axes: &'t [Axis<'a>],
    /// The real and any imaginary parts.
    columns: Vec<Column<'a>>,
    comma: &'static str,
    indent: usize,
}

impl<'a> Table<'a, '_> {
    /// Prints what is at these first indices.
    fn write(&self, indices: &[Term<'a>]) {
        let Some(&axis) = self.axes.get(indices.len()) else { return self.write_element(indices).repeat(" ") };
        let (at, inner_rank) = (axis.count, self.axes.len() - indices.len() - 1);
        let margin = " ".repeat(self.indent + indices.len() + 1);
        at.say("[");
        if inner_rank == 0 {
            self.write_row(indices, axis, &margin);
        } else {
            let separator = [self.comma, &"\n".repeat(inner_rank), &margin].concat();
            axis.count.times(&[], |step, _| {
                (step.equals(EDGE) & axis.skipped.above(0)).when(|| at.say(&format!("{separator}...")));
                step.above(0).when(|| at.say(&separator));
                self.write(&[indices, &[axis.index(step)]].concat());
                Vec::new()
            });
        }
        at.say("]");
    }

    /// It carries how long the line is, and the spaces that are owed, which are dropped at the end of a line.
    fn write_row(&self, indices: &[Term<'a>], axis: Axis<'a>, margin: &str) {
        let (at, comma) = (axis.count, self.comma.len() as i64);
        let width = self.columns.iter().fold(at.long(self.columns.len() as i64 - 1), |sum, column| sum + column.width);
        let make_room = |[used, owed]: [Term<'a>; 2], width: Term<'a>| {
            let needed = used + width + (comma + 1);
            let fits = needed.below(LINE_WIDTH + 1 - comma - self.axes.len() as i64);
            owed.unless(!fits & at.flag(comma == 0), 0).repeat(" ");
            fits.either(|| at.say(&format!("{} ", self.comma)), || at.say(&format!("{}\n{margin}", self.comma)));
            needed.unless(!fits, width + margin.len() as i64)
        };
        let last = axis.count.times(&[width + margin.len() as i64, at.long(0)], |step, line| {
            let line = (step.equals(EDGE) & axis.skipped.above(0)).then(line, || {
                let used = make_room([line[0], line[1]], at.long(3));
                at.say("...");
                vec![used, at.long(0)]
            });
            let used = step.above(0).then(&line[..1], || vec![make_room([line[0], line[1]], width)])[0];
            vec![used, self.write_element(&[indices, &[axis.index(step)]].concat())]
        });
        last[1].repeat(" ");
    }

    /// Gives the number of spaces that must follow it.
    fn write_element(&self, indices: &[Term<'a>]) -> Term<'a> {
        let owed = self.columns[0].write(indices);
        let Some(imaginary) = self.columns.get(1) else { return owed };
        owed.repeat(" ");
        let owed = imaginary.write(indices);
        owed.say("j");
        owed
    }
}
