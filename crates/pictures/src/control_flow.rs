//! The control-flow graph of a function, with structured loops and conditionals opened up.

use terrace_dialects::flow;
use terrace_dialects::func::FuncOp;
use terrace_ir::prelude::*;

use crate::graph::{Edge, Graph, Line, Node};
use crate::listing::{Listing, abridge};
use crate::picture::{Picture, Role};
use crate::structure::{choice, counters, region_name};

const MAX_NODES: usize = 400;
/// The most lines in one box.
const MAX_LINES: usize = 14;
const MAX_CHARACTERS: usize = 52;
const RANK_GAP: f32 = 46.0;

/// `None` if the function is too large.
pub fn draw(listing: &Listing, function: FuncOp) -> Option<Picture> {
    let (mut builder, name) = (Builder { listing, graph: Graph::default() }, function.sym_name(listing.ir));
    builder.region(function.body(listing.ir), &format!("@{name}"), Vec::new());
    let mut graph = Some(builder.graph).filter(|graph| graph.nodes.len() <= MAX_NODES)?;
    graph.edges.sort_by_key(|edge| edge.from);
    for edge in graph.edges.iter().filter(|edge| edge.from < edge.to) {
        graph.nodes[edge.to].rank = graph.nodes[edge.to].rank.max(graph.nodes[edge.from].rank + 1);
    }
    graph.nodes.iter_mut().for_each(|node| shorten(&mut node.lines));
    let mut picture = graph.render(RANK_GAP)?;
    picture.title = format!("Control flow of @{name}");
    picture.explain(
        "Each box runs from top to bottom, then control follows one arrow. A dashed arrow goes back round a loop.",
    );
    picture.explain("Types are left out: point at a line to see them.");
    Some(picture)
}

/// Edges that have left a node, with their labels, and wait for whatever comes next.
type Loose = Vec<(usize, String)>;

/// Nodes are made in an order in which only back edges lead to earlier ones.
struct Builder<'a> {
    listing: &'a Listing<'a, 'a>,
    graph: Graph,
}

impl Builder<'_> {
    /// Adds the blocks of a region. Returns the ways out, by the terminator that each leaves through.
    fn region(&mut self, region: Region, title: &str, mut incoming: Loose) -> Vec<(Option<Operation>, Loose)> {
        let (ir, mut heads, mut ends) = (self.listing.ir, HashMap::default(), Vec::new());
        for (block, label) in self.listing.blocks(region) {
            let (title, arguments) = (if block.is_entry(ir) { title } else { &label }, block.arguments(ir));
            let text =
                if arguments.is_empty() { title.into() } else { format!("{title}({})", self.listing.names(arguments)) };
            let hint = arguments.iter().map(|&value| self.listing.typed(value)).reduce(|all, next| all + ", " + &next);
            let head = self.node(Role::Node, std::mem::take(&mut incoming));
            let heading = Line { role: Role::Heading, text: abridge(&text, MAX_CHARACTERS), operation: None, hint };
            self.graph.nodes[head].lines.push(heading);
            heads.insert(block, head);
            ends.push((block.last(ir), self.block(block, head)));
        }
        for (last, loose) in ends.iter().filter_map(|(last, loose)| Some(((*last)?, loose))) {
            for (position, successor) in last.successors(ir).iter().enumerate() {
                self.connect(labelled(loose, &choice(ir, last, position)), heads[successor]);
            }
        }
        ends.retain(|(last, _)| last.is_none_or(|last| last.successors(ir).is_empty()));
        ends
    }

    fn block(&mut self, block: Block, head: usize) -> Loose {
        let (ir, mut open, mut loose) = (self.listing.ir, Some(head), vec![(head, String::new())]);
        for op in block.operations(ir).filter(|&op| self.listing.line(op).is_some()) {
            if counters(ir, op).is_some() {
                (open, loose) = (None, self.counted_loop(op, loose));
                continue;
            }
            let node = open.unwrap_or_else(|| self.node(Role::Node, loose));
            self.write(node, op);
            (open, loose) = match flow::edges(ir, op) {
                Some(edges) => (None, self.structured(op, node, &edges)),
                None => (Some(node), vec![(node, String::new())]),
            };
        }
        loose
    }

    /// The loop's own line stands for the test before each trip.
    fn counted_loop(&mut self, op: Operation, incoming: Loose) -> Loose {
        let header = self.node(Role::Junction, incoming);
        self.write(header, op);
        self.graph.nodes[header].operation = Some(op);
        for (_, loose) in self.region(op.regions(self.listing.ir)[0], "body", vec![(header, "next".into())]) {
            self.connect(loose, header);
        }
        vec![(header, "done".into())]
    }

    fn structured(&mut self, op: Operation, node: usize, edges: &[flow::Edge]) -> Loose {
        let (ir, regions) = (self.listing.ir, op.regions(self.listing.ir));
        let (mut heads, mut exits) = (HashMap::default(), vec![(Some(op), vec![(node, String::new())])]);
        for &region in regions.iter().filter(|region| region.entry(ir).is_some()) {
            heads.insert(region, self.graph.nodes.len());
            exits.extend(self.region(region, region_name(ir, op, region), Vec::new()));
        }
        let mut leaving = Loose::new();
        for (from, loose) in exits.iter().filter_map(|(from, loose)| Some(((*from)?, loose))) {
            for (position, edge) in edges.iter().filter(|edge| edge.from == from).enumerate() {
                let loose = labelled(loose, &choice(ir, from, position));
                match edge.to {
                    Some(region) => self.connect(loose, heads[&region]),
                    None => leaving.extend(loose),
                }
            }
        }
        leaving
    }

    fn node(&mut self, role: Role, incoming: Loose) -> usize {
        let node = self.graph.nodes.len();
        self.graph.nodes.push(Node { role, lines: Vec::new(), operation: None, rank: 0 });
        self.connect(incoming, node);
        node
    }

    fn write(&mut self, node: usize, op: Operation) {
        let text = abridge(&self.listing.brief(op).unwrap_or_default(), MAX_CHARACTERS);
        let hint = self.listing.line(op).map(String::from);
        self.graph.nodes[node].lines.push(Line { role: Role::Code, text, operation: Some(op), hint });
    }

    fn connect(&mut self, loose: Loose, to: usize) {
        self.graph.edges.extend(loose.into_iter().map(|(from, label)| Edge { from, to, label, hint: None }));
    }
}

fn labelled(loose: &Loose, label: &str) -> Loose {
    loose.iter().map(|(from, own)| (*from, if label.is_empty() { own.clone() } else { label.into() })).collect()
}

/// Keeps the start and the end of a long box.
fn shorten(lines: &mut Vec<Line>) {
    if lines.len() > MAX_LINES {
        let middle = MAX_LINES - 5..lines.len() - 4;
        let text = format!("… {} more", middle.len());
        lines.splice(middle, [Line { role: Role::Label, text, operation: None, hint: None }]);
    }
}
