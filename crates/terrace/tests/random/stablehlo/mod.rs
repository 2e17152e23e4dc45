//! The StableHLO operations whose attributes say how to index, with any attributes that are legal.
//!
//! Every number is small and whole, so a sum is the same in any order.

mod elements;

use std::fmt::Debug;
use std::ops::RangeInclusive;

use crate::text::{Program, Typed, at, count, list, shaped};

pub fn program(p: &Program) {
    let operations =
        [gather, scatter, convolution, reduce_window, select_and_scatter, dot_general, pad, sort, slices, reduce];
    let is_dynamic = p.one_in(4);
    let result = |_| p.pick(&operations)(&Writer { p, element: p.word("i32 f32 ui8 i64 f64"), is_dynamic });
    p.function("@main()", || (0..3).map(result).chain((0..3).map(|_| elements::result(p))).collect());
}

struct Writer<'a> {
    p: &'a Program,
    element: &'a str,
    /// Whether the types may leave sizes open.
    is_dynamic: bool,
}

/// For each dimension: the window's size and stride, the two dilations, and the padding on each side.
type Windows = Vec<[i64; 6]>;

impl Writer<'_> {
    fn number(&self, range: RangeInclusive<i64>) -> i64 {
        self.p.random().i64(range)
    }

    fn rank(&self, range: RangeInclusive<usize>) -> usize {
        self.p.random().usize(range)
    }

    fn sizes(&self, rank: usize) -> Vec<i64> {
        (0..rank).map(|_| if self.p.one_in(30) { 0 } else { self.number(1..=4) }).collect()
    }

    /// Deals the dimensions of a tensor into groups of these lengths, each in any order.
    fn deal<const N: usize>(&self, lengths: [usize; N]) -> [Vec<usize>; N] {
        let mut dimensions = self.p.permutation(lengths.iter().sum()).into_iter();
        lengths.map(|length| dimensions.by_ref().take(length).collect())
    }

    fn ty(&self, sizes: &[i64], element: &str) -> String {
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

    fn numbers(&self, sizes: &[i64], element: &str, range: RangeInclusive<i64>) -> Typed {
        let known = self.constant(sizes, element, std::iter::repeat_with(|| self.number(range.clone())));
        match self.ty(sizes, element) {
            ty if ty == known.1 => known,
            ty => {
                let shape = self.constant(&[sizes.len() as i64], "i32", sizes.iter().copied());
                self.operation("dynamic_reshape", &[known, shape], "", &[ty]).remove(0)
            }
        }
    }

    fn tensor(&self, sizes: &[i64]) -> Typed {
        self.numbers(sizes, self.element, -9..=9)
    }

    /// The body of a reduction, and an initial value that may be counted any number of times.
    fn monoid(&self) -> (String, Typed) {
        let (operation, identity) = self.p.pick(&[("add", 0), ("minimum", 9)]);
        (self.region(operation, 2), self.numbers(&[], self.element, identity..=identity))
    }

    /// An operation in generic form, where `rest` is its properties and regions.
    fn operation(&self, name: &str, operands: &[Typed], rest: &str, results: &[String]) -> Vec<Typed> {
        let (values, types): (Vec<_>, Vec<_>) = operands.iter().cloned().unzip();
        let text = format!("\"stablehlo.{name}\"({}) {rest} : ({}) -> ({})", list(values), list(types), list(results));
        self.p.values(results.len(), text).into_iter().zip(results.iter().cloned()).collect()
    }

    fn result(&self, name: &str, operands: &[Typed], rest: &str, sizes: &[i64]) -> Typed {
        self.operation(name, operands, rest, &[self.ty(sizes, self.element)]).remove(0)
    }

    /// A region that applies an operation such as `add` or `compare LT,` to the first two of its arguments.
    fn region(&self, operation: &str, arguments: usize) -> String {
        let (ty, names) =
            (shaped("tensor", [0; 0], self.element), Vec::from_iter((0..=arguments).map(|_| self.p.name())));
        let result = if operation.starts_with("compare") { "tensor<i1>" } else { &ty };
        let header = list(names[1..].iter().map(|name| format!("{name}: {ty}")));
        let (own, operands) = (&names[0], list(&names[1..3]));
        format!(
            "{{ ^bb0({header}): {own} = stablehlo.{operation} {operands} : ({ty}, {ty}) -> {result} stablehlo.return {own} : {result} }}"
        )
    }

    fn windows(&self, rank: usize, dilation: i64) -> Windows {
        let window = |_| [1..=3, 1..=3, 1..=dilation, 1..=dilation, -1..=2, -1..=2].map(|range| self.number(range));
        (0..rank).map(window).collect()
    }

    /// The operands and the attributes that a gather and a scatter have in common.
    fn indexing(&self, names: [&str; 5]) -> Indexing {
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

struct Indexing {
    roles: String,
    indices: Typed,
    /// The sizes of the tensor that is indexed, of one slice, and of the tensor that lists the slices.
    whole: Vec<i64>,
    slice: Vec<i64>,
    list: Vec<i64>,
}

fn gather(w: &Writer) -> Typed {
    let Indexing { roles, indices, whole, slice, list } = w.indexing([
        "offset_dims",
        "collapsed_slice_dims",
        "operand_batching_dims",
        "start_indices_batching_dims",
        "start_index_map",
    ]);
    let rest = format!("<{{dimension_numbers = #stablehlo.gather<{roles}>, slice_sizes = {}}}>", array(&slice));
    w.result("gather", &[w.tensor(&whole), indices], &rest, &list)
}

fn scatter(w: &Writer) -> Typed {
    let Indexing { roles, indices, whole, list, .. } = w.indexing([
        "update_window_dims",
        "inserted_window_dims",
        "input_batching_dims",
        "scatter_indices_batching_dims",
        "scatter_dims_to_operand_dims",
    ]);
    let body = w.region(w.p.word("add maximum subtract"), 2);
    let rest = format!("<{{scatter_dimension_numbers = #stablehlo.scatter<{roles}>}}> ({body})");
    w.result("scatter", &[w.tensor(&whole), indices, w.tensor(&list)], &rest, &whole)
}

fn convolution(w: &Writer) -> Typed {
    let (rank, groups) = (w.rank(0..=2), w.number(1..=3));
    let (windows, space) = (w.windows(rank, 2), w.sizes(rank).iter().map(|size| size + 1).collect::<Vec<_>>());
    let [batch_groups, feature_groups] = w.p.pick(&[[groups, 1], [1, groups]]);
    let [batch, depth, filters] = [1, 1, groups].map(|factor| factor * w.number(1..=2));
    let layout = |letters: [&str; 2], named: [i64; 2], space: Vec<i64>| {
        let order = w.p.permutation(rank + 2);
        let role =
            |&role: &usize| letters.get(role).map_or_else(|| (role - 2).to_string(), |letter| letter.to_string());
        (list(order.iter().map(role)), at(&[&named[..], &space].concat(), &order))
    };
    let input = layout(["b", "f"], [batch * batch_groups, depth * feature_groups], space.clone());
    let kernel = layout(["i", "o"], [depth, filters], windows.iter().map(|window| window[0]).collect());
    let output = layout(["b", "f"], [batch, filters], places(&windows, &space));
    let reversal: Vec<_> = (0..rank).map(|_| w.p.one_in(4)).collect();
    let rest = format!(
        "<{{dimension_numbers = #stablehlo.conv<[{}]x[{}]->[{}]>, batch_group_count = {batch_groups}, \
         feature_group_count = {feature_groups}, window_reversal = {}, {}}}>",
        input.0,
        kernel.0,
        output.0,
        array(&reversal).replace("i64", "i1"),
        describe(&windows, ["", "window_strides", "lhs_dilation", "rhs_dilation"]),
    );
    w.result("convolution", &[w.tensor(&input.1), w.tensor(&kernel.1)], &rest, &output.1)
}

fn reduce_window(w: &Writer) -> Typed {
    let sizes: Vec<_> = w.sizes(w.rank(1..=3)).iter().map(|size| size + 1).collect();
    let windows = w.windows(sizes.len(), 2);
    let described = describe(&windows, ["window_dimensions", "window_strides", "base_dilations", "window_dilations"]);
    let (body, initial) = w.monoid();
    let rest = format!("<{{{described}}}> ({body})");
    w.result("reduce_window", &[w.tensor(&sizes), initial], &rest, &places(&windows, &sizes))
}

fn select_and_scatter(w: &Writer) -> Typed {
    let sizes: Vec<_> = w.sizes(w.rank(1..=3)).iter().map(|size| size + 1).collect();
    let (windows, select) = (w.windows(sizes.len(), 1), format!("compare {},", w.p.word("GE GT LE")));
    let described = describe(&windows, ["window_dimensions", "window_strides", "", ""]);
    let rest = format!("<{{{described}}}> ({}, {})", w.region(&select, 2), w.region("add", 2));
    w.result(
        "select_and_scatter",
        &[w.tensor(&sizes), w.tensor(&places(&windows, &sizes)), w.tensor(&[])],
        &rest,
        &sizes,
    )
}

fn dot_general(w: &Writer) -> Typed {
    let [batch, summed, left, right] = [(); 4].map(|()| w.sizes(w.rank(0..=2)));
    let [(lhs, lhs_roles), (rhs, rhs_roles)] = [("lhs", &left), ("rhs", &right)].map(|(side, free)| {
        let [batching, contracting, mut own] = w.deal([batch.len(), summed.len(), free.len()]);
        own.sort();
        let sizes = arrange([(&batching, batch.clone()), (&contracting, summed.clone()), (&own, free.clone())]);
        (
            w.tensor(&sizes),
            format!("{side}_batching_dimensions = {batching:?}, {side}_contracting_dimensions = {contracting:?}"),
        )
    });
    let rest = format!("<{{dot_dimension_numbers = #stablehlo.dot<{lhs_roles}, {rhs_roles}>}}>");
    w.result("dot_general", &[lhs, rhs], &rest, &[batch, left, right].concat())
}

fn pad(w: &Writer) -> Typed {
    let sizes = w.sizes(w.rank(0..=3));
    let [low, mut high, interior] = [-3, -3, 0].map(|least| Vec::from_iter(sizes.iter().map(|_| w.number(least..=2))));
    let mut padded = Vec::new();
    for (dimension, size) in sizes.iter().enumerate() {
        let without_high = low[dimension] + size + (size - 1).max(0) * interior[dimension];
        high[dimension] = high[dimension].max(-without_high);
        padded.push(without_high + high[dimension]);
    }
    let [low, high, interior] = [low, high, interior].map(|amounts| array(&amounts));
    let rest = format!("<{{edge_padding_low = {low}, edge_padding_high = {high}, interior_padding = {interior}}}>");
    w.result("pad", &[w.tensor(&sizes), w.tensor(&[])], &rest, &padded)
}

/// The keys repeat, so what is sorted with them shows whether the sort is stable.
fn sort(w: &Writer) -> Typed {
    let mut sizes = w.sizes(w.rank(1..=3));
    let along = w.rank(0..=sizes.len() - 1);
    sizes[along] *= w.number(1..=9);
    let (keys, values) = (w.numbers(&sizes, w.element, -2..=2), w.tensor(&sizes));
    let dimension = along as i64 - w.p.pick(&[0, sizes.len() as i64]);
    let comparator = w.region(&format!("compare {},", w.p.word("LT GT")), 4);
    let (rest, types) =
        (format!("<{{dimension = {dimension}, is_stable = true}}> ({comparator})"), [keys.1.clone(), values.1.clone()]);
    w.p.pick(&w.operation("sort", &[keys, values], &rest, &types))
}

/// Copies a box of one tensor into another, from and to starts that may be out of range.
fn slices(w: &Writer) -> Typed {
    let (sizes, index) = (w.sizes(w.rank(0..=3)), w.p.word("i32 i64 ui8"));
    let part: Vec<_> = sizes.iter().map(|&size| w.number(size.min(1)..=size)).collect();
    let with_starts =
        |operands: &[Typed]| [operands, &Vec::from_iter(sizes.iter().map(|_| w.numbers(&[], index, -2..=5)))].concat();
    let update = w.result(
        "dynamic_slice",
        &with_starts(&[w.tensor(&sizes)]),
        &format!("<{{slice_sizes = {}}}>", array(&part)),
        &part,
    );
    w.result("dynamic_update_slice", &with_starts(&[w.tensor(&sizes), update]), "", &sizes)
}

fn reduce(w: &Writer) -> Typed {
    let [reduced, mut kept] = w.deal([w.rank(0..=3), w.rank(0..=2)]);
    kept.sort();
    let sizes = w.sizes(reduced.len() + kept.len());
    let (body, initial) = w.monoid();
    let rest = format!("<{{dimensions = {}}}> ({body})", array(&reduced));
    w.result("reduce", &[w.tensor(&sizes), initial], &rest, &at(&sizes, &kept))
}

/// The same tensor, which half of the time passes cannot see into.
fn hide(p: &Program, value: String, ty: &str) -> String {
    if p.one_in(2) { value } else { p.value(format!("stablehlo.optimization_barrier {value} : {ty}")) }
}

/// The shape in which each group of dimensions has its sizes.
fn arrange<const N: usize>(groups: [(&Vec<usize>, Vec<i64>); N]) -> Vec<i64> {
    let mut pairs: Vec<_> = groups.into_iter().flat_map(|(dimensions, sizes)| dimensions.iter().zip(sizes)).collect();
    pairs.sort();
    pairs.into_iter().map(|(_, size)| size).collect()
}

fn places(windows: &Windows, sizes: &[i64]) -> Vec<i64> {
    let places = |(&[size, stride, base, window, low, high], input): (&[i64; 6], &i64)| {
        ((input - 1) * base + low + high - (size - 1) * window + stride).max(0) / stride
    };
    windows.iter().zip(sizes).map(places).collect()
}

/// The padding, and those of the other lists that have a name.
fn describe(windows: &Windows, names: [&str; 4]) -> String {
    let column = |index: usize| array(&Vec::from_iter(windows.iter().map(|window| window[index])));
    let lists =
        (0..4).filter(|&index| !names[index].is_empty()).map(|index| format!("{} = {}", names[index], column(index)));
    let pairs = Vec::from_iter(windows.iter().map(|window| &window[4..]));
    let padding = (!pairs.is_empty()).then(|| format!("padding = dense<{pairs:?}> : tensor<{}x2xi64>", pairs.len()));
    list(lists.chain(padding))
}

fn array(items: &[impl Debug]) -> String {
    if items.is_empty() {
        "array<i64>".into()
    } else {
        format!("array<i64: {}>", list(items.iter().map(|item| format!("{item:?}"))))
    }
}
