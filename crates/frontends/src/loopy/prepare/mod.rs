//! Brings a program to the form that loops are generated from: typed, checked, and without rules or reductions.

mod axes;
mod check;
mod reductions;

use terrace_ir::{Error, Result};

use super::expr::{Expr, Head};
use super::kernel::{Instruction, Kernel, Program};
use super::variable::Role;

impl Program {
    /// The entry first, and then a copy of each kernel that it calls for each set of types that it is called with.
    pub(super) fn prepared(&self, remarks: &mut Vec<Error>) -> Result<Self> {
        if self.is_prepared {
            return Ok(self.clone());
        }
        let mut entry = Kernel { is_entry: true, ..self.entry().clone() };
        for (position, name) in entry.arguments.iter().enumerate() {
            let given = self.inputs.iter().find(|(key, _)| **key == **name || *key == format!("arr_{position}"));
            let variable = entry.variables.get_mut(name).expect("an argument is a variable");
            variable.dtype = variable.dtype.or(given.map(|(_, dtype)| *dtype));
        }
        let mut prepared = Self { is_prepared: true, ..Self::of(Vec::new()) };
        let entry = self.prepare(entry, 0, &mut prepared, remarks)?;
        prepared.kernels.insert(0, entry);
        Ok(prepared)
    }

    fn prepare(&self, kernel: Kernel, depth: usize, prepared: &mut Self, remarks: &mut Vec<Error>) -> Result<Kernel> {
        let loc = kernel.loc.clone();
        let mut work = || -> Result<Kernel> {
            let mut kernel = kernel.expanded()?;
            while let Some((callee, id)) = kernel.instructions.iter().find_map(|call| {
                self.callee(call)
                    .filter(|callee| !kernel.can_call(callee, call))
                    .map(|callee| (callee, call.id.clone()))
            }) {
                kernel.inline(callee, &|call| call.id == id)?;
            }
            remarks.extend(kernel.settle_dtypes(self, depth)?);
            remarks.extend(kernel.instructions.iter().filter_map(|own| kernel.lost_fraction(own)));
            kernel.assign_automatic_axes()?;
            kernel.infer_spaces()?;
            kernel.check(self)?;
            kernel.realize_reductions()?;
            kernel.privatize_lanes()?;
            for position in 0..kernel.instructions.len() {
                let call = &kernel.instructions[position];
                let Some(callee) = self.callee(call) else { continue };
                let mut callee = Kernel { is_entry: false, ..kernel.specialize(self, callee, call, depth)? };
                // The flags stay as they are, though what the callee reads and writes is about to change.
                for name in callee.arguments.clone() {
                    let flags = (Some(callee.is_input(&name)), Some(callee.is_output(&name)));
                    let variable = callee.variable_mut(&name)?;
                    (variable.is_input, variable.is_output) = flags;
                }
                let dtypes = callee.arguments.iter().filter_map(|name| callee.variables[name].dtype);
                let name = format!("{}_{}", callee.name, super::print::joined(dtypes, "_")).into();
                kernel.instructions[position].value =
                    Expr::new(Head::Call(Clone::clone(&name)), call.value.parts().to_vec());
                if prepared.kernel(&name).is_none() {
                    let callee = self.prepare(Kernel { name, ..callee }, depth + 1, prepared, remarks)?;
                    prepared.kernels.push(callee);
                }
            }
            Ok(kernel)
        };
        work().map_err(|error| crate::locate(error, || loc.position()))
    }
}

impl Kernel {
    /// Whether a call can pass views of this kernel's arguments, and needs no part in its grid. Otherwise it is inlined.
    fn can_call(&self, callee: &Self, call: &Instruction) -> bool {
        let is_view = |(name, passed): (&super::expr::Name, &Expr)| {
            let is_regular = |subscript: &Expr| {
                let swept = || passed.bound().iter().filter(|iname| subscript.mentions(iname));
                swept().next().is_none()
                    || subscript.affine().is_some_and(|own| {
                        swept().all(|iname| {
                            let slope = own.coefficient(iname);
                            slope > 0 && !(own.clone() - terrace_polyhedra::Affine::variable(iname) * slope).uses(iname)
                        })
                    })
            };
            callee.variables[name].role == Role::Value
                || callee.variables[name].rank() == passed.bound().len()
                    && passed
                        .variable()
                        .and_then(|own| self.variables.get(own))
                        .is_some_and(|own| own.role == Role::Array)
                    && passed.parts().iter().flat_map(Expr::parts).all(is_regular)
        };
        // A call that does not fit is reported when its types are found.
        callee.passed(call).map_or(true, |passed| {
            !callee.tags.values().any(|tag| tag.is_hardware()) && callee.arguments.iter().zip(passed).all(is_view)
        })
    }
}
