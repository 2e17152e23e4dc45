//! Structured control flow and calls, with carried values that swap, stack cells, and loops that never
//! run around what would be undefined.

use crate::text::{Program, list};

#[derive(Clone)]
struct Scope<'a> {
    p: &'a Program,
    ty: &'static str,
    values: Vec<String>,
    /// Stack buffers of two elements.
    cells: Vec<String>,
    depth: usize,
}

pub fn program(p: &Program) {
    let ty = p.word("i8 i32 i64");
    p.function(&format!("@main(%m: memref<8x8x{ty}>, %n: index, %x: {ty})"), || {
        let mut scope = Scope { p, ty, values: vec!["%x".into()], cells: Vec::new(), depth: 0 };
        (0..p.random().u8(3..8)).for_each(|_| scope.statement());
        (0..3).map(|_| (scope.operand(), ty.into())).collect()
    });
}

impl Scope<'_> {
    fn operand(&self) -> String {
        match self.p.random().u8(..6) {
            0 => self.p.constant(self.p.word("0 1 -1 2 7 127 -128"), self.ty),
            1 | 2 => self.p.pick(&self.values),
            _ => self.p.pick(&self.values[self.values.len().saturating_sub(3)..]),
        }
    }

    fn operands(&self, count: usize) -> String {
        list((0..count).map(|_| self.operand()))
    }

    fn binary(&self, operation: &str, x: &str, y: &str) -> String {
        self.p.value(format!("arith.{operation} {x}, {y} : {}", self.ty))
    }

    fn condition(&self) -> String {
        self.binary(&format!("cmpi {},", self.p.word("eq ne slt sge ult ugt")), &self.operand(), &self.operand())
    }

    /// A value from 0 to `mask`.
    fn small(&self, mask: i64) -> String {
        self.binary("andi", &self.operand(), &self.p.constant(mask, self.ty))
    }

    fn cast(&self, value: &str, from: &str, to: &str) -> String {
        self.p.value(format!("arith.index_cast {value} : {from} to {to}"))
    }

    /// Some statements in a region with these arguments, and the scope at their end.
    fn region(&self, arguments: &[String]) -> Self {
        let mut inner = Self { values: [&self.values, arguments].concat(), depth: self.depth + 1, ..self.clone() };
        (0..self.p.random().u8(0..4)).for_each(|_| inner.statement());
        inner
    }

    fn statement(&mut self) {
        let (p, ty) = (self.p, self.ty);
        let results = match p.random().u8(..22) {
            choice @ 0..9 if self.depth < 3 => self.nest(choice, p.random().usize(1..4)),
            9..13 => return self.access(),
            13 => return self.never(),
            14 => vec![p.value(format!("arith.select {}, {} : {ty}", self.condition(), self.operands(2)))],
            15 => vec![self.binary(
                p.word("divsi remsi divui remui ceildivsi floordivsi shrsi shli"),
                &self.operand(),
                &p.constant(p.word("1 2 3 7"), ty),
            )],
            16 => vec![self.small(7)],
            17 => return p.line(format!("vector.print {} : {ty}", self.operand())),
            _ => {
                vec![self.binary(p.word("addi addi subi muli xori ori minsi maxui"), &self.operand(), &self.operand())]
            }
        };
        self.values.extend(results);
    }

    fn access(&mut self) {
        let (p, ty) = (self.p, self.ty);
        if self.cells.is_empty() || p.one_in(6) {
            let cell = p.value(format!("memref.{}() : memref<2x{ty}>", p.word("alloca alloca alloc")));
            (0..2).for_each(|own| {
                p.line(format!(
                    "memref.store {}, {cell}[{}] : memref<2x{ty}>",
                    self.operand(),
                    p.constant(own, "index")
                ))
            });
            self.cells.push(cell);
        }
        let place = match p.one_in(4) {
            true => format!("%m[{}, {}] : memref<8x8x{ty}>", p.index(1), self.cast(&self.small(7), ty, "index")),
            false => format!("{}[{}] : memref<2x{ty}>", p.pick(&self.cells), p.constant(p.word("0 1"), "index")),
        };
        match p.one_in(2) {
            true => p.line(format!("memref.store {}, {place}", self.operand())),
            false => self.values.push(p.value(format!("memref.load {place}"))),
        }
    }

    /// A loop that never runs, whose body would stop the run wherever it was moved to.
    fn never(&self) {
        let (p, ty) = (self.p, self.ty);
        let (zero, far, buffer) = (p.index(0), p.index(9), format!("memref<8x8x{ty}>"));
        p.line(format!("scf.for {} = {far} to {} step {} {{", p.name(), p.index(p.pick(&[9, 2])), p.index(1)));
        let view = |operation: String, view: String| {
            p.value(format!("memref.load {}[{zero}, {zero}] : {view}", p.value(format!("{operation} to {view}"))))
        };
        let value = match p.random().u8(..4) {
            0 => view(
                format!("memref.subview %m[{far}, 0] [2, 2] [1, 1] : {buffer}"),
                format!("memref<2x2x{ty}, strided<[8, 1], offset: ?>>"),
            ),
            1 => view(
                format!("memref.reinterpret_cast %m to offset: [0], sizes: [{far}, 8], strides: [8, 1] : {buffer}"),
                format!("memref<?x8x{ty}>"),
            ),
            2 => p.value(format!("memref.load %m[{zero}, {far}] : {buffer}")),
            _ => self.binary(p.word("divsi remui ceildivsi"), &self.operand(), &self.cast(&zero, "index", ty)),
        };
        p.line(format!("vector.print {value} : {ty}\n}}"));
    }

    fn nest(&self, choice: u8, count: usize) -> Vec<String> {
        let (p, ty, types) = (self.p, self.ty, list(vec![self.ty; count]));
        let (counter, arguments): (_, Vec<_>) = (p.name(), (0..count).map(|_| p.name()).collect());
        let carried = || list(arguments.iter().map(|name| format!("{name} = {}", self.operand())));
        let finish = |arguments: &[String], end: &str| {
            p.line(format!("scf.yield {} : {types}\n{end}", self.region(arguments).operands(count)))
        };
        let (header, ends): (_, &[_]) = match choice {
            0 | 1 => (format!("scf.if {} -> ({types}) {{", self.condition()), &["} else {", "}"]),
            2 => {
                let header =
                    format!("scf.index_switch {} -> {types}\ncase 0 {{", self.cast(&self.small(3), ty, "index"));
                (header, &["}\ncase 2 {", "}\ndefault {", "}"])
            }
            3 => return self.call(count),
            6 if p.one_in(2) => {
                let results = p.values(count, format!("scf.execute_region -> ({types}) {{"));
                let passed = list(arguments.iter().map(|name| format!("{name}: {ty}")));
                let [early, late] = [(); 2].map(|()| self.operands(count));
                p.line(format!("cf.cond_br {}, ^join({early} : {types}), ^other\n^other:", self.condition()));
                self.region(&[]);
                p.line(format!("cf.br ^join({late} : {types})\n^join({passed}):"));
                finish(&arguments, "}");
                return results;
            }
            7 if ty == "i8" => {
                // Bounds that are far apart, or near the end of their type.
                let (sign, lower, upper, step) = p.pick(&[
                    ("", -120, 60, 50),
                    ("", 100, 124, 8),
                    ("unsigned ", 100, -56, 25),
                    ("unsigned ", -3, 2, 1),
                ]);
                let [lower, upper, step] = [lower, upper, step].map(|bound| p.hide(p.constant(bound, ty), ty));
                let results = p.values(
                    count,
                    format!(
                        "scf.for {sign}{counter} = {lower} to {upper} step {step} iter_args({}) -> ({types}) : {ty} {{",
                        carried()
                    ),
                );
                finish(&[&[counter][..], &arguments].concat(), "}");
                return results;
            }
            4 => return self.parallel(),
            5 => {
                let header = format!(
                    "scf.while ({counter} = {}, {}) : ({ty}, {types}) -> ({ty}, {types}) {{",
                    self.small(3),
                    carried()
                );
                let (results, inner): (_, Vec<_>) =
                    (p.values(count + 1, header), (0..=count).map(|_| p.name()).collect());
                let (goes_on, passed) =
                    (self.binary("cmpi sgt,", &counter, &p.constant(0, ty)), self.region(&arguments).operands(count));
                p.line(format!("scf.condition({goes_on}) {counter}, {passed} : {ty}, {types}\n}} do {{"));
                p.line(format!("^bb0({}):", list(inner.iter().map(|name| format!("{name}: {ty}")))));
                let left = self.binary("subi", &inner[0], &p.constant(1, ty));
                p.line(format!("scf.yield {left}, {} : {ty}, {types}\n}}", self.region(&inner).operands(count)));
                return results;
            }
            _ => {
                let bound = |words| if p.one_in(3) { self.small(7) } else { p.constant(p.word(words), ty) };
                let range = format!(
                    "{counter} = {} to {} step {}",
                    bound("0 0 1 -2"),
                    bound("0 1 2 5 7"),
                    p.constant(p.word("1 1 2 3"), ty)
                );
                let results =
                    p.values(count, format!("scf.for {range} iter_args({}) -> ({types}) : {ty} {{", carried()));
                finish(&[&[counter][..], &arguments].concat(), "}");
                return results;
            }
        };
        let results = p.values(count, header);
        ends.iter().for_each(|end| finish(&[], end));
        results
    }

    /// Calls a new function once or twice. It may call itself, as often as its first argument says.
    fn call(&self, count: usize) -> Vec<String> {
        let (p, ty, types) = (self.p, self.ty, list(vec![self.ty; count]));
        let (callee, buffer) = (p.name().replace('%', "@"), format!("memref<8x8x{ty}>"));
        let call = |scope: &Self, fuel: String| {
            let operands = format!("%m, %n, {fuel}, {}", scope.operands(2));
            p.values(
                count,
                format!("func.call {callee}({operands}) : ({buffer}, index, {ty}, {ty}, {ty}) -> ({types})"),
            )
        };
        p.function(&format!("private {callee}(%m: {buffer}, %n: index, %fuel: {ty}, %a: {ty}, %b: {ty})"), || {
            let mut scope = Self { values: Vec::new(), cells: Vec::new(), ..*self }.region(&["%a".into(), "%b".into()]);
            if p.one_in(3) {
                let results = p.values(
                    count,
                    format!("scf.if {} -> ({types}) {{", self.binary("cmpi sgt,", "%fuel", &p.constant(0, ty))),
                );
                let inner = call(&scope, self.binary("subi", "%fuel", &p.constant(1, ty)));
                p.line(format!("scf.yield {} : {types}\n}} else {{", list(inner)));
                p.line(format!("scf.yield {} : {types}\n}}", scope.operands(count)));
                scope.values.extend(results);
            }
            (0..count).map(|_| (scope.operand(), ty.into())).collect()
        });
        (0..p.random().u8(1..3)).flat_map(|_| call(self, p.constant(p.word("0 2"), ty))).collect()
    }

    /// Two loops with the same bounds. Each writes one buffer and reads another, and the second may also sum.
    fn parallel(&self) -> Vec<String> {
        let (p, ty, buffer) = (self.p, self.ty, format!("memref<9x{}>", self.ty));
        let buffers = [(); 3].map(|()| p.value(format!("memref.alloca() : {buffer}")));
        buffers
            .iter()
            .for_each(|own| p.line(format!("linalg.fill ins({} : {ty}) outs({own} : {buffer})", self.operand())));
        let range = format!(
            "({}) to ({}) step ({})",
            p.index(p.pick(&[0, 1])),
            p.index(p.random().i64(0..8)),
            p.index(p.pick(&[1, 1, 3]))
        );
        let (first, one) = (self.operand(), p.index(1));
        let repeat = |(from, to): (usize, usize), sums: bool| {
            let (counter, init) = (p.name(), if sums { format!("init ({first}) -> {ty} ") } else { String::new() });
            let results = p.values(sums.into(), format!("scf.parallel ({counter}) = {range} {init}{{"));
            let place =
                if p.one_in(3) { p.value(format!("arith.addi {counter}, {one} : index")) } else { counter.clone() };
            let read = p.value(format!("memref.load {}[{place}] : {buffer}", buffers[from]));
            let value = self.binary(p.word("addi subi"), &read, &self.cast(&counter, "index", ty));
            p.line(format!("memref.store {value}, {}[{counter}] : {buffer}", buffers[to]));
            if sums {
                let [a, b] = [(); 2].map(|()| p.name());
                p.line(format!("scf.reduce({value} : {ty}) {{\n^bb0({a}: {ty}, {b}: {ty}):"));
                p.line(format!("scf.reduce.return {} : {ty}\n}}", self.binary(p.word("addi maxsi"), &a, &b)));
            }
            p.line("}");
            results
        };
        let sums = [repeat((0, 1), false), repeat(p.pick(&[(1, 2), (2, 0), (1, 0)]), p.one_in(3))].concat();
        let last = |own| p.value(format!("memref.load {own}[{}] : {buffer}", p.index(p.random().i64(0..5))));
        buffers.iter().map(last).chain(sums).collect()
    }
}
