//! Which instructions come before which.

use terrace_ir::{HashMap, Result};

use super::expr::Name;
use super::kernel::{Instruction, unknown};

/// The dependencies of some instructions, which are known by their positions.
pub struct Order {
    /// What each depends on directly.
    pub direct: Vec<Vec<usize>>,
    /// Whether each depends on each, directly or not.
    closure: Vec<Vec<bool>>,
}

impl Order {
    /// # Errors
    /// If there is a cycle.
    pub fn of(instructions: &[Instruction]) -> Result<Self> {
        let positions: HashMap<&Name, usize> = instructions.iter().map(|own| &own.id).zip(0..).collect();
        let ids = || instructions.iter().map(|own| &own.id);
        let find = |own: &Instruction, id: &Name| {
            positions.get(id).copied().ok_or_else(|| own.blame(unknown("instruction", id, ids())))
        };
        let direct = instructions.iter().map(|own| own.dependencies.iter().map(|id| find(own, id)).collect());
        let direct: Vec<Vec<usize>> = direct.collect::<Result<_>>()?;
        let sorted = match sort(&direct, |_| 0) {
            Ok(sorted) => sorted,
            Err(cycle) => {
                let names: Vec<_> =
                    cycle.iter().chain(&cycle[..1]).map(|&own| format!("`{}`", instructions[own].id)).collect();
                return instructions[cycle[0]]
                    .error(format_args!("there is a dependency cycle: {}", names.join(" needs ")));
            }
        };
        let mut closure = vec![Vec::new(); direct.len()];
        for later in sorted {
            let mut before = vec![false; direct.len()];
            for &earlier in direct[later].iter().rev() {
                if !std::mem::replace(&mut before[earlier], true) {
                    before.iter_mut().zip(&closure[earlier]).for_each(|(own, inherited)| *own |= inherited);
                }
            }
            closure[later] = before;
        }
        Ok(Self { direct, closure })
    }

    pub fn depends(&self, later: usize, earlier: usize) -> bool {
        self.closure[later][earlier]
    }

    pub fn are_ordered(&self, one: usize, other: usize) -> bool {
        self.depends(one, other) || self.depends(other, one)
    }

    /// All that one depends on.
    pub fn before(&self, later: usize) -> impl Iterator<Item = usize> {
        (0..self.direct.len()).filter(move |&earlier| self.depends(later, earlier))
    }
}

/// Puts each item after those that it needs. Of those that are ready, the one of highest priority goes first, and then
/// the earliest. Gives a cycle if there is one.
pub fn sort(needs: &[Vec<usize>], priority: impl Fn(usize) -> i64) -> Result<Vec<usize>, Vec<usize>> {
    let (mut waiting, mut users) = (needs.iter().map(Vec::len).collect::<Vec<_>>(), vec![Vec::new(); needs.len()]);
    needs.iter().enumerate().for_each(|(item, needed)| needed.iter().for_each(|&other| users[other].push(item)));
    let rank = |item| (priority(item), std::cmp::Reverse(item));
    let mut ready: std::collections::BinaryHeap<_> =
        (0..needs.len()).filter(|&item| waiting[item] == 0).map(rank).collect();
    let mut sorted = Vec::new();
    while let Some((_, std::cmp::Reverse(item))) = ready.pop() {
        sorted.push(item);
        for &user in &users[item] {
            waiting[user] -= 1;
            ready.extend((waiting[user] == 0).then(|| rank(user)));
        }
    }
    let Some(stuck) = waiting.iter().position(|&count| count > 0) else { return Ok(sorted) };
    let mut path = vec![stuck];
    loop {
        let next = needs[path[path.len() - 1]].iter().find(|&&other| waiting[other] > 0).expect("it waits for another");
        match path.iter().position(|own| own == next) {
            Some(start) => return Err(path.split_off(start)),
            None => path.push(*next),
        }
    }
}
