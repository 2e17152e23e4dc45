//! Directed graphs, drawn from the top down with frames around groups of nodes.

mod layout;
mod render;

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::canvas::{LINE, text_width};
use crate::picture::Role;

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Inner groups come before the ones around them.
    pub groups: Vec<Group>,
}

pub struct Node {
    pub role: Role,
    pub lines: Vec<Line>,
    pub operation: Option<Operation>,
    /// Its row. An edge that does not lead to a later one is drawn as a back edge.
    pub rank: usize,
}

pub struct Line {
    pub role: Role,
    pub text: String,
    pub operation: Option<Operation>,
    pub hint: Option<String>,
}

#[derive(Clone)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub hint: Option<String>,
}

/// Nodes that have their ranks to themselves.
pub struct Group {
    pub nodes: Range<usize>,
    pub label: String,
}

impl Node {
    fn size(&self) -> (f32, f32) {
        let (across, down) = if self.role == Role::Constant { (12.0, 2.0) } else { (20.0, 10.0) };
        let width = self.lines.iter().map(|line| text_width(&line.text)).fold(0.0, f32::max);
        (width + across, self.lines.len() as f32 * LINE + down)
    }
}

impl Graph {
    pub fn rank_count(&self) -> usize {
        self.nodes.iter().map(|node| node.rank + 1).max().unwrap_or(0)
    }

    pub fn is_back(&self, edge: &Edge) -> bool {
        self.nodes[edge.to].rank <= self.nodes[edge.from].rank
    }
}
