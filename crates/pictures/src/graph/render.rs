//! Turning a graph that has been laid out into shapes.

use super::layout::Layout;
use super::{Edge, Graph, Node};
use crate::canvas::{Bounds, LINE, MARGIN, Path, Point, text_width};
use crate::picture::{Anchor, Picture, Role};

/// The room between a group's frame and what is in it.
const PADDING: f32 = 14.0;
/// How far a back edge swings out as it turns.
const TURN: f32 = 30.0;
/// The room on the left for the label of an edge.
const LABEL_ROOM: f32 = 24.0;

impl Graph {
    /// Draws the graph with at least `gap` between its ranks, unless it is too large.
    pub fn render(&self, gap: f32) -> Option<Picture> {
        if self.edges.len() > crate::MAX_SHAPES {
            return None;
        }
        let mut scene = Scene { graph: self, layout: Layout::of(self)?, rows: self.rows(gap) };
        let lefts = scene
            .frames()
            .into_iter()
            .chain((0..self.nodes.len()).map(|node| scene.bounds(node)))
            .map(|bounds| bounds.left);
        let left = lefts.chain(scene.layout.items.iter().map(|item| item.x - LABEL_ROOM)).fold(f32::MAX, f32::min);
        scene.layout.items.iter_mut().for_each(|item| item.x += MARGIN - left);
        Some(scene.draw())
    }

    /// The top and the bottom of each rank.
    fn rows(&self, gap: f32) -> Vec<(f32, f32)> {
        let count = self.rank_count();
        let (mut heights, mut gaps) = (vec![0.0f32; count], vec![gap; count + 1]);
        self.nodes.iter().for_each(|node| heights[node.rank] = heights[node.rank].max(node.size().1));
        gaps[0] = MARGIN;
        for group in &self.groups {
            let ranks = self.nodes[group.nodes.clone()].iter().map(|node| node.rank);
            gaps[ranks.clone().min().unwrap_or(0)] += PADDING + if group.label.is_empty() { 0.0 } else { LINE / 2.0 };
            gaps[ranks.max().unwrap_or(0) + 1] += PADDING;
        }
        let mut bottom = 0.0;
        let row = |(height, gap): (f32, f32)| {
            bottom += gap + height;
            (bottom - height, bottom)
        };
        heights.into_iter().zip(gaps).map(row).collect()
    }
}

struct Scene<'a> {
    graph: &'a Graph,
    layout: Layout,
    rows: Vec<(f32, f32)>,
}

