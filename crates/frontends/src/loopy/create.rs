//! `make_kernel`: infers the ids, arguments, inames and dependencies that a kernel's text leaves open.

use std::collections::{BTreeMap, BTreeSet};

use terrace_ir::{Result, counted};

use super::expr::{Expr, Head, Name, Reducer};
use super::functions::constants;
use super::kernel::{Domain, Instruction, Kernel, unknown};
use super::names::Supply;
use super::order::Order;
use super::syntax::{Draft, Match, Statements};
use super::variable::{Layout, Role, Variable};
use crate::bail;
use crate::tirx::tree::BinaryOp;

/// How `make_kernel` fills the gaps.
pub struct Defaults {
    /// Whether arguments that are not declared are guessed.
    pub guesses: bool,
    /// Whether each instruction depends on the one before it.
    pub is_sequential: bool,
    pub layout: Layout,
    pub has_offset: bool,
}

impl Kernel {
    /// Completes a kernel that has only its domains and its declared variables.
    pub(super) fn create(mut self, mut statements: Statements, defaults: &Defaults) -> Result<Self> {
        statements.finish()?;
        let mut seen = BTreeSet::new();
        let declared = self.inames().chain(self.variables.keys()).chain(statements.rules.iter().map(|(name, _)| name));
        if let Some(name) = declared.into_iter().find(|&name| !seen.insert(name)) {
            bail!("the name `{name}` is declared twice");
        }
        let mut drafts = statements.drafts;
        for (_, rule) in &mut statements.rules {
            rule.body = self.without_false_reductions(&rule.body)?;
        }
        self.rules.extend(statements.rules);
        self.adopt(&mut drafts)?;
        self.size()?;
        self.substitute_everywhere(&Vec::from_iter(constants().filter(|(name, _)| !self.has_name(name))))?;
        self.guess_arguments(defaults)?;
        self.replace_slices()?;
        let expanded = self.expanded()?;
        for (own, inames) in self.instructions.iter_mut().zip(expanded.infer_inames(&drafts)?) {
            own.inames = inames;
        }
        self.resolve_matches(&drafts, defaults.is_sequential)?;
        self.depend_on_single_writers()?;
        for (position, draft) in drafts.iter().enumerate().filter(|(_, draft)| !draft.duplicates.is_empty()) {
            let (old, new): (Vec<_>, Vec<_>) = draft.duplicates.iter().cloned().unzip();
            self.duplicate_inames(&old, &new, "", &[position]).map_err(|error| draft.instruction.blame(error))?;
        }
        Order::of(&self.instructions)?;
        self.infer_shapes().map(|()| self)
    }

    /// `min(a, b)` is a reduction only if `a` is an iname.
    fn without_false_reductions(&self, expr: &Expr) -> Result<Expr> {
        expr.rewrite(&mut |part| match (part.head(), part.bound().iter().find(|iname| self.home(iname).is_none())) {
            (_, None) => Ok(part),
            (Head::Reduce(reducer @ (Reducer::Min | Reducer::Max), names), _) if names.len() == 1 => {
                Ok(Expr::new(Head::Call(reducer.name().into()), [Expr::name(&names[0]), part.parts()[0].clone()]))
            }
            (_, Some(name)) => Err(unknown("iname", name, self.inames())),
        })
    }

    /// Takes the instructions, giving each an id, and the temporaries that they declare.
    fn adopt(&mut self, drafts: &mut [Draft]) -> Result {
        let mut ids = Supply::default();
        for own in drafts.iter().map(|draft| &draft.instruction).filter(|own| !own.id.is_empty()) {
            if ids.fresh(&own.id) != own.id {
                return own.error(format_args!("two instructions have the id `{}`", own.id));
            }
        }

        for Draft { instruction, id_prefix, declared, .. } in drafts {
            if instruction.id.is_empty() {
                instruction.id = ids.fresh(id_prefix);
            }
            for (name, dtype) in declared {
                if self.has_name(name) {
                    return instruction.error(format_args!("`{name}` is declared already: leave out the `<>` here"));
                }
                self.variables.insert(name.clone(), Variable::new(Role::Temporary, *dtype));
            }
            instruction.change(&mut |expr| self.without_false_reductions(expr))?;
            instruction
                .inames
                .iter()
                .try_for_each(|iname| self.check_iname(iname).map(drop))
                .map_err(|error| instruction.blame(error))?;
            self.instructions.push(instruction.clone());
        }
        Ok(())
    }

