//! Placing the nodes of each rank from left to right, after Sugiyama, Tagawa and Toda.
//!
//! An edge gets a waypoint in each rank that it crosses. Sweeps up and down then pull every item
//! towards its neighbours: the first ones may reorder a rank, and the later ones only slide it.

use terrace_ir::prelude::*;

use super::Graph;

const MAX_ITEMS: usize = 20_000;
const NODE_GAP: f32 = 22.0;
const WAYPOINT_GAP: f32 = 12.0;
const SWEEPS: usize = 12;
const UP: usize = 0;
const DOWN: usize = 1;

/// A node or a waypoint.
#[derive(Default)]
pub struct Item {
    pub x: f32,
    pub rank: usize,
    width: f32,
    /// What it is joined to in the rank above and in the rank below.
    neighbours: [Vec<usize>; 2],
    /// For either end of a back edge, the node in its own rank that it turns to meet, and -1 or 1 for its left or right.
    beside: Option<(usize, f32)>,
}

pub struct Layout {
    /// The nodes, then the waypoints.
    pub items: Vec<Item>,
    /// The waypoints of each edge.
    pub routes: Vec<Vec<usize>>,
    ranks: Vec<Vec<usize>>,
    crossings: usize,
}

impl Layout {
    /// `None` if the edges are too many and too long.
    pub fn of(graph: &Graph) -> Option<Self> {
        // Back edges go round on the left, unless the right proves to be clearer.
        let (mut best, mut on_right) = (Self::ordered(graph, &[])?, Vec::new());
        let tries = MAX_ITEMS / 4 / best.items.len().max(1);
        for edge in graph.edges.iter().filter(|edge| graph.is_back(edge)).take(tries) {
            on_right.push(edge.to);
            match Self::ordered(graph, &on_right)? {
                other if other.crossings < best.crossings => best = other,
                _ => _ = on_right.pop(),
            }
        }
        // Parts that no edge joins have drifted apart by now.
        for rank in best.ranks.clone() {
            best.settle(&rank.into_iter().map(|item| (item, (0.0, 1.0))).collect::<Vec<_>>());
        }
        best.sweep(DOWN, &[UP], false);
        (0..SWEEPS).for_each(|sweep| best.sweep(sweep % 2, &[UP, DOWN], false));
        best.sweep(DOWN, &[UP], false);
        Some(best)
    }

    /// The order with the fewest crossings, when back edges reach the nodes `on_right` from their right.
    fn ordered(graph: &Graph, on_right: &[usize]) -> Option<Self> {
        let items = graph.nodes.iter().map(|node| Item { rank: node.rank, width: node.size().0, ..Item::default() });
        let ranks = vec![Vec::new(); graph.rank_count()];
        let mut layout = Self { items: items.collect(), routes: Vec::new(), ranks, crossings: usize::MAX };
        layout.route(graph, on_right)?;
        layout.items.iter().enumerate().for_each(|(index, item)| layout.ranks[item.rank].push(index));
        let mut best = Vec::new();
        for sweep in 0..SWEEPS {
            let (direction, behind) = if sweep % 2 == 0 { (DOWN, UP) } else { (UP, DOWN) };
            layout.sweep(direction, &[behind], true);
            let crossings = layout.ranks.iter().map(|rank| layout.crossings_at(rank)).sum();
            if crossings < layout.crossings {
                (layout.crossings, best) = (crossings, layout.ranks.clone());
            }
        }
        Some(Self { ranks: best, ..layout })
    }

    fn route(&mut self, graph: &Graph, on_right: &[usize]) -> Option<()> {
        // The edges that leave one node run together until they part.
        let mut trunks: HashMap<(usize, usize), usize> = HashMap::default();

        for edge in &graph.edges {
            let (first, last, mut route) = (self.items[edge.from].rank, self.items[edge.to].rank, Vec::new());
            if graph.is_back(edge) {
                let side = if on_right.contains(&edge.to) { 1.0 } else { -1.0 };
                for rank in (last..=first).rev() {
                    let beside = if rank == last { Some(edge.to) } else { (rank == first).then_some(edge.from) };
                    let waypoint = self.waypoint(rank, beside.map(|node| (node, side)))?;
                    route.last().inspect(|&&below| self.join(waypoint, below));
                    route.push(waypoint);
                }
            } else {
                let mut above = edge.from;
                for rank in first + 1..last {
                    let shared = trunks.get(&(edge.from, rank)).copied().filter(|_| edge.label.is_empty());
                    let waypoint =
                        shared.or_else(|| self.waypoint(rank, None).inspect(|&new| self.join(above, new)))?;
                    trunks.insert((edge.from, rank), waypoint);
                    route.push(waypoint);
                    above = waypoint;
                }
                self.join(above, edge.to);
            }
            self.routes.push(route);
        }
        Some(())
    }

