//! Symbolic sizes as values. `main` works the dimension variables out from the shapes of its arguments, so one
//! module runs at many sizes.

use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::RuleContext;
use crate::jaxpr::dimension::{Factor, Function};
use crate::jaxpr::{Aval, Dimension};

impl RuleContext<'_> {
    /// A size as an `i32` of rank 0, which is worked out once in each block.
    pub fn size(&self, b: &mut Builder, size: &Dimension) -> Result<Value> {
        let key = (b.point.block(b), size.clone());
        if let Some(&known) = self.module.axis_sizes.borrow().get(&key) {
            return Ok(known);
        }
        let mut sum = None;
        for (factors, coefficient) in size.terms() {
            self.require(
                b,
                i32::try_from(*coefficient).is_ok(),
                format_args!("has the size `{size}`, which is too large for 32 bits"),
            )?;
            let mut product = (*coefficient != 1 || factors.is_empty()).then(|| b.integer(Type::I32, *coefficient));
            for factor in factors {
                let factor = self.factor(b, factor)?;
                product = Some(product.map_or(factor, |product| b.multiply(product, factor)));
            }
            sum = sum.zip(product).map(|(sum, product)| b.add(sum, product)).or(product);
        }
        let value = sum.unwrap_or_else(|| b.integer(Type::I32, 0));
        self.module.axis_sizes.borrow_mut().insert(key, value);
        Ok(value)
    }

    /// Sizes as a list of `i32`.
    pub fn sizes(&self, b: &mut Builder, sizes: &[Dimension]) -> Result<Value> {
        let values: Values = sizes.iter().map(|size| self.size(b, size)).collect::<Result<_>>()?;
        Ok(b.size_list(&values))
    }

    /// `operand` broadcast to the shape of `to`, in which its own dimensions are `dimensions`.
    pub fn broadcast(&self, b: &mut Builder, operand: Value, to: &Aval, dimensions: &[i64]) -> Result<Value> {
        Ok(match to.is_static() {
            true => b.broadcast_in_dim(operand, &to.sizes(), dimensions),
            false => {
                let sizes = self.sizes(b, &to.shape)?;
                b.dynamic_broadcast_in_dim(operand, sizes, &to.sizes(), dimensions)
            }
        })
    }

    /// `operand` with the shape of `to`.
    pub fn reshape(&self, b: &mut Builder, operand: Value, to: &Aval) -> Result<Value> {
        if to.is_static() && operand.ty(b).has_static_shape(b) {
            return Ok(b.reshape(operand, &to.sizes()));
        }
        let sizes = self.sizes(b, &to.shape)?;
        Ok(b.dynamic_reshape(operand, sizes, &to.sizes()))
    }

    /// Whether two sizes can be equal. JAX simplifies sizes by constraints that the text leaves out, so where
    /// their forms cannot tell, the run checks.
    pub fn agree(&self, b: &mut Builder, size: &Dimension, stated: &Dimension) -> Result<bool> {
        if size == stated || !(size - stated).has_calls() {
            return Ok(size == stated);
        }
        let values = [self.size(b, size)?, self.size(b, stated)?];
        let holds = b.equal(values[0], values[1]);
        assert(b, holds, &values, &format!("`{}` gives the size {{0}}, but `{stated}` is {{1}}", self.primitive));
        Ok(true)
    }

    /// Like [`gives`](Self::gives), for one result whose sizes the rule has worked out by arithmetic.
    pub fn gives_computed(&self, b: &mut Builder, mut aval: Aval) -> Result {
        for (size, stated) in aval.shape.iter_mut().zip(&self.result(b)?.shape) {
            if self.agree(b, size, stated)? {
                size.clone_from(stated);
            }
        }
        self.gives(b, &[aval])
    }

    /// The value of each dimension variable, from the shapes of the inputs, which are checked against their types.
    pub(super) fn solve_variables(&self, b: &mut Builder) -> Result<Values> {
        let ambient = &self.module.ambient;
        let axes = self
            .avals_in
            .iter()
            .enumerate()
            .flat_map(|(input, aval)| aval.shape.iter().enumerate().map(move |(axis, size)| (input, axis, size)));
        let symbolic: Vec<_> = axes.filter(|(.., size)| size.constant().is_none()).collect();
        let actual: Values =
            symbolic.iter().map(|&(input, axis, _)| b.dimension_size(self.inputs[input], axis)).collect();
        let (Some(&placeholder), Some(first)) =
            (actual.first(), ambient.variables.first().and_then(|name| ambient.position(name)))
        else {
            return Ok(Values::new());
        };

        let (mut values, mut unknown): (_, Vec<_>) =
            (vec![placeholder; first + ambient.variables.len()], ambient.variables.iter().collect());
        while let Some(stuck) = unknown.first() {
            let is_known =
                |rest: &Dimension| rest.variables().iter().all(|name| unknown.iter().all(|other| other != name));
            let solution = |(number, name): (usize, &&String)| {
                let linear =
                    |(&(.., size), &actual): (&(_, _, &Dimension), &Value)| Some((size.linear_in(name)?, actual));
                symbolic
                    .iter()
                    .zip(&actual)
                    .filter_map(linear)
                    .find(|((_, rest), _)| is_known(rest))
                    .map(|found| (number, found))
            };
            let refusal = || {
                self.error(
                    b,
                    format_args!(
                        "has the dimension variable `{stuck}`, which cannot be worked out from the shapes of its inputs"
                    ),
                )
            };
            let (number, ((coefficient, rest), mut value)) =
                unknown.iter().enumerate().find_map(solution).ok_or_else(refusal)?;
            let (name, ctx) = (unknown.remove(number), RuleContext { ambient: &values, ..*self });
            if rest.constant() != Some(0) {
                let rest = ctx.size(b, &rest)?;
                value = b.subtract(value, rest);
            }
            if coefficient != 1 {
                let coefficient = ctx.size(b, &coefficient.into())?;
                value = b.divide(value, coefficient);
            }
            let one = ctx.size(b, &1.into())?;
            let holds = b.greater_equal(value, one);
            assert(
                b,
                holds,
                &[value],
                &format!(
                    "the dimension variable `{name}` must be at least 1, but the shapes of the inputs make it {{0}}"
                ),
            );
            values[ambient.position(name).expect("it is one of them")] = value;
        }

        let ctx = RuleContext { ambient: &values, ..*self };
        for (&(input, axis, size), actual) in symbolic.iter().zip(actual) {
            let stated = ctx.size(b, size)?;
            if stated != actual {
                let holds = b.equal(actual, stated);
                assert(
                    b,
                    holds,
                    &[actual, stated],
                    &format!(
                        "dimension {axis} of input {input} has the size {{0}}, but must be `{size}`, which is {{1}}"
                    ),
                );
            }
        }
        Ok(values[first..].into())
    }

    fn factor(&self, b: &mut Builder, factor: &Factor) -> Result<Value> {
        let (function, [left, right]) = match factor {
            Factor::Call(function, arguments) => {
                (function, [self.size(b, &arguments[0])?, self.size(b, &arguments[1])?])
            }
            Factor::Variable(name) => {
                let refusal = || {
                    self.error(
                        b,
                        format_args!("uses the dimension variable `{name}`, which is in the shape of no input"),
                    )
                };
                return self.module.ambient.position(name).map(|position| self.ambient[position]).ok_or_else(refusal);
            }
        };
        // Python's remainder has the sign of the divisor, and StableHLO's that of the dividend.
        let modulo = |b: &mut Builder| {
            let remainder = b.remainder(left, right);
            let shifted = b.add(remainder, right);
            b.remainder(shifted, right)
        };
        Ok(match function {
            Function::Max => b.maximum(left, right),
            Function::Min => b.minimum(left, right),
            Function::Mod => modulo(b),
            Function::FloorDiv => {
                let remainder = modulo(b);
                let multiple = b.subtract(left, remainder);
                b.divide(multiple, right)
            }
        })
    }
}

/// Stops the run unless something holds. `{0}` in the message stands for the first of `values`.
fn assert(b: &mut Builder, holds: Value, values: &[Value], message: &str) {
    let attributes = [("error_message", message.into_attribute(b)), ("has_side_effect", true.into_attribute(b))];
    b.custom_call("shape_assertion", &[&[holds], values].concat(), &[], &attributes);
}