    /// A name that is not declared is an array if it has subscripts or is written, and otherwise a value.
    fn guess_arguments(&mut self, defaults: &Defaults) -> Result {
        let (expanded, mut found) = (self.expanded()?, BTreeMap::<Name, (bool, Option<&Instruction>)>::new());
        found.extend(self.sizes().into_iter().map(|name| (name, (false, None))));
        let is_declared = |name: &Name| self.has_name(name);
        for instruction in &expanded.instructions {
            for expr in instruction.expressions() {
                expr.visit(&mut |part| {
                    if let Some(name) = part.variable().filter(|name| !is_declared(name)) {
                        let (is_array, _) = found.entry(name.clone()).or_insert((false, Some(instruction)));
                        *is_array |= !part.parts().is_empty() && !matches!(part.head(), Head::Tagged(_))
                            || instruction.writes(name);
                    }
                });
            }
        }
        found.retain(|name, _| !is_declared(name));
        for (name, (is_array, user)) in found {
            // Loopy adds the parameters of domains even to a list of arguments that is closed.
            if let Some(user) = user.filter(|_| !defaults.guesses) {
                let hint =
                    String::from("add `...` to the list of arguments, and those that it leaves out are inferred");
                return Err(user.blame(unknown("variable", &name, self.variables.keys()).hint(hint)));
            }
            let array = Variable {
                layout: defaults.layout.clone(),
                has_offset: defaults.has_offset,
                ..Variable::new(Role::Array, None)
            };
            self.variables.insert(name.clone(), if is_array { array } else { Variable::new(Role::Value, None) });
            self.arguments.push(name);
        }
        for instruction in &self.instructions {
            if let Some(name) =
                instruction.written().find(|name| self.variables.get(*name).is_none_or(|own| own.role == Role::Value))
            {
                return instruction
                    .error(format_args!("`{name}` cannot be written: it is not an array or a temporary"));
            }
        }
        Ok(())
    }

    /// Turns `a[i, :]`, and a whole array that is passed to a kernel, into sub-arrays with inames of their own.
    fn replace_slices(&mut self) -> Result {
        let (mut instructions, mut names) = (std::mem::take(&mut self.instructions), self.fresh_names());
        for instruction in &mut instructions {
            if matches!(instruction.value.head(), Head::Call(_)) {
                let mut replace = |expr: &Expr| self.sub_array(expr, &mut names);
                let changed = instruction.assignees.iter().map(&mut replace).collect::<Result<_>>();
                let changed = changed.and_then(|assignees| Ok((assignees, instruction.value.with_parts(replace)?)));
                (instruction.assignees, instruction.value) = changed.map_err(|error| instruction.blame(error))?;
            }
            if instruction.expressions().any(|expr| expr.any(&Expr::is_slice)) {
                return instruction.error("a slice can only be passed to a kernel, or be assigned by one");
            }
        }
        self.instructions = instructions;
        Ok(())
    }

    fn sub_array(&mut self, expr: &Expr, names: &mut Supply) -> Result<Expr> {
        let Head::Variable(name) = expr.head() else { return Ok(expr.clone()) };
        let sizes = self.variables.get(name).map_or(Vec::new(), |variable| variable.sizes().to_vec());
        let whole = vec![Expr::new(Head::Slice(1), [Expr::int(0)]); sizes.len()];
        let (mut subscripts, mut swept) =
            (if expr.parts().is_empty() { whole } else { expr.parts().to_vec() }, Vec::new());
        for (axis, slice) in subscripts.iter_mut().enumerate() {
            let &Head::Slice(step) = slice.head() else { continue };
            let size = || {
                sizes
                    .get(axis)
                    .cloned()
                    .flatten()
                    .map_or_else(|| bail!("`{name}` must be declared with a shape to be sliced"), Ok)
            };
            let from_start = |bound: &Expr| match bound.as_int() {
                Some(..0) => size().map(|size| size.index(BinaryOp::Add, bound.clone())),
                _ => Ok(bound.clone()),
            };
            let end = || if step > 0 { size() } else { Ok(Expr::int(-1)) };
            let (start, stop) = (from_start(&slice.parts()[0])?, slice.parts().get(1).map_or_else(end, from_start)?);
            let reach = stop.index(BinaryOp::Sub, start.clone()).index(BinaryOp::Mul, Expr::int(step.signum()));
            let length =
                reach.index(BinaryOp::Add, Expr::int(step.abs() - 1)).index(BinaryOp::FloorDiv, Expr::int(step.abs()));
            let iname = names.fresh(&format!("{name}_slice"));
            self.domains.push(Domain::counting(&iname, &length)?);
            *slice = start.index(BinaryOp::Add, Expr::name(&iname).index(BinaryOp::Mul, Expr::int(step)));
            swept.push(iname);
        }
        Ok(if swept.is_empty() {
            expr.clone()
        } else {
            Expr::new(Head::SubArray(swept), [Expr::element(name, subscripts)])
        })
    }

