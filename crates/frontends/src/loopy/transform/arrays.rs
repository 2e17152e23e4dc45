//! Renames and removes arguments, and splits, pads and adds the axes of arrays.

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Term};

use crate::bail;
use crate::loopy::domains::Decided;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Domain, Instruction, Kernel, Space, unknown};
use crate::loopy::variable::{Axis, Layout, Role, Variable};
use crate::tirx::tree::BinaryOp;

impl Kernel {
    pub(in crate::loopy) fn rename_argument(&mut self, old: &Name, new: &Name, may_exist: bool) -> Result {
        let Some(position) = self.arguments.iter().position(|own| own == old) else {
            return Err(unknown("argument", old, &self.arguments));
        };
        let variable = self.variables.remove(old).expect("an argument is a variable");
        if may_exist && new != old && self.arguments.contains(new) {
            let other = &self.variables[new];
            if (other.role, other.rank()) != (variable.role, variable.rank()) {
                bail!("`{old}` is {variable}, so it cannot become `{new}`, which is {other}");
            }
            self.arguments.remove(position);
        } else {
            self.arguments[position] = self.new_name(Some(new.clone()), "")?;
            self.variables.insert(new.clone(), variable);
        }
        let sets = self.domains.iter_mut().map(|domain| &mut domain.set).chain([&mut self.assumptions]);
        sets.for_each(|set| *set = set.substitute(old, &Affine::variable(new)));
        let values = [(old.clone(), Expr::name(new))];
        self.variables.values_mut().try_for_each(|variable| variable.change(&|size| size.substitute(&values)))?;
        self.substitute_everywhere(&values)
    }

    pub(in crate::loopy) fn remove_unused_arguments(&mut self) -> Result {
        let mut used = self.sizes();
        used.extend(self.expanded()?.accesses().into_keys());
        self.arguments.retain(|name| used.contains(name));
        self.variables.retain(|name, variable| variable.role == Role::Temporary || used.contains(name));
        Ok(())
    }

    /// Makes an outer axis and an inner one of some length of one.
    pub(in crate::loopy) fn split_axis(&mut self, name: &Name, axis: i64, length: i64, is_inner_first: bool) -> Result {
        let (axis, variable) = (self.axis_of(name, axis)?, self.variable_mut(name)?);
        match length {
            ..1 => bail!("the length of a split must be positive"),
            1 => return Ok(()),
            _ => {}
        }
        let split = |op, whole: &Expr| whole.clone().index(op, Expr::int(length));
        let mut axes = variable.axes();
        let outer = match axes[axis].clone() {
            Axis::Nested(level) => {
                for own in &mut axes {
                    if let Axis::Nested(other) = own {
                        *other += usize::from(*other > level);
                    }
                }
                Axis::Nested(level + 1)
            }
            Axis::Stride(stride) => Axis::Stride(split(BinaryOp::Mul, &stride)),
            _ => bail!("axis {axis} of `{name}` has no stride, so it cannot be split"),
        };
        // The inner axis takes the place of the old one, and the outer goes beside it.
        let beside = axis + usize::from(is_inner_first);
        axes.insert(beside, outer);
        variable.layout = Layout::Axes(axes);
        let shape = variable.shape.get_or_insert_default();
        let padded =
            shape[axis].replace(Expr::int(length)).map(|size| size.index(BinaryOp::Add, Expr::int(length - 1)));
        shape.insert(beside, padded.map(|size| split(BinaryOp::FloorDiv, &size)));
        if let Some(old) = variable.axis_names.get(axis).cloned() {
            variable.axis_names[axis] = format!("{old}_inner").into();
            variable.axis_names.insert(beside, format!("{old}_outer").into());
        }
        self.change_subscripts(name, &|subscripts| {
            let whole = subscripts[axis].clone();
            subscripts[axis] = split(BinaryOp::FloorMod, &whole);
            subscripts.insert(beside, split(BinaryOp::FloorDiv, &whole));
        })?;
        self.simplify_subscripts(&|own| own == name)
    }

    /// Rounds the stride of an axis up to a multiple.
    pub(in crate::loopy) fn pad_axis(&mut self, name: &Name, axis: i64, multiple: i64) -> Result {
        let (axis, variable) = (self.axis_of(name, axis)?, self.variable_mut(name)?);
        let stride = variable.strides()[axis].as_ref().and_then(Expr::affine).filter(|own| own.as_constant().is_some());
        let Some(stride) = stride.filter(|_| multiple > 0) else {
            bail!("only a constant stride can be padded, and only to a positive multiple")
        };
        let (mut axes, strides) = (variable.axes(), variable.strides());
        let padded = stride.ceil_div(multiple) * multiple;
        // The axes inside it keep their strides, and those outside it make room.
        let level = |own: &Axis| if let Axis::Nested(level) = own { Some(*level) } else { None };
        let mut nested: Vec<_> = (0..axes.len()).filter(|&own| own == axis || level(&axes[own]).is_some()).collect();
        nested.sort_by_key(|&own| level(&axes[own]));
        let mut room = None;
        for own in nested {
            let stride = if own == axis { Some(Expr::from(&padded)) } else { room.or(strides[own].clone()) };
            room = stride
                .clone()
                .zip(variable.sizes()[own].clone())
                .map(|(stride, size)| stride.index(BinaryOp::Mul, size));
            axes[own] = stride.map_or(Axis::Open, Axis::Stride);
        }
        variable.layout = Layout::Axes(axes);
        Ok(())
    }

