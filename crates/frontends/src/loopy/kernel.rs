//! What a kernel is: domains of inames, an unordered set of instructions over them, and the variables that those use.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use terrace_ir::{Diagnostic, Error, Result, did_you_mean};
use terrace_polyhedra::Set;

use super::expr::{Expr, Head, Name};
use super::names::Supply;
use super::variable::Variable;
use crate::bail;
use crate::tirx::tree::{Dtype, Loc};

/// The most instructions of a kernel. Each pair of them may have to be compared.
pub const MAX_INSTRUCTIONS: usize = 4096;
/// The most inames of a kernel.
pub const MAX_INAMES: usize = 1024;

/// A kernel, and those that it may call.
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) kernels: Vec<Kernel>,
    /// The types of the inputs, by name or as `arr_0`, `arr_1` and so on.
    pub(super) inputs: Vec<(String, Dtype)>,
    /// Whether it is in the form that loops are generated from.
    pub(super) is_prepared: bool,
}

impl From<Kernel> for Program {
    fn from(kernel: Kernel) -> Self {
        Self::of(vec![kernel])
    }
}

impl Program {
    pub(super) fn of(kernels: Vec<Kernel>) -> Self {
        Self { kernels, inputs: Vec::new(), is_prepared: false }
    }

    /// The kernel that a host calls.
    pub fn entry(&self) -> &Kernel {
        &self.kernels[self.entry_index()]
    }

    pub(super) fn entry_index(&self) -> usize {
        self.kernels.iter().position(|kernel| kernel.is_entry).unwrap_or(0)
    }

    pub(super) fn position(&self, name: &str) -> Result<usize> {
        let names = || self.kernels.iter().map(|kernel| &kernel.name);
        names().position(|own| **own == *name).ok_or_else(|| unknown("kernel", name, names()))
    }

    pub(super) fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| *kernel.name == *name)
    }
}

/// A kernel.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(super) name: Name,
    /// Whether `make_kernel` made it, and not `make_function`.
    pub(super) is_entry: bool,
    pub(super) domains: Vec<Domain>,
    /// What is known of the parameters.
    pub(super) assumptions: Set,
    pub(super) instructions: Vec<Instruction>,
    /// The arguments, in order, by their names in `variables`.
    pub(super) arguments: Vec<Name>,
    pub(super) variables: BTreeMap<Name, Variable>,
    pub(super) rules: BTreeMap<Name, Rule>,
    pub(super) tags: BTreeMap<Name, Tag>,
    /// How many of a loop's first and last iterations get code of their own.
    pub(super) slabs: BTreeMap<Name, [i64; 2]>,
    /// Lists of inames that should nest in that order, the outermost first.
    pub(super) priorities: Vec<Vec<Name>>,
    /// The inames that have been split, joined or renamed, in that order, each in terms of those that took its place.
    pub(super) former: Vec<(Name, Expr)>,
    pub(super) settings: Settings,
    pub(super) index_dtype: Dtype,
    pub(super) loc: Loc,
}

/// The values that some inames take together. It may mention parameters, and the inames of other domains.
#[derive(Clone, Debug)]
pub struct Domain {
    pub inames: Vec<Name>,
    pub set: Set,
}

/// The options that change what is refused.
#[derive(Clone, Default, Debug)]
pub struct Settings {
    pub skips_bounds: bool,
    pub skips_ordering: bool,
    pub skips_global_barriers: bool,
    pub inserts_global_barriers: bool,
    /// Patterns such as `write_race(fetch*)`.
    pub silenced: Vec<String>,
}

/// `name(parameters) := body`.
#[derive(Clone, Debug)]
pub struct Rule {
    pub parameters: Vec<Name>,
    pub body: Expr,
    pub loc: Loc,
}

/// How an iname is implemented, if not as a plain loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Tag {
    /// An axis of the grid of groups.
    Group(u8),
    /// An axis of the work items of a group, which share local memory and meet at barriers.
    Local(u8),
    /// Whichever local axis is free.
    Auto,
    Unrolled,
    /// Independent iterations, which each instruction runs through by itself: unrolled, or as a loop.
    Ilp {
        is_unrolled: bool,
    },
    /// The lanes of a vector.
    Vector,
}

