//! Kernels as text and as tables.

use std::fmt::{self, Display};

use terrace_polyhedra::Domain;

use super::expr::{Expr, Head, Name};
use super::kernel::{Action, Instruction, Kernel, Program, Space, Tag};
use super::variable::{Axis, Layout, Role, Variable};
use crate::Traced;
use crate::tirx::tree::{BinaryOp, Loc};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Lowest,
    Choice,
    Or,
    And,
    BitwiseOr,
    BitwiseAnd,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Power,
    Atom,
}

impl Level {
    pub fn of(head: &Head) -> Self {
        match *head {
            Head::Choice => Self::Choice,
            Head::Binary(BinaryOp::Or) => Self::Or,
            Head::Binary(BinaryOp::And) => Self::And,
            Head::Binary(BinaryOp::BitwiseOr | BinaryOp::BitwiseXor) => Self::BitwiseOr,
            Head::Binary(BinaryOp::BitwiseAnd) => Self::BitwiseAnd,
            Head::Binary(op) if op.is_comparison() => Self::Comparison,
            Head::Binary(BinaryOp::LShift | BinaryOp::RShift) => Self::Shift,
            Head::Binary(BinaryOp::Add | BinaryOp::Sub) => Self::Sum,
            Head::Binary(BinaryOp::Min | BinaryOp::Max) => Self::Atom,
            Head::Binary(_) => Self::Product,
            Head::Negate | Head::Not | Head::Invert | Head::Int(..0) => Self::Prefix,
            Head::Float(value, _) if value.is_sign_negative() => Self::Prefix,
            Head::Power => Self::Power,
            _ => Self::Atom,
        }
    }
}

pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Parentheses stand wherever Loopy and Python would read the text differently without them.
impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, all) = (Level::of(self.head()), || joined(self.parts(), ", "));
        let part = |position: usize| {
            let part: &Self = &self.parts()[position];
            let chains = matches!((self.head(), part.head()), (Head::Binary(outer), Head::Binary(inner))
                if level == Level::Sum || outer == inner && level != Level::Comparison);
            let is_bare = match Level::of(part.head()) {
                _ if *part.head() == Head::Not => level <= Level::And,
                Level::Comparison => level <= Level::And,
                own => own > level || own == level && position == 0 && chains,
            };
            if is_bare { part.to_string() } else { format!("({part})") }
        };
        let suffix = |bits: Option<u32>| {
            if bits == Some(32) {
                "f"
            } else if bits.is_some() {
                "d"
            } else {
                ""
            }
        };
        match self.head() {
            Head::Int(value) => write!(f, "{value}"),
            Head::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Head::Float(value, dtype) => write!(f, "{value:?}{}", suffix(dtype.map(|dtype| dtype.bits()))),
            Head::Imaginary(value, dtype) => write!(f, "{value:?}j{}", suffix(dtype.map(|dtype| dtype.real().bits()))),
            Head::Extreme(dtype, is_greatest) => {
                write!(f, "{}({dtype})", if *is_greatest { "greatest" } else { "least" })
            }
            Head::Variable(name) if self.parts().is_empty() => f.write_str(name),
            Head::Variable(name) => write!(f, "{name}[{}]", all()),
            Head::Linear(name) => write!(f, "{name}[[{}]]", all()),
            Head::Call(name) => write!(f, "{name}({})", all()),
            Head::Tagged(tag) => {
                let text = all();
                let (name, rest) = text.split_at(text.find(['[', '(']).unwrap_or(text.len()));
                write!(f, "{name}${tag}{rest}")
            }
            Head::Negate => write!(f, "-{}", part(0)),
            Head::Not => write!(f, "not {}", part(0)),
            Head::Invert => write!(f, "~{}", part(0)),
            Head::Binary(BinaryOp::Min) => write!(f, "minimum({})", all()),
            Head::Binary(BinaryOp::Max) => write!(f, "maximum({})", all()),
            Head::Binary(op @ (BinaryOp::Mul | BinaryOp::Div)) => write!(f, "{}{}{}", part(0), op.symbol(), part(1)),
            Head::Binary(op) => write!(f, "{} {} {}", part(0), op.symbol(), part(1)),
            Head::Power => write!(f, "{}**{}", part(0), part(1)),
            Head::Choice => write!(f, "{} if {} else {}", part(1), part(0), part(2)),
            Head::Cast(dtype) => write!(f, "{dtype}({})", all()),
            Head::Common(name, _) => write!(f, "cse({}, {name})", all()),
            Head::Reduce(reducer, inames) => {
                write!(f, "{}({}, {})", reducer.name(), Self::several(inames.iter().map(Self::name).collect()), all())
            }
            Head::Step => f.write_str(&all()),
            Head::SubArray(inames) => write!(f, "[{}]: {}", inames.join(", "), all()),
            Head::Slice(1) => write!(f, "{}:{}", self.parts()[0], joined(&self.parts()[1..], "")),
            Head::Slice(step) => write!(f, "{}:{}:{step}", self.parts()[0], joined(&self.parts()[1..], "")),
            Head::Tuple => write!(f, "({})", all()),
        }
    }
}

