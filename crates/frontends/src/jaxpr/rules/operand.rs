//! A value with its abstract value, which knows what its type does not: symbolic sizes, and that it holds keys.
//!
//! An array of keys is stored with one more dimension, for the words of a key. The methods here carry that along.

use std::ops::Deref;

use terrace_dialects::stablehlo::{ArrayBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use crate::jaxpr::aval::listed;
use crate::jaxpr::{Aval, Dimension, Dtype, FromPython, RuleContext};

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub value: Value,
    pub aval: &'a Aval,
}

impl Deref for Operand<'_> {
    type Target = Aval;

    fn deref(&self) -> &Aval {
        self.aval
    }
}

/// All the operands, of which there must be at least one. None may be a token.
pub fn all_arrays<'a>(b: &Builder, ctx: &RuleContext<'a>) -> Result<Vec<Operand<'a>>> {
    ctx.require(b, !ctx.inputs.is_empty(), "needs an operand")?;
    ctx.require(b, ctx.avals_in.iter().all(|aval| aval.dtype != Dtype::Token), "cannot take a token")?;
    Ok(ctx.inputs.iter().zip(ctx.avals_in).map(|(&value, aval)| Operand { value, aval }).collect())
}

/// The operands, of which there must be this many.
pub fn arrays<'a, const COUNT: usize>(b: &Builder, ctx: &RuleContext<'a>) -> Result<[Operand<'a>; COUNT]> {
    ctx.operands::<COUNT>(b)?;
    all_arrays(b, ctx).map(|all| std::array::from_fn(|index| all[index]))
}

/// The same, where none may hold keys.
pub fn numbers<'a, const COUNT: usize>(b: &Builder, ctx: &RuleContext<'a>) -> Result<[Operand<'a>; COUNT]> {
    no_keys(b, ctx).and_then(|()| arrays(b, ctx))
}

pub fn no_keys(b: &Builder, ctx: &RuleContext) -> Result {
    ctx.require(b, !ctx.avals_in.iter().any(|aval| matches!(aval.dtype, Dtype::Key(_))), "cannot take keys")
}

/// Fails unless the operands are as `wanted` describes them, which is what `condition` says.
pub fn takes(b: &Builder, ctx: &RuleContext, condition: bool, wanted: &str) -> Result {
    if condition { Ok(()) } else { Err(ctx.error(b, format_args!("takes {wanted}, not {}", listed(ctx.avals_in)))) }
}

/// A parameter with an item for each of `count` dimensions.
pub fn each<T: FromPython>(b: &Builder, ctx: &RuleContext, name: &str, count: usize) -> Result<Vec<T>> {
    let items: Vec<T> = ctx.get(b, name)?;
    ctx.require(b, items.len() == count, format_args!("needs `{name}` to have {}", counted(count, "item")))?;
    Ok(items)
}

/// The position of a parameter among the members of an enumeration. Python prints some by number and some by name.
pub fn choice(b: &Builder, ctx: &RuleContext, name: &str, members: &[&str]) -> Result<usize> {
    let last = ctx.parameters.text(name).and_then(|text| text.rsplit('.').next()).unwrap_or_default();
    let position = members.iter().position(|&member| member == last).or(last.parse().ok());
    let refusal = || ctx.error(b, format_args!("needs `{name}` to be one of {}", members.join(", ")));
    position.filter(|&position| position < members.len()).ok_or_else(refusal)
}

/// The type of element that a parameter asks for, if any. Some are printed as the user wrote them, perhaps as
/// `<class 'jax.numpy.int32'>` or as NumPy's `i4`, and then only the result says what was meant.
pub fn asked_dtype(b: &Builder, ctx: &RuleContext, name: &str) -> Result<Option<Dtype>> {
    let (text, stated) = (ctx.parameters.text(name).filter(|&text| text != "None"), ctx.result(b)?.dtype);
    let spelt_out = |text: &str| Dtype::named(text).filter(|dtype| dtype.to_string() != text);
    Ok(text.map(|text| spelt_out(text).unwrap_or(stated)))
}

