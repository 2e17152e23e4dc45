//! The StableHLO operations whose attributes say how to index, with any attributes that are legal.
//!
//! Every number is small and whole, so a sum is the same in any order.

mod elements;
mod writer;

use std::fmt::Debug;

use self::writer::{Indexing, Windows, Writer, arrange};
use crate::text::{Program, Typed, at, list};

pub fn program(p: &Program) {
    let operations =
        [gather, scatter, convolution, reduce_window, select_and_scatter, dot_general, pad, sort, slices, reduce];
    let is_dynamic = p.one_in(4);
    let result = |_| p.pick(&operations)(&Writer { p, element: p.word("i32 f32 ui8 i64 f64"), is_dynamic });
    p.function("@main()", || (0..3).map(result).chain((0..3).map(|_| elements::result(p))).collect());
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
