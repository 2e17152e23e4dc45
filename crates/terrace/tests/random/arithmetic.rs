//! Straight-line arithmetic on edge values, as scalars or vectors of every width.

use crate::text::Program;

const INTEGERS: [(&str, u32); 8] =
    [("i1", 1), ("i5", 5), ("i8", 8), ("i16", 16), ("i32", 32), ("i40", 40), ("i64", 64), ("index", 64)];
const FLOATS: [&str; 2] = ["f32", "f64"];
const BINARY: [&str; 10] = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"];
const DIVISIONS: [&str; 7] = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
const FLOAT_BINARY: [&str; 8] = ["addf", "subf", "mulf", "divf", "maximumf", "minimumf", "maxnumf", "minnumf"];
const FLOAT_UNARY: [&str; 7] =
    ["arith.negf", "math.absf", "math.sqrt", "math.floor", "math.ceil", "math.trunc", "math.roundeven"];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"];

struct Pool<'a> {
    p: &'a mut Program,
    /// `4x`, or nothing for scalars.
    shape: &'static str,
    values: Vec<(String, &'static str)>,
}

pub fn program(p: &mut Program) {
    p.line("func.func @main() {");
    let shape = p.pick(&["", "", "", "2x", "4x", "3x", "2x2x"]);
    let mut pool = Pool { p, shape, values: Vec::new() };
    for _ in 0..25 {
        let (value, element) = if pool.p.one_in(3) { pool.float_operation() } else { pool.integer_operation() };
        let line = format!("vector.print {value} : {}", pool.ty(element));
        pool.p.line(line);
        pool.values.push((value, element));
    }
    pool.p.line("return\n}");
}

