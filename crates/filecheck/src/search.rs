//! Finds a sequence of texts and regular expressions by POSIX's rule: the match that starts first, of those
//! the longest, and within it each step as long as it can be, from left to right.
//!
//! Rust's regex engines prefer the first alternative to the longest and cannot refer back to a capture. So
//! an automaton only says where one step can end, and a depth-first search chooses among those ends.

use std::borrow::Cow;

use regex_automata::dfa::Automaton;
use regex_automata::util::primitives::StateID;
use regex_automata::{Anchored, Input};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::regex::Regex;

pub enum Step<'a> {
    Text(Cow<'a, [u8]>),
    Regex(&'a Regex),
    /// The same text as the earlier step with this index matched.
    Again(usize),
}

/// Returns where each step starts in `input`, and then where the last one ends.
pub fn search(steps: &[Step], input: &[u8]) -> Option<Vec<usize>> {
    let repeats = steps.iter().enumerate();
    let repeats =
        repeats.filter_map(|(index, step)| if let Step::Again(of) = step { Some((*of, index)) } else { None });
    let mut search = Search { steps, input, repeats: repeats.collect(), visited: FxHashMap::default() };
    let opening: &[u8] = if let Some(Step::Text(text)) = steps.first() { text } else { &[] };
    (0..=input.len()).filter(|&start| input[start..].starts_with(opening)).find_map(|start| search.longest_from(start))
}

/// The positions at which an automaton has been, each with its state there.
type Visited = FxHashSet<(usize, StateID)>;

struct Search<'a> {
    steps: &'a [Step<'a>],
    input: &'a [u8],
    /// The index of each repeated step, and of the step that repeats it.
    repeats: Vec<(usize, usize)>,
    /// By step and by the bounds of the text still to be repeated, which is all that the future depends on.
    /// Never going over the same ground makes a search without repeats linear in the input.
    visited: FxHashMap<(usize, Vec<usize>), Visited>,
}

impl Search<'_> {
    fn longest_from(&mut self, start: usize) -> Option<Vec<usize>> {
        let (mut pending, mut bounds, mut best) = (vec![(0, start)], Vec::new(), Vec::new());
        while let Some((index, position)) = pending.pop() {
            bounds.truncate(index);
            bounds.push(position);
            let text = match self.steps.get(index) {
                Some(Step::Text(text)) => text,
                Some(&Step::Again(of)) => &self.input[bounds[of]..bounds[of + 1]],
                Some(Step::Regex(regex)) => {
                    let awaited = self.repeats.iter().filter(|&&(_, by)| by > index);
                    let awaited = awaited.flat_map(|&(of, _)| bounds.iter().skip(of).take(2)).copied().collect();
                    let visited = self.visited.entry((index, awaited)).or_default();
                    for_each_end(regex, self.input, position, visited, |end| pending.push((index + 1, end)));
                    continue;
                }
                None => {
                    if bounds.last() > best.last() {
                        best.clone_from(&bounds);
                    }
                    continue;
                }
            };
            if self.input[position..].starts_with(text) {
                pending.push((index + 1, position + text.len()));
            }
        }
        (!best.is_empty()).then_some(best)
    }
}

/// Reports where a match from `start` can end, nearest first, until it joins a path already visited.
fn for_each_end(regex: &Regex, input: &[u8], start: usize, visited: &mut Visited, mut report: impl FnMut(usize)) {
    let from = Input::new(input).range(start..).anchored(Anchored::Yes);
    let mut state = regex.start_state_forward(&from).expect("the automaton is anchored and never gives up");
    for position in start..=input.len() {
        // An automaton announces a match one byte late, having seen what follows it.
        state = input.get(position).map_or_else(|| regex.next_eoi_state(state), |&byte| regex.next_state(state, byte));
        if regex.is_dead_state(state) || !visited.insert((position, state)) {
            break;
        }
        if regex.is_match_state(state) {
            report(position);
        }
    }
}
