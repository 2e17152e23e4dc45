//! Affine nests that produce and consume buffers, with dependences, sums, conditions, symbolic bounds,
//! loops that run once or never, and arguments that are the same buffer.

use crate::text::{Program, SIZE, is_float, list, shaped, whole};

/// The size of each dimension. Counters stay 2 away from its ends, so that small offsets from them are in bounds.
const EXTENT: i64 = 12;

struct Nest<'a> {
    p: &'a Program,
    element: &'static str,
    /// Each memref's name and rank.
    buffers: Vec<(String, usize)>,
    /// The buffers that this nest reads and writes, unless it is being odd.
    flow: [usize; 2],
    counters: Vec<String>,
    values: Vec<String>,
    /// One in this many choices is an unusual one. Passes decline much that is not plain.
    oddity: u32,
}

pub fn program(p: &Program) {
    let (element, oddity) = (p.word("i32 i32 i64 f32"), p.pick(&[3, 6, 12, 24]));
    let buffers: Vec<_> =
        [1, 1, 2, 2].into_iter().enumerate().map(|(index, rank)| (format!("%m{index}"), rank)).collect();
    let mut nest = Nest { p, element, buffers, flow: [0, 2], counters: Vec::new(), values: vec!["%x".into()], oddity };
    let types: Vec<_> = nest.buffers.iter().map(|&(_, rank)| nest.ty(rank)).collect();
    let parameters = list(nest.buffers.iter().zip(&types).map(|((name, _), ty)| format!("{name}: {ty}")));
    let parameters = format!("({parameters}, %n: index, %x: {element})");
    if p.one_in(5) {
        p.function(&format!("private @kernel{parameters}"), || nest.body());
        let call =
            format!("call @kernel(%m0, %m0, %m2, %m2, %n, %x) : ({}, index, {element}) -> {element}", list(types));
        p.function(&format!("@main{parameters}"), || vec![(p.value(call), element.into())]);
    } else {
        p.function(&format!("@main{parameters}"), || nest.body());
    }
}

