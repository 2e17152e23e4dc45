//! StableHLO: trees of operations on small tensors, rich in the constants and repeats that simplifications look for.

use crate::text::{Program, at, count, list, shaped};

pub fn program(program: &Program) {
    let element = program.word("i32 i32 i8 ui8 f32");
    let tree = Tree { program, element };
    let result = |_| {
        let sizes = program.sizes();
        (tree.tensor(&sizes, 4), tree.ty(&sizes))
    };
    program.function(&format!("@main(%data: {}, %k: tensor<i32>)", tree.ty(&[DATA])), || (0..3).map(result).collect());
}

/// The length of the argument from which every tensor that is not a constant is cut.
const DATA: i64 = 4096;

struct Tree<'a> {
    program: &'a Program,
    element: &'a str,
}

impl Tree<'_> {
    /// A negative size is a dynamic one.
    fn ty(&self, sizes: &[i64]) -> String {
        shaped("tensor", sizes.iter().map(|&size| if size < 0 { "?".into() } else { size.to_string() }), self.element)
    }

    /// An operation on a new tensor of the sizes `from`. `rest` is the text between that and the type.
    fn of(&self, name: &str, from: &[i64], rest: &str, to: &[i64], depth: u32) -> String {
        let operand = self.tensor(from, depth);
        self.program.value(format!("stablehlo.{name} {operand}{rest} : ({}) -> {}", self.ty(from), self.ty(to)))
    }

    fn tensor(&self, sizes: &[i64], depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| count(sizes) < DATA / 8) else { return self.leaf(sizes) };
        let makers: &[Maker<Self>] = &[
            Self::arithmetic,
            Self::arithmetic,
            Self::selected,
            Self::converted,
            Self::broadcast,
            Self::transposed,
            Self::reshaped,
            Self::sliced,
            Self::joined,
            Self::reduced,
            Self::branched,
            Self::repeated,
            Self::dynamic,
        ];
        self.program.pick(makers)(self, sizes, depth)
    }

    fn leaf(&self, sizes: &[i64]) -> String {
        let (p, ty) = (self.program, self.ty(sizes));
        let number = p.word(match self.element {
            "f32" => "0.0 -0.0 1.0 -1.0 2.5 0x7FC00000",
            "ui8" => "0 1 2 255",
            _ => "0 1 -1 2 -128",
        });
        match p.random().u8(..6) {
            0 => p.value(format!("stablehlo.constant dense<{number}> : {ty}")),
            1 if !sizes.is_empty() => self.of("broadcast_in_dim", &[], ", dims = []", sizes, 0),
            2 if !sizes.is_empty() && sizes.iter().all(|&size| size < 100) => {
                p.value(format!("stablehlo.iota dim = {} : {ty}", p.random().usize(..sizes.len())))
            }
            _ if count(sizes) > DATA => p.value(format!("stablehlo.constant dense<{number}> : {ty}")),
            _ => {
                let (start, line) = (p.random().i64(0..=DATA - count(sizes)), self.ty(&[count(sizes)]));
                let range = format!("[{start}:{}]", start + count(sizes));
                let part = p.value(format!("stablehlo.slice %data {range} : ({}) -> {line}", self.ty(&[DATA])));
                p.value(format!("stablehlo.reshape {part} : ({line}) -> {ty}"))
            }
        }
    }

    /// Two tensors, which may be the same.
    fn pair(&self, sizes: &[i64], depth: u32) -> [String; 2] {
        let first = self.tensor(sizes, depth);
        [first.clone(), if self.program.one_in(4) { first } else { self.tensor(sizes, depth / 2) }]
    }

    /// An integer of rank 0 that is a constant, or is not known.
    fn position(&self) -> String {
        let p = self.program;
        if p.one_in(3) {
            "%k".into()
        } else {
            p.value(format!("stablehlo.constant dense<{}> : tensor<i32>", p.word("-1 0 1 2 9")))
        }
    }

    fn compare(&self, [lhs, rhs]: &[String; 2], ty: &str, sizes: &[i64]) -> String {
        let (direction, truth) = (self.program.word("EQ NE GE GT LE LT"), shaped("tensor", sizes, "i1"));
        self.program.value(format!("stablehlo.compare {direction}, {lhs}, {rhs} : ({ty}, {ty}) -> {truth}"))
    }

    fn arithmetic(&self, sizes: &[i64], depth: u32) -> String {
        let (p, ty, mut operands) = (self.program, self.ty(sizes), self.pair(sizes, depth));
        p.random().shuffle(&mut operands);
        let name = p.word(match self.element {
            "f32" => "add subtract multiply divide maximum minimum negate",
            _ => "add subtract multiply divide remainder maximum minimum and or xor not negate shift_left shift_right_logical",
        });
        p.value(format!("stablehlo.{name} {} : {ty}", list(&operands[..if name.starts_with('n') { 1 } else { 2 }])))
    }

    fn selected(&self, sizes: &[i64], depth: u32) -> String {
        let (p, truth, mut picks) = (self.program, shaped("tensor", sizes, "i1"), self.pair(sizes, depth));
        let mut test = self.compare(&picks, &self.ty(sizes), sizes);
        if p.one_in(3) {
            test = p.value(format!("stablehlo.not {test} : {truth}"));
        }
        p.random().shuffle(&mut picks);
        p.value(format!("stablehlo.select {test}, {} : {truth}, {}", list(picks), self.ty(sizes)))
    }

    fn converted(&self, sizes: &[i64], depth: u32) -> String {
        let through =
            self.program.word(if self.element == "f32" { "f32 f64 f16 i1" } else { "i1 i8 ui8 i32 ui32 i64" });
        let (own, through, operand) = (self.ty(sizes), shaped("tensor", sizes, through), self.tensor(sizes, depth));
        let middle = self.program.value(format!("stablehlo.convert {operand} : ({own}) -> {through}"));
        self.program.value(format!("stablehlo.convert {middle} : ({through}) -> {own}"))
    }

    fn broadcast(&self, sizes: &[i64], depth: u32) -> String {
        let p = self.program;
        let kept: Vec<_> = p.permutation(sizes.len()).into_iter().filter(|_| !p.one_in(4)).collect();
        let from: Vec<_> = at(sizes, &kept).into_iter().map(|size| if p.one_in(5) { 1 } else { size }).collect();
        self.of("broadcast_in_dim", &from, &format!(", dims = {kept:?}"), sizes, depth)
    }

    fn transposed(&self, sizes: &[i64], depth: u32) -> String {
        let order = self.program.permutation(sizes.len());
        if self.program.one_in(3) {
            return self.of("reverse", sizes, &format!(", dims = {:?}", &order[order.len() / 2..]), sizes, depth);
        }
        let mut from = sizes.to_vec();
        order.iter().zip(sizes).for_each(|(&own, &size)| from[own] = size);
        self.of("transpose", &from, &format!(", dims = {order:?}"), sizes, depth)
    }

    fn reshaped(&self, sizes: &[i64], depth: u32) -> String {
        let shuffled = at(sizes, &self.program.permutation(sizes.len()));
        self.of("reshape", &self.program.pick(&[shuffled, vec![count(sizes)], vec![1, count(sizes)]]), "", sizes, depth)
    }

    fn sliced(&self, sizes: &[i64], depth: u32) -> String {
        let p = self.program;
        let steps: Vec<_> = sizes.iter().map(|&size| (p.pick(&[0, 0, 1, 2]), size, p.pick(&[1, 1, 2]))).collect();
        let from: Vec<_> =
            steps.iter().map(|(start, size, stride)| start + size * stride + p.pick(&[0, 0, 2])).collect();
        if p.one_in(3) {
            let (operand, starts) =
                (self.tensor(&from, depth), sizes.iter().map(|_| self.position() + ", ").collect::<String>());
            let ty = format!("({}{}) -> {}", self.ty(&from), ", tensor<i32>".repeat(sizes.len()), self.ty(sizes));
            return p.value(format!("stablehlo.dynamic_slice {operand}, {starts}sizes = {sizes:?} : {ty}"));
        }
        let ranges = steps.iter().map(|(start, size, stride)| format!("{start}:{}:{stride}", start + size * stride));
        self.of("slice", &from, &format!(" [{}]", list(ranges)), sizes, depth)
    }

    fn joined(&self, sizes: &[i64], depth: u32) -> String {
        let Some(&along) = self.program.permutation(sizes.len()).first() else { return self.leaf(sizes) };
        let first = self.program.random().i64(0..=sizes[along]);
        let parts = [first, sizes[along] - first].map(|size| [&sizes[..along], &[size], &sizes[along + 1..]].concat());
        let (inputs, types) =
            (list(parts.iter().map(|part| self.tensor(part, depth))), list(parts.iter().map(|part| self.ty(part))));
        self.program.value(format!("stablehlo.concatenate {inputs}, dim = {along} : ({types}) -> {}", self.ty(sizes)))
    }

    /// Two reductions in one, of which only one is used.
    fn reduced(&self, sizes: &[i64], depth: u32) -> String {
        let (p, one, from) = (self.program, self.ty(&[]), [sizes, &[self.program.pick(&[0, 1, 3])]].concat());
        let ([x, y], initial, [a, b, c, d]) = (self.pair(&from, depth), self.leaf(&[]), [(); 4].map(|()| p.name()));
        let ty = format!("({0}, {0}, {one}, {one}) -> ({1}, {1})", self.ty(&from), self.ty(sizes));
        let header =
            format!("({x} init: {initial}), ({y} init: {initial}) across dimensions = [{}] : {ty}", sizes.len());
        let results = p
            .values(2, format!("stablehlo.reduce{header} reducer({a}: {one}, {b}: {one}) ({c}: {one}, {d}: {one}) {{"));
        let (most, least) = (
            p.value(format!("stablehlo.maximum {a}, {b} : {one}")),
            p.value(format!("stablehlo.minimum {c}, {d} : {one}")),
        );
        p.line(format!("stablehlo.return {most}, {least} : {one}, {one}\n}}"));
        p.pick(&results)
    }

    fn branched(&self, sizes: &[i64], depth: u32) -> String {
        let (p, ty) = (self.program, self.ty(sizes));
        let (name, choice, chooser) = match p.one_in(2) {
            true => ("case", self.position(), "i32"),
            false => ("if", self.compare(&[self.position(), self.position()], "tensor<i32>", &[]), "i1"),
        };
        let result = p.value(format!("\"stablehlo.{name}\"({choice}) ({{"));
        for end in ["}, {".into(), format!("}}) : (tensor<{chooser}>) -> {ty}")] {
            p.line(format!("stablehlo.return {} : {ty}\n{end}", self.tensor(sizes, depth)));
        }
        result
    }

    /// A loop that adds to one of two tensors, and may swap them.
    fn repeated(&self, sizes: &[i64], depth: u32) -> String {
        let (p, ty, [x, y]) = (self.program, self.ty(sizes), self.pair(sizes, depth));
        let [start, one, end] =
            [0, 1, p.pick(&[0, 3])].map(|n| p.value(format!("stablehlo.constant dense<{n}> : tensor<i32>")));
        let ([i, a, b], types) = ([(); 3].map(|()| p.name()), format!("tensor<i32>, {ty}, {ty}"));
        let results = p.values(3, format!("stablehlo.while({i} = {start}, {a} = {x}, {b} = {y}) : {types} cond {{"));
        let more = p.value(format!("stablehlo.compare LT, {i}, {end} : (tensor<i32>, tensor<i32>) -> tensor<i1>"));
        p.line(format!("stablehlo.return {more} : tensor<i1>\n}} do {{"));
        let next = p.value(format!("stablehlo.add {i}, {one} : tensor<i32>"));
        let mut carried = [p.value(format!("stablehlo.add {a}, {b} : {ty}")), b];
        p.random().shuffle(&mut carried);
        p.line(format!("stablehlo.return {next}, {} : {types}\n}}", list(carried)));
        p.pick(&results[1..])
    }

    /// Goes by way of a type that forgets its sizes, which a list that is computed holds.
    fn dynamic(&self, sizes: &[i64], depth: u32) -> String {
        let (p, rank) = (self.program, sizes.len());
        let (list_type, ty, vague) = (shaped("tensor", [rank], "i32"), self.ty(sizes), self.ty(&vec![-1; rank]));
        let constant = |numbers: &[i64]| p.value(format!("stablehlo.constant dense<{numbers:?}> : {list_type}"));
        let (operand, zeros, ones) = (self.tensor(sizes, depth), constant(&vec![0; rank]), constant(&vec![1; rank]));
        let shape = p.value(format!("stablehlo.add {zeros}, {} : {list_type}", constant(sizes)));
        let whole = p.value(match p.random().u8(..3) {
            0 => format!("stablehlo.dynamic_reshape {operand}, {shape} : ({ty}, {list_type}) -> {vague}"),
            1 => format!(
                "stablehlo.dynamic_broadcast_in_dim {operand}, {shape}, dims = [{}] : ({ty}, {list_type}) -> {vague}",
                list(0..rank)
            ),
            _ => format!(
                "stablehlo.real_dynamic_slice {operand}, {zeros}, {shape}, {ones} : ({ty}, {}) -> {vague}",
                list([&list_type; 3])
            ),
        });
        let doubled = p.value(format!("stablehlo.add {whole}, {whole} : {vague}"));
        p.value(format!("stablehlo.convert {doubled} : ({vague}) -> {ty}"))
    }
}

/// Makes a tensor of some sizes, from operations up to some depth.
type Maker<Writer> = fn(&Writer, &[i64], u32) -> String;