impl Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Group(axis) => write!(f, "g.{axis}"),
            Self::Local(axis) => write!(f, "l.{axis}"),
            Self::Auto => f.write_str("l.auto"),
            Self::Unrolled => f.write_str("unr"),
            Self::Ilp { is_unrolled } => f.write_str(if *is_unrolled { "ilp" } else { "ilp.seq" }),
            Self::Vector => f.write_str("vec"),
        }
    }
}

impl Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["private", "local", "global"][*self as usize])
    }
}

/// What it does, without its options.
impl Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.action {
            Action::Barrier(Space::Global) => f.write_str("... gbarrier"),
            Action::Barrier(_) => f.write_str("... lbarrier"),
            Action::Nothing => f.write_str("... nop"),
            _ if self.assignees.is_empty() => self.value.fmt(f),
            _ => write!(f, "{} = {}", joined(&self.assignees, ", "), self.value),
        }
    }
}

/// An instruction in the graph of dependencies.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its id.
    pub id: String,
    /// What it does.
    pub text: String,
    /// The line of the script that it comes from.
    pub line: Option<u32>,
    /// The positions of those that it depends on directly.
    pub dependencies: Vec<usize>,
}

fn line(loc: &Loc) -> Option<u32> {
    loc.range().map(|(_, [line, ..])| *line)
}

impl Program {
    /// Its kernels as text.
    pub fn listing(&self) -> Traced {
        let mut listing = Traced::default();
        for (position, kernel) in self.kernels.iter().enumerate() {
            if position > 0 {
                listing.push("", None);
            }
            kernel.list(&mut listing);
        }
        listing
    }
}

impl Kernel {
    /// A heading, and then a row for each argument and each temporary.
    pub fn argument_table(&self) -> Vec<Vec<String>> {
        let row = |name: &Name| {
            let variable = &self.variables[name];
            let known = |sizes: &[Option<Expr>]| joined(sizes.iter().map(or_open), ", ");
            let dtype = variable.dtype.map_or("open".into(), |dtype| dtype.to_string());
            vec![name.to_string(), self.kind(name), dtype, known(variable.sizes()), known(&variable.strides())]
        };
        let heading = ["Name", "Kind", "Type", "Shape", "Strides"].map(String::from).into();
        [heading].into_iter().chain(self.arguments.iter().chain(self.temporaries()).map(row)).collect()
    }

    /// Its instructions, and what each depends on.
    pub fn dependency_graph(&self) -> Vec<Node> {
        let position = |id: &Name| self.instructions.iter().position(|other| other.id == *id);
        let node = |own: &Instruction| Node {
            id: own.id.to_string(),
            text: own.to_string(),
            line: line(&own.loc),
            dependencies: own.dependencies.iter().filter_map(position).collect(),
        };
        self.instructions.iter().map(node).collect()
    }

    pub(super) fn temporaries(&self) -> impl Iterator<Item = &Name> {
        self.variables.iter().filter(|(_, variable)| variable.role == Role::Temporary).map(|(name, _)| name)
    }

