//! The graph of a kernel's instructions, which have no order but the one that their dependencies give.

use terrace_ir::EntityRef;
use terrace_ir::prelude::*;

use crate::graph::{Edge, Graph, Line, Node};
use crate::listing::abridge;
use crate::picture::{Picture, Role};

const MAX_INSTRUCTIONS: usize = 400;
const MAX_CHARACTERS: usize = 44;
const RANK_GAP: f32 = 34.0;

/// A node of the graph.
pub struct Instruction {
    /// Its name.
    pub id: String,
    /// What it does.
    pub text: String,
    /// The operation that its shapes belong to.
    pub operation: Option<u32>,
    /// The positions of the instructions that it waits for.
    pub dependencies: Vec<usize>,
}

/// Draws each instruction below those that it depends on.
pub fn draw_instructions(instructions: &[Instruction]) -> Result<Picture> {
    let too_large = || Diagnostic::error("the kernel is too large to draw");
    if instructions.is_empty() {
        return Err(Diagnostic::error("the kernel has no instructions"));
    } else if instructions.len() > MAX_INSTRUCTIONS {
        return Err(too_large());
    }
    let mut graph = Graph::default();
    for (to, (own, rank)) in instructions.iter().zip(ranks(instructions)).enumerate() {
        let operation = own.operation.map(|index| Operation::new(index as usize));
        let line =
            |role, text| Line { role, text: abridge(text, MAX_CHARACTERS), operation, hint: Some(own.text.clone()) };
        let lines = vec![line(Role::Heading, &own.id), line(Role::Code, &own.text)];
        graph.nodes.push(Node { role: Role::Node, lines, operation, rank });
        graph.edges.extend(own.dependencies.iter().map(|&from| Edge { from, to, label: String::new(), hint: None }));
    }
    let mut picture = graph.render(RANK_GAP).ok_or_else(too_large)?;
    picture.title = "Dependencies of the instructions".into();
    picture
        .explain("An arrow leads to an instruction that must wait, within each trip of the loops that the two share.");
    picture.explain("Instructions with no path between them may run in either order.");
    if graph.edges.iter().any(|edge| graph.is_back(edge)) {
        picture.explain("A dashed arrow closes a cycle, which no order can satisfy.");
    }
    Ok(picture)
}

/// The length of the longest chain that leads to each. A cycle is entered at its first instruction.
fn ranks(instructions: &[Instruction]) -> Vec<usize> {
    let mut ranks: Vec<Option<usize>> = vec![None; instructions.len()];
    loop {
        let waiting = || (0..instructions.len()).filter(|&own| ranks[own].is_none());
        let is_ready = |&own: &usize| instructions[own].dependencies.iter().all(|&other| ranks[other].is_some());
        let Some(next) = waiting().find(is_ready).or_else(|| waiting().next()) else {
            return ranks.into_iter().flatten().collect();
        };
        let earlier = instructions[next].dependencies.iter().filter_map(|&other| ranks[other]);
        ranks[next] = Some(earlier.max().map_or(0, |rank| rank + 1));
    }
}
