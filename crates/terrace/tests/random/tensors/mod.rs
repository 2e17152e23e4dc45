//! Tensors that are sliced, reshaped, computed with linalg, and carried through loops, branches and
//! calls. Old values are read again after new ones are made from them, which is what bufferization must get right.

mod control;
mod linalg;

use crate::text::{Program, count, list, shaped, vector};

/// Integers wrap, so that any order of sums and products gives the same bits.
const ELEMENT: &str = "i32";

#[derive(Clone)]
struct Tensor {
    name: String,
    sizes: Vec<i64>,
    /// Whether its type has `?` for each size.
    is_dynamic: bool,
}

struct Pool<'a> {
    p: &'a Program,
    values: Vec<Tensor>,
    depth: usize,
}

pub fn program(p: &Program) {
    let mut pool = Pool { p, values: Vec::new(), depth: 0 };
    p.function("@main(%n: index)", || {
        (0..p.random().u8(2..10)).for_each(|_| pool.step());
        let shown = pool.values.iter().rev().enumerate().filter(|(age, _)| *age == 0 || p.one_in(4));
        shown.map(|(_, tensor)| (tensor.name.clone(), tensor.ty())).collect()
    });
}

impl Tensor {
    fn ty(&self) -> String {
        shaped(
            "tensor",
            self.sizes.iter().map(|size| if self.is_dynamic { "?".into() } else { size.to_string() }),
            ELEMENT,
        )
    }

    fn typed(&self) -> String {
        format!("{} : {}", self.name, self.ty())
    }

    fn resized(&self, sizes: &[i64]) -> Self {
        Self { sizes: sizes.into(), ..self.clone() }
    }

    /// Its sizes, as the operands of an operation that makes it.
    fn extents(&self, p: &Program) -> String {
        if self.is_dynamic { p.indices(&self.sizes) } else { list(&self.sizes) }
    }
}

