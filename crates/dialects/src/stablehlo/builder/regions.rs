//! Building operations that have regions.

use terrace_ir::prelude::*;

use super::{ElementwiseBuilder, StablehloBuilder};
use crate::stablehlo::*;

/// Builds operations that have regions. Each takes finished regions, which the first few methods
/// make from closures: `let body = b.combiner(&[x], |b, a, c| [b.add(a[0], c[0])]);`.
pub trait RegionBuilder<'c>: StablehloBuilder<'c> {
    /// A region that takes values of these types, and returns what `fill` does.
    fn body<R: AsRef<[Value]>>(
        &mut self,
        types: &[Type],
        fill: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> R,
    ) -> Region {
        self.builder().region(types, |b, arguments| {
            let values = fill(b, arguments);
            ReturnOp::build(b, values.as_ref()).finish();
        })
    }

    /// The body of a reduction or a scatter of `inputs`. `fill` gets the values so far and the next elements.
    fn combiner<R: AsRef<[Value]>>(
        &mut self,
        inputs: &[Value],
        fill: impl FnOnce(&mut Builder<'_, 'c>, &[Value], &[Value]) -> R,
    ) -> Region {
        let types = scalar_types(self, inputs).repeat(2);
        self.body(&types, |b, arguments| fill(b, &arguments[..inputs.len()], &arguments[inputs.len()..]))
    }

    /// The body that combines elements of `input` with the operation `T`.
    fn applying<T: View>(&mut self, input: Value) -> Region {
        self.combiner(&[input], |b, so_far, next| [b.apply::<T>(&[so_far[0], next[0]])])
    }

    /// The comparator of a sort of `inputs`, or a selector. `fill` gets the elements at one place and those at another.
    fn comparator(
        &mut self,
        inputs: &[Value],
        fill: impl FnOnce(&mut Builder<'_, 'c>, &[Value], &[Value]) -> Value,
    ) -> Region {
        let types: Types = scalar_types(self, inputs).iter().flat_map(|&ty| [ty; 2]).collect();
        self.body(&types, |b, arguments| {
            let (lhs, rhs): (Values, Values) = arguments.chunks(2).map(|pair| (pair[0], pair[1])).unzip();
            [fill(b, &lhs, &rhs)]
        })
    }

    /// `stablehlo.reduce`.
    fn reduce(&mut self, inputs: &[Value], initial: &[Value], dimensions: &[i64], body: Region) -> Values {
        make!(self, ReduceOp, [inputs, initial].concat(), { dimensions: dimensions }, [body], self.types_of(inputs))
    }

    /// A reduction of one tensor with the operation `T`.
    fn reduce_with<T: View>(&mut self, input: Value, initial: Value, dimensions: &[i64]) -> Value {
        let body = self.applying::<T>(input);
        self.reduce(&[input], &[initial], dimensions, body)[0]
    }

    /// `stablehlo.reduce_window`.
    fn reduce_window(&mut self, inputs: &[Value], initial: &[Value], windows: &[Window], body: Region) -> Values {
        let list = |field: fn(&Window) -> i64| windows.iter().map(field).collect::<Vec<_>>();
        make!(self, ReduceWindowOp, [inputs, initial].concat(), {
            window_dimensions: list(|window| window.size),
            window_strides: list(|window| window.stride),
            base_dilations: list(|window| window.base_dilation),
            window_dilations: list(|window| window.window_dilation),
            padding: Pairs(&Window::padding(windows)),
        }, [body], self.types_of(inputs))
    }

    /// `stablehlo.select_and_scatter` of `[operand, source, initial]`, with the regions `[select, scatter]`.
    fn select_and_scatter(&mut self, operands: [Value; 3], windows: &[Window], regions: [Region; 2]) -> Value {
        let (sizes, strides): (Vec<_>, Vec<_>) = windows.iter().map(|window| (window.size, window.stride)).unzip();
        make!(self, SelectAndScatterOp, operands, {
            window_dimensions: sizes,
            window_strides: strides,
            padding: Pairs(&Window::padding(windows)),
        }, regions, [operands[0].ty(self)])[0]
    }

    /// `stablehlo.scatter`.
    fn scatter(
        &mut self,
        inputs: &[Value],
        indices: Value,
        updates: &[Value],
        numbers: ScatterDimensions,
        body: Region,
    ) -> Values {
        let operands = [inputs, &[indices], updates].concat();
        make!(self, ScatterOp, operands, { scatter_dimension_numbers: numbers }, [body], self.types_of(inputs))
    }

    /// `stablehlo.sort`.
    fn sort(&mut self, inputs: &[Value], dimension: i64, is_stable: bool, comparator: Region) -> Values {
        make!(self, SortOp, inputs, { dimension: dimension, is_stable: is_stable }, [comparator], self.types_of(inputs))
    }

    /// `stablehlo.if`, between two regions without arguments.
    fn conditional(&mut self, pred: Value, on_true: Region, on_false: Region) -> Values {
        make!(self, IfOp, [pred], {}, [on_true, on_false], rules::returned_types(self, on_true))
    }

    /// `stablehlo.case`, among regions without arguments.
    fn case(&mut self, index: Value, branches: &[Region]) -> Values {
        let types = branches.first().map(|&first| rules::returned_types(self, first)).unwrap_or_default();
        make!(self, CaseOp, [index], {}, branches, types)
    }

    /// `stablehlo.while`, from finished regions.
    fn while_regions(&mut self, initial: &[Value], cond: Region, body: Region) -> Values {
        make!(self, WhileOp, initial, {}, [cond, body], self.types_of(initial))
    }

    /// `stablehlo.while`, from closures that get the carried values.
    fn while_loop<R: AsRef<[Value]>>(
        &mut self,
        initial: &[Value],
        cond: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Value,
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> R,
    ) -> Values {
        let types = self.types_of(initial);
        let (cond, body) = (self.body(&types, |b, carried| [cond(b, carried)]), self.body(&types, body));
        self.while_regions(initial, cond, body)
    }

    /// A loop that counts from 0 up to `count`, an integer of rank 0. `body` gets the counter and the carried values.
    fn counted_loop<R: AsRef<[Value]>>(
        &mut self,
        count: Value,
        initial: &[Value],
        body: impl FnOnce(&mut Builder<'_, 'c>, Value, &[Value]) -> R,
    ) -> Values {
        let initial = [&[self.like(count, 0.0)], initial].concat();
        let step = |b: &mut Builder<'_, 'c>, carried: &[Value]| {
            let next = body(b, carried[0], &carried[1..]);
            [&[b.with_constant::<AddOp>(carried[0], 1.0)], next.as_ref()].concat()
        };
        self.while_loop(&initial, |b, carried| b.less(carried[0], count), step)[1..].into()
    }
}

impl<'c, B: StablehloBuilder<'c>> RegionBuilder<'c> for B {}

fn scalar_types(ir: &Ir, inputs: &[Value]) -> Types {
    inputs.iter().map(|input| ir.tensor_type(&[], input.ty(ir).element(ir))).collect()
}
