//! Vectors of odd shapes that are rearranged, reduced, multiplied and moved to and from a buffer, under masks.

mod memory;

use crate::text::{Program, at, count, is_float, list, projection, shaped, vector, whole};

/// The sizes of the buffer, which most transfers overhang.
const BUFFER: [i64; 3] = [3, 4, 6];

/// A value's name and sizes. A scalar has none.
type Vector = (String, Vec<i64>);

struct Pool<'a> {
    p: &'a Program,
    element: &'static str,
    /// Floats that no sum or product rounds.
    terms: &'static str,
    /// The type of `%m`.
    buffer: String,
    values: Vec<Vector>,
}

pub fn program(p: &Program) {
    let element = p.word("i8 i16 i32 i32 i64 f16 bf16 f32 f32 f64");
    let buffer = shaped("memref", BUFFER, element);
    let terms = p.pick(&["1.0 2.0 -1.0 -2.0", "-0.0 -0.0 -0.0 0.0", "0.0 -0.0 1.0 -1.0 1.0e400 -1.0e400"]);
    let mut pool = Pool { p, element, terms, buffer: buffer.clone(), values: Vec::new() };
    p.function(&format!("@main(%m: {buffer}, %n: index)"), || {
        (0..p.random().u8(2..7)).for_each(|_| pool.step());
        pool.get(&[2]);
        pool.values.iter().rev().take(4).map(|(name, sizes)| p.result(name, sizes, element)).collect()
    });
}

