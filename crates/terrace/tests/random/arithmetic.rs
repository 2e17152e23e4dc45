//! Straight-line arithmetic on edge values, as scalars or vectors of every width and format.

use crate::text::{Program, Typed, is_float, vector};

const INTEGERS: [(&str, u32); 8] =
    [("i1", 1), ("i5", 5), ("i8", 8), ("i16", 16), ("i32", 32), ("i40", 40), ("i64", 64), ("index", 64)];
const FLOATS: [(&str, u32); 4] = [("f16", 16), ("bf16", 16), ("f32", 32), ("f64", 64)];
/// Each has a zero and a sign.
const SMALL_FLOATS: [(&str, u32); 7] = [
    ("f8E5M2", 8),
    ("f8E4M3", 8),
    ("f8E3M4", 8),
    ("f8E4M3FN", 8),
    ("f8E5M2FNUZ", 8),
    ("f8E4M3FNUZ", 8),
    ("f8E4M3B11FNUZ", 8),
];
/// These have no NaN, so they are only converted.
const FINITE_FLOATS: [(&str, u32); 3] = [("f6E2M3FN", 6), ("f6E3M2FN", 6), ("f4E2M1FN", 4)];
const PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
const ROUNDINGS: &str = "to_nearest_even downward upward toward_zero to_nearest_away";

