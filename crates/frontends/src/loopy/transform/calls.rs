//! Calls between kernels: what is passed for what, the types that the callee gets, and inlining.

use terrace_ir::{Result, counted};

use crate::bail;
use crate::loopy::domains::Span;
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Action, Instruction, Kernel, Program};
use crate::loopy::variable::{Role, Variable};
use crate::tirx::tree::{BinaryOp, Dtype};

/// The most kernels that may call one another in a chain.
const MAX_CALL_DEPTH: usize = 16;

impl Program {
    /// The kernel that an instruction calls.
    pub(in crate::loopy) fn callee(&self, instruction: &Instruction) -> Option<&Kernel> {
        if let Head::Call(name) = instruction.value.head() { self.kernel(name) } else { None }
    }
}

impl Kernel {
    /// What a call passes for each argument. The outputs are its assignees, and the inputs are its parameters.
    pub(in crate::loopy) fn passed<'c>(&self, call: &'c Instruction) -> Result<Vec<&'c Expr>> {
        let inputs: Vec<_> = self.arguments.iter().filter(|name| self.is_input(name)).collect();
        let outputs: Vec<_> = self.arguments.iter().filter(|name| self.is_output(name)).collect();
        if inputs.len() != call.value.parts().len() || outputs.len() != call.assignees.len() {
            let list = |names: &[&Name], noun| {
                format!("{} ({})", counted(names.len(), noun), crate::loopy::print::joined(names, ", "))
            };
            return call.error(format_args!(
                "`{}` takes {} and gives {}",
                self.name,
                list(&inputs, "argument"),
                list(&outputs, "result")
            ));
        }
        let all: Vec<_> =
            outputs.into_iter().zip(&call.assignees).chain(inputs.into_iter().zip(call.value.parts())).collect();
        let passed = |name: &Name| {
            let mut found = all.iter().filter(|(own, _)| *own == name).map(|&(_, expr)| expr);
            let first = found
                .next()
                .map_or_else(|| call.error(format_args!("`{name}` is neither an input nor an output")), Ok)?;
            let is_array = self.variables[name].role == Role::Array;
            if found.any(|other| other.variable() != first.variable()) {
                return call
                    .error(format_args!("`{}` reads and writes `{name}`, so both must be the same array", self.name));
            }
            match first.head() {
                Head::SubArray(_) if !is_array => call.error(format_args!("`{name}` is a number, not an array")),
                Head::SubArray(_) | Head::Variable(_) => Ok(first),
                _ if is_array => {
                    call.error(format_args!("`{name}` is an array: pass a sub-array, as in `[j]: a[i, j]`"))
                }
                _ => Ok(first),
            }
        };
        self.arguments.iter().map(passed).collect()
    }

    /// A callee with the types that a call from this kernel gives it.
    pub(in crate::loopy) fn specialize(
        &self,
        program: &Program,
        callee: &Self,
        call: &Instruction,
        depth: usize,
    ) -> Result<Self> {
        if depth >= MAX_CALL_DEPTH {
            return call.error(format_args!(
                "calls are nested deeper than the limit of {MAX_CALL_DEPTH}, or `{}` calls itself",
                callee.name
            ));
        }
        let mut own = callee.clone();
        for (name, passed) in callee.arguments.iter().zip(callee.passed(call)?) {
            let (variable, given) = (own.variable_mut(name)?, self.dtype_of(passed));
            variable.dtype =
                if variable.role == Role::Array { given.or(variable.dtype) } else { variable.dtype.or(given) };
        }
        own.infer_dtypes(program, depth + 1).map(|()| own)
    }

    pub(in crate::loopy) fn output_dtypes(&self) -> Vec<Option<Dtype>> {
        self.arguments.iter().filter(|name| self.is_output(name)).map(|name| self.variables[name].dtype).collect()
    }

    /// The inames that a sub-array sweeps with their values, and the element that it is made of.
    pub(in crate::loopy) fn sweep<'e>(&self, passed: &'e Expr) -> Result<(Vec<(&'e Name, Span)>, &'e Expr)> {
        let spans = passed.bound().iter().map(|iname| Ok((iname, self.span(iname)?))).collect::<Result<_>>()?;
        Ok((spans, if let Head::SubArray(_) = passed.head() { &passed.parts()[0] } else { passed }))
    }

    /// Replaces each call of a kernel by its instructions.
    pub(in crate::loopy) fn inline(&mut self, callee: &Self, is_chosen: &dyn Fn(&Instruction) -> bool) -> Result {
        let calls: Vec<_> = self
            .instructions
            .iter()
            .filter(|own| *own.value.head() == Head::Call(callee.name.clone()) && is_chosen(own))
            .cloned()
            .collect();
        for call in calls {
            self.inline_call(callee.expanded()?, &call).map_err(|error| call.blame(error))?;
            self.size()?;
        }
        Ok(())
    }

    fn inline_call(&mut self, mut callee: Self, call: &Instruction) -> Result {
        let (passed, prefix) = (callee.passed(call)?, String::from_iter(callee.name.chars().take(4)));
        let names: Vec<_> = callee.inames().chain(callee.variables.keys()).cloned().collect();
        let old_arguments = callee.arguments.clone();
        callee.rename_apart(self, &names, &|name| format!("{prefix}_{name}"));
        callee.assumptions = terrace_polyhedra::Set::universe();
        let (arguments, mut values, mut arrays) = (std::mem::take(&mut callee.arguments), Vec::new(), Vec::new());
        for ((name, old), passed) in arguments.into_iter().zip(old_arguments).zip(passed) {
            let mut variable = callee.variables.remove(&name).expect("an argument is a variable");
            if variable.role == Role::Array {
                arrays.push((name, variable, passed));
                continue;
            }
            values.push((old, passed.clone()));
            // A number is computed once, before the callee changes anything, unless it is only a formula of indices.
            match passed.affine().filter(|affine| {
                affine.variables().iter().all(|own| self.is_parameter(own) || self.home(own).is_some())
            }) {
                Some(affine)
                    if variable
                        .dtype
                        .is_none_or(|dtype| Some(dtype) == self.dtype_of(passed) || dtype.is_integer()) =>
                {
                    callee.domains.iter_mut().for_each(|domain| domain.set = domain.set.substitute(&name, &affine));
                    callee.substitute_everywhere(&[(name, passed.clone())])?;
                }
                _ => {
                    let first =
                        Instruction::new(self.new_id(None, &name)?, vec![Expr::name(&name)], passed.clone(), &call.loc);
                    callee.instructions.iter_mut().for_each(|own| _ = own.dependencies.insert(first.id.clone()));
                    callee.instructions.insert(0, first);
                    variable.role = Role::Temporary;
                    callee.variables.insert(name, variable);
                }
            }
        }
        let variables = callee.variables.values_mut().chain(arrays.iter_mut().map(|(_, variable, _)| variable));
        variables.into_iter().try_for_each(|variable| variable.change(&|size| size.substitute(&values)))?;
        callee.rewrite_everywhere(&mut |expr| match arrays
            .iter()
            .find(|(name, ..)| expr.variable() == Some(name) && expr.bound().is_empty())
        {
            Some((name, variable, passed)) => self.element_of(passed, name, variable, &expr),
            None => Ok(expr),
        })?;
        let ids = callee.instructions.iter().map(|own| own.id.clone()).collect();
        for own in &mut callee.instructions {
            own.inames.extend(call.inames.iter().cloned());
            own.dependencies.extend(call.dependencies.iter().cloned());
            own.nosync.extend(call.nosync.iter().cloned());
            own.tags.extend(call.tags.iter().cloned());
            (own.predicates, own.has_all_dependencies) = ([&call.predicates[..], &own.predicates].concat(), true);
        }
        // The call stays as the point at which all of them are done.
        let position = self.instructions.iter().position(|own| own.id == call.id).expect("the call is there");
        let end = Instruction::new(call.id.clone(), Vec::new(), Expr::several(Vec::new()), &call.loc);
        let end = Instruction { action: Action::Nothing, inames: call.inames.clone(), dependencies: ids, ..end };
        self.instructions
            .splice(position..=position, std::mem::take(&mut callee.instructions).into_iter().chain([end]));
        self.absorb(callee)?;
        self.remove_unused_inames(&Vec::from_iter(call.bound_inames()))
    }

    /// The caller's element for one of a callee's array. If their ranks differ, both count elements in order.
    fn element_of(&self, passed: &Expr, name: &str, variable: &Variable, element: &Expr) -> Result<Expr> {
        let (swept, target) = self.sweep(passed)?;
        let mut indices = element.parts().to_vec();
        if let Head::Linear(_) = element.head() {
            indices = variable.subscripts_at(name, &indices[0])?;
        }
        if indices.len() != swept.len() {
            let Some(strides) = variable.strides().into_iter().collect::<Option<Vec<_>>>() else {
                bail!("the shape of `{name}` is not known")
            };
            let place = indices.into_iter().zip(strides).fold(Expr::int(0), |sum, (index, stride)| {
                sum.index(BinaryOp::Add, index.index(BinaryOp::Mul, stride))
            });
            indices = Variable::temporary(None, swept.iter().map(|(_, span)| Expr::from(&span.length)), None)
                .subscripts_at(name, &place)?;
        }
        let values = swept
            .iter()
            .zip(indices)
            .map(|((iname, span), index)| ((*iname).clone(), Expr::from(&span.start).index(BinaryOp::Add, index)));
        target.substitute(&values.collect::<Vec<_>>())
    }
}
