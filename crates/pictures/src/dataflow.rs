//! The dataflow graph of a function: an edge from each definition to each use.
//!
//! What is inside an operation or a block gets a band of ranks to itself, so frames never overlap.
//! A terminator that only passes values on has no node: its edges lead straight to the receivers.

use terrace_dialects::flow;
use terrace_dialects::func::FuncOp;
use terrace_ir::prelude::*;

use crate::graph::{Edge, Graph, Group, Line, Node};
use crate::listing::{Listing, abridge};
use crate::picture::{Picture, Role};
use crate::structure::{counters, region_name};

const MAX_OPERATIONS: usize = 600;
const MAX_CHARACTERS: usize = 36;
const MAX_CONSTANT_CHARACTERS: usize = 14;
const RANK_GAP: f32 = 30.0;

/// `None` if the function is too large.
pub fn draw(listing: &Listing, function: FuncOp) -> Option<Picture> {
    let ir = listing.ir;
    if function.preorder(ir).nth(MAX_OPERATIONS).is_some() {
        return None;
    }
    let (graph, definitions, uses, floor) = Default::default();
    let mut builder = Builder { listing, graph, definitions, uses, floor };
    builder.regions(*function, None, &[]);
    let mut picture = builder.finish().render(RANK_GAP)?;
    picture.title = format!("Dataflow of @{}", function.sym_name(ir));
    picture.explain("An arrow leads from a value's definition to a use of it, and a dashed one carries it into the next trip of a loop.");
    picture.explain("A frame holds what is inside an operation or a block. A constant is repeated at each use.");
    picture.explain("What passes through memory has no arrow.");
    Some(picture)
}

struct Builder<'a> {
    listing: &'a Listing<'a, 'a>,
    graph: Graph,
    definitions: HashMap<Value, usize>,
    /// Each value that flows into a node. Some are defined only after it.
    uses: Vec<(Value, usize)>,
    /// The first rank of the current band.
    floor: usize,
}

/// A value that control passes on, and the argument or result that receives it.
type Passing = (Value, Value);

