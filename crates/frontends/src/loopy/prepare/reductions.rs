//! Gives each reduction and each common subexpression a temporary, and instructions of its own.
//!
//! ```text
//! y[i] = sum(j, a[i, j])      =>      acc_j = 0                   within i
//!                                     acc_j = acc_j + a[i, j]     within i and j
//!                                     y[i] = acc_j                within i
//! ```

use std::collections::BTreeSet;

use terrace_ir::Result;

use crate::bail;
use crate::loopy::expr::{Expr, Head, Name, Reducer};
use crate::loopy::kernel::{Instruction, Kernel, Space, Tag};
use crate::loopy::names::Supply;
use crate::loopy::order::Order;
use crate::loopy::variable::Variable;
use crate::tirx::tree::{BinaryOp, Dtype};

impl Kernel {
    pub(super) fn realize_reductions(&mut self) -> Result {
        let (order, names, ids) = (Order::of(&self.instructions)?, self.fresh_names(), self.fresh_ids());
        let originals = std::mem::take(&mut self.instructions);
        let mut realizer = Realizer { kernel: self, names, ids, originals: &originals, order, current: 0 };
        for (position, own) in originals.iter().enumerate() {
            realizer.current = position;
            realizer.add(own.clone()).map_err(|error| own.blame(error))?;
        }
        self.size().map(drop)
    }
}

struct Realizer<'k> {
    kernel: &'k mut Kernel,
    names: Supply,
    ids: Supply,
    originals: &'k [Instruction],
    order: Order,
    /// The original that is being realised.
    current: usize,
}

/// An instruction whose parts are being taken out.
struct Host {
    /// What they are computed within. Its predicates are the conditions around the part at hand.
    place: Instruction,
    /// The instructions that it now depends on too.
    added: BTreeSet<Name>,
    /// The parts that were taken out under no more conditions than the instruction's own, and their temporaries.
    known: Vec<(Expr, Expr)>,
}

