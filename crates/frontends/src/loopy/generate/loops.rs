//! Finds the bounds of each loop from its domain, and the conditions that those leave to its instructions.

use std::collections::BTreeSet;

use terrace_ir::Result;
use terrace_polyhedra::{Affine, Condition, Scan, Set};

use super::Generator;
use super::guards::{Guard, Guarded, hoist};
use crate::bail;
use crate::loopy::domains::{Decided, constant_span};
use crate::loopy::expr::{Expr, Name};
use crate::loopy::kernel::{Instruction, Space, Tag};
use crate::loopy::schedule::Item;
use crate::tirx::tree::{Attributes, BinaryOp, ForKind, Loc, Stmt, StmtKind, Var};
use crate::tirx::{passes, prim};

/// Generates the inside of a loop, given what is known there.
type Body<'b, 'k> = &'b mut dyn FnMut(&mut Generator<'k>, &Set) -> Result<Vec<Guarded>>;

impl<'k> Generator<'k> {
    pub(super) fn block(&mut self, items: &[Item], context: &Set) -> Result<Vec<Guarded>> {
        let mut code = Vec::new();
        for item in items {
            match item {
                Item::Barrier(..) if !self.grid.axes.keys().any(|tag| matches!(tag, Tag::Local(_))) => {}
                Item::Barrier(_, loc) => code.push(passes::barrier(loc)?.into()),
                Item::Loop(iname, body) => {
                    code.extend(self.sequential(iname, body, context, &mut |this, context| this.block(body, context))?)
                }
                Item::Run(position) => {
                    let instruction = &self.kernel.instructions[*position];
                    let mut lanes = self.kernel.tagged(instruction, Tag::is_lane);
                    lanes.sort_by_key(|iname| self.kernel.tag(iname));
                    code.extend(self.lanes(instruction, &lanes, context).map_err(|error| instruction.blame(error))?);
                }
            }
        }
        Ok(code)
    }

    /// A loop around some items. Its bounds may depend on the hardware inames that they are all within, but the work
    /// items of a group must agree on a loop with a barrier in it.
    pub(super) fn sequential(
        &mut self,
        iname: &Name,
        items: &[Item],
        context: &Set,
        body: Body<'_, 'k>,
    ) -> Result<Vec<Guarded>> {
        let (members, meets) = (Item::instructions(items), items.iter().any(|item| item.has_barrier(Space::Local)));
        let is_visible = |other: &&Name| {
            !(meets && matches!(self.kernel.tag(other), Some(Tag::Local(_))))
                && members.iter().all(|&own| self.kernel.instructions[own].inames.contains(*other))
        };
        let (visible, loc) = (self.grid.inames.keys().filter(is_visible).cloned().collect(), self.loc(items));
        self.repeat(iname, &visible, context, &loc, body).map_err(|error| crate::locate(error, || loc.position()))
    }

    /// An instruction, inside loops of its own over some inames.
    fn lanes(&mut self, instruction: &Instruction, inames: &[Name], context: &Set) -> Result<Vec<Guarded>> {
        if let Some((iname, inner)) = inames.split_first() {
            let visible = self.kernel.tagged(instruction, Tag::is_hardware).into_iter().collect();
            return self.repeat(iname, &visible, context, &instruction.loc, &mut |this, context| {
                this.lanes(instruction, inner, context)
            });
        }
        if !self.points.contains_key(&instruction.inames) {
            self.points.insert(instruction.inames.clone(), self.kernel.points(&instruction.inames)?);
        }
        let is_first_only = |tag: Tag| self.grid.place(self.kernel, instruction, tag) == Some(Affine::default());
        let first = self
            .grid
            .axes
            .iter()
            .filter(|(tag, _)| is_first_only(**tag))
            .map(|(_, axis)| Condition::Zero(Affine::variable(&axis.name)));
        let points = self.grid.translate(self.points[&instruction.inames].clone(), &instruction.inames);
        let left = points.intersect(&Set::of(first)).and_then(|points| points.gist(context)).decided()?;
        let conditions = match left.pieces() {
            [] => return Ok(Vec::new()),
            [piece] => piece.iter().map(Expr::from).collect(),
            _ => vec![Expr::from(&left)],
        };
        let guards = conditions
            .into_iter()
            .map(Guard::Domain)
            .chain(instruction.predicates.iter().cloned().map(Guard::Predicate));
        Ok(vec![Guarded { guards: guards.collect(), stmt: self.instruction(instruction)? }])
    }

