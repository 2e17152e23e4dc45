//! Writing StableHLO: its tensors, regions and lists of dimensions.

use std::ops::RangeInclusive;

use crate::text::{Program, Typed, at, count, list, shaped};

pub struct Writer<'a> {
    pub p: &'a Program,
    pub element: &'a str,
    /// Whether the types may leave sizes open.
    pub is_dynamic: bool,
}

/// For each dimension: the window's size and stride, the two dilations, and the padding on each side.
pub type Windows = Vec<[i64; 6]>;

impl Writer<'_> {
    pub fn number(&self, range: RangeInclusive<i64>) -> i64 {
        self.p.random().i64(range)
    }

    pub fn rank(&self, range: RangeInclusive<usize>) -> usize {
        self.p.random().usize(range)
    }

    pub fn sizes(&self, rank: usize) -> Vec<i64> {
        (0..rank).map(|_| if self.p.one_in(30) { 0 } else { self.number(1..=4) }).collect()
    }

    /// Deals the dimensions of a tensor into groups of these lengths, each in any order.
    pub fn deal<const N: usize>(&self, lengths: [usize; N]) -> [Vec<usize>; N] {
        let mut dimensions = self.p.permutation(lengths.iter().sum()).into_iter();
        lengths.map(|length| dimensions.by_ref().take(length).collect())
    }

    pub fn ty(&self, sizes: &[i64], element: &str) -> String {
        let size = |size: &i64| if self.is_dynamic && self.p.one_in(2) { "?".into() } else { size.to_string() };
        shaped("tensor", sizes.iter().map(size), element)
    }

    fn constant(&self, sizes: &[i64], element: &str, numbers: impl Iterator<Item = i64>) -> Typed {
        let literal = |number: i64| match &element[..1] {
            "f" => format!("{number}.0"),
            "u" => number.abs().to_string(),
            _ => number.to_string(),
        };
        let mut items: Vec<_> = numbers.take(count(sizes) as usize).map(literal).collect();
        for &size in sizes.iter().rev() {
            items = items.chunks(size.max(1) as usize).map(|row| format!("[{}]", list(row))).collect();
        }
        let ty = shaped("tensor", sizes, element);
        let constant = self.p.value(format!("stablehlo.constant dense<{}> : {ty}", items.concat()));
        (hide(self.p, constant, &ty), ty)
    }

    pub fn numbers(&self, sizes: &[i64], element: &str, range: RangeInclusive<i64>) -> Typed {
        let known = self.constant(sizes, element, std::iter::repeat_with(|| self.number(range.clone())));
        match self.ty(sizes, element) {
            ty if ty == known.1 => known,
            ty => {
                let shape = self.constant(&[sizes.len() as i64], "i32", sizes.iter().copied());
                self.operation("dynamic_reshape", &[known, shape], "", &[ty]).remove(0)
            }
        }
    }

    pub fn tensor(&self, sizes: &[i64]) -> Typed {
        self.numbers(sizes, self.element, -9..=9)
    }

    /// The body of a reduction, and an initial value that may be counted any number of times.
    pub fn monoid(&self) -> (String, Typed) {
        let (operation, identity) = self.p.pick(&[("add", 0), ("minimum", 9)]);
        (self.region(operation, 2), self.numbers(&[], self.element, identity..=identity))
    }

    /// An operation in generic form, where `rest` is its properties and regions.
    pub fn operation(&self, name: &str, operands: &[Typed], rest: &str, results: &[String]) -> Vec<Typed> {
        let (values, types): (Vec<_>, Vec<_>) = operands.iter().cloned().unzip();
        let text = format!("\"stablehlo.{name}\"({}) {rest} : ({}) -> ({})", list(values), list(types), list(results));
        self.p.values(results.len(), text).into_iter().zip(results.iter().cloned()).collect()
    }

    pub fn result(&self, name: &str, operands: &[Typed], rest: &str, sizes: &[i64]) -> Typed {
        self.operation(name, operands, rest, &[self.ty(sizes, self.element)]).remove(0)
    }

    /// A region that applies an operation such as `add` or `compare LT,` to the first two of its arguments.
    pub fn region(&self, operation: &str, arguments: usize) -> String {
        let (ty, names) =
            (shaped("tensor", [0; 0], self.element), Vec::from_iter((0..=arguments).map(|_| self.p.name())));
        let result = if operation.starts_with("compare") { "tensor<i1>" } else { &ty };
        let header = list(names[1..].iter().map(|name| format!("{name}: {ty}")));
        let (own, operands) = (&names[0], list(&names[1..3]));
        format!(
            "{{ ^bb0({header}): {own} = stablehlo.{operation} {operands} : ({ty}, {ty}) -> {result} stablehlo.return {own} : {result} }}"
        )
    }

    pub fn windows(&self, rank: usize, dilation: i64) -> Windows {
        let window = |_| [1..=3, 1..=3, 1..=dilation, 1..=dilation, -1..=2, -1..=2].map(|range| self.number(range));
        (0..rank).map(window).collect()
    }

    /// The operands and the attributes that a gather and a scatter have in common.
    pub fn indexing(&self, names: [&str; 5]) -> Indexing {
        let (batching, free) = (self.rank(0..=2), self.rank(0..=2));
        let [mut windowed, mut collapsed, mut batched] = self.deal([self.rank(0..=2), self.rank(0..=2), batching]);
        [&mut windowed, &mut collapsed, &mut batched].into_iter().for_each(|group| group.sort());
        let whole: Vec<_> = (0..windowed.len() + collapsed.len() + batching).map(|_| self.number(1..=4)).collect();
        let size = |dimension| if windowed.contains(&dimension) { self.number(1..=whole[dimension]) } else { 1 };
        let slice: Vec<_> = (0..whole.len()).map(size).collect();
        let mut mapped = self.p.permutation(whole.len());
        mapped.retain(|dimension| !batched.contains(dimension) && !self.p.one_in(4));

        let is_implicit = mapped.len() == 1 && self.p.one_in(2);
        let [partners, others, vector] = self.deal([batching, free, usize::from(!is_implicit)]);
        let sizes = arrange([
            (&partners, at(&whole, &batched)),
            (&others, self.sizes(free)),
            (&vector, vec![mapped.len() as i64]),
        ]);
        let batch: Vec<_> = (0..sizes.len()).filter(|dimension| !vector.contains(dimension)).collect();
        let [mut offsets, mut rest] = self.deal([windowed.len(), batch.len()]);
        [&mut offsets, &mut rest].into_iter().for_each(|group| group.sort());

        let lists = names
            .iter()
            .zip([&offsets, &collapsed, &batched, &partners, &mapped])
            .map(|(name, own)| format!("{name} = {own:?}"));
        Indexing {
            roles: format!("{}, index_vector_dim = {}", list(lists), vector.first().unwrap_or(&sizes.len())),
            indices: self.numbers(&sizes, self.p.word("i32 i64 ui8"), self.p.pick(&[-2..=5, 0..=1])),
            list: arrange([(&offsets, at(&slice, &windowed)), (&rest, at(&sizes, &batch))]),
            whole,
            slice,
        }
    }
}

pub struct Indexing {
    pub roles: String,
    pub indices: Typed,
    /// The sizes of the tensor that is indexed, of one slice, and of the tensor that lists the slices.
    pub whole: Vec<i64>,
    pub slice: Vec<i64>,
    pub list: Vec<i64>,
}

/// The same tensor, which half of the time passes cannot see into.
pub fn hide(p: &Program, value: String, ty: &str) -> String {
    if p.one_in(2) { value } else { p.value(format!("stablehlo.optimization_barrier {value} : {ty}")) }
}

/// The shape in which each group of dimensions has its sizes.
pub fn arrange<const N: usize>(groups: [(&Vec<usize>, Vec<i64>); N]) -> Vec<i64> {
    let mut pairs: Vec<_> = groups.into_iter().flat_map(|(dimensions, sizes)| dimensions.iter().zip(sizes)).collect();
    pairs.sort();
    pairs.into_iter().map(|(_, size)| size).collect()
}
