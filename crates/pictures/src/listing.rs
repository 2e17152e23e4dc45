//! The words for operations, values and blocks, taken from the printer so that they match the text.

use terrace_ir::prelude::*;
use terrace_ir::print::{Mapped, PrintOptions, print_mapped};
use terrace_ir::{ControlFlowGraph, LocationKind};

use crate::Stage;

const MAX_LINE_CHARACTERS: usize = 200;
const MAX_NAME_CHARACTERS: usize = 24;

pub struct Listing<'a, 'c> {
    pub ir: &'a Ir<'c>,
    mapped: Mapped,
    /// The first line of each operation that is printed.
    lines: HashMap<Operation, String>,
}

impl<'a, 'c> Listing<'a, 'c> {
    pub fn of(stage: Stage<'a, 'c>) -> Self {
        let options = PrintOptions { elide_elements_over: Some(16), ..PrintOptions::default() };
        let (mapped, mut lines) = (print_mapped(stage.ir, stage.root, &options), HashMap::default());
        for (line, op) in mapped.text.lines().zip(&mapped.lines).filter_map(|(line, &op)| Some((line, op?))) {
            lines.entry(op).or_insert_with(|| abridge(line.trim().trim_end_matches(" {"), MAX_LINE_CHARACTERS));
        }
        Self { ir: stage.ir, mapped, lines }
    }

    /// `None` for what the text leaves implied, such as a yield of nothing.
    pub fn line(&self, op: Operation) -> Option<&str> {
        self.lines.get(&op).map(String::as_str)
    }

    /// The line without its types.
    pub fn brief(&self, op: Operation) -> Option<String> {
        let (mut rest, mut brief) = (self.line(op)?, String::new());
        while let Some((before, types)) = rest.split_once(" : ") {
            brief += before;
            // The types run to the end of the line, or of the brackets that they are in.
            let mut depth = 0;
            rest = &types[types
                .find(|character| {
                    depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
                    depth < 0
                })
                .unwrap_or(types.len())..];
        }
        Some(brief + rest)
    }

    /// What the line says after the operation's name, without types.
    pub fn details(&self, op: Operation) -> String {
        let (brief, name) = (self.brief(op).unwrap_or_default(), op.name(self.ir));
        let short = name.strip_prefix("func.").unwrap_or(name);
        brief.split_once(short).map_or("", |(_, rest)| rest.trim()).into()
    }

    /// Whether the text shows what is inside `op`.
    pub fn shows_regions(&self, op: Operation) -> bool {
        op.children(self.ir).any(|child| self.line(child).is_some())
    }

    pub fn name(&self, value: Value) -> String {
        self.mapped.name(value)
    }

    /// The name in a value's location, which is what a script calls it, or else the printer's.
    pub fn given_name(&self, value: Value) -> String {
        match value.location(self.ir).kind(self.ir.ctx) {
            LocationKind::Name { name, .. } => abridge(name.as_str(self.ir.ctx), MAX_NAME_CHARACTERS),
            _ => self.name(value),
        }
    }

    pub fn names(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    pub fn typed(&self, value: Value) -> String {
        abridge(&format!("{}: {}", self.name(value), value.ty(self.ir).display(self.ir)), MAX_LINE_CHARACTERS)
    }

    /// The blocks of a region with their labels, in an order in which only loops lead backwards.
    pub fn blocks(&self, region: Region) -> Vec<(Block, String)> {
        if region.entry(self.ir).is_none() {
            return Vec::new();
        }
        let graph = ControlFlowGraph::new(self.ir, region);
        let mut blocks: Vec<_> = region.blocks(self.ir).zip(0..).map(|(block, n)| (block, format!("^bb{n}"))).collect();
        blocks.sort_by_key(|&(block, _)| graph.number(block).unwrap_or(usize::MAX));
        blocks
    }
}

pub fn abridge(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.into(),
    }
}