impl Nest<'_> {
    fn ty(&self, rank: usize) -> String {
        shaped("memref", vec![EXTENT; rank], self.element)
    }

    fn is_odd(&self) -> bool {
        self.p.one_in(self.oddity)
    }

    fn body(&mut self) -> Vec<(String, String)> {
        let p = self.p;
        for _ in 0..p.random().u8(0..3) {
            let (rank, filler) = (p.random().usize(0..3), p.constant(whole(3, self.element), self.element));
            let buffer = p.value(format!("memref.{}() : {}", p.word("alloc alloca"), self.ty(rank)));
            let counters: Vec<_> = (0..rank).map(|_| p.name()).collect();
            counters.iter().for_each(|counter| p.line(format!("affine.for {counter} = 0 to {EXTENT} {{")));
            p.line(format!(
                "affine.store {filler}, {buffer}[{}] : {}{}",
                list(&counters),
                self.ty(rank),
                "\n}".repeat(rank)
            ));
            self.buffers.push((buffer, rank));
        }
        for _ in 0..p.random().u8(2..4) {
            self.flow = [self.flow[p.pick(&[0, 1])], p.random().usize(..self.buffers.len())];
            let rank = self.flow.iter().fold(1, |rank, &own| self.buffers[own].1.max(rank));
            self.repeat(if self.is_odd() { p.random().usize(1..4) } else { rank });
            if self.is_odd() {
                self.assignment();
            }
        }
        vec![(self.values[self.values.len() - 1].clone(), self.element.into())]
    }

    fn bound(&self, usual: i64, extreme: &str) -> String {
        let (p, any) = (self.p, self.p.random().i64(2..EXTENT - 1));
        match p.random().u8(..5) {
            _ if !self.is_odd() => usual.to_string(),
            0 if !self.counters.is_empty() => format!("affine_map<(d0) -> (d0)>({})", p.pick(&self.counters)),
            1 if !self.counters.is_empty() => {
                format!(
                    "{extreme} affine_map<(d0) -> (d0 + {}, {usual})>({})",
                    p.random().i64(-3..4),
                    p.pick(&self.counters)
                )
            }
            2 => format!("affine_map<()[s0] -> (s0 - {})>()[%n]", SIZE - p.pick(&[usual, any])),
            _ => p.pick(&[any, 2, 3]).to_string(),
        }
    }

    fn repeat(&mut self, depth: usize) {
        let (p, counter, element, visible) = (self.p, self.p.name(), self.element, self.values.len());
        let step = if self.is_odd() { p.random().i64(2..5) } else { 1 };
        let header =
            format!("affine.for {counter} = {} to {} step {step}", self.bound(2, "max"), self.bound(EXTENT - 2, "min"));
        let carried: Vec<_> = (0..if self.is_odd() { p.pick(&[1, 1, 2]) } else { 0 }).map(|_| p.name()).collect();
        let firsts = list(carried.iter().map(|name| format!("{name} = {}", p.pick(&self.values))));
        let types = list(vec![element; carried.len()]);
        let results = match carried.len() {
            0 => p.values(0, format!("{header} {{")),
            count => p.values(count, format!("{header} iter_args({firsts}) -> ({types}) {{")),
        };
        self.counters.push(counter);
        self.values.extend(carried.iter().filter(|_| p.one_in(3)).cloned());
        for _ in 0..if self.is_odd() { 2 } else { 1 } {
            match depth {
                _ if self.is_odd() && p.one_in(2) => self.branch(),
                1 if !carried.is_empty() && p.one_in(2) => self.values.push(self.load()),
                1 => self.assignment(),
                _ => self.repeat(depth - 1),
            }
        }
        if !carried.is_empty() {
            // Passes that are asked to take reductions may reorder them.
            let operations = if is_float(element) { "subf" } else { "addi addi muli maxsi subi" };
            let next = |own: &String| if self.is_odd() { p.pick(&carried) } else { self.combine(operations, own) };
            p.line(format!("affine.yield {} : {types}", list(carried.iter().map(next))));
        }
        p.line("}");
        self.counters.pop();
        self.values.truncate(visible);
        self.values.extend(results);
    }

    fn branch(&mut self) {
        let (p, visible) = (self.p, self.values.len());
        let constraint =
            || p.pick(&["d0 - d1 >= 0", "d0 - 5 >= 0", "d0 mod 2 == 0", "s0 - d0 * 2 - d1 - 8 >= 0", "d1 - 3 == 0"]);
        let set = format!("affine_set<(d0, d1)[s0] : ({})>", list((0..p.random().u8(1..3)).map(|_| constraint())));
        let header = format!("affine.if {set}({}, {})[%n] {{", p.pick(&self.counters), p.pick(&self.counters));
        for line in [header, "} else {".into()].into_iter().take(p.random().usize(1..3)) {
            p.line(line);
            self.assignment();
            self.values.truncate(visible);
        }
        p.line("}");
    }

    fn assignment(&mut self) {
        let (p, target) = (self.p, self.place(self.flow[1]));
        let first = match p.random().u8(..3) {
            0 => p.value(format!("affine.load {target}")),
            1 => self.load(),
            _ => "%x".into(),
        };
        self.values.push(self.load());
        let value = self.combine(if is_float(self.element) { "addf subf mulf" } else { "addi subi muli xori" }, &first);
        p.line(format!("affine.store {value}, {target}"));
        self.values.push(value);
    }

    fn combine(&self, operations: &str, first: &str) -> String {
        let second = if self.is_odd() { self.p.pick(&self.values) } else { self.values[self.values.len() - 1].clone() };
        self.p.value(format!("arith.{} {first}, {second} : {}", self.p.word(operations), self.element))
    }

    fn load(&self) -> String {
        self.p.value(format!("affine.load {}", self.place(self.flow[0])))
    }

    fn place(&self, usual: usize) -> String {
        let (name, rank) = if self.is_odd() { self.p.pick(&self.buffers) } else { self.buffers[usual].clone() };
        format!("{name}[{}] : {}", list((0..rank).rev().map(|outward| self.index(outward))), self.ty(rank))
    }

    /// Usually the counter of the loop that is so far from the innermost.
    fn index(&self, outward: usize) -> String {
        let (p, depth) = (self.p, self.counters.len());
        if depth == 0 {
            return p.random().i64(2..5).to_string();
        }
        let ([a, b], usual) =
            ([(); 2].map(|()| p.pick(&self.counters)), &self.counters[depth.saturating_sub(outward + 1)]);
        match p.random().u8(..12) {
            0..11 if !self.is_odd() => usual.clone(),
            0 => p.random().i64(2..5).to_string(),
            1 => format!("symbol(%n) - {a} - {}", SIZE - EXTENT + 1),
            2 => format!("({a} + {b}) {} {}", p.word("floordiv ceildiv mod"), p.word("2 3")),
            3 => p.value(format!("affine.apply affine_map<(d0, d1) -> ((d0 - d1) mod 7)>({a}, {b})")),
            4..7 => a,
            _ => format!("{usual} + {}", p.random().i64(-2..3)),
        }
    }
}
