//! Puts a barrier wherever one work item uses local memory that another has used, and requires one for global memory.

use std::collections::BTreeMap;

use terrace_ir::{HashMap, Result};
use terrace_polyhedra::{Affine, Condition, Set};

use super::access::{Site, Witness, primed, unequal};
use super::domains::Decided;
use super::expr::{Expr, Name};
use super::grid::Grid;
use super::kernel::{Kernel, Space, Tag};
use super::order::Order;
use super::schedule::Item;

impl Kernel {
    pub(super) fn with_barriers(&self, mut items: Vec<Item>, order: &Order, grid: &Grid) -> Result<Vec<Item>> {
        if grid.axes.is_empty() {
            return Ok(items);
        }
        let accesses = self.accesses();
        for space in [Space::Global, Space::Local].into_iter().skip(self.settings.skips_global_barriers.into()) {
            let mut sites = vec![BTreeMap::<_, Vec<_>>::new(); self.instructions.len()];
            for (name, all) in accesses.iter().filter(|(name, _)| self.variables[*name].space == Some(space)) {
                all.iter().for_each(|site| sites[site.instruction].entry(name).or_default().push(site));
            }
            items =
                Placer { kernel: self, order, grid, space, sites, races: HashMap::default() }.block(items, false)?;
        }
        Ok(items)
    }
}

struct Placer<'k> {
    kernel: &'k Kernel,
    order: &'k Order,
    grid: &'k Grid,
    space: Space,
    /// Each instruction's accesses of that memory.
    sites: Vec<BTreeMap<&'k Name, Vec<&'k Site>>>,
    /// For each pair that has been compared, an element that two work items share.
    races: HashMap<(usize, usize), Option<Expr>>,
}

impl Placer<'_> {
    fn block(&mut self, items: Vec<Item>, repeats: bool) -> Result<Vec<Item>> {
        let inside = |item| match item {
            Item::Loop(iname, body) => Ok(Item::Loop(iname, self.block(body, true)?)),
            item => Ok(item),
        };
        let (items, mut pending) = (items.into_iter().map(inside).collect::<Result<_>>()?, Vec::new());
        let items = self.separate(items, &mut pending)?;
        // The end of one iteration comes just before the start of the next.
        if repeats { self.separate(items, &mut pending) } else { Ok(items) }
    }

    /// `pending` has the instructions since the last barrier.
    fn separate(&mut self, items: Vec<Item>, pending: &mut Vec<usize>) -> Result<Vec<Item>> {
        let mut separated = Vec::new();
        for item in items {
            let single = std::slice::from_ref(&item);
            if let Some(barrier) = self.barrier_between(pending, &self.exposed(single, false))? {
                separated.push(barrier);
                pending.clear();
            }
            // A loop with a barrier in it may not run at all.
            if matches!(item, Item::Barrier(space, _) if space >= self.space) {
                pending.clear();
            }
            pending.extend(self.exposed(single, true));
            separated.push(item);
        }
        Ok(separated)
    }

    /// The instructions that use this memory, and that no barrier parts from the start of some items or from their end.
    fn exposed(&self, items: &[Item], is_at_end: bool) -> Vec<usize> {
        let mut exposed = Vec::new();
        for position in 0..items.len() {
            match &items[if is_at_end { items.len() - 1 - position } else { position }] {
                Item::Barrier(space, _) if *space >= self.space => break,
                Item::Loop(_, body) => exposed.extend(self.exposed(body, is_at_end)),
                Item::Run(own) if !self.sites[*own].is_empty() => exposed.push(*own),
                _ => {}
            }
        }
        exposed
    }

    fn barrier_between(&mut self, earlier: &[usize], later: &[usize]) -> Result<Option<Item>> {
        for (&first, &second) in earlier.iter().flat_map(|first| later.iter().map(move |second| (first, second))) {
            let pair = if self.order.depends(first, second) { (second, first) } else { (first, second) };
            if !self.order.depends(pair.1, pair.0) || self.conflicts(pair.0, pair.1).next().is_none() {
                continue;
            }
            if !self.races.contains_key(&pair) {
                let race = self.race(pair.0, pair.1)?;
                self.races.insert(pair, race);
            }
            let Some(element) = &self.races[&pair] else { continue };
            let (source, sink) = (&self.kernel.instructions[first], &self.kernel.instructions[second]);
            if self.space == Space::Global && !self.kernel.settings.inserts_global_barriers {
                return sink.error(format_args!(
                    "a global barrier is missing: `{}` and `{}` reach `{element}` from different work items. Put a `... gbarrier` between them",
                    source.id, sink.id
                ));
            }
            return Ok(Some(Item::Barrier(self.space, sink.loc.clone())));
        }
        Ok(None)
    }

    /// The accesses of one variable by two instructions that are not both reads, and are not plainly apart.
    fn conflicts(&self, first: usize, second: usize) -> impl Iterator<Item = (&Site, &Site)> {
        let shared =
            self.sites[first].iter().filter_map(move |(name, ones)| Some((ones, self.sites[second].get(name)?)));
        let pairs = shared
            .flat_map(|(ones, others)| ones.iter().flat_map(move |&one| others.iter().map(move |&other| (one, other))));
        pairs.filter(|(one, other)| (one.is_write || other.is_write) && !one.is_plainly_apart(other))
    }

    /// An element that one instruction and one that depends on it reach from different work items.
    fn race(&self, first: usize, second: usize) -> Result<Option<Expr>> {
        let (kernel, source, sink) = (self.kernel, &self.kernel.instructions[first], &self.kernel.instructions[second]);
        if sink.waives(source, Some(self.space)) {
            return Ok(None);
        }
        let (mut together, mut apart) = (Vec::new(), Set::empty());
        for &tag in self.grid.axes.keys() {
            let prime = |place: Affine| {
                sink.inames.iter().fold(place, |own, iname| own.substitute(iname, &Affine::variable(&primed(iname))))
            };
            let places = self.grid.place(kernel, source, tag).zip(self.grid.place(kernel, sink, tag).map(prime));
            match (tag, self.space) {
                (Tag::Group(_), Space::Local) => {
                    together.extend(places.map(|(one, other)| Condition::equal(one, other)))
                }
                _ => apart = apart.union(&places.map_or(Set::universe(), |(one, other)| unequal(one, other))),
            }
        }
        for (one, other) in self.conflicts(first, second) {
            if self.space == Space::Global && (kernel.is_own_element(one, other) || kernel.is_own_element(other, one)) {
                continue;
            }
            let shared = kernel
                .meetings(one, other)?
                .intersect(&Set::of(together.clone()))
                .and_then(|own| own.intersect(&apart));
            // To put a barrier where none may be needed is only slower.
            match shared.decided().and_then(|shared| Witness::of(&shared)) {
                Ok(None) => {}
                Ok(Some(point)) => return Ok(Some(point.element(kernel, one))),
                Err(_) if self.space == Space::Local => return Ok(Some(one.expr.clone())),
                Err(error) => return Err(sink.blame(error)),
            }
        }
        Ok(None)
    }
}