impl Pool<'_> {
    fn ty(&self, sizes: &[i64]) -> String {
        vector(sizes, self.element)
    }

    fn step(&mut self) {
        let latest = self.values.last().filter(|(_, sizes)| !sizes.is_empty() && !self.p.one_in(4)).cloned();
        let (value, sizes) = latest.unwrap_or_else(|| {
            let sizes = self.p.sizes();
            (self.get(&sizes), sizes)
        });
        let result = match self.p.random().u8(..12) {
            0..2 => Some(self.reduce(&sizes)),
            2 => Some(self.multiply()),
            3..5 => self.transfer(&value, &sizes),
            5 => self.access(),
            6 if self.p.one_in(3) => Some(self.scalable()),
            6..9 => Some(self.slice(&value, &sizes)),
            _ => Some(self.rearrange(&value, &sizes)),
        };
        self.values.extend(result.map(|(text, sizes)| (self.p.value(text), sizes)));
    }

    fn literal(&self, sizes: &[i64], number: impl Fn() -> i64) -> String {
        self.p.hide(self.p.dense("vector", sizes, self.element, || whole(number(), self.element)), &self.ty(sizes))
    }

    fn get(&mut self, sizes: &[i64]) -> String {
        let known: Vec<_> = self.values.iter().filter(|(_, own)| own == sizes).collect();
        if !known.is_empty() && self.p.one_in(2) {
            return self.p.pick(&known).0.clone();
        }
        let value = match self.p.one_in(6) && !sizes.is_empty() {
            true => {
                self.p.value(format!("vector.broadcast {} : {} to {}", self.get(&[]), self.element, self.ty(sizes)))
            }
            false => self.literal(sizes, || self.p.random().i64(-99..99)),
        };
        self.values.insert(0, (value.clone(), sizes.into()));
        value
    }

    /// An operand whose sums and products are the same in any order.
    fn term(&mut self, sizes: &[i64]) -> String {
        if !is_float(self.element) {
            return self.get(sizes);
        }
        let (p, words) = (self.p, self.terms);
        p.hide(p.dense("vector", sizes, self.element, || p.word(words).into()), &self.ty(sizes))
    }

    fn mask(&self, sizes: &[i64]) -> String {
        let (p, ty) = (self.p, vector(sizes, "i1"));
        let bounds = |low, beyond| sizes.iter().map(|size| p.random().i64(low..=size + beyond)).collect::<Vec<_>>();
        match p.random().u8(..7) {
            4 => {
                let reversed: Vec<_> = (0..sizes.len()).rev().collect();
                let source = at(sizes, &reversed);
                p.value(format!(
                    "vector.transpose {}, {reversed:?} : {} to {ty}",
                    self.mask(&source),
                    vector(&source, "i1")
                ))
            }
            5 => {
                let (element, [x, y]) = (self.element, [(); 2].map(|()| self.literal(sizes, || p.random().i64(-9..9))));
                let comparison = if is_float(element) { "cmpf olt" } else { "cmpi slt" };
                p.value(format!("arith.{comparison}, {x}, {y} : {}", self.ty(sizes)))
            }
            0 => p.value(format!("vector.constant_mask {:?} : {ty}", bounds(1, 0))),
            1 => p.value(format!("vector.create_mask {} : {ty}", p.indices(&bounds(-1, 2)))),
            2 => p.value(format!("vector.create_mask {} : {ty}", p.indices(&bounds(1, 4)))),
            _ => p.hide(p.dense("vector", sizes, "i1", || p.word("true true false").into()), &ty),
        }
    }

    /// Now and then, puts an operation in a `vector.mask`.
    fn masked(&self, operation: String, sizes: &[i64], result: Option<&[i64]>) -> String {
        if !self.p.one_in(3) {
            return operation;
        }
        let result = result.map(|sizes| format!(" -> {}", self.ty(sizes))).unwrap_or_default();
        format!("vector.mask {} {{ {operation} }} : {}{result}", self.mask(sizes), vector(sizes, "i1"))
    }

    fn kind(&self) -> &'static str {
        self.p.word(match is_float(self.element) {
            true => "add mul minnumf maxnumf minimumf maximumf",
            false => "add mul minsi minui maxsi maxui and or xor",
        })
    }

    fn slice(&mut self, x: &str, sizes: &[i64]) -> Vector {
        let (p, ty, depth) = (self.p, self.ty(sizes), self.p.random().usize(1..=sizes.len()));
        let part: Vec<_> = sizes.iter().map(|&size| p.random().i64(1..=size)).collect();
        let offsets: Vec<_> = sizes.iter().zip(&part).map(|(size, part)| p.random().i64(0..=size - part)).collect();
        let (position, inner, ones) = (|| p.mixed(&offsets[..depth]), &sizes[depth..], vec![1; depth]);
        match p.random().u8(..4) {
            0 => (format!("vector.extract {x}[{}] : {} from {ty}", position(), self.ty(inner)), inner.into()),
            1 => (
                format!("vector.insert {}, {x}[{}] : {} into {ty}", self.get(inner), position(), self.ty(inner)),
                sizes.into(),
            ),
            2 => {
                let (offsets, result) = (&offsets[..depth], [&part[..depth], inner].concat());
                let lists = format!("offsets = {offsets:?}, sizes = {:?}, strides = {ones:?}", &part[..depth]);
                (format!("vector.extract_strided_slice {x} {{{lists}}} : {ty} to {}", self.ty(&result)), result)
            }
            _ => {
                let (part, lists) =
                    (&part[sizes.len() - depth..], format!("offsets = {offsets:?}, strides = {ones:?}"));
                let (value, own) = (self.get(part), self.ty(part));
                (format!("vector.insert_strided_slice {value}, {x} {{{lists}}} : {own} into {ty}"), sizes.into())
            }
        }
    }

    fn rearrange(&mut self, x: &str, sizes: &[i64]) -> Vector {
        let (p, ty, total, element) = (self.p, self.ty(sizes), count(sizes), self.element);
        let (outer, last) = (&sizes[..sizes.len() - 1], sizes[sizes.len() - 1]);
        let (text, result) = match p.random().u8(..12) {
            9 => {
                let (scalar, single) = (self.get(&[]), format!("vector<{element}>"));
                let (value, place) = (p.value(format!("vector.broadcast {scalar} : {element} to {single}")), || {
                    p.indices(&[1, 2, p.pick(&[0, 5])])
                });
                p.line(format!("vector.transfer_write {value}, %m[{}] : {single}, {}", place(), self.buffer));
                let read =
                    p.value(format!("vector.transfer_read %m[{}], {scalar} : {}, {single}", place(), self.buffer));
                (format!("broadcast {read} : {single} to"), sizes.into())
            }
            10 if !is_float(element) => {
                let (indices, row) = (vector(&[last], "index"), self.ty(&[last]));
                let step = p.value(format!(
                    "arith.index_cast {} : {indices} to {row}",
                    p.value(format!("vector.step : {indices}"))
                ));
                (format!("broadcast {step} : {row} to"), sizes.into())
            }
            0 if total < 12 => {
                let stretched = sizes.iter().map(|&size| if size == 1 { p.pick(&[1, 3]) } else { size });
                (format!("broadcast {x} : {ty} to"), p.one_in(2).then_some(2).into_iter().chain(stretched).collect())
            }
            1 => {
                let factor = p.pick(&(1..=total).filter(|factor| total % factor == 0).collect::<Vec<_>>());
                (
                    format!("shape_cast {x} : {ty} to"),
                    p.pick(&[vec![total], vec![factor, total / factor], vec![1, total / factor, factor]]),
                )
            }
            2 => {
                let mask: Vec<_> = (0..p.random().u8(1..5)).map(|_| p.random().i64(0..2 * sizes[0])).collect();
                let text = format!("vector.shuffle {x}, {} {mask:?} : {ty}, {ty}", self.get(sizes));
                return (text, [&[mask.len() as i64], &sizes[1..]].concat());
            }
            3 if total < 20 => {
                (format!("interleave {x}, {} : {ty} ->", self.get(sizes)), [outer, &[2 * last]].concat())
            }
            4 if last % 2 == 0 => {
                let half = [outer, &[last / 2]].concat();
                let part = p.pick(&p.values(2, format!("vector.deinterleave {x} : {ty} -> {}", self.ty(&half))));
                return self.slice(&part, &half);
            }
            5 => {
                let elements = p.values(total as usize, format!("vector.to_elements {x} : {ty}"));
                let chosen = (0..total as usize)
                    .map(|own| p.pick(&[&elements[own], &elements[own], &p.pick(&elements)]).clone());
                (format!("from_elements {} :", list(chosen)), sizes.into())
            }
            6 if !is_float(element) && total < 10 => {
                let width = p.pick(&[4, 8]);
                let pieces = [outer, &[last * element[1..].parse::<i64>().unwrap() / width]].concat();
                let narrow = vector(&pieces, &format!("i{width}"));
                let cast = p.value(format!("vector.bitcast {x} : {ty} to {narrow}"));
                (
                    format!("bitcast {} : {narrow} to", p.value(format!("arith.muli {cast}, {cast} : {narrow}"))),
                    sizes.into(),
                )
            }
            7 => {
                let (mask, other) = (self.mask(sizes), self.get(sizes));
                return (format!("arith.select {mask}, {x}, {other} : {}, {ty}", vector(sizes, "i1")), sizes.into());
            }
            8 => {
                let operation = p.word(if is_float(element) { "addf subf maximumf" } else { "addi muli minui xori" });
                return (format!("arith.{operation} {x}, {} : {ty}", self.get(sizes)), sizes.into());
            }
            _ => {
                let order = p.permutation(sizes.len());
                (format!("transpose {x}, {order:?} : {ty} to"), at(sizes, &order))
            }
        };
        (format!("vector.{text} {}", self.ty(&result)), result)
    }

    fn reduce(&mut self, sizes: &[i64]) -> Vector {
        let (p, x, ty, kind) = (self.p, self.term(sizes), self.ty(sizes), self.kind());
        let (reduced, kept): (Vec<_>, Vec<_>) = (0..sizes.len()).partition(|_| !p.one_in(3));
        let rest = at(sizes, &kept);
        let (first, rest_ty) = (self.term(&rest), self.ty(&rest));
        let text = match reduced[..] {
            [dimension] if !rest.is_empty() && p.one_in(2) => {
                let options = format!("inclusive = {}, reduction_dim = {dimension}", p.one_in(2));
                let results =
                    p.values(2, format!("vector.scan <{kind}>, {x}, {first} {{{options}}} : {ty}, {rest_ty}"));
                self.values.push((results[1].clone(), rest));
                return self.slice(&results[0], sizes);
            }
            [_] if rest.is_empty() && p.one_in(2) => {
                format!("vector.reduction <{kind}>, {} : {ty} into {rest_ty}", list(&[x, first][..p.pick(&[1, 2])]))
            }
            _ => format!("vector.multi_reduction <{kind}>, {x}, {first} {reduced:?} : {ty} to {rest_ty}"),
        };
        (self.masked(text, sizes, Some(&rest)), rest)
    }

    fn multiply(&mut self) -> Vector {
        let (p, sizes) = (self.p, [(); 3].map(|()| self.p.random().i64(1..5)));
        let forms: [[&[usize]; 3]; 6] = [
            [&[0, 2], &[2, 1], &[0, 1]],
            [&[2, 0], &[1, 2], &[1, 0]],
            [&[0, 1], &[1], &[0]],
            [&[0], &[0], &[]],
            [&[0], &[1], &[0, 1]],
            [&[0, 1], &[0, 1], &[0, 1]],
        ];
        let (form, kind) = (p.pick(&forms), p.pick(&["add", self.kind()]));
        let (rank, shapes) = (form.concat().into_iter().max().unwrap() + 1, form.map(|kept| at(&sizes, kept)));
        let (operands, [left, right, result]) =
            (list(shapes.iter().map(|own| self.term(own))), shapes.each_ref().map(|own| self.ty(own)));
        let text = match form {
            [[0], [1], _] => {
                format!("vector.outerproduct {operands} {{kind = #vector.kind<{kind}>}} : {left}, {right}")
            }
            [_, [0, 1], _] if is_float(self.element) => {
                return (format!("vector.fma {operands} : {left}"), shapes[2].clone());
            }
            [_, [0, 1], _] => return self.reduce(&sizes),
            _ => {
                let iterators: Vec<_> =
                    (0..rank).map(|own| if form[2].contains(&own) { "parallel" } else { "reduction" }).collect();
                let maps = list(form.map(|kept| projection(rank, kept)));
                let traits =
                    format!("indexing_maps = [{maps}], iterator_types = {iterators:?}, kind = #vector.kind<{kind}>");
                format!("vector.contract {{{traits}}} {operands} : {left}, {right} into {result}")
            }
        };
        (self.masked(text, &sizes[..rank], Some(&shapes[2])), shapes[2].clone())
    }
}
