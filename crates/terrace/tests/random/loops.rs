//! Loop nests over buffers and views of them, with dependences, sums, conditions, empty loops and
//! now and then an access out of bounds.

use crate::text::{Program, SIZE};

struct Nest<'a> {
    p: &'a Program,
    element: &'static str,
    /// Each memref's name, type and rank.
    buffers: Vec<(String, String, usize)>,
    counters: Vec<String>,
    values: Vec<String>,
}

pub fn program(p: &Program) {
    let element = p.pick(&["f32", "f64", "i32", "i64"]);
    let types = [
        format!("memref<{SIZE}x{element}>"),
        format!("memref<?x{element}>"),
        format!("memref<?x{SIZE}x{element}>"),
        format!("memref<?x?x{element}>"),
    ];
    let mut buffers: Vec<_> =
        types.iter().enumerate().map(|(index, ty)| (format!("%m{index}"), ty.clone(), 1 + index / 2)).collect();
    let parameters: Vec<_> = buffers.iter().map(|(name, ty, _)| format!("{name}: {ty}")).collect();
    let parameters = format!("{}, %n: index, %x: {element}", parameters.join(", "));
    if p.one_in(4) {
        // The same buffer twice, which a host cannot pass but a caller can.
        let signature = format!("({}, index, {element}) -> ()", types.join(", "));
        p.line(format!("func.func @main({parameters}) {{\n%same = memref.cast %m0 : {} to {}", types[0], types[1]));
        p.line(format!("call @kernel(%m0, %same, %m2, %m3, %n, %x) : {signature}\nreturn\n}}\nfunc.func private @kernel({parameters}) {{"));
    } else {
        p.line(format!("func.func @main({parameters}) {{"));
    }
    if p.one_in(3) {
        let ty = format!("memref<{SIZE}x{element}, strided<[1], offset: {SIZE}>>");
        buffers.push((p.value(format!("memref.subview %m2[1, 0] [1, {SIZE}] [1, 1] : {} to {ty}", types[2])), ty, 1));
    }
    let cell = p.value(format!("memref.alloca() : memref<{element}>"));
    p.line(format!("memref.store %x, {cell}[] : memref<{element}>"));
    buffers.push((cell.clone(), format!("memref<{element}>"), 0));
    let mut nest = Nest { p, element, buffers, counters: Vec::new(), values: vec!["%x".into()] };
    (0..2).for_each(|_| nest.repeat());
    let last = p.value(format!("memref.load {cell}[] : memref<{element}>"));
    p.line(format!("vector.print {last} : {element}\nreturn\n}}"));
}

impl Nest<'_> {
    fn offset(&mut self, base: &str, by: i64) -> String {
        let constant = self.p.constant(by, "index");
        self.p.value(format!("arith.addi {base}, {constant} : index"))
    }

    /// Counters stay within `3..SIZE - 3`, so that small offsets from them are in bounds.
    fn repeat(&mut self) {
        let bound = |nest: &mut Self, usual: i64| match nest.p.random().u8(..6) {
            0 if !nest.counters.is_empty() => nest.p.pick(&nest.counters),
            1 => nest.offset("%n", usual - SIZE),
            2 => {
                let value = nest.p.random().i64(3..SIZE - 3);
                nest.p.constant(value, "index")
            }
            _ => nest.p.constant(usual, "index"),
        };
        let (lower, upper, step) = (bound(self, 3), bound(self, SIZE - 3), self.p.pick(&[1, 1, 1, 1, 2, 5]));
        let (step, counter, element, visible) =
            (self.p.constant(step, "index"), self.p.name(), self.element, self.values.len());
        let sum = self.p.one_in(4).then(|| (self.p.name(), self.p.name(), self.p.pick(&self.values)));
        self.p.line(match &sum {
            Some((result, carried, first)) => format!("{result} = scf.for {counter} = {lower} to {upper} step {step} iter_args({carried} = {first}) -> {element} {{"),
            None => format!("scf.for {counter} = {lower} to {upper} step {step} {{"),
        });
        self.counters.push(counter);
        self.block();
        if let Some((_, carried, _)) = &sum {
            let next = self.combine(carried.clone());
            self.p.line(format!("scf.yield {next} : {element}"));
        }
        self.p.line("}");
        self.counters.pop();
        self.values.truncate(visible);
        self.values.extend(sum.map(|(result, ..)| result));
    }

    fn block(&mut self) {
        for _ in 0..self.p.random().u8(1..3) {
            match self.p.random().u8(..10) {
                0..4 if self.counters.len() < 3 => self.repeat(),
                4 => self.branch(),
                _ => self.assignment(),
            }
        }
    }

    fn branch(&mut self) {
        let (counter, other, predicate) =
            (self.p.pick(&self.counters), self.index(true), self.p.pick(&["slt", "sge", "eq", "ne", "ult"]));
        let (condition, visible) =
            (self.p.value(format!("arith.cmpi {predicate}, {counter}, {other} : index")), self.values.len());
        for line in [format!("scf.if {condition} {{"), "} else {".into()].into_iter().take(self.p.random().usize(1..3))
        {
            self.p.line(line);
            self.assignment();
            self.values.truncate(visible);
        }
        self.p.line("}");
    }

    fn assignment(&mut self) {
        let target = self.place();
        let first = if self.p.random().bool() { target.clone() } else { self.place() };
        let (first, second) = (self.p.value(format!("memref.load {first}")), self.place());
        let second = self.p.value(format!("memref.load {second}"));
        self.values.push(second);
        let value = self.combine(first);
        self.p.line(format!("memref.store {value}, {target}"));
        self.values.push(value);
    }

    fn combine(&mut self, first: String) -> String {
        let second =
            if self.p.one_in(4) { self.p.pick(&self.values) } else { self.values[self.values.len() - 1].clone() };
        let operation = self.p.pick(if self.element.starts_with('f') {
            &["addf", "subf", "addf", "mulf"]
        } else {
            &["addi", "subi", "xori", "muli"]
        });
        self.p.value(format!("arith.{operation} {first}, {second} : {}", self.element))
    }

    fn place(&mut self) -> String {
        let (name, ty, rank) = self.p.pick(&self.buffers);
        let indices: Vec<_> = (0..rank).map(|dimension| self.index(dimension + 1 == rank)).collect();
        format!("{name}[{}] : {ty}", indices.join(", "))
    }

    fn index(&mut self, is_last: bool) -> String {
        let counter = if is_last && self.p.random().bool() {
            self.counters[self.counters.len() - 1].clone()
        } else {
            self.p.pick(&self.counters)
        };
        let (near, far) = (self.p.random().i64(-3..=3), self.p.pick(&[-4, 4, 9]));
        match self.p.random().u8(..120) {
            _ if self.p.risks(120) => self.offset(&counter, far),
            0..8 => self.p.value(format!("arith.subi %n, {counter} : index")),
            8..14 => self.p.constant(near + 5, "index"),
            14..20 => {
                let (three, operation) =
                    (self.p.constant(3, "index"), self.p.pick(&["remsi", "divsi", "floordivsi", "minsi", "maxsi"]));
                self.p.value(format!("arith.{operation} {counter}, {three} : index"))
            }
            20..55 => self.offset(&counter, near),
            _ => counter,
        }
    }
}