/// A value's name, and the type of its elements.
type Number = (String, &'static str);

struct Pool<'a> {
    p: &'a Program,
    sizes: &'static [i64],
    /// A few types, so that results are often used again.
    integers: [(&'static str, u32); 2],
    floats: [(&'static str, u32); 3],
    values: Vec<Number>,
}

pub fn program(p: &Program) {
    let sizes = p.pick(&[&[][..], &[], &[], &[2], &[4], &[3], &[2, 2]]);
    let (integers, floats) = ([(); 2].map(|()| p.pick(&INTEGERS)), [&FLOATS[..], &FLOATS, &SMALL_FLOATS]);
    let mut pool = Pool { p, sizes, integers, floats: floats.map(|floats| p.pick(floats)), values: Vec::new() };
    p.function("@main()", || (0..12).map(|_| pool.step()).collect());
}

impl Pool<'_> {
    fn ty(&self, element: &str) -> String {
        vector(self.sizes, element)
    }

    /// Adds an operation, and gives its result in a type that hosts have.
    fn step(&mut self) -> Typed {
        let (value, element) = match self.p.random().u8(..12) {
            0 if self.sizes.is_empty() => self.complex_operation(),
            1 if self.sizes.is_empty() => self.index_operation(),
            2..7 => self.float_operation(),
            _ => self.integer_operation(),
        };
        self.values.push((value.clone(), element));
        let (value, element) = match element {
            "i5" | "i40" => self.cast(self.p.word("extsi extui"), &value, element, "i64"),
            _ if element.contains('E') => self.cast("extf", &value, element, "f64"),
            _ => (value, element),
        };
        self.p.result(&value, self.sizes, element)
    }

    fn cast(&self, operation: &str, value: &str, from: &str, to: &'static str) -> Number {
        (self.p.value(format!("arith.{operation} {value} : {} to {}", self.ty(from), self.ty(to))), to)
    }

    /// A constant whose elements are among some words.
    fn literal(&self, words: &str, element: &str) -> String {
        self.p.hide(self.p.dense("vector", self.sizes, element, || self.p.word(words).into()), &self.ty(element))
    }

    /// Any bits at all, and the extremes, which for a float are those of its zeros and NaNs.
    fn bits(&self, element: &str, width: u32) -> String {
        let [any, other] = [(); 2].map(|()| self.p.random().i64(..));
        let values = [0, 1, -1, 2, -7, 13, i64::MIN >> (64 - width), i64::MAX >> (64 - width), any, other];
        self.literal(&values.map(|value| (value << (64 - width) >> (64 - width)).to_string()).join(" "), element)
    }

    fn float_bits(&self, (element, width): (&'static str, u32)) -> String {
        let integer = format!("i{width}");
        self.cast("bitcast", &self.bits(&integer, width), &integer, element).0
    }

    fn operand(&self, (element, width): (&'static str, u32)) -> String {
        let known: Vec<_> = self.values.iter().filter(|(_, own)| *own == element).collect();
        match is_float(element) {
            _ if !known.is_empty() && self.p.one_in(2) => self.p.pick(&known).0.clone(),
            true if self.p.one_in(3) => self.float_bits((element, width)),
            true => self.literal("0.0 -0.0 1.0 -2.5 0.1 3.5 2.0 -0.5 1.0e30 1.0e-40 1.0e-6 -1.0e400", element),
            false => self.bits(element, width),
        }
    }

    fn divisor(&self, integer: (&'static str, u32)) -> String {
        if self.p.risks(20) { self.operand(integer) } else { self.literal("1 3 -2 7 4", integer.0) }
    }

    fn shift(&self, (element, width): (&str, u32)) -> String {
        let amount = self.p.random().u32(..width.min(15));
        self.literal(&format!("{amount} {}", self.p.pick(&[amount, width - 1])), element)
    }

    fn integer_operation(&self) -> Number {
        let (p, integer, (other, other_width)) = (self.p, self.p.pick(&self.integers), self.p.pick(&INTEGERS));
        let ((element, width), x) = (integer, self.operand(integer));
        let (ty, y) = (self.ty(element), || self.operand(integer));
        let casts = match (element == "index" || other == "index", other_width > width) {
            (true, _) => "index_cast index_castui",
            (_, true) => "extsi extui",
            _ => "trunci",
        };
        let text = match p.random().u8(..12) {
            0 if width > 1 => {
                let division = p.word("divsi divui remsi remui ceildivsi ceildivui floordivsi");
                format!("arith.{division} {x}, {} : {ty}", self.divisor(integer))
            }
            1 => format!("arith.{} {x}, {} : {ty}", p.word("shli shrsi shrui"), self.shift(integer)),
            2 => return (p.value(format!("arith.cmpi {}, {x}, {} : {ty}", p.word(PREDICATES), y())), "i1"),
            3 => format!("arith.select {}, {x}, {} : {}, {ty}", self.operand(INTEGERS[0]), y(), self.ty("i1")),
            4 if element != other => return self.cast(p.word(casts), &x, element, other),
            5 => format!("math.{} {x} : {ty}", p.word("ctlz cttz ctpop absi")),
            6 if element != "index" => return self.cast(p.word("sitofp uitofp"), &x, element, p.pick(&self.floats).0),
            7 => {
                let text = format!("arith.{} {x}, {} : {ty}", p.word("mulsi_extended mului_extended"), y());
                return (p.pick(&p.values(2, text)), element);
            }
            8 => {
                let text = format!("arith.addui_extended {x}, {} : {ty}, {}", y(), self.ty("i1"));
                return (p.values(2, text).remove(1), "i1");
            }
            _ => {
                format!("arith.{} {x}, {} : {ty}", p.word("addi subi muli andi ori xori maxsi minsi maxui minui"), y())
            }
        };
        (p.value(text), element)
    }

    fn float_operation(&self) -> Number {
        let (p, float, (other, other_width)) = (self.p, self.p.pick(&self.floats), self.p.pick(&self.floats));
        let ((element, width), x) = (float, self.operand(float));
        let (ty, y) = (self.ty(element), || self.operand(float));
        let text = match p.random().u8(..12) {
            0 => return (p.value(format!("arith.cmpf {}, {x}, {} : {ty}", p.word(FLOAT_PREDICATES), y())), "i1"),
            1 => format!("math.{} {x} : {ty}", p.word("absf sqrt floor ceil trunc round roundeven")),
            2 | 3 if width < other_width => return self.cast("extf", &x, element, other),
            2 if width > other_width => return self.cast("truncf", &x, element, other),
            3 if width > other_width => {
                return self.cast("truncf", &format!("{x} {}", p.word(ROUNDINGS)), element, other);
            }
            4 => {
                let (small, integer) = (self.literal("0.0 -0.9 1.5 12.7", element), p.word("i8 i16 i32 i40 i64"));
                return self.cast(p.word("fptosi fptoui"), &small, element, integer);
            }
            5 => return (p.value(format!("math.{} {x} : {ty}", p.word("isnan isinf isfinite isnormal"))), "i1"),
            6 => format!("math.fma {x}, {}, {} : {ty}", y(), y()),
            7 => format!("arith.negf {x} : {ty}"),
            10 if width > 16 => {
                let exponent =
                    self.cast("truncf", &self.literal("0.25 1.0 1.9 3.0 1024.0", "f32"), "f32", "f8E8M0FNU").0;
                let (scale, small) = (p.pick(&[exponent, self.float_bits(("f8E8M0FNU", 8))]), p.pick(&FINITE_FLOATS));
                format!(
                    "arith.scaling_extf {}, {scale} : {}, {} to {ty}",
                    self.float_bits(small),
                    self.ty(small.0),
                    self.ty("f8E8M0FNU")
                )
            }
            9 => {
                // Of two zeros these may give either, and a sum forgets which.
                let extreme = p.value(format!("arith.{} {x}, {} : {ty}", p.word("maxnumf minnumf"), y()));
                format!("arith.addf {extreme}, {} : {ty}", self.literal("1.0", element))
            }
            8 => {
                let finite = p.pick(&FINITE_FLOATS);
                let small = match p.one_in(2) {
                    true => self.float_bits(finite),
                    false => {
                        self.cast(
                            "truncf",
                            &self.literal("0.0 -0.0 0.25 -0.75 1.25 2.5 5.0 0.3", "f32"),
                            "f32",
                            finite.0,
                        )
                        .0
                    }
                };
                return self.cast("extf", &small, finite.0, p.pick(&FLOATS).0);
            }
            _ => format!("arith.{} {x}, {} : {ty}", p.word("addf subf mulf divf remf maximumf minimumf"), y()),
        };
        (p.value(text), element)
    }

    fn index_operation(&self) -> Number {
        let (p, index, (other, _)) = (self.p, ("index", 64), self.p.pick(&INTEGERS[..7]));
        let (x, y) = (self.operand(index), self.operand(index));
        let text = match p.random().u8(..6) {
            0 => format!(
                "index.{} {x}, {}",
                p.word("divs divu rems remu ceildivs ceildivu floordivs"),
                self.divisor(index)
            ),
            1 => format!("index.{} {x}, {}", p.word("shl shrs shru"), self.shift(index)),
            2 => return (p.value(format!("index.cmp {}({x}, {y})", p.word(PREDICATES))), "i1"),
            3 => {
                let narrow = p.value(format!("index.{} {x} : index to {other}", p.word("casts castu")));
                format!("index.{} {narrow} : {other} to index", p.word("casts castu"))
            }
            _ => format!("index.{} {x}, {y}", p.word("add sub mul and or xor maxs maxu mins minu")),
        };
        (p.value(text), "index")
    }

    fn complex_operation(&self) -> Number {
        let (p, part) = (self.p, self.p.pick(&FLOATS));
        let ty = format!("complex<{}>", part.0);
        let create =
            |part: &dyn Fn() -> String| p.hide(p.value(format!("complex.create {}, {} : {ty}", part(), part())), &ty);
        let (any, small) = (|| create(&|| self.operand(part)), || create(&|| self.literal("1.0 -1.0", part.0)));
        let number = p.value(match p.random().u8(..4) {
            0 => format!("complex.{} {} : {ty}", p.word("neg conj"), any()),
            1 => format!(
                "complex.{} {}, {} : {ty}",
                p.word("mul div"),
                create(&|| self.literal("2.0 -6.0", part.0)),
                small()
            ),
            2 => return (p.value(format!("complex.{} {}, {} : {ty}", p.word("eq neq"), any(), small())), "i1"),
            _ => format!("complex.{} {}, {} : {ty}", p.word("add sub"), any(), any()),
        });
        (p.value(format!("complex.{} {number} : {ty}", p.word("re im"))), part.0)
    }
}
