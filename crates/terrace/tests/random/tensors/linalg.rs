//! Structured operations on tensors.

use super::{ELEMENT, Pool, Tensor};
use crate::text::{at, list, projection};

/// The `ins` and `outs` of a structured operation whose last operand is its destination.
fn operands(tensors: &[Tensor]) -> String {
    let (out, ins) = tensors.split_last().unwrap();
    let (names, types) = (list(ins.iter().map(|own| &own.name)), list(ins.iter().map(Tensor::ty)));
    format!("ins({names} : {types}) outs({})", out.typed())
}

impl Pool<'_> {
    pub(super) fn generic(&mut self, x: &Tensor) -> Tensor {
        let (p, rank) = (self.p, x.sizes.len());
        let all: Vec<_> = (0..rank).collect();
        let some =
            || if p.one_in(3) { p.permutation(rank).split_off(p.random().usize(..=rank.min(1))) } else { all.clone() };
        let (kept, [a, b, old]) = ([all.clone(), some(), some()], [(); 3].map(|()| p.name()));
        let accumulates = kept[2].len() < rank || p.one_in(3);
        let (other, sizes) = (self.get(&at(&x.sizes, &kept[1])), at(&x.sizes, &kept[2]));
        let out = if accumulates { self.get(&sizes) } else { self.destination(&sizes) };
        let iterators: Vec<_> =
            (0..rank).map(|own| if kept[2].contains(&own) { "parallel" } else { "reduction" }).collect();
        let traits = format!(
            "indexing_maps = [{}], iterator_types = {iterators:?}",
            list(kept.iter().map(|own| projection(rank, own)))
        );
        let operands = operands(&[x.clone(), other, out.clone()]);
        let result = self.add(&out, format!("linalg.generic {{{traits}}} {operands} {{"));
        p.line(format!("^bb0({a}: {ELEMENT}, {b}: {ELEMENT}, {old}: {ELEMENT}):"));
        let combine =
            |operations, x: &str, y: &str| p.value(format!("arith.{} {x}, {y} : {ELEMENT}", p.word(operations)));
        let mut value = if p.one_in(5) { a } else { combine("addi muli muli subi", &a, &b) };
        if rank > 0 && p.one_in(4) {
            let index = p.value(format!("linalg.index {} : index", p.random().usize(..rank)));
            value = combine("subi", &value, &p.value(format!("arith.index_cast {index} : index to {ELEMENT}")));
        }
        if accumulates {
            value = combine("addi addi maxsi", &old, &value);
        }
        p.line(format!("linalg.yield {value} : {ELEMENT}\n}} -> {}", out.ty()));
        result
    }

    pub(super) fn named(&mut self, x: &Tensor) -> Tensor {
        let (p, order, extra) = (self.p, self.p.permutation(x.sizes.len()), self.p.random().i64(1..4));
        let (name, other, out, rest) = match (p.random().u8(..9), &x.sizes[..]) {
            (0 | 1, &[rows, inner]) => ("matmul", Some(vec![inner, extra]), self.get(&[rows, extra]), None),
            (2, &[rows, inner]) => ("matvec", Some(vec![inner]), self.get(&[rows]), None),
            (0, &[length]) => ("dot", Some(vec![length]), self.get(&[]), None),
            (1 | 2, &[length]) if extra <= length => {
                ("conv_1d", Some(vec![extra]), self.get(&[length - extra + 1]), None)
            }
            (0 | 1, &[batch, rows, inner]) => {
                ("batch_matmul", Some(vec![batch, inner, extra]), self.get(&[batch, rows, extra]), None)
            }
            (3, [_, ..]) => (
                "transpose",
                None,
                self.get_like(&x.resized(&at(&x.sizes, &order))),
                Some(format!("permutation = {order:?}")),
            ),
            (4, [_] | []) => (
                "broadcast",
                None,
                self.get_like(&x.resized(&[&[extra], &x.sizes[..]].concat())),
                Some("dimensions = [0]".into()),
            ),
            (5, [_, rest @ ..]) => {
                ("reduce { arith.addi }", None, self.get_like(&x.resized(rest)), Some("dimensions = [0]".into()))
            }
            (6, _) => {
                let other = self.get_like(x);
                return self.add(x, format!("arith.{} {}, {}", p.word("addi subi"), other.name, x.typed()));
            }
            (7, _) => ("copy", None, self.destination(&x.sizes), None),
            _ => (p.word("add sub mul max"), Some(x.sizes.clone()), self.destination(&x.sizes), None),
        };
        let tensors: Vec<_> =
            [x.clone()].into_iter().chain(other.map(|sizes| self.get(&sizes))).chain([out.clone()]).collect();
        self.add(&out, format!("linalg.{name} {} {}", operands(&tensors), rest.unwrap_or(format!("-> {}", out.ty()))))
    }

    /// Puts a slice with no elements back into a row, or adds it to a sum.
    pub(super) fn nothing(&mut self, x: &Tensor) -> Tensor {
        let (p, mut part) = (self.p, Tensor { is_dynamic: self.p.one_in(2), ..x.resized(&[0]) });
        let place = format!("{}[0] [{}] [1]", x.name, part.extents(p));
        part.name = p.value(format!("tensor.extract_slice {place} : {} to {}", x.ty(), part.ty()));
        if p.one_in(2) {
            return self
                .add(x, format!("tensor.insert_slice {} into {place} : {} into {}", part.name, part.ty(), x.ty()));
        }
        let sum = self.get(&[]);
        self.add(&sum, format!("linalg.dot {} -> {}", operands(&[part.clone(), part, sum.clone()]), sum.ty()))
    }
}
