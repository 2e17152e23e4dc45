//! A kernel's parameters, and what a host is told about them.

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Set};

use super::Generator;
use crate::loopy::access::Witness;
use crate::loopy::domains::Decided;
use crate::loopy::expr::{Expr, Name};
use crate::loopy::order::Order;
use crate::loopy::variable::Role;
use crate::tirx::tree::{Any, Attributes, Function, Layout, Stmt, StmtKind, TensorType, Var};
use crate::tirx::{OUTPUTS, SIZES, prim};

/// The size that generated inputs have, where the kernel allows it.
const USUAL_SIZE: i64 = 8;

impl Generator<'_> {
    pub(super) fn parameters(&mut self) -> Result<Vec<Var>> {
        let kernel = self.kernel;
        for name in kernel.arguments.iter().filter(|name| kernel.is_parameter(name)) {
            self.values.insert(name.clone(), Var::new(name, self.dtype(name)).at(kernel.loc.clone()).expr());
        }
        for name in kernel.arguments.iter().filter(|name| !kernel.is_parameter(name)) {
            let tensor = Var::new(name, self.tensor_type(name)?).at(kernel.loc.clone());
            self.tensors.insert(name.clone(), (tensor, Vec::new()));
        }
        let parameter = |name| {
            self.values.get(name).and_then(|value| value.as_var()).unwrap_or_else(|| self.tensors[name].0.clone())
        };
        Ok(kernel.arguments.iter().map(parameter).collect())
    }

    /// What is not a constant of a layout is read from the array that is passed. A kernel that is called takes any view.
    fn tensor_type(&self, name: &Name) -> Result<TensorType> {
        let (variable, is_entry) = (&self.kernel.variables[name], self.kernel.is_entry);
        let open = |noun: &str, axis: usize| Var::new(&format!("{name}_{noun}_{axis}"), self.kernel.index_dtype).expr();
        let size = |(axis, size): (usize, &Option<Expr>)| {
            size.as_ref().filter(|_| is_entry).map_or(Ok(open("size", axis)), |size| self.value(size, None))
        };
        let shape = variable.sizes().iter().enumerate().map(size).collect::<Result<Vec<_>>>()?;
        let has_offset = variable.has_offset || !is_entry;
        let layout = (has_offset || !variable.is_row_major()).then(|| {
            let fixed = variable.strides().into_iter().map(|stride| stride?.as_int().filter(|_| is_entry));
            let strides =
                fixed.enumerate().map(|(axis, stride)| stride.map_or_else(|| open("stride", axis), prim::index));
            Layout::strided(shape.iter().cloned().zip(strides), has_offset.then(|| open("offset", 0)))
        });
        Ok(TensorType { layout, ..TensorType::new(shape, self.dtype(name), "global") })
    }

    /// The loops rely on the assumptions, so those are checked first.
    pub(super) fn assumptions(&self) -> Result<Vec<Stmt>> {
        let assumptions = &self.kernel.assumptions;
        if assumptions.is_plainly_universe() {
            return Ok(Vec::new());
        }
        let (error_kind, message_parts) =
            (prim::string("ValueError"), vec![prim::string(&format!("the kernel assumes that {assumptions}"))]);
        let condition = self.condition(&Expr::from(assumptions))?;
        Ok(vec![Stmt::new(StmtKind::Assert { condition, error_kind, message_parts }, self.kernel.loc.clone())?])
    }

    pub(super) fn attributes(&self, order: &Order) -> Result<Attributes> {
        let (kernel, mut attributes) = (self.kernel, Attributes::default());
        if !kernel.is_entry {
            return Ok(attributes);
        }
        // An array need not be given if whatever reads it comes after something that writes it.
        let is_made = |name: &&Name| {
            let is_after_writer =
                |reader| order.before(reader).any(|earlier| kernel.instructions[earlier].writes(name));
            let mut readers =
                (0..kernel.instructions.len()).filter(|&own| kernel.instructions[own].read().contains(*name));
            let variable = &kernel.variables[*name];
            variable.role == Role::Array
                && kernel.is_output(name)
                && variable.is_input.map_or_else(|| readers.all(is_after_writer), |is_input| !is_input)
        };
        attributes.set(Function::SYMBOL, Any::Text(kernel.name.clone()));
        attributes.set(
            OUTPUTS,
            Any::Array(kernel.arguments.iter().filter(is_made).map(|name| Any::Text(name.clone())).collect()),
        );
        let sizes = self.sample_sizes()?;
        if !sizes.is_empty() {
            attributes.set(
                SIZES,
                Any::Map(sizes.into_iter().map(|(name, size)| (Any::Text(name), Any::Int(size.into()))).collect()),
            );
        }
        Ok(attributes)
    }

    /// Values of the parameters that meet the assumptions and, if they can, leave no domain empty.
    fn sample_sizes(&self) -> Result<Vec<(Name, i64)>> {
        let (kernel, mut sizes) = (self.kernel, Vec::new());
        let mut allowed = kernel.assumptions.clone();
        for domain in kernel.domains.iter().filter(|domain| {
            domain.set.variables().iter().all(|name| domain.inames.contains(name) || kernel.is_parameter(name))
        }) {
            let narrower = kernel.project(&domain.set, &[].into())?.intersect(&allowed).decided()?;
            if !narrower.is_empty().decided()? {
                allowed = narrower;
            }
        }
        for name in allowed.variables() {
            let (size, usual) = (Affine::variable(&name), Affine::constant(USUAL_SIZE));
            let range =
                |condition| allowed.intersect(&Set::of([condition])).and_then(|part| part.range(&size)).decided();
            let nearest = match range(Condition::at_most(usual.clone(), size.clone()))? {
                Some(above) => above.lower,
                None => range(Condition::at_most(size.clone(), usual))?.and_then(|below| below.upper),
            };
            let value = nearest.or(Witness::of(&allowed)?.map(|point| point.value(&name))).unwrap_or(USUAL_SIZE);
            allowed = allowed.substitute(&name, &Affine::constant(value));
            sizes.extend((value != USUAL_SIZE).then_some((name, value)));
        }
        Ok(sizes)
    }
}