    fn kind(&self, name: &Name) -> String {
        let variable = &self.variables[name];
        match variable.role {
            Role::Value => "value".into(),
            Role::Temporary => variable.space.map_or("temporary".into(), |space| format!("{space} temporary")),
            Role::Array if !self.is_output(name) => "input".into(),
            Role::Array => if self.is_input(name) { "input and output" } else { "output" }.into(),
        }
    }

    fn list(&self, listing: &mut Traced) {
        listing.push(&format!("kernel {}:", self.name), line(&self.loc));
        let mut section = |heading: &str, rows: &mut dyn Iterator<Item = (String, Option<u32>)>| {
            for (position, (row, origin)) in rows.enumerate() {
                if position == 0 {
                    listing.push(&format!("  {heading}:"), None);
                }
                listing.push(&format!("    {row}"), origin);
            }
        };
        let declaration = |name: &Name| (format!("{name}: {}, {}", self.variables[name], self.kind(name)), None);
        section("arguments", &mut self.arguments.iter().map(declaration));
        section("temporaries", &mut self.temporaries().map(declaration));
        let domains = self.domains.iter().map(|domain| {
            let parameters = domain.set.variables().into_iter().filter(|name| !domain.inames.contains(name)).collect();
            (Domain { parameters, dimensions: domain.inames.clone(), set: domain.set.clone() }.to_string(), None)
        });
        section("domains", &mut { domains });
        section(
            "assumptions",
            &mut (!self.assumptions.is_plainly_universe()).then(|| (self.assumptions.to_string(), None)).into_iter(),
        );
        section("tags", &mut self.tags.iter().map(|(iname, tag)| (format!("{iname}: {tag}"), None)));
        section(
            "slabs",
            &mut self.slabs.iter().map(|(iname, [first, last])| (format!("{iname}: {first}, {last}"), None)),
        );
        section("priorities", &mut self.priorities.iter().map(|order| (order.join(", "), None)));
        let rules = self
            .rules
            .iter()
            .map(|(name, rule)| (format!("{name}({}) := {}", rule.parameters.join(", "), rule.body), line(&rule.loc)));
        section("rules", &mut { rules });
        let runs = self.instructions.chunk_by(|one, other| one.inames == other.inames).flat_map(|run| {
            let inames = joined(self.inames().filter(|&iname| run[0].inames.contains(iname)), ", ");
            let indent = if inames.is_empty() { "" } else { "  " };
            let rows = run.iter().map(move |own| (format!("{indent}{own}  {{{}}}", options(own)), line(&own.loc)));
            let [open, close] =
                [format!("for {inames}"), "end".into()].map(|row| (!inames.is_empty()).then_some((row, None)));
            open.into_iter().chain(rows).chain(close)
        });
        section("instructions", &mut { runs });
    }
}

fn or_open(size: &Option<Expr>) -> String {
    size.as_ref().map_or("?".into(), Expr::to_string)
}

fn options(instruction: &Instruction) -> String {
    let lists = [
        ("id", instruction.id.to_string()),
        ("dep", joined(&instruction.dependencies, ":")),
        ("if", joined(&instruction.predicates, ":")),
        ("nosync", joined(instruction.nosync.iter().map(|(id, _)| id), ":")),
        ("tags", instruction.tags.join(":")),
        ("priority", joined((instruction.priority != 0).then_some(instruction.priority), "")),
    ];
    let given = lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(key, list)| format!("{key}={list}"));
    joined(given.chain((instruction.action == Action::Atomic).then(|| "atomic".into())), ", ")
}

/// Its type, its shape and its layout.
impl Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.dtype.map_or("auto".into(), |dtype| dtype.to_string()))?;
        if self.rank() > 0 {
            write!(f, "[{}]", joined(self.sizes().iter().map(or_open), ", "))?;
        }
        let axis = |axis: Axis| match axis {
            Axis::Nested(level) => format!("N{level}"),
            Axis::Stride(stride) => format!("stride:{stride}"),
            Axis::Open => "stride:auto".into(),
            Axis::Separate => "sep".into(),
            Axis::Vector => "vec".into(),
        };
        if self.layout != Layout::RowMajor && self.rank() > 0 {
            write!(f, " as ({})", joined(self.axes().into_iter().map(axis), ", "))?;
        }
        if self.has_offset { f.write_str(" at an offset") } else { Ok(()) }
    }
}