    /// The loops of an iname: one for each of its slabs.
    fn repeat(
        &mut self,
        iname: &Name,
        hardware: &BTreeSet<Name>,
        context: &Set,
        loc: &Loc,
        body: Body<'_, 'k>,
    ) -> Result<Vec<Guarded>> {
        self.open.insert(iname.clone());
        let values = self
            .grid
            .translate(self.kernel.project(&self.kernel.constraints([iname])?, &(&self.open | hardware))?, hardware);
        let scan = |values: &Set| {
            values
                .scan(iname, context)
                .decided()?
                .map_or_else(|| bail!("`{iname}` has no lower bound, or no upper one"), Ok)
        };
        let kind = match self.kernel.tag(iname) {
            Some(Tag::Unrolled | Tag::Ilp { is_unrolled: true }) => ForKind::Unrolled,
            Some(Tag::Vector) => ForKind::Vectorized,
            _ => ForKind::Serial,
        };
        let whole = scan(&values)?;
        let scans = match self.kernel.slabs.get(iname) {
            _ if whole.covered.pieces().is_empty() => Vec::new(),
            _ if kind != ForKind::Serial => {
                vec![of_constant_length(iname, whole, &values.intersect(context).decided()?)?]
            }
            Some(&counts) => {
                let parts = slabs(iname, &whole.lower[0], &whole.upper[0], counts);
                parts.iter().map(|slab| scan(&whole.covered.intersect(slab).decided()?)).collect::<Result<_>>()?
            }
            None => vec![whole],
        };
        let mut code = Vec::new();
        for scan in scans.iter().filter(|scan| !scan.covered.pieces().is_empty()) {
            let var = Var::new(iname, self.kernel.index_dtype);
            self.values.insert(iname.clone(), var.expr());
            let mut inside = body(self, &context.intersect(&scan.covered).decided()?)?;
            if inside.is_empty() {
                continue;
            }
            let is_entered =
                || scan.covered.project_out(&|name| *name == **iname).and_then(|own| own.gist(context)).decided();
            let guards = hoist(&mut inside, iname, is_entered)?;
            let extreme = |op, ends: &[Affine], offset: i64| {
                let all = ends.iter().map(|end| Expr::from(&(end.clone() + offset)));
                self.index(&all.reduce(|one, other| one.binary(op, other)).expect("a scan has bounds"))
            };
            let (begin, end, step) = (
                extreme(BinaryOp::Max, &scan.lower, 0)?,
                extreme(BinaryOp::Min, &scan.upper, 1)?,
                prim::int(var.dtype(), scan.step.into())?,
            );
            let (body, annotations) = (Stmt::sequence([self.merge(inside)?])?, Attributes::default());
            code.push(Guarded {
                guards,
                stmt: Stmt::new(StmtKind::For { var, begin, end, step, kind, body, annotations }, loc.clone())?,
            });
        }
        self.open.remove(iname);
        Ok(code)
    }
}

/// A loop that is unrolled or vectorised covers as many values as its iname ever has.
fn of_constant_length(iname: &Name, scan: Scan, values: &Set) -> Result<Scan> {
    let variable = Affine::variable(iname);
    let least = values.range(&variable).decided()?.and_then(|range| range.lower).filter(|_| scan.step == 1);
    let starts: Vec<_> = least.map(Affine::constant).into_iter().chain(scan.lower).collect();
    let Some(span) = constant_span(values, &variable, &starts)? else {
        bail!("`{iname}` must have a constant length to be unrolled or vectorised: split it")
    };
    let (offset, last) = (variable - span.start.clone(), span.start.clone() + span.length.clone() - 1);
    let covered = Set::of([
        Condition::NonNegative(offset.clone()),
        Condition::less(offset.clone(), span.length),
        Condition::divides(scan.step, offset),
    ]);
    Ok(Scan { lower: vec![span.start], upper: vec![last], step: scan.step, covered })
}

/// The first values of an iname, the bulk of them, and the last.
pub fn slabs(iname: &Name, first: &Affine, last: &Affine, [before, after]: [i64; 2]) -> Vec<Set> {
    let (variable, start, stop) = (|| Affine::variable(iname), first.clone() + before, last.clone() - after);
    let is_later = (before > 0).then(|| Condition::at_most(start.clone(), variable()));
    let initial = (before > 0).then(|| Set::of([Condition::less(variable(), start)]));
    let bulk =
        Set::of(is_later.clone().into_iter().chain((after > 0).then(|| Condition::at_most(variable(), stop.clone()))));
    let terminal = (after > 0).then(|| Set::of(is_later.into_iter().chain([Condition::less(stop, variable())])));
    initial.into_iter().chain([bulk]).chain(terminal).collect()
}
