//! Reads instructions, the blocks around them, and substitution rules.

use std::ops::Range;

use terrace_ir::Result;

use super::expression::{Parser, dtype_named};
use super::{Match, Snippet, is_name};
use crate::loopy::expr::{Expr, Head, Name};
use crate::loopy::kernel::{Action, Instruction, MAX_INSTRUCTIONS, Rule, Space};
use crate::tirx::tree::{Dtype, Loc};

/// An instruction as it was written, before what it leaves open is inferred. Its id may be empty.
#[derive(Clone)]
pub struct Draft {
    pub instruction: Instruction,
    pub id_prefix: Name,
    /// Whether it gets no inames from the writers of what it reads.
    pub has_all_inames: bool,
    pub dependencies: Vec<Match>,
    pub nosync: Vec<(Match, Option<Space>)>,
    /// The inames of which it gets copies, and their names.
    pub duplicates: Vec<(Name, Option<Name>)>,
    /// The temporaries that it declares.
    pub declared: Vec<(Name, Option<Dtype>)>,
    /// Whether it computes the condition of the block that follows it.
    pub is_condition: bool,
}

impl Draft {
    pub fn new(loc: &Loc) -> Self {
        let instruction = Instruction::new("".into(), Vec::new(), Expr::several(Vec::new()), loc);
        let instruction = Instruction { has_all_dependencies: false, is_derived: false, ..instruction };
        let (has_all_inames, dependencies, nosync, duplicates, declared, is_condition) = Default::default();
        Self {
            instruction,
            id_prefix: "insn".into(),
            has_all_inames,
            dependencies,
            nosync,
            duplicates,
            declared,
            is_condition,
        }
    }
}

/// What has been read.
#[derive(Default)]
pub struct Statements {
    pub drafts: Vec<Draft>,
    pub rules: Vec<(Name, Rule)>,
    /// The blocks that are open, the innermost last.
    blocks: Vec<Block>,
    conditions: usize,
}

struct Block {
    /// What the instructions in it start from.
    shared: Draft,
    /// Whether it is an `if` or an `elif`, whose condition is its last predicate.
    is_conditional: bool,
}

impl Statements {
    /// Reads a string. A block may stay open for the next.
    pub fn read(&mut self, snippet: &Snippet) -> Result {
        for line in lines(&snippet.text) {
            let mut parser = Parser::new(snippet, line.clone());
            let loc = snippet.loc(parser.offset, line.end);
            if !parser.peek().is_empty() {
                self.statement(snippet, &mut parser, &loc).map_err(|error| crate::locate(error, || loc.position()))?;
            }
        }
        Ok(())
    }

    pub fn finish(&self) -> Result {
        self.blocks.last().map_or(Ok(()), |block| block.shared.instruction.error("this block has no `end`"))
    }

    fn inherited(&self, loc: &Loc) -> Draft {
        let mut draft = self.blocks.last().map_or_else(|| Draft::new(loc), |block| block.shared.clone());
        draft.instruction.loc = loc.clone();
        draft
    }

    fn statement(&mut self, snippet: &Snippet, parser: &mut Parser, loc: &Loc) -> Result {
        if self.drafts.len().max(self.blocks.len()) > MAX_INSTRUCTIONS {
            crate::bail!("this kernel is larger than the limit of {MAX_INSTRUCTIONS} instructions");
        }
        let (keyword, mut shared) = (parser.peek(), self.inherited(loc));
        if !matches!(keyword, "for" | "with" | "if" | "elif" | "else" | "end") {
            return self.instruction(snippet, parser, shared);
        }
        parser.skip(keyword.len());
        match keyword {
            "for" => {
                shared.instruction.inames.extend(parser.list("", Parser::name)?);
                shared.has_all_inames = true;
            }
            "with" => options(snippet, parser, &mut shared)?,
            "end" if self.blocks.pop().is_none() => crate::bail!("this `end` closes no block"),
            "end" => return parser.expect(""),
            "elif" | "else" => {
                let previous =
                    self.blocks.pop().filter(|block| block.is_conditional).and(shared.instruction.predicates.pop());
                let Some(previous) = previous else { crate::bail!("this `{keyword}` follows no `if`") };
                shared.instruction.predicates.push(Expr::new(Head::Not, [previous]));
            }
            _ => {}
        }
        let is_conditional = matches!(keyword, "if" | "elif");
        if is_conditional {
            let condition = self.condition(parser.expression()?, &shared);
            shared.instruction.predicates.push(condition);
        }
        if !shared.instruction.id.is_empty() {
            crate::bail!("the instructions of a block cannot share an id: give them an `id_prefix`");
        }
        self.blocks.push(Block { shared, is_conditional });
        parser.expect("")
    }