impl Tag {
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let axis = |prefix| text.strip_prefix(prefix)?.parse().ok();
        Ok(Some(match text {
            "for" | "forceseq" | "ord" | "unr_hint" => return Ok(None),
            "unr" => Self::Unrolled,
            "vec" => Self::Vector,
            "ilp" | "ilp.unr" | "ilp.seq" => Self::Ilp { is_unrolled: text != "ilp.seq" },
            "l.auto" => Self::Auto,
            _ if axis("unr_hint.").is_some() => return Ok(None),
            _ if let Some(axis) = axis("g.") => Self::Group(axis),
            _ if let Some(axis) = axis("l.") => Self::Local(axis),
            _ => bail!("`{text}` is not a tag: they are for, unr, ilp, ilp.seq, vec, g.N, l.N and l.auto"),
        }))
    }

    pub fn is_hardware(self) -> bool {
        matches!(self, Self::Group(_) | Self::Local(_))
    }

    pub fn is_lane(self) -> bool {
        matches!(self, Self::Ilp { .. } | Self::Vector)
    }

    pub fn is_concurrent(self) -> bool {
        self != Self::Unrolled
    }
}

/// Where a variable lives, and so who shares it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Space {
    Private,
    Local,
    Global,
}

/// What an instruction does.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Action {
    #[default]
    Assign,
    /// An assignment that reads and writes its element in one step.
    Atomic,
    Barrier(Space),
    Nothing,
}

/// A statement that runs once for each point of its inames.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub id: Name,
    pub action: Action,
    pub assignees: Vec<Expr>,
    pub value: Expr,
    pub inames: BTreeSet<Name>,
    /// Conditions that must all hold, tested in order.
    pub predicates: Vec<Expr>,
    /// The instructions that come first, within the inames that they share with this one.
    pub dependencies: BTreeSet<Name>,
    /// Whether no more are inferred.
    pub has_all_dependencies: bool,
    /// Those that it needs no order with, and in which memory if not in all.
    pub nosync: Vec<(Name, Option<Space>)>,
    pub priority: i64,
    pub tags: Vec<Name>,
    /// Whether it may leave hardware axes unused, as those that transformations make may. See [`Kernel::is_shared`].
    pub is_derived: bool,
    pub loc: Loc,
}

impl Instruction {
    pub fn new(id: Name, assignees: Vec<Expr>, value: Expr, loc: &Loc) -> Self {
        let (action, inames, predicates, dependencies, nosync, tags) = Default::default();
        let (has_all_dependencies, is_derived, loc) = (true, true, loc.clone());
        Self {
            id,
            action,
            assignees,
            value,
            inames,
            predicates,
            dependencies,
            has_all_dependencies,
            nosync,
            priority: 0,
            tags,
            is_derived,
            loc,
        }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.predicates.iter().chain([&self.value]).chain(&self.assignees)
    }

    /// Changes each whole expression.
    pub fn change(&mut self, change: &mut dyn FnMut(&Expr) -> Result<Expr>) -> Result {
        let loc = &self.loc;
        self.predicates.iter_mut().chain([&mut self.value]).chain(&mut self.assignees).try_for_each(|expr| {
            *expr = change(expr).map_err(|error| crate::locate(error, || loc.position()))?;
            Ok(())
        })
    }

    /// Changes each whole expression that it reads, which includes the subscripts of what it writes.
    pub fn change_reads(&mut self, change: &mut dyn FnMut(&Expr) -> Result<Expr>) -> Result {
        let mut assignees = std::mem::take(&mut self.assignees);
        for assignee in &mut assignees {
            *assignee = match assignee.head() {
                Head::SubArray(_) => assignee.with_parts(|element| element.with_parts(&mut *change))?,
                _ => assignee.with_parts(&mut *change)?,
            };
        }
        self.change(change).map(|()| self.assignees = assignees)
    }

    pub fn written(&self) -> impl Iterator<Item = &Name> {
        self.assignees.iter().filter_map(Expr::variable)
    }

    pub fn writes(&self, name: &str) -> bool {
        self.written().any(|own| **own == *name)
    }

    /// The inames and variables that it reads itself, and not through a rule.
    pub fn read(&self) -> BTreeSet<Name> {
        let subscripts =
            self.assignees.iter().flat_map(|own| own.names().into_iter().filter(|name| own.variable() != Some(name)));
        self.predicates.iter().chain([&self.value]).flat_map(Expr::names).chain(subscripts).collect()
    }