impl Pool<'_> {
    fn ty(&self, element: &str) -> String {
        if self.shape.is_empty() { element.into() } else { format!("vector<{}{element}>", self.shape) }
    }

    /// A constant whose elements are among `choices`, which half of the time goes through memory so that it is not folded.
    fn literal(&mut self, choices: &[String], element: &str) -> String {
        let ty = self.ty(element);
        let sizes: Vec<usize> = self.shape.split_terminator('x').map(|size| size.parse().unwrap()).collect();
        let mut items: Vec<_> = (0..sizes.iter().product()).map(|_| self.p.pick(choices)).collect();
        for &size in sizes.iter().rev() {
            items = items.chunks(size).map(|row| format!("[{}]", row.join(", "))).collect();
        }
        let constant =
            self.p.constant(if sizes.is_empty() { items.remove(0) } else { format!("dense<{}>", items[0]) }, &ty);
        if self.p.random.bool() {
            return constant;
        }
        let cell = self.p.value(format!("memref.alloc() : memref<{ty}>"));
        let copy = self.p.value(format!("memref.alloc() : memref<{ty}>"));
        self.p.line(format!("memref.store {constant}, {cell}[] : memref<{ty}>\nmemref.copy {cell}, {copy} : memref<{ty}> to memref<{ty}>"));
        self.p.value(format!("memref.load {copy}[] : memref<{ty}>"))
    }

    fn operand(&mut self, element: &'static str) -> String {
        let known: Vec<_> =
            self.values.iter().filter(|(_, own)| *own == element).map(|(name, _)| name.clone()).collect();
        if !known.is_empty() && self.p.random.bool() {
            return self.p.pick(&known);
        }
        let choices = match INTEGERS.iter().find(|(name, _)| *name == element) {
            Some((_, width)) => {
                [0, 1, -1, 2, -7, 13, i64::MIN >> (64 - width), i64::MAX >> (64 - width), self.p.random.i64(..)]
                    .map(|value| (value << (64 - width) >> (64 - width)).to_string())
                    .to_vec()
            }
            None => {
                let special = if element == "f32" {
                    ["0x7FC00000", "0xFF800000"]
                } else {
                    ["0x7FF8000000000000", "0x7FF0000000000000"]
                };
                ["0.0", "-0.0", "1.0", "-2.5", "0.1", "3.5", "1.0e30", "1.0e-40"]
                    .into_iter()
                    .chain(special)
                    .map(String::from)
                    .collect()
            }
        };
        self.literal(&choices, element)
    }

    fn integer_operation(&mut self) -> (String, &'static str) {
        let ((element, width), (other, other_width)) = (self.p.pick(&INTEGERS), self.p.pick(&INTEGERS));
        let (x, y, ty, other_ty) = (self.operand(element), self.operand(element), self.ty(element), self.ty(other));
        let cast = match (element == "index" || other == "index", other_width > width) {
            (true, _) => self.p.pick(&["index_cast", "index_castui"]),
            (_, true) => self.p.pick(&["extsi", "extui"]),
            _ => "trunci",
        };
        let (text, result) = match self.p.random.u8(..10) {
            0 if width > 1 => {
                let divisor =
                    if self.p.one_in(20) { y } else { self.literal(&["1", "3", "-2", "7"].map(String::from), element) };
                (format!("arith.{} {x}, {divisor} : {ty}", self.p.pick(&DIVISIONS)), element)
            }
            1 if width > 1 => {
                let amount = [self.p.random.u32(..width.min(15)).to_string(), (width - 1).to_string()];
                let (count, shift) = (self.p.random.usize(1..3), self.p.pick(&["shli", "shrsi", "shrui"]));
                (format!("arith.{shift} {x}, {} : {ty}", self.literal(&amount[..count], element)), element)
            }
            2 => (format!("arith.cmpi {}, {x}, {y} : {ty}", self.p.pick(&PREDICATES)), "i1"),
            3 => (
                format!(
                    "arith.select {}, {x}, {y} : {}{ty}",
                    self.operand("i1"),
                    if self.shape.is_empty() { String::new() } else { self.ty("i1") + ", " }
                ),
                element,
            ),
            4 if element != other => (format!("arith.{cast} {x} : {ty} to {other_ty}"), other),
            5 => (format!("math.{} {x} : {ty}", self.p.pick(&["ctlz", "cttz", "ctpop", "absi"])), element),
            6 if element != "index" => {
                let float = self.p.pick(&FLOATS);
                (format!("arith.{} {x} : {ty} to {}", self.p.pick(&["sitofp", "uitofp"]), self.ty(float)), float)
            }
            7 => {
                let (pair, operation) = (self.p.name(), self.p.pick(&["mulsi_extended", "mului_extended"]));
                self.p.line(format!("{pair}:2 = arith.{operation} {x}, {y} : {ty}"));
                return (format!("{pair}#1"), element);
            }
            _ => (format!("arith.{} {x}, {y} : {ty}", self.p.pick(&BINARY)), element),
        };
        (self.p.value(text), result)
    }

    fn float_operation(&mut self) -> (String, &'static str) {
        let element = self.p.pick(&FLOATS);
        let (x, y, ty) = (self.operand(element), self.operand(element), self.ty(element));
        let (text, result) = match self.p.random.u8(..6) {
            0 => (format!("arith.cmpf {}, {x}, {y} : {ty}", self.p.pick(&FLOAT_PREDICATES)), "i1"),
            1 => (format!("{} {x} : {ty}", self.p.pick(&FLOAT_UNARY)), element),
            2 if element == "f32" => (format!("arith.extf {x} : {ty} to {}", self.ty("f64")), "f64"),
            2 => (format!("arith.truncf {x} : {ty} to {}", self.ty("f32")), "f32"),
            3 => {
                let (small, integer) = (
                    self.literal(&["0.0", "-0.9", "1.5", "100.7"].map(String::from), element),
                    self.p.pick(&["i8", "i32", "i64"]),
                );
                (
                    format!("arith.{} {small} : {ty} to {}", self.p.pick(&["fptosi", "fptoui"]), self.ty(integer)),
                    integer,
                )
            }
            _ => (format!("arith.{} {x}, {y} : {ty}", self.p.pick(&FLOAT_BINARY)), element),
        };
        (self.p.value(text), result)
    }
}