    /// A condition with a reduction in it is computed once, before the block.
    fn condition(&mut self, condition: Expr, shared: &Draft) -> Expr {
        if !condition.any(&|part| !part.bound().is_empty()) {
            return condition;
        }
        let name: Name = format!("_condition_{}", self.conditions).into();
        let mut draft = Draft {
            id_prefix: name.clone(),
            declared: vec![(name.clone(), Some(Dtype::BOOL))],
            is_condition: true,
            ..shared.clone()
        };
        (draft.instruction.assignees, draft.instruction.value) = (vec![Expr::name(&name)], condition);
        self.conditions += 1;
        self.drafts.push(draft);
        Expr::name(&name)
    }

    fn instruction(&mut self, snippet: &Snippet, parser: &mut Parser, mut draft: Draft) -> Result {
        if parser.eat("...") {
            draft.instruction.action = match parser.peek() {
                "gbarrier" => Action::Barrier(Space::Global),
                "lbarrier" => Action::Barrier(Space::Local),
                "nop" => Action::Nothing,
                _ => return parser.unexpected("`gbarrier`, `lbarrier` or `nop`"),
            };
            parser.name()?;
        } else {
            let mut targets = vec![target(snippet, parser, &mut draft)?];
            while parser.eat(",") {
                targets.push(target(snippet, parser, &mut draft)?);
            }
            if parser.eat(":=") {
                return self
                    .rule(&targets, parser.expression()?, &draft.instruction.loc)
                    .and_then(|()| parser.expect(""));
            }
            // A kernel that gives nothing is only called.
            if let ([call], "" | "{") = (&targets[..], parser.peek())
                && matches!(call.head(), Head::Call(_))
            {
                draft.instruction.value = targets.remove(0);
            } else {
                parser.expect("=")?;
                draft.instruction.value = parser.tuple()?;
            }
            if let Some(odd) = targets.iter().find(|target| target.variable().is_none()) {
                crate::bail!("`{odd}` cannot be assigned to");
            }
            draft.instruction.assignees = targets;
        }
        if parser.peek() == "{" {
            options(snippet, parser, &mut draft)?;
        }
        self.drafts.push(draft);
        parser.expect("")
    }

    fn rule(&mut self, targets: &[Expr], body: Expr, loc: &Loc) -> Result {
        if let [target] = targets
            && let (Head::Call(name), _) | (Head::Variable(name), []) = (target.head(), target.parts())
            && let Some(parameters) = target.parts().iter().map(|part| part.as_name().cloned()).collect()
        {
            self.rules.push((name.clone(), Rule { parameters, body, loc: loc.clone() }));
            return Ok(());
        }
        crate::bail!("a rule is written as in `f(x, y) := x*y`")
    }
}

/// What is assigned to, after any `<type>` that declares it.
fn target(snippet: &Snippet, parser: &mut Parser, draft: &mut Draft) -> Result<Expr> {
    let mut declared = None;
    if let Some((name, _)) = parser.rest().strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        let dtype = dtype_named(name.trim());
        if dtype.is_none() && !name.trim().is_empty() {
            return Err(snippet.error(parser.offset + 1, format_args!("`{name}` is not a supported type")));
        }
        parser.skip(name.len() + 2);
        declared = Some(dtype);
    }
    let target = parser.expression()?;
    let target = if let Head::Tagged(_) = target.head() { target.parts()[0].clone() } else { target };
    draft.declared.extend(target.variable().cloned().zip(declared));
    Ok(target)
}