impl Builder<'_> {
    fn finish(mut self) -> Graph {
        for (value, to) in self.uses {
            let edge = |&from| Edge { from, to, label: String::new(), hint: Some(self.listing.typed(value)) };
            self.graph.edges.extend(self.definitions.get(&value).map(edge));
        }
        self.graph
    }

    /// Adds all that is inside `op`. Arguments that nothing is passed to come from the node `head`.
    fn regions(&mut self, op: Operation, head: Option<usize>, flows: &[flow::Edge]) {
        let (ir, regions) = (self.listing.ir, op.regions(self.listing.ir));
        let mut passings = passings(ir, flows);
        for branch in op.children(ir) {
            for (position, successor) in branch.successors(ir).iter().enumerate() {
                passings.extend(
                    branch
                        .successor_operands(ir, position)
                        .iter()
                        .copied()
                        .zip(successor.arguments(ir).iter().copied()),
                );
            }
        }
        let is_framed = regions.iter().flat_map(|region| region.blocks(ir)).nth(1).is_some();
        for (region, (block, label)) in
            regions.iter().flat_map(|&region| self.listing.blocks(region).into_iter().map(move |block| (region, block)))
        {
            let first = if is_framed { self.start_band() } else { 0 };
            for &argument in block.arguments(ir) {
                self.receiver(argument, Role::Argument, op, head, &passings);
            }
            block.operations(ir).for_each(|child| self.operation(child, flows));
            if is_framed {
                let is_named = block.is_entry(ir) && head.is_some();
                self.end_band(first, if is_named { region_name(ir, op, region).into() } else { label });
            }
        }
    }

    /// `flows` are those of the operation around this one.
    fn operation(&mut self, op: Operation, flows: &[flow::Edge]) {
        let (ir, results) = (self.listing.ir, op.results(self.listing.ir).to_values());
        if let [result] = results[..]
            && self.is_constant(result)
        {
            if result.is_unused(ir) {
                self.constant(op, self.floor);
            }
            return;
        }
        if self.listing.shows_regions(op) {
            return self.structured(op, &results);
        }
        let inputs = own_operands(ir, op, flows);
        let only_passes = !op.successors(ir).is_empty() || flows.iter().any(|edge| edge.from == op);
        if self.listing.line(op).is_some() && !(only_passes && inputs.is_empty()) {
            let text = self.summary(op, &results);
            let node = self.node(Role::Node, &text, op, self.listing.line(op).map(String::from), &inputs, None);
            self.definitions.extend(results.iter().map(|&result| (result, node)));
        }
    }

    /// Its results and its name, with the predicate or the symbol that comes next if there is one.
    fn summary(&self, op: Operation, results: &[Value]) -> String {
        let (names, details) = (self.listing.names(results), self.listing.details(op));
        let word = details
            .split([',', '(', ' '])
            .next()
            .filter(|word| word.starts_with(|c: char| c == '@' || c.is_alphabetic()));
        let word = word.filter(|_| op.regions(self.listing.ir).is_empty()).unwrap_or("");
        [&names[..], if names.is_empty() { "" } else { " = " }, op.name(self.listing.ir), " ", word]
            .concat()
            .trim_end()
            .into()
    }

    fn structured(&mut self, op: Operation, results: &[Value]) {
        let (ir, first) = (self.listing.ir, self.start_band());
        let mut flows = flow::edges(ir, op).unwrap_or_default();
        // Showing the way past a loop that makes no trips would double its arrows.
        flows.retain(|edge| edge.from != op || edge.to.is_some() || counters(ir, op).is_none());
        let hint = self.listing.line(op).map(String::from);
        let head = self.node(Role::Junction, op.name(ir), op, hint, &own_operands(ir, op, &flows), None);
        self.regions(op, Some(head), &flows);
        let last = self.graph.nodes.len() - 1;
        self.end_band(first, String::new());
        let passings = passings(ir, &flows);
        results.iter().for_each(|&result| self.receiver(result, Role::Junction, op, Some(last), &passings));
    }

    /// An argument or a result of `op`, which comes from `maker` unless it is passed something.
    fn receiver(&mut self, value: Value, role: Role, op: Operation, maker: Option<usize>, passings: &[Passing]) {
        let inputs: Values = passings.iter().filter(|passing| passing.1 == value).map(|passing| passing.0).collect();
        let (name, hint) = (self.listing.name(value), self.listing.typed(value));
        let node = self.node(role, &name, op, Some(hint), &inputs, maker.filter(|_| inputs.is_empty()));
        self.definitions.insert(value, node);
    }

    fn node(
        &mut self,
        role: Role,
        text: &str,
        op: Operation,
        hint: Option<String>,
        inputs: &[Value],
        after: Option<usize>,
    ) -> usize {
        let below = |node: usize| self.graph.nodes[node].rank + 1;
        let earliest = |&input: &Value| match self.is_constant(input) {
            true => Some(self.floor + 1),
            false => self.definitions.get(&input).copied().map(below),
        };
        let rank = inputs.iter().filter_map(earliest).chain(after.map(below)).fold(self.floor, usize::max);
        let mut sources: Vec<_> = after.into_iter().collect();
        let (constants, variables): (Vec<Value>, Vec<Value>) =
            inputs.iter().partition(|&&input| self.is_constant(input));
        let makers = constants.into_iter().filter_map(|constant| constant.defining_op(self.listing.ir));
        sources.extend(makers.map(|maker| self.constant(maker, rank - 1)).collect::<Vec<_>>());
        let to = self.place(role, abridge(text, MAX_CHARACTERS), op, hint, rank);
        self.graph.edges.extend(sources.into_iter().map(|from| Edge { from, to, label: String::new(), hint: None }));
        self.uses.extend(variables.into_iter().map(|value| (value, to)));
        to
    }

    fn is_constant(&self, value: Value) -> bool {
        value.constant(self.listing.ir).is_some()
    }

    fn constant(&mut self, op: Operation, rank: usize) -> usize {
        let (ir, written) = (self.listing.ir, self.listing.details(op));
        let text = match written.parse::<f64>() {
            Ok(number) if op.result(ir).ty(ir).is_float(ir) => format!("{number:?}"),
            _ if written.is_empty() => op.name(ir).into(),
            _ => written,
        };
        self.place(
            Role::Constant,
            abridge(&text, MAX_CONSTANT_CHARACTERS),
            op,
            self.listing.line(op).map(String::from),
            rank,
        )
    }

    fn place(&mut self, role: Role, text: String, op: Operation, hint: Option<String>, rank: usize) -> usize {
        let lines = vec![Line { role: Role::Code, text, operation: Some(op), hint }];
        self.graph.nodes.push(Node { role, lines, operation: Some(op), rank });
        self.graph.nodes.len() - 1
    }

    /// Moves below every node so far, and returns how many those are.
    fn start_band(&mut self) -> usize {
        self.floor = self.graph.rank_count();
        self.graph.nodes.len()
    }

    fn end_band(&mut self, first: usize, label: String) {
        let nodes = first..self.start_band();
        self.graph.groups.extend((!nodes.is_empty()).then_some(Group { nodes, label }));
    }
}

fn passings(ir: &Ir, flows: &[flow::Edge]) -> Vec<Passing> {
    flows.iter().flat_map(|edge| edge.passed(ir).iter().copied().zip(edge.receivers.iter().copied())).collect()
}

/// The operands that `op` uses itself, rather than passes on.
fn own_operands(ir: &Ir, op: Operation, flows: &[flow::Edge]) -> Values {
    let to_blocks = (0..op.successors(ir).len()).filter_map(|position| op.successor_operand_range(ir, position));
    let passed: Vec<_> =
        flows.iter().filter(|edge| edge.from == op).map(|edge| edge.operands.clone()).chain(to_blocks).collect();
    let own =
        op.operands(ir).iter().enumerate().filter(|(position, _)| !passed.iter().any(|range| range.contains(position)));
    own.map(|(_, &operand)| operand).collect()
}