    /// Each instruction is within the inames that it names, and those that what it reads and its domains imply.
    fn infer_inames(mut self, drafts: &[Draft]) -> Result<Vec<BTreeSet<Name>>> {
        let all: BTreeSet<_> = self.inames().cloned().collect();
        for own in &mut self.instructions {
            let named: Vec<_> = own.expressions().flat_map(Expr::names).filter(|name| all.contains(name)).collect();
            own.inames.extend(named);
        }
        let open: Vec<_> = (0..drafts.len()).filter(|&position| !drafts[position].has_all_inames).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &position in &open {
                let own = &self.instructions[position];
                let (bound, mut implied) = (own.bound_inames(), self.implied_inames(&own.read()));
                for parent in own.inames.iter().chain(&bound).flat_map(|iname| self.parents(iname)) {
                    implied.extend(self.writers(&parent).flat_map(|writer| writer.inames.iter().cloned()));
                    implied.extend(all.get(&parent).cloned());
                }
                for iname in implied.difference(&bound) {
                    has_changed |= self.instructions[position].inames.insert(iname.clone());
                }
            }
        }
        for own in &self.instructions {
            if let Some(iname) = own.bound_inames().intersection(&own.inames).next() {
                return own.error(format_args!("`{}` is within `{iname}`, so it cannot also reduce over it", own.id));
            }
            if own
                .value
                .items()
                .iter()
                .map(arity)
                .sum::<Option<usize>>()
                .is_some_and(|count| count != own.assignees.len())
            {
                return own.error(format_args!("`{}` is not {}", own.value, counted(own.assignees.len(), "value")));
            }
        }
        Ok(self.instructions.into_iter().map(|own| own.inames).collect())
    }

    /// The inames for whose every value some variables are written anew, in the same place.
    pub(super) fn implied_inames(&self, read: &BTreeSet<Name>) -> BTreeSet<Name> {
        let unindexed =
            |writer: &Instruction| &writer.inames - &writer.assignees.iter().flat_map(Expr::names).collect();
        read.iter()
            .filter_map(|name| self.writers(name).map(unindexed).reduce(|one, other| &one & &other))
            .flatten()
            .collect()
    }

    fn resolve_matches(&mut self, drafts: &[Draft], is_sequential: bool) -> Result {
        for (position, draft) in drafts.iter().enumerate() {
            let ids = |test: &Match| {
                let chosen = test.select(self);
                if let Some(id) = test.as_id().filter(|_| chosen.is_empty()) {
                    let known = self.instructions.iter().map(|own| &own.id);
                    return Err(draft.instruction.blame(unknown("instruction with the id", &id, known)));
                }
                let others = chosen.into_iter().filter(|&other| other != position || test.as_id().is_some());
                Ok(others.map(|other| self.instructions[other].id.clone()).collect::<Vec<_>>())
            };
            let mut dependencies = draft.dependencies.iter().map(ids).collect::<Result<Vec<_>>>()?.concat();
            let nosync = draft
                .nosync
                .iter()
                .map(|(test, scope)| Ok(ids(test)?.into_iter().map(|id| (id, *scope)).collect::<Vec<_>>()));
            let nosync = nosync.collect::<Result<Vec<_>>>()?.concat();
            dependencies.extend(
                position
                    .checked_sub(1)
                    .filter(|_| is_sequential)
                    .map(|previous| self.instructions[previous].id.clone()),
            );
            let own = &mut self.instructions[position];
            own.dependencies.extend(dependencies);
            own.nosync = nosync;
            own.has_all_dependencies |= is_sequential;
        }
        // The condition of a block is computed when the block's first instruction would have tested it.
        for position in (1..drafts.len()).filter(|&position| drafts[position - 1].is_condition) {
            let mut inherited = self.instructions[position].dependencies.clone();
            inherited.remove(&self.instructions[position - 1].id);
            self.instructions[position - 1].dependencies.extend(inherited);
        }
        Ok(())
    }

    /// What reads a variable that only one instruction writes depends on that one.
    pub(super) fn depend_on_single_writers(&mut self) -> Result {
        let expanded = self.expanded()?;
        for (own, full) in self.instructions.iter_mut().zip(&expanded.instructions) {
            let read = if own.has_all_dependencies { BTreeSet::new() } else { full.read() };
            for name in read {
                if let [writer] = expanded.writers(&name).take(2).collect::<Vec<_>>()[..] {
                    own.dependencies.extend((writer.id != own.id).then(|| writer.id.clone()));
                }
            }
            // The bounds of a loop are needed before it starts.
            for bound in full.inames.iter().chain(&full.bound_inames()).flat_map(|iname| expanded.parents(iname)) {
                own.dependencies.extend(
                    expanded.writers(&bound).filter(|writer| writer.id != own.id).map(|writer| writer.id.clone()),
                );
            }
        }
        Ok(())
    }

    /// Whether a caller must give an array: its values may be read before they are written.
    pub(super) fn is_input(&self, name: &Name) -> bool {
        let is_read = |own: &Instruction| own.read().contains(name);
        let is_in_rule = || self.rules.values().any(|rule| rule.body.mentions(name));
        self.variables[name]
            .is_input
            .unwrap_or_else(|| !self.is_output(name) || self.instructions.iter().any(is_read) || is_in_rule())
    }

    pub(super) fn is_output(&self, name: &Name) -> bool {
        self.variables[name].is_output.unwrap_or_else(|| self.writers(name).next().is_some())
    }
}

/// How many values an expression gives, unless it is a call.
fn arity(expr: &Expr) -> Option<usize> {
    match expr.head() {
        Head::Call(_) => None,
        Head::Reduce(reducer, _) => Some(reducer.arity()),
        _ => Some(1),
    }
}