    fn waypoint(&mut self, rank: usize, beside: Option<(usize, f32)>) -> Option<usize> {
        self.items.push(Item { rank, beside, ..Item::default() });
        (self.items.len() <= MAX_ITEMS).then(|| self.items.len() - 1)
    }

    fn join(&mut self, above: usize, below: usize) {
        self.items[above].neighbours[DOWN].push(below);
        self.items[below].neighbours[UP].push(above);
    }

    /// How many edges cross below a rank, and how many items a back edge passes as it turns there.
    fn crossings_at(&self, rank: &[usize]) -> usize {
        let (mut crossings, mut ends) = (0, Vec::<f32>::new());
        for (place, &item) in rank.iter().enumerate() {
            let own = self.items[item].neighbours[DOWN].iter().map(|&below| self.items[below].x);
            crossings += own.clone().map(|x| ends.len() - ends.partition_point(|&end| end <= x)).sum::<usize>();
            own.for_each(|x| ends.insert(ends.partition_point(|&end| end <= x), x));
            let met = self.items[item].beside.and_then(|(node, _)| rank.iter().position(|&other| other == node));
            crossings += met.map_or(0, |met| met.abs_diff(place) - 1);
        }
        crossings
    }

    fn sweep(&mut self, direction: usize, sides: &[usize], reorders: bool) {
        for step in 0..self.ranks.len() {
            let rank = if direction == DOWN { step } else { self.ranks.len() - 1 - step };
            let mut wishes: Vec<_> = self.ranks[rank].iter().map(|&item| (item, self.wish(item, sides))).collect();
            if reorders {
                // The free end of a back edge keeps next to the node that it meets.
                let key = |&(item, (x, _)): &(usize, (f32, f32))| match self.items[item].beside {
                    Some((node, side)) if self.items[item].neighbours[sides[0]].is_empty() => {
                        (x, self.items[node].x, node, side)
                    }
                    _ => (x, self.items[item].x, item, 0.0),
                };
                wishes.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("every place is a number"));
                self.ranks[rank] = wishes.iter().map(|&(item, _)| item).collect();
            }
            self.settle(&wishes);
        }
    }

    /// Where an item would like to be, and how much. Long edges insist, so that they come out straight.
    fn wish(&self, index: usize, sides: &[usize]) -> (f32, f32) {
        let item = &self.items[index];
        let weight = |other: &Item| if item.width == 0.0 && other.width == 0.0 { 30.0 } else { 1.0 };
        let others = sides.iter().flat_map(|&side| &item.neighbours[side]).map(|&other| &self.items[other]);
        let (sum, total) =
            others.fold((0.0, 0.0), |(sum, total), other| (sum + other.x * weight(other), total + weight(other)));
        match item.beside {
            _ if total > 0.0 => (sum / total, total),
            Some((node, _)) => (self.wish(node, sides).0, 0.01),
            // A node without edges stays near the one that was made next to it.
            None if item.neighbours.iter().all(Vec::is_empty) => {
                (self.items[index.checked_sub(1).unwrap_or(1) % self.items.len()].x, 0.01)
            }
            None => (item.x, 0.01),
        }
    }

    /// Meets the wishes as nearly as order and spacing allow, by pooling adjacent violators.
    fn settle(&mut self, wishes: &[(usize, (f32, f32))]) {
        // A pool is some items that touch: how many, where they would have the rank start, and their weight.
        let (mut pools, mut offsets, mut end) = (Vec::<(usize, f32, f32)>::new(), Vec::new(), 0.0);
        for &(item, (x, weight)) in wishes {
            let width = self.items[item].width;
            let room = width + if width == 0.0 { WAYPOINT_GAP } else { NODE_GAP };
            let mut pool = (1, x - *offsets.push_mut(end + room / 2.0), weight);
            while let Some((count, start, weight)) = pools.pop_if(|last| last.1 > pool.1) {
                pool = (count + pool.0, (start * weight + pool.1 * pool.2) / (weight + pool.2), weight + pool.2);
            }
            pools.push(pool);
            end += room;
        }
        let starts = pools.into_iter().flat_map(|(count, start, _)| std::iter::repeat_n(start, count));
        for ((&(item, _), offset), start) in wishes.iter().zip(offsets).zip(starts) {
            self.items[item].x = start + offset;
        }
    }
}