/// The values of sizes, if none is symbolic.
pub fn constants(sizes: &[Dimension]) -> Option<Vec<i64>> {
    sizes.iter().map(Dimension::constant).collect()
}

/// An array whose every element is `value`.
pub fn full(b: &mut Builder, ctx: &RuleContext, aval: &Aval, value: f64) -> Result<Value> {
    if aval.is_static() {
        return Ok(b.splat(aval.ty(b), value));
    }
    let scalar = b.scalar(aval.dtype.ty(b), value);
    ctx.broadcast(b, scalar, &aval.physical(), &[])
}

/// An array whose elements are their positions along an axis.
pub fn iota(b: &mut Builder, ctx: &RuleContext, aval: &Aval, axis: usize) -> Result<Value> {
    if aval.is_static() {
        return Ok(b.iota(aval.ty(b), axis as i64));
    }
    let sizes = ctx.sizes(b, &aval.shape)?;
    Ok(b.dynamic_iota(aval.ty(b), sizes, axis as i64))
}

impl Operand<'_> {
    /// Broadcasts to the shape of `to`, in which its own dimensions are `dimensions`.
    pub fn broadcast(self, b: &mut Builder, ctx: &RuleContext, to: &Aval, dimensions: &[i64]) -> Result<Value> {
        if self.shape == to.shape && dimensions.is_sorted() {
            return Ok(self.value);
        }
        let to = to.with_dtype(self.dtype);
        ctx.broadcast(b, self.value, &to.physical(), &to.with_word_axis(dimensions))
    }

    pub fn reshape(self, b: &mut Builder, ctx: &RuleContext, to: &Aval) -> Result<Value> {
        if self.shape == to.shape { Ok(self.value) } else { ctx.reshape(b, self.value, &to.physical()) }
    }

    /// The part of shape `to` that `[starts, limits, strides]` give.
    pub fn slice(self, b: &mut Builder, ctx: &RuleContext, mut lists: [Vec<Dimension>; 3], to: &Aval) -> Result<Value> {
        if let Some(words) = self.dtype.words() {
            lists.iter_mut().zip([0, words, 1]).for_each(|(list, item)| list.push(item.into()));
        }
        if let [Some(starts), Some(limits), Some(strides)] = lists.each_ref().map(|list| constants(list)) {
            return Ok(b.slice(self.value, &starts, &limits, &strides));
        }
        let lists = [ctx.sizes(b, &lists[0])?, ctx.sizes(b, &lists[1])?, ctx.sizes(b, &lists[2])?];
        Ok(b.real_dynamic_slice(self.value, lists, &to.physical().sizes()))
    }

    /// `length` elements from `start` along one axis, and the whole of the others.
    pub fn part(
        self,
        b: &mut Builder,
        ctx: &RuleContext,
        axis: usize,
        start: &Dimension,
        length: &Dimension,
    ) -> Result<Value> {
        let [mut starts, strides] = [0, 1].map(|item| vec![item.into(); self.rank()]);
        starts[axis] = start.clone();
        self.slice(
            b,
            ctx,
            [starts, self.with_size(axis, start + length).shape, strides],
            &self.with_size(axis, length.clone()),
        )
    }

    /// Pads with `value`, by `[low, high, interior]` in each dimension.
    pub fn pad(
        self,
        b: &mut Builder,
        ctx: &RuleContext,
        value: Value,
        amounts: &[[Dimension; 3]],
        to: &Aval,
    ) -> Result<Value> {
        let lists = [0, 1, 2].map(|index| amounts.iter().map(|amount| amount[index].clone()).collect::<Vec<_>>());
        if let [Some(low), Some(high), Some(interior)] = lists.each_ref().map(|list| constants(list)) {
            return Ok(b.pad(self.value, value, &low, &high, &interior));
        }
        let lists = [ctx.sizes(b, &lists[0])?, ctx.sizes(b, &lists[1])?, ctx.sizes(b, &lists[2])?];
        Ok(b.dynamic_pad(self.value, value, lists, &to.sizes()))
    }
}