    /// The inames of its reductions and sub-arrays.
    pub fn bound_inames(&self) -> BTreeSet<Name> {
        let mut bound = BTreeSet::new();
        self.expressions().for_each(|expr| expr.visit(&mut |part| bound.extend(part.bound().iter().cloned())));
        bound
    }

    pub fn uses_iname(&self, iname: &Name) -> bool {
        self.inames.contains(iname) || self.expressions().any(|expr| expr.any(&|part| part.bound().contains(iname)))
    }

    /// Gives an error this instruction's place, unless it has one.
    pub fn blame(&self, error: Error) -> Error {
        crate::locate(error, || self.loc.position())
    }

    pub fn error<T>(&self, message: impl std::fmt::Display) -> Result<T> {
        Err(self.blame(Diagnostic::error(message)))
    }
}

impl Kernel {
    pub(super) fn tag(&self, iname: &str) -> Option<Tag> {
        self.tags.get(iname).copied()
    }

    pub(super) fn variable(&self, name: &str) -> Result<&Variable> {
        self.variables.get(name).ok_or_else(|| unknown("variable", name, self.variables.keys()))
    }

    pub(super) fn variable_mut(&mut self, name: &str) -> Result<&mut Variable> {
        self.variable(name)?;
        Ok(self.variables.get_mut(name).expect("it was just found"))
    }

    /// Whether the work items along a hardware axis share a variable. If an instruction that writes it does not use the
    /// axis, only the first of them runs it; otherwise all do.
    pub(super) fn is_shared(&self, name: &str, axis: Tag) -> bool {
        let least = if matches!(axis, Tag::Group(_)) { Space::Global } else { Space::Local };
        self.variables.get(name).is_some_and(|variable| variable.space >= Some(least))
    }

    pub(super) fn writers<'k>(&'k self, name: &'k str) -> impl Iterator<Item = &'k Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.writes(name))
    }

    /// Puts some arguments first, in some order.
    pub(super) fn order_arguments(&mut self, names: &[Name]) {
        self.arguments.sort_by_key(|name| names.iter().position(|own| own == name).unwrap_or(names.len()));
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        self.variables.contains_key(name) || self.rules.contains_key(name) || self.home(name).is_some()
    }

    /// A supply of names that no iname, variable or rule has.
    pub(super) fn fresh_names(&self) -> Supply {
        let rules = self.rules.iter().flat_map(|(name, rule)| rule.parameters.iter().chain([name]));
        self.inames().chain(self.variables.keys()).chain(rules).collect()
    }

    /// A supply of ids that no instruction has.
    pub(super) fn fresh_ids(&self) -> Supply {
        self.instructions.iter().map(|instruction| &instruction.id).collect()
    }

    /// The id that was asked for, which must be free, or else one like `usual`.
    pub(super) fn new_id(&self, asked: Option<Name>, usual: &str) -> Result<Name> {
        match asked {
            Some(id) if self.instructions.iter().any(|own| own.id == id) => bail!("the id `{id}` is already in use"),
            Some(id) => Ok(id),
            None => Ok(self.fresh_ids().fresh(usual)),
        }
    }

    /// The name that was asked for, which must be free, or else one like `usual`.
    pub(super) fn new_name(&self, asked: Option<Name>, usual: &str) -> Result<Name> {
        match asked {
            Some(name) if self.has_name(&name) => bail!("the name `{name}` is already in use"),
            Some(name) => Ok(name),
            None => Ok(self.fresh_names().fresh(usual)),
        }
    }

    /// How many nodes it has, if that is within the limits.
    pub(super) fn size(&self) -> Result<usize> {
        if self.instructions.len() > MAX_INSTRUCTIONS || self.inames().count() > MAX_INAMES {
            bail!("this kernel is larger than the limit of {MAX_INSTRUCTIONS} instructions and {MAX_INAMES} inames");
        }
        let expressions = self.instructions.iter().flat_map(Instruction::expressions);
        Ok(expressions.map(Expr::bulk).collect::<crate::Bulk>().check()?.size)
    }
}

/// The error for a name that is none of those known.
pub fn unknown<'n>(kind: &str, name: &str, known: impl IntoIterator<Item = &'n Rc<str>>) -> Error {
    Diagnostic::error(format_args!("there is no {kind} `{name}`")).hint(did_you_mean(name, known))
}
