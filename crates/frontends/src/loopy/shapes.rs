//! Finds the shape of each array that is not given one, from the subscripts that it is accessed with.

use terrace_ir::{Result, counted};
use terrace_polyhedra::{Affine, Condition, Set};

use super::access::Site;
use super::domains::Decided;
use super::expr::{Expr, Head, Name};
use super::kernel::Kernel;
use super::variable::{Layout, Role};
use crate::tirx::tree::BinaryOp;

impl Kernel {
    pub(super) fn infer_shapes(&mut self) -> Result {
        let mut accesses = self.expanded()?.accesses();
        for name in self.variables.keys().cloned().collect::<Vec<_>>() {
            let (variable, mut sites) = (&self.variables[&name], accesses.remove(&name).unwrap_or_default());
            let is_linear = sites.extract_if(.., |site| matches!(site.expr.head(), Head::Linear(_))).count() > 0;
            let tagged = if let Layout::Axes(axes) = &variable.layout { Some(axes.len()) } else { None };
            let used = sites.first().map(|site| site.subscripts().len());
            let rank = variable.shape.as_ref().map(Vec::len).or(used).or(tagged).unwrap_or(is_linear.into());
            if let Some(site) = sites.iter().find(|site| site.subscripts().len() != rank) {
                let message =
                    format_args!("`{name}` has {}, but is used as `{}`", counted(rank, "dimension"), site.expr);
                return self.instructions[site.instruction].error(message);
            }
            if variable.shape.is_none() {
                let shape = (0..rank).map(|axis| self.infer_size(&name, &sites, axis)).collect::<Result<_>>()?;
                self.variable_mut(&name)?.shape = Some(shape);
            }
            self.variables[&name].check_layout(&name)?;
        }
        Ok(())
    }

    /// One more than the greatest subscript. A temporary with negative subscripts is moved so that they start at zero.
    fn infer_size(&mut self, name: &Name, sites: &[Site], axis: usize) -> Result<Option<Expr>> {
        let is_temporary = self.variables[name].role == Role::Temporary;
        let mut ranges = Vec::new();
        for site in sites {
            match self.affine(&site.subscripts()[axis]) {
                Some(subscript) => ranges.push((self.constraints(&site.inames)?, subscript)),
                None if is_temporary && !site.is_write => {}
                None => return self.unknown_size(name, sites),
            }
        }
        // A host cannot work out the greater of two sizes.
        let last = self.greatest(&ranges)?.filter(|last| is_temporary || last.affine().is_some());
        let Some(last) = last else { return self.unknown_size(name, sites) };
        let written = sites.iter().filter(|site| is_temporary && site.is_write);
        let negated = written.filter_map(|site| Some((&site.inames, -self.affine(&site.subscripts()[axis])?)));
        let mut negated =
            negated.map(|(inames, own)| Ok((self.constraints(inames)?, own))).collect::<Result<Vec<_>>>()?;
        negated.retain(|(points, own)| !is_at_most(points, own, &Affine::default()).unwrap_or(true));
        let shift = self.greatest(&negated)?.unwrap_or(Expr::int(0));
        if shift.as_int() != Some(0) {
            self.rewrite_everywhere(&mut |expr| {
                if *expr.head() != Head::Variable(name.clone()) {
                    return Ok(expr);
                }
                let moved = |(own, part): (usize, &Expr)| {
                    part.clone().index(BinaryOp::Add, if own == axis { shift.clone() } else { Expr::int(0) })
                };
                Ok(Expr::element(name, expr.parts().iter().enumerate().map(moved)))
            })?;
        }
        Ok(Some(last.index(BinaryOp::Add, shift).index(BinaryOp::Add, Expr::int(1))))
    }

    /// An argument can have its size from the caller, but a temporary cannot.
    fn unknown_size(&self, name: &Name, sites: &[Site]) -> Result<Option<Expr>> {
        match sites.first().filter(|_| self.variables[name].role == Role::Temporary) {
            Some(site) => self.instructions[site.instruction]
                .error(format_args!("the shape of `{name}` cannot be inferred: declare it as a `TemporaryVariable`")),
            None => Ok(None),
        }
    }

    /// The greatest value that any of some expressions takes on its set, in terms of the parameters.
    fn greatest(&self, ranges: &[(Set, Affine)]) -> Result<Option<Expr>> {
        let mut bounds: Vec<Affine> = Vec::new();
        for (position, (points, value)) in ranges.iter().enumerate() {
            if bounds.iter().any(|bound| is_at_most(points, value, bound).unwrap_or(false)) {
                continue;
            }
            let Some(extent) = points.extent(value, &|name| self.is_parameter(name)).decided()? else { continue };
            // The latest is the likeliest to exceed a bound.
            let covers = |bound: &&Affine| {
                ranges[..position].iter().rev().all(|(points, value)| is_at_most(points, value, bound).unwrap_or(false))
            };
            match (extent.upper.iter().find(covers), extent.upper.first()) {
                (Some(bound), _) => bounds = vec![bound.clone()],
                (None, Some(bound)) => bounds.push(bound.clone()),
                (None, None) => return Ok(None),
            }
        }
        Ok(bounds.iter().map(Expr::from).reduce(|one, other| one.binary(BinaryOp::Max, other)))
    }
}

fn is_at_most(points: &Set, value: &Affine, bound: &Affine) -> Result<bool> {
    match (value.clone() - bound.clone()).as_constant() {
        Some(excess) if excess <= 0 => Ok(true),
        _ => points.is_subset(&Set::of([Condition::at_most(value.clone(), bound.clone())])).decided(),
    }
}
