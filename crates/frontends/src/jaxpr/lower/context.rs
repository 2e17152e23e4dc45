//! What a rule is given.

use std::cell::Cell;
use std::fmt::Display;

use terrace_dialects::stablehlo::{ReturnOp, StablehloBuilder};
use terrace_ir::Error;
use terrace_ir::prelude::*;

use super::ModuleContext;
use crate::jaxpr::aval::listed;
use crate::jaxpr::{Aval, EquationContext, FromPython, Parameters, Program};

/// All that a rule knows. For a copy with some fields replaced, write `RuleContext { inputs, ..*ctx }`.
#[derive(Clone, Copy)]
pub struct RuleContext<'a> {
    /// What the whole lowering shares.
    pub module: &'a ModuleContext<'a>,
    /// The program whose jaxprs the parameters name.
    pub program: &'a Program,
    /// The calls and the loops that the equation is in, as in `jit(f)/while/body/`. With the primitive, it names the locations.
    pub name_stack: &'a str,
    /// Where the equation is, and where its function was first called from.
    pub traceback: Location,
    /// The primitive's name.
    pub primitive: &'a str,
    /// Its parameters.
    pub parameters: &'a Parameters,
    /// Its operands.
    pub inputs: &'a [Value],
    /// Their types.
    pub avals_in: &'a [Aval],
    /// The types that the rule must give.
    pub avals_out: &'a [Aval],
    /// The token of the effect before, if this equation has an ordered effect.
    pub tokens_in: Option<Value>,
    /// Where the rule must then put the token that later effects wait for.
    pub tokens_out: &'a Cell<Option<Value>>,
    /// What the function around takes before its own arguments: the index of the platform if there are several,
    /// the dimension variables, and the constants that the text leaves out.
    pub ambient: &'a [Value],
    /// The settings that the equation was traced with.
    pub equation: &'a EquationContext,
    /// The platforms that this code may run on. In a branch on the platform they are fewer than the module's.
    pub platforms: &'a [String],
}

impl<'a> RuleContext<'a> {
    /// An error at the equation, whose text continues a sentence that starts with the primitive's name.
    pub fn error(&self, ctx: &Context, message: impl Display) -> Error {
        Diagnostic::error_at(ctx, self.traceback, format_args!("`{}` {message}", self.primitive))
    }

    /// Fails with an [error](Self::error) unless a condition holds.
    pub fn require(&self, ctx: &Context, condition: bool, message: impl Display) -> Result {
        if condition { Ok(()) } else { Err(self.error(ctx, message)) }
    }

    /// The operands, of which there must be this many.
    pub fn operands<const COUNT: usize>(&self, ctx: &Context) -> Result<[Value; COUNT]> {
        let refusal =
            |_| self.error(ctx, format_args!("takes {}, not {}", counted(COUNT, "operand"), self.inputs.len()));
        self.inputs.try_into().map_err(refusal)
    }

    /// The type of the result, of which there must be one.
    pub fn result(&self, ctx: &Context) -> Result<&'a Aval> {
        match self.avals_out {
            [only] => Ok(only),
            all => Err(self.error(ctx, format_args!("gives 1 result, not {}", all.len()))),
        }
    }

    /// Checks that what the equation gives is what it says. A symbolic size can only be checked this way,
    /// since StableHLO's types do not tell one from another.
    pub fn gives(&self, ctx: &Context, avals: &[Aval]) -> Result {
        self.require(
            ctx,
            avals == self.avals_out,
            format_args!("gives {}, but the equation says {}", listed(avals), listed(self.avals_out)),
        )
    }

    /// A parameter, or a field of one, as in `dimension_numbers.offset_dims`. One that is left out is `None`.
    pub fn get<T: FromPython>(&self, ctx: &Context, name: &str) -> Result<T> {
        T::from_python(self.parameters.value(name))
            .ok_or_else(|| self.error(ctx, format_args!("needs `{name}` to be {}", T::description())))
    }

    /// A parameter that is a dimension of an array of this rank.
    pub fn axis(&self, ctx: &Context, name: &str, rank: usize) -> Result<usize> {
        let axis = self.get(ctx, name)?;
        self.require(ctx, axis < rank, format_args!("needs `{name}` to be less than {rank}")).map(|()| axis)
    }

    /// A parameter that lists dimensions of an array of this rank, each at most once. One that is left out lists none.
    pub fn axes(&self, ctx: &Context, name: &str, rank: usize) -> Result<Vec<i64>> {
        let axes = self.get::<Option<Vec<i64>>>(ctx, name)?.unwrap_or_default();
        let is_right = |(index, axis): (usize, &i64)| (0..rank as i64).contains(axis) && !axes[..index].contains(axis);
        self.require(
            ctx,
            axes.iter().enumerate().all(is_right),
            format_args!("needs `{name}` to be distinct, and each less than {rank}"),
        )?;
        Ok(axes)
    }

    /// Whether the rule must keep to operations that older readers of StableHLO know.
    pub fn is_forward_compatible(&self) -> bool {
        self.module.options.is_forward_compatible
    }

    /// A constant, which is made once in each block.
    pub fn constant(&self, b: &mut Builder, value: Attribute) -> Value {
        *self.module.constants.borrow_mut().entry((b.point.block(b), value)).or_insert_with(|| b.constant(value))
    }

    /// A region that takes values of these types, and returns what `fill` gives.
    pub fn region<'c>(
        &self,
        b: &mut Builder<'_, 'c>,
        types: &[Type],
        fill: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Result<Values>,
    ) -> Result<Region> {
        let mut outcome = Ok(());
        let region = b.region(types, |b, arguments| {
            outcome = fill(b, arguments).map(|values| _ = ReturnOp::build(b, &values).finish())
        });
        outcome.map(|()| region)
    }
}