impl Scene<'_> {
    fn draw(&self) -> Picture {
        let (mut picture, frames, ports) = (Picture::default(), self.frames(), self.ports());
        frames.iter().rev().for_each(|&frame| _ = picture.rectangle(Role::Region, frame, 10.0));
        let labels: Vec<_> =
            ports.into_iter().enumerate().map(|(edge, ports)| self.edge(&mut picture, edge, ports)).collect();
        for (edge, (at, anchor)) in self.graph.edges.iter().zip(labels).filter(|(edge, _)| !edge.label.is_empty()) {
            picture.text(Role::Label, at, anchor, &edge.label);
        }
        for (group, frame) in self.graph.groups.iter().zip(frames).filter(|(group, _)| !group.label.is_empty()) {
            picture.text(Role::Label, (frame.left + 8.0, frame.top + 11.0), Anchor::Start, &group.label);
        }
        self.graph.nodes.iter().enumerate().for_each(|(index, node)| draw_node(&mut picture, node, self.bounds(index)));
        picture
    }

    fn bounds(&self, node: usize) -> Bounds {
        let (item, (width, height)) = (&self.layout.items[node], self.graph.nodes[node].size());
        let (top, bottom) = self.rows[item.rank];
        Bounds::at((item.x, (top + bottom) / 2.0)).grown(width / 2.0, height / 2.0)
    }

    /// The frame of each group, which takes in the edges that stay inside it.
    fn frames(&self) -> Vec<Bounds> {
        let mut frames: Vec<Bounds> = Vec::new();
        for group in &self.graph.groups {
            let holds = |node: usize| group.nodes.contains(&node);
            let inner = self
                .graph
                .groups
                .iter()
                .zip(&frames)
                .filter(|(inner, _)| holds(inner.nodes.start))
                .map(|(_, &frame)| frame);
            let routes =
                self.graph.edges.iter().zip(&self.layout.routes).filter(|(edge, _)| holds(edge.from) && holds(edge.to));
            let waypoints = routes.flat_map(|(_, route)| route).map(|&item| Bounds::at(self.ends(item).0));
            let parts = group.nodes.clone().map(|node| self.bounds(node)).chain(inner).chain(waypoints);
            let mut frame = parts.reduce(Bounds::union).expect("a group has a node").grown(PADDING, PADDING);
            frame.top -= if group.label.is_empty() { 0.0 } else { LINE / 2.0 };
            frame.right = frame.right.max(frame.left + text_width(&group.label) + 16.0);
            frames.push(frame);
        }
        frames
    }

    /// Where an item's rank starts and ends, above and below it.
    fn ends(&self, item: usize) -> (Point, Point) {
        let (x, (top, bottom)) = (self.layout.items[item].x, self.rows[self.layout.items[item].rank]);
        ((x, top), (x, bottom))
    }

    /// Where each edge leaves and arrives. Those of one node are spread out in the order of their other ends.
    fn ports(&self) -> Vec<[f32; 2]> {
        let (edges, mut ports) = (&self.graph.edges, vec![[0.0; 2]; self.graph.edges.len()]);
        let mut sides = vec![[Vec::new(), Vec::new()]; self.graph.nodes.len()];
        for (index, (edge, route)) in edges.iter().zip(&self.layout.routes).enumerate() {
            sides[edge.from][0].push((*route.first().unwrap_or(&edge.to), index));
            sides[edge.to][1].push((*route.last().unwrap_or(&edge.from), index));
        }
        for (node, sides) in sides.into_iter().enumerate() {
            for (side, mut ends) in sides.into_iter().enumerate() {
                ends.sort_by(|a, b| self.layout.items[a.0].x.total_cmp(&self.layout.items[b.0].x));
                // Edges that share a waypoint leave together.
                let bundles: Vec<_> =
                    ends.chunk_by(|a, b| side == 0 && a.0 == b.0 && a.0 >= self.graph.nodes.len()).collect();
                // The forward edges are centred, so that a lone one runs straight.
                let forward: Vec<_> =
                    (0..bundles.len()).filter(|&place| !self.graph.is_back(&edges[bundles[place][0].1])).collect();
                let last = bundles.len().saturating_sub(1);
                let middle = (forward.first().unwrap_or(&0) + forward.last().unwrap_or(&last)) as f32 / 2.0;
                let step = (self.graph.nodes[node].size().0 / 2.0 / (middle.max(last as f32 - middle) + 1.0)).min(56.0);
                for (place, bundle) in bundles.iter().enumerate() {
                    let x = self.layout.items[node].x + step * (place as f32 - middle);
                    bundle.iter().for_each(|&(_, edge)| ports[edge][side] = x);
                }
            }
        }
        ports
    }

    /// Draws an edge, and returns the place for its label.
    fn edge(&self, picture: &mut Picture, index: usize, [leaves, arrives]: [f32; 2]) -> (Point, Anchor) {
        let (edge @ &Edge { from, to, .. }, route) = (&self.graph.edges[index], &self.layout.routes[index]);
        let is_back = self.graph.is_back(edge);
        let start = (leaves, self.ends(from).1.1);
        // The last stretch is straight, for the arrowhead to sit on.
        let end = (arrives, self.ends(to).0.1.min(self.bounds(to).top - 7.0));
        let mut stretches: Vec<_> = route
            .iter()
            .map(|&item| self.ends(item))
            .map(|(top, bottom)| if is_back { (bottom, top) } else { (top, bottom) })
            .collect();
        stretches.push((end, (arrives, self.bounds(to).top)));
        let (mut path, mut at) = (Path::from((leaves, self.bounds(from).bottom)).then('L', &[start]), start);
        for (place, &(entry, exit)) in stretches.iter().enumerate() {
            let height = match is_back {
                true if place == 0 => at.1 + TURN * 0.75,
                true if place == route.len() => at.1 - TURN,
                _ => (at.1 + entry.1) / 2.0,
            };
            path = path.then('C', &[(at.0, height), (entry.0, height), entry]).then('L', &[exit]);
            picture.reach((exit.0, height));
            at = exit;
        }
        let shape = picture.path(if is_back { Role::BackEdge } else { Role::Edge }, path, true);
        shape.belongs_to(None, edge.hint.clone());
        let next = stretches[0].0;
        let (x, y) = ((leaves + next.0) / 2.0, (start.1 + next.1) / 2.0);
        match () {
            _ if is_back => ((x, start.1 + TURN * 0.55), Anchor::Middle),
            _ if (leaves - next.0).abs() > 60.0 => ((x, y), Anchor::Middle),
            _ if leaves < self.layout.items[from].x => ((x - 8.0, y - 4.0), Anchor::End),
            _ => ((x + 8.0, y - 4.0), Anchor::Start),
        }
    }
}

fn draw_node(picture: &mut Picture, node: &Node, bounds: Bounds) {
    let is_pill = matches!(node.role, Role::Constant | Role::Argument);
    let radius = if is_pill { (bounds.bottom - bounds.top) / 2.0 } else { 6.0 };
    let hint = node.lines.first().and_then(|line| line.hint.clone());
    picture.rectangle(node.role, bounds, radius).belongs_to(node.operation, hint);
    let (x, anchor) = match node.lines.len() {
        1 => ((bounds.left + bounds.right) / 2.0, Anchor::Middle),
        _ => (bounds.left + 10.0, Anchor::Start),
    };
    let first = (bounds.top + bounds.bottom - (node.lines.len() - 1) as f32 * LINE) / 2.0;
    for (place, line) in node.lines.iter().enumerate() {
        picture
            .text(line.role, (x, first + place as f32 * LINE), anchor, &line.text)
            .belongs_to(line.operation, line.hint.clone());
    }
}