    fn axis_of(&self, name: &Name, axis: i64) -> Result<usize> {
        let variable = self.variable(name)?;
        let found = usize::try_from(axis).ok().filter(|&own| own < variable.rank());
        found.map_or_else(|| bail!("`{name}` is {variable}, so it has no axis {axis}"), Ok)
    }

    /// Changes the subscripts of each access of an array whose shape changes.
    fn change_subscripts(&mut self, name: &Name, change: &dyn Fn(&mut Vec<Expr>)) -> Result {
        if self.variables[name].initializer.is_some() {
            bail!("`{name}` has an initializer, so its shape cannot change");
        }
        self.rewrite_everywhere(&mut |expr| match expr.head() {
            Head::Linear(own) if own == name => bail!("`{expr}` has a linear subscript, so its shape cannot change"),
            Head::Variable(own) if own == name => {
                let mut subscripts = expr.parts().to_vec();
                change(&mut subscripts);
                Ok(Expr::element(name, subscripts))
            }
            _ => Ok(expr),
        })
    }

    /// Writes the subscripts of some arrays in their simplest form, without the quotients that only have one value.
    pub(in crate::loopy) fn simplify_subscripts(&mut self, is_chosen: &dyn Fn(&Name) -> bool) -> Result {
        let simplest = |subscript: &Expr| {
            let Some(mut affine) = self.affine(subscript) else { return Ok(subscript.clone()) };
            for (term, factor) in affine.terms().to_vec().into_iter().filter(|own| matches!(own.0, Term::Floor(..))) {
                let quotient = Affine::from(term);
                let range = self.constraints(&quotient.variables())?.range(&quotient).decided()?;
                if let Some(value) = range.and_then(|range| range.lower.filter(|_| range.lower == range.upper)) {
                    affine = affine - (quotient - value) * factor;
                }
            }
            Ok(Expr::from(&affine))
        };
        let mut simplify = |part: Expr| match part.head() {
            Head::Variable(name) if is_chosen(name) => part.with_parts(simplest),
            _ => Ok(part),
        };
        let mut instructions = self.instructions.clone();
        instructions.iter_mut().try_for_each(|own| own.change(&mut |expr| expr.rewrite(&mut simplify)))?;
        self.instructions = instructions;
        Ok(())
    }

    /// Runs the whole kernel once for each value of a new iname, which is the new first subscript of some variables.
    pub(in crate::loopy) fn batch(&mut self, count: &Expr, varying: &[Name], stem: &str) -> Result {
        varying.iter().try_for_each(|name| self.variable(name).map(drop))?;
        if let Some(name) = count.as_name() {
            self.arguments.insert(0, self.new_name(Some(name.clone()), "")?);
            self.variables.insert(name.clone(), Variable::new(Role::Value, Some(self.index_dtype)));
        } else if count.as_int().is_none() {
            bail!("the number of batches is an integer, or the name of a new argument");
        }
        let iname = self.new_name(None, stem)?;
        self.domains.insert(0, Domain::counting(&iname, count)?);
        self.instructions.iter_mut().for_each(|own| _ = own.inames.insert(iname.clone()));
        // The other temporaries are each batch's own already.
        let is_shared = |name: &&Name| {
            self.variables[*name].space == Some(Space::Global) && self.variables[*name].initializer.is_none()
        };
        for name in self.temporaries().filter(is_shared).chain(varying).cloned().collect::<BTreeSet<_>>() {
            self.change_subscripts(&name, &|subscripts| subscripts.insert(0, Expr::name(&iname)))?;
            let variable = self.variable_mut(&name)?;
            if variable.role == Role::Value {
                *variable = Variable::new(Role::Array, variable.dtype);
            }
            variable.shape.get_or_insert_default().insert(0, Some(count.clone()));
            variable.layout = Layout::RowMajor;
            if !variable.axis_names.is_empty() {
                variable.axis_names.insert(0, iname.clone());
            }
        }
        Ok(())
    }

    /// Gives a temporary a last axis for each of the chosen inames for whose every value it is written in one place.
    pub(in crate::loopy) fn privatize(&mut self, name: &Name, inames: &[Name]) -> Result {
        let is_unindexed = |writer: &Instruction, iname: &Name| {
            writer.inames.contains(iname)
                && !writer.assignees.iter().any(|own| own.variable() == Some(name) && own.mentions(iname))
        };
        for iname in inames {
            if self.writers(name).any(|writer| is_unindexed(writer, iname)) {
                self.add_axis(name, iname)?;
            }
        }
        Ok(())
    }

    fn add_axis(&mut self, name: &Name, iname: &Name) -> Result {
        let (span, variable) = (self.span(iname)?, self.variables[name].clone());
        let is_outside =
            |own: &&Instruction| !own.inames.contains(iname) && own.expressions().any(|expr| expr.mentions(name));
        if let Some(own) = self.instructions.iter().find(is_outside) {
            return own.error(format_args!(
                "there is a write race on `{name}`: each value of `{iname}` writes it, and `{}` is not within that iname",
                own.id
            ));
        }
        self.rewrite_everywhere(&mut |part| match part.head() {
            Head::Linear(own) if own == name => {
                Ok(Expr::element(name, variable.subscripts_at(name, &part.parts()[0])?))
            }
            _ => Ok(part),
        })?;
        let subscript = Expr::name(iname).index(BinaryOp::Sub, Expr::from(&span.start));
        self.change_subscripts(name, &|subscripts| subscripts.push(subscript.clone()))?;
        let variable = self.variable_mut(name)?;
        variable.shape.get_or_insert_default().push(Some(Expr::from(&span.length)));
        variable.layout = Layout::RowMajor;
        Ok(())
    }
}