/// Reads `{id=name, dep=other}`.
fn options(snippet: &Snippet, parser: &mut Parser, draft: &mut Draft) -> Result {
    parser.expect("{")?;
    while !parser.eat("}") {
        let (start, key) = (parser.offset, parser.name()?);
        let has_value = parser.eat("=");
        if &*key == "if" {
            draft.instruction.predicates.push(parser.expression()?);
            while parser.eat(":") {
                draft.instruction.predicates.push(parser.expression()?);
            }
        } else {
            let value = parser.rest().split([',', '}']).next().filter(|_| has_value).unwrap_or_default();
            option(&key, value.trim(), draft).map_err(|error| snippet.error(start, &error.message))?;
            parser.skip(value.len());
        }
        if !parser.eat(",") && parser.peek() != "}" {
            return parser.unexpected("`,` or `}`");
        }
    }
    Ok(())
}

fn option(key: &str, value: &str, draft: &mut Draft) -> Result {
    let items = |value| str::split(value, ':').map(str::trim).filter(|item| !item.is_empty());
    let scoped = |text: &str, read: &dyn Fn(&str) -> Result<Match>| match text.split_once('@') {
        None => Ok((read(text)?, None)),
        Some((text, "any")) => Ok((read(text)?, None)),
        Some((text, "local")) => Ok((read(text)?, Some(Space::Local))),
        Some((text, "global")) => Ok((read(text)?, Some(Space::Global))),
        Some((_, scope)) => crate::bail!("`{scope}` is not a scope: they are any, local and global"),
    };
    let instruction = &mut draft.instruction;
    match key {
        "id" if value.split('.').all(is_name) => instruction.id = value.into(),
        "id_prefix" if is_name(value) => draft.id_prefix = value.into(),
        "priority" if let Ok(priority) = value.parse() => instruction.priority = priority,
        "id" | "id_prefix" | "priority" => crate::bail!("`{value}` cannot be an instruction's {key}"),
        "dep" => {
            instruction.has_all_dependencies |= value.starts_with('*');
            draft.dependencies.extend(items(value.strip_prefix('*').unwrap_or(value)).map(Match::id));
        }
        "dep_query" => draft.dependencies.push(Match::parse(value)?),
        "nosync" => {
            let listed = items(value).map(|item| scoped(item, &|id| Ok(Match::id(id))));
            draft.nosync.extend(listed.collect::<Result<Vec<_>>>()?);
        }
        "nosync_query" => draft.nosync.push(scoped(value, &Match::parse)?),
        "inames" => {
            draft.has_all_inames = !value.starts_with('+');
            instruction.inames = items(value.trim_start_matches('+')).map(Name::from).collect();
        }
        "dup" => draft.duplicates.extend(items(value).map(|item| match item.split_once("->") {
            Some((old, new)) => (old.trim().into(), Some(new.trim().into())),
            None => (item.into(), None),
        })),
        "tags" => instruction.tags.extend(items(value).map(Name::from)),
        "atomic" if value.is_empty() && instruction.action == Action::Assign => instruction.action = Action::Atomic,
        // A plain store is atomic already, and a barrier orders all of memory.
        "atomic" | "mem_kind" => {}
        _ => crate::bail!(
            "the option `{key}` is not supported: they are id, id_prefix, dep, dep_query, nosync, nosync_query, if, inames, dup, priority, tags, atomic and mem_kind"
        ),
    }
    Ok(())
}

/// The statements of a string, without their comments. A line goes on while a bracket is open.
fn lines(text: &str) -> Vec<Range<usize>> {
    let (mut statements, mut start, mut offset, mut depth) = (Vec::new(), 0, 0, 0_isize);
    for line in text.split_inclusive(['\n', '\r']) {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        depth += code.matches(['(', '[', '{']).count() as isize - code.matches([')', ']', '}']).count() as isize;
        if depth <= 0 || offset + line.len() == text.len() {
            statements.push(start..offset + code.len());
            (start, depth) = (offset + line.len(), 0);
        }
        offset += line.len();
    }
    statements
}