impl Realizer<'_> {
    /// Adds an instruction, after those that its parts need, and returns its id.
    fn add(&mut self, mut instruction: Instruction) -> Result<Name> {
        let is_compound = |part: &Expr| matches!(part.head(), Head::Reduce(..) | Head::Common(..));
        if instruction.expressions().any(|expr| expr.any(&is_compound)) {
            let place = Instruction { predicates: Vec::new(), ..instruction.clone() };
            let mut host = Host { place, added: BTreeSet::new(), known: Vec::new() };
            for predicate in &instruction.predicates {
                let plain = self.extract(predicate, &mut host)?;
                host.place.predicates.push(plain);
            }
            instruction.value = self.extract(&instruction.value, &mut host)?;
            instruction.assignees =
                instruction.assignees.iter().map(|own| self.extract(own, &mut host)).collect::<Result<_>>()?;
            (instruction.predicates, instruction.is_derived) = (host.place.predicates, host.place.is_derived);
            instruction.dependencies.extend(host.added);
        }
        Ok(self.kernel.instructions.push_mut(instruction).id.clone())
    }

    fn extract(&mut self, expr: &Expr, host: &mut Host) -> Result<Expr> {
        if let Some((_, temporary)) = host.known.iter().find(|(own, _)| own == expr) {
            return Ok(temporary.clone());
        }
        let temporary = match (expr.head(), expr.parts()) {
            (Head::Reduce(reducer, inames), values) => self.reduce(*reducer, inames, values, expr, host)?,
            (Head::Common(name, _), [value]) => {
                let temporary = self.temporary(name, self.kernel.dtype_of(expr), &[])?;
                let part = self.part(host, name, &[], vec![temporary.clone()], value.clone());
                host.added.insert(self.add(part)?);
                temporary
            }
            (Head::Choice | Head::Binary(BinaryOp::And | BinaryOp::Or), [condition, arms @ ..]) => {
                let mut parts = vec![self.extract(condition, host)?];
                for (position, arm) in arms.iter().enumerate() {
                    let holds = position == 0 && *expr.head() != Head::Binary(BinaryOp::Or);
                    host.place.predicates.push(if holds {
                        parts[0].clone()
                    } else {
                        Expr::new(Head::Not, [parts[0].clone()])
                    });
                    let known = host.known.len();
                    parts.push(self.extract(arm, host)?);
                    host.known.truncate(known);
                    host.place.predicates.pop();
                }
                return Ok(Expr::new(expr.head().clone(), parts));
            }
            _ => return expr.with_parts(|part| self.extract(part, host)),
        };
        Ok(host.known.push_mut((expr.clone(), temporary)).1.clone())
    }

    /// An instruction that runs where the host does, and within more inames.
    fn part(&mut self, host: &Host, stem: &str, inames: &[Name], assignees: Vec<Expr>, value: Expr) -> Instruction {
        let place = &host.place;
        Instruction {
            inames: place.inames.iter().chain(inames).cloned().collect(),
            predicates: place.predicates.clone(),
            dependencies: &place.dependencies | &host.added,
            nosync: place.nosync.clone(),
            priority: place.priority,
            ..Instruction::new(self.ids.fresh(&format!("{}_{stem}", place.id)), assignees, value, &place.loc)
        }
    }

    /// A new temporary, which is local if it has an element for each value of some inames.
    fn temporary(&mut self, stem: &str, dtype: Option<Dtype>, inames: &[Name]) -> Result<Expr> {
        let spans = inames.iter().map(|iname| self.kernel.span(iname)).collect::<Result<Vec<_>>>()?;
        let (name, space) = (self.names.fresh(stem), if inames.is_empty() { Space::Private } else { Space::Local });
        let variable = Variable::temporary(dtype, spans.iter().map(|span| Expr::from(&span.length)), Some(space));
        self.kernel.variables.insert(Name::clone(&name), variable);
        Ok(Expr::element(
            &name,
            inames
                .iter()
                .zip(&spans)
                .map(|(iname, span)| Expr::name(iname).index(BinaryOp::Sub, Expr::from(&span.start))),
        ))
    }

    fn reduce(
        &mut self,
        reducer: Reducer,
        inames: &[Name],
        values: &[Expr],
        whole: &Expr,
        host: &mut Host,
    ) -> Result<Expr> {
        for iname in inames {
            match self.kernel.tag(iname) {
                Some(tag @ (Tag::Group(_) | Tag::Vector)) => {
                    bail!("`{iname}` is tagged `{tag}`, so it cannot be reduced over")
                }
                Some(Tag::Ilp { is_unrolled: true }) => _ = self.kernel.tags.insert(iname.clone(), Tag::Unrolled),
                Some(Tag::Ilp { .. }) => _ = self.kernel.tags.remove(iname),
                _ => {}
            }
        }
        let (dtypes, stem) = (self.kernel.dtypes_of(whole), inames.join("_"));
        let is_local = |tag| matches!(tag, Tag::Local(_));
        let (local, sequential): (Vec<_>, Vec<_>) =
            inames.iter().cloned().partition(|own| self.kernel.tag(own).is_some_and(is_local));
        let (mut inames, mut values, mut owners) = (sequential, values.to_vec(), Vec::new());
        if !local.is_empty() {
            // Each work item leaves its share in local memory, and the first of them combines those.
            owners = self.kernel.tagged(&host.place, is_local);
            let all = [&owners[..], &local].concat();
            let shares = dtypes
                .iter()
                .map(|dtype| self.temporary(&format!("shares_{stem}"), *dtype, &all))
                .collect::<Result<Vec<_>>>()?;
            let share = if inames.is_empty() {
                Expr::several(values)
            } else {
                Expr::new(Head::Reduce(reducer, inames), values)
            };
            let share = self.part(host, "share", &local, shares.clone(), share);
            host.added.insert(self.add(share)?);
            inames = local.iter().map(|iname| self.names.fresh(iname)).collect();
            self.kernel.copy_inames(&local, &inames)?;
            let copies: Vec<_> = local.iter().cloned().zip(inames.iter().map(Expr::name)).collect();
            values = shares.iter().map(|own| own.substitute(&copies)).collect::<Result<_>>()?;
            host.place.is_derived = true;
        }
        let totals = dtypes
            .iter()
            .map(|dtype| self.temporary(&format!("acc_{stem}"), *dtype, &owners))
            .collect::<Result<Vec<_>>>()?;
        for total in totals.iter().filter_map(Expr::variable).filter(|_| !local.is_empty()) {
            self.kernel.variable_mut(total)?.space = Some(Space::Local);
        }
        let (neutral, step) = combine(reducer, dtypes[0].unwrap_or(Dtype::FLOAT64), &totals, &values)?;
        let mut init = self.part(host, &format!("{stem}_init"), &[], totals.clone(), neutral);
        // What is itself in the reduction's loops comes after their start.
        let is_inside = |position: usize| inames.iter().any(|iname| self.originals[position].uses_iname(iname));
        for earlier in
            self.order.before(self.current).filter(|&own| is_inside(own) || self.order.before(own).any(is_inside))
        {
            init.dependencies.remove(&self.originals[earlier].id);
        }
        let is_beside = |id: &Name| {
            self.kernel
                .instructions
                .iter()
                .any(|own| own.id == *id && inames.iter().any(|iname| own.inames.contains(iname)))
        };
        let beside: Vec<_> = host.added.iter().filter(|id| is_beside(id)).cloned().collect();
        let mut update = self.part(host, &format!("{stem}_update"), &inames, totals.clone(), step);
        init.dependencies.retain(|id| !beside.contains(id));
        update.dependencies.insert(self.add(init)?);
        host.added.insert(self.add(update)?);
        Ok(Expr::several(totals))
    }
}

/// What a reduction starts from, and what one more value makes of its total.
fn combine(reducer: Reducer, dtype: Dtype, totals: &[Expr], values: &[Expr]) -> Result<(Expr, Expr)> {
    let (total, value, leaf) = (totals[0].clone(), values[0].clone(), |head| Expr::new(head, []));
    let step = |op| Expr::new(Head::Step, [total.clone().binary(op, value.clone())]);
    let start = leaf(Head::Extreme(dtype, matches!(reducer, Reducer::Min | Reducer::ArgMin)));
    Ok(match reducer {
        Reducer::Sum => (Expr::int(0), step(BinaryOp::Add)),
        Reducer::Product => (Expr::int(1), step(BinaryOp::Mul)),
        Reducer::Any => (leaf(Head::Bool(false)), total.binary(BinaryOp::Or, value)),
        Reducer::All => (leaf(Head::Bool(true)), total.binary(BinaryOp::And, value)),
        _ if dtype.is_complex() => bail!("complex numbers have no `{}`", reducer.name()),
        Reducer::Min | Reducer::Max => (start, Expr::new(Head::Call(reducer.name().into()), [total, value])),
        Reducer::ArgMin | Reducer::ArgMax => {
            let value = Expr::new(Head::Common("candidate".into(), Some(dtype)), [value]);
            let wins =
                value.clone().binary(if reducer == Reducer::ArgMax { BinaryOp::GE } else { BinaryOp::LE }, total);
            let choose = |(new, old): (Expr, &Expr)| Expr::new(Head::Choice, [wins.clone(), new, old.clone()]);
            let step = [value.clone(), values[1].clone()].into_iter().zip(totals).map(choose).collect();
            (Expr::several(vec![start, Expr::int(-1)]), Expr::several(step))
        }
    })
}