impl Pool<'_> {
    /// Adds an operation whose result has the type of `like`.
    fn add(&mut self, like: &Tensor, text: String) -> Tensor {
        let tensor = Tensor { name: self.p.value(text), ..like.clone() };
        self.values.push(tensor.clone());
        tensor
    }

    fn step(&mut self) {
        let x = match &self.values[..] {
            [.., latest] if self.p.one_in(2) => latest.clone(),
            [_, ..] if !self.p.one_in(6) => self.p.pick(&self.values),
            _ => self.get(&self.p.sizes()),
        };
        match self.p.random().u8(..13) {
            0..3 if self.depth < 2 => self.nest(&x),
            3 | 11 | 12 => self.reshape(&x),
            4 if x.sizes.len() == 1 => self.nothing(&x),
            4..6 => self.generic(&x),
            6..8 => self.named(&x),
            _ => self.slice(&x),
        };
    }

    fn scalar(&self) -> String {
        if self.values.is_empty() || self.p.one_in(2) {
            return self.p.constant(self.p.random().i32(-9..99), ELEMENT);
        }
        let x = self.p.pick(&self.values);
        if !x.sizes.is_empty() && self.p.one_in(3) {
            let size = self.p.value(format!("tensor.dim {}, {} : {}", x.name, self.p.index(0), x.ty()));
            return self.p.value(format!("arith.index_cast {size} : index to {ELEMENT}"));
        }
        self.p.value(format!("tensor.extract {}[{}] : {}", x.name, self.position(&x), x.ty()))
    }

    fn position(&self, x: &Tensor) -> String {
        list(x.sizes.iter().map(|&size| self.p.index(self.p.random().i64(0..size))))
    }

    fn get(&mut self, sizes: &[i64]) -> Tensor {
        let (p, known): (_, Vec<_>) = (self.p, self.values.iter().filter(|own| own.sizes == sizes).cloned().collect());
        if !known.is_empty() && !p.one_in(4) {
            return known[known.len() - 1 - p.pick(&[0, p.random().usize(..known.len())])].clone();
        }
        let x = Tensor { name: String::new(), sizes: sizes.into(), is_dynamic: false };
        let text = match p.random().u8(..6) {
            3 if !sizes.is_empty() => {
                let (counters, first): (Vec<_>, _) = (sizes.iter().map(|_| p.name()).collect(), self.scalar());
                let x = self.add(
                    &x,
                    format!("tensor.generate {{\n^bb0({}):", list(counters.iter().map(|own| format!("{own}: index")))),
                );
                let counter = p.value(format!("arith.index_cast {} : index to {ELEMENT}", p.pick(&counters)));
                let sum = p.value(format!("arith.addi {counter}, {first} : {ELEMENT}"));
                p.line(format!("tensor.yield {sum} : {ELEMENT}\n}} : {}", x.ty()));
                return x;
            }
            0 => format!("tensor.splat {} : {}", self.scalar(), x.ty()),
            1 if count(sizes) < 5 => {
                format!("tensor.from_elements {} : {}", list((0..count(sizes)).map(|_| self.scalar())), x.ty())
            }
            2 => {
                let x = self.empty(sizes);
                return self.add(
                    &x,
                    format!("linalg.fill ins({} : {ELEMENT}) outs({}) -> {}", self.scalar(), x.typed(), x.ty()),
                );
            }
            _ if sizes.is_empty() => format!("arith.constant dense<7> : {}", x.ty()),
            _ => {
                self.values.push(Tensor {
                    name: p.dense("tensor", sizes, ELEMENT, || p.random().i32(-9..99).to_string()),
                    ..x
                });
                return self.values[self.values.len() - 1].clone();
            }
        };
        self.add(&x, text)
    }

    /// A value of just the type of `like`.
    fn get_like(&mut self, like: &Tensor) -> Tensor {
        let x = self.get(&like.sizes);
        if x.ty() == like.ty() { x } else { self.add(like, format!("tensor.cast {} to {}", x.typed(), like.ty())) }
    }

    fn empty(&self, sizes: &[i64]) -> Tensor {
        let x = Tensor { name: String::new(), sizes: sizes.into(), is_dynamic: self.p.one_in(3) };
        let extents = if x.is_dynamic { self.p.indices(sizes) } else { String::new() };
        Tensor { name: self.p.value(format!("tensor.empty({extents}) : {}", x.ty())), ..x }
    }

    /// A destination that is written all over.
    fn destination(&mut self, sizes: &[i64]) -> Tensor {
        if self.p.one_in(2) { self.empty(sizes) } else { self.get(sizes) }
    }

    fn slice(&mut self, x: &Tensor) -> Tensor {
        let (p, rank) = (self.p, x.sizes.len());
        let sizes: Vec<_> = x.sizes.iter().map(|&size| p.pick(&[size, p.random().i64(1..=size)])).collect();
        let steps: Vec<_> =
            (0..rank).map(|own| if 2 * sizes[own] - 1 <= x.sizes[own] { p.pick(&[1, 1, 2]) } else { 1 }).collect();
        let offsets: Vec<_> =
            (0..rank).map(|own| p.random().i64(0..x.sizes[own] - (sizes[own] - 1) * steps[own])).collect();
        let part = Tensor { is_dynamic: p.one_in(3), ..x.resized(&sizes) };
        let place = format!("{}[{}] [{}] [{}]", x.name, p.mixed(&offsets), part.extents(p), list(&steps));
        let is_reduced = !part.is_dynamic && p.one_in(2);
        let part = part.resized(&sizes.iter().copied().filter(|&size| size > 1 || !is_reduced).collect::<Vec<_>>());
        let extract = format!("tensor.extract_slice {place} : {} to {}", x.ty(), part.ty());
        let text = match p.random().u8(..7) {
            0 => return self.add(&part, extract),
            1 => format!("tensor.insert {} into {}[{}] : {}", self.scalar(), x.name, self.position(x), x.ty()),
            2 if rank > 0 => {
                let ([from, to], ty) = ([(); 2].map(|()| self.position(x)), vector(&sizes[rank - 1..], ELEMENT));
                let source = self.get(&x.sizes);
                let read = p.value(format!(
                    "vector.transfer_read {}[{from}], {} : {}, {ty}",
                    source.name,
                    self.scalar(),
                    source.ty()
                ));
                format!("vector.transfer_write {read}, {}[{to}] : {ty}, {}", x.name, x.ty())
            }
            choice => {
                if choice > 3 {
                    let extracted = self.add(&part, extract);
                    self.generic(&extracted);
                }
                format!(
                    "tensor.insert_slice {} into {place} : {} into {}",
                    self.get_like(&part).name,
                    part.ty(),
                    x.ty()
                )
            }
        };
        self.add(x, text)
    }

    fn reshape(&mut self, x: &Tensor) -> Tensor {
        let (p, rank, source) = (self.p, x.sizes.len(), x.typed());
        let groups = |rank: usize| format!("[[0, 1]{}]", (2..rank).map(|own| format!(", [{own}]")).collect::<String>());
        match (p.random().u8(..6), &x.sizes[..]) {
            (4, [first, rest @ ..]) if !x.is_dynamic && rank < 3 => {
                let packed = self.get_like(&x.resized(&[&[(first + 1) / 2], rest, &[2]].concat()));
                let (tiling, padding) = (
                    "inner_dims_pos = [0] inner_tiles = [2] into",
                    format!("padding_value({} : {ELEMENT})", self.scalar()),
                );
                match p.one_in(2) {
                    true => self.add(
                        &packed,
                        format!(
                            "linalg.pack {} {padding} {tiling} {} : {} -> {}",
                            x.name,
                            packed.name,
                            x.ty(),
                            packed.ty()
                        ),
                    ),
                    false => self.add(
                        x,
                        format!("linalg.unpack {} {tiling} {} : {} -> {}", packed.name, x.name, packed.ty(), x.ty()),
                    ),
                }
            }
            (0, [first, second, rest @ ..]) => {
                let y = x.resized(&[&[first * second], rest].concat());
                self.add(&y, format!("tensor.collapse_shape {} {} : {} into {}", x.name, groups(rank), x.ty(), y.ty()))
            }
            (0 | 1, [first, rest @ ..]) if rank < 4 => {
                let factor = p.pick(&(1..=*first).filter(|factor| first % factor == 0).collect::<Vec<_>>());
                let y = x.resized(&[&[factor, first / factor], rest].concat());
                let shape = format!("{} output_shape [{}]", groups(rank + 1), y.extents(p));
                self.add(&y, format!("tensor.expand_shape {} {shape} : {} into {}", x.name, x.ty(), y.ty()))
            }
            (2, [_, ..]) if count(&x.sizes) < 40 => {
                let [low, high]: [Vec<_>; 2] = [(); 2].map(|()| (0..rank).map(|_| p.pick(&[0, 0, 1, 2])).collect());
                let y = x.resized(&(0..rank).map(|own| low[own] + x.sizes[own] + high[own]).collect::<Vec<_>>());
                let [low, high] = [low, high].map(|own| if x.is_dynamic { p.mixed(&own) } else { list(own) });
                let arguments = list((0..rank).map(|_| p.name() + ": index"));
                let body = format!("^bb0({arguments}):\ntensor.yield {} : {ELEMENT}", self.scalar());
                self.add(
                    &y,
                    format!("tensor.pad {} low[{low}] high[{high}] {{\n{body}\n}} : {} to {}", x.name, x.ty(), y.ty()),
                )
            }
            (3, [first, rest @ ..]) if count(&x.sizes) < 40 => {
                let (other, y) = (self.get_like(x), x.resized(&[&[2 * first], rest].concat()));
                self.add(
                    &y,
                    format!("tensor.concat dim(0) {}, {} : ({2}, {2}) -> {3}", x.name, other.name, x.ty(), y.ty()),
                )
            }
            _ => {
                let y = Tensor { is_dynamic: !x.is_dynamic, ..x.clone() };
                self.add(&y, format!("tensor.cast {source} to {}", y.ty()))
            }
        }
    }
}
