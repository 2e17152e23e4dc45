//! Choosing the iterations to show, and finding when another stage does each.

use terrace_ir::prelude::*;

use super::record::{Moment, Record};

const MAX_PANELS: usize = 6;
/// The most slices of one deep nest.
const MAX_SLICES: usize = 4;
const MAX_ROW_LENGTH: usize = 24;

/// A grid over the last two counters of an innermost loop, with the others fixed.
pub struct Panel {
    pub innermost: Operation,
    pub fixed: Vec<i64>,
    /// The values of the counter that goes down. A single loop has none.
    pub rows: Vec<i64>,
    pub columns: Vec<i64>,
}

impl Panel {
    pub fn is_row(&self) -> bool {
        self.rows.is_empty()
    }
}

/// An iteration that is shown.
pub struct Dot {
    pub iteration: usize,
    pub panel: usize,
    pub row: usize,
    pub column: usize,
    /// When the stage does it, if that was found.
    pub moment: Option<Moment>,
}

#[derive(Default)]
pub struct Space {
    pub panels: Vec<Panel>,
    pub dots: Vec<Dot>,
    /// Whether the loops that are shown have more iterations than these.
    pub is_corner: bool,
}

/// For each kind of clue, when `shown` leaves the last such clue of each iteration of `source`.
pub type Matches = Vec<HashMap<usize, Moment>>;

pub fn matches(source: &Record, shown: &Record) -> Matches {
    let mut all = vec![HashMap::<usize, Moment>::default(); source.clues.len()];
    for ((ours, theirs), found) in source.clues.iter().zip(&shown.clues).zip(&mut all) {
        for (key, own) in ours.iter().filter(|(_, own)| !own.is_ambiguous) {
            if let Some((iteration, other)) = own.moment.iteration.zip(theirs.get(key)) {
                let latest = found.entry(iteration).or_insert(other.moment);
                *latest = std::cmp::max_by_key(*latest, other.moment, |moment| moment.time);
            }
        }
    }
    all
}

/// The matches of a stage with itself.
pub fn own_moments(record: &Record) -> Matches {
    vec![record.iterations.iter().map(|iteration| iteration.moment).enumerate().collect()]
}

impl Space {
    /// A corner of each loop of `record` that has some of its work done inside the subject.
    pub fn of(record: &Record, matches: &Matches) -> Self {
        let mut loops = members_by(0..record.iterations.len(), |iteration| record.iterations[iteration].innermost);
        let moments: HashMap<_, _> = loops.iter().flat_map(|members| best_moments(members, matches)).collect();
        loops.retain(|members| members.iter().any(|member| moments.get(member).is_some_and(|moment| moment.is_inside)));
        let fixed = |iteration: usize| {
            let counters = &record.iterations[iteration].counters;
            &counters[..counters.len().saturating_sub(2)]
        };
        let most = (MAX_PANELS / loops.len().max(1)).clamp(1, MAX_SLICES);
        let slices = loops.iter().flat_map(|members| members_by(members.iter().copied(), fixed).into_iter().take(most));
        let slices: Vec<_> = slices.take(MAX_PANELS).collect();
        let side = [16, 12, 8][slices.len().clamp(1, 3) - 1];
        let mut space = Self::default();
        slices.iter().for_each(|members| space.add_panel(record, members, side));
        space.dots.iter_mut().for_each(|dot| dot.moment = moments.get(&dot.iteration).copied());
        space.is_corner = space.dots.len() < loops.iter().map(Vec::len).sum();
        space
    }

    fn add_panel(&mut self, record: &Record, members: &[usize], side: usize) {
        let counter = |iteration: usize, from_last: usize| {
            record.iterations[iteration].counters.iter().rev().nth(from_last).copied()
        };
        let axis = |members: &[usize], from_last: usize, most: usize| {
            let mut values: Vec<_> = members.iter().filter_map(|&member| counter(member, from_last)).collect();
            values.sort_unstable();
            values.dedup();
            values.truncate(most);
            values
        };
        let rows = axis(members, 1, side);
        let row_of = |member| counter(member, 1).map_or(Some(0), |value| rows.binary_search(&value).ok());
        let members: Vec<_> = members.iter().copied().filter(|&member| row_of(member).is_some()).collect();
        let columns = axis(&members, 0, if rows.is_empty() { MAX_ROW_LENGTH } else { side });
        // A loop that is run again, by another call, is shown only the first time.
        let mut taken = HashSet::default();
        for &iteration in &members {
            let column = counter(iteration, 0).and_then(|value| columns.binary_search(&value).ok());
            if let Some((row, column)) = row_of(iteration).zip(column).filter(|&place| taken.insert(place)) {
                self.dots.push(Dot { iteration, panel: self.panels.len(), row, column, moment: None });
            }
        }
        let first = &record.iterations[members[0]];
        let fixed = first.counters[..first.counters.len().saturating_sub(2)].into();
        self.panels.push(Panel { innermost: first.innermost, fixed, rows, columns });
    }

    pub fn found(&self) -> usize {
        self.dots.iter().filter(|dot| dot.moment.is_some()).count()
    }
}

/// Goes by the kind of clue that finds the most of one loop's iterations, and by the others for the rest.
fn best_moments(members: &[usize], matches: &Matches) -> Vec<(usize, Moment)> {
    let mut kinds: Vec<_> = matches.iter().collect();
    // Counted in eighths, so that a surer kind does not lose by an iteration that a budget cut short.
    let share = |found: &HashMap<_, _>| {
        (members.iter().filter(|member| found.contains_key(*member)).count() * 8).div_ceil(members.len())
    };
    kinds.sort_by_cached_key(|found| std::cmp::Reverse(share(found)));
    members.iter().filter_map(|member| Some((*member, *kinds.iter().find_map(|found| found.get(member))?))).collect()
}

/// The items with each key, in the order in which the keys first come.
pub fn members_by<K: Eq + std::hash::Hash>(
    items: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let (mut numbers, mut groups) = (HashMap::default(), Vec::<Vec<usize>>::new());
    for item in items {
        let number = *numbers.entry(key(item)).or_insert(groups.len());
        groups.resize_with(numbers.len(), Vec::new);
        groups[number].push(item);
    }
    groups
}
