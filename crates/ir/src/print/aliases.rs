//! Aliases such as `#map1`.
//!
//! An alias's number depends on all the others, which are only known at the end. So the printer
//! leaves a hole for each use, and the holes are filled in one last copy.

use super::Printer;
use crate::{Attribute, HashMap};

#[derive(Default)]
pub(super) struct Aliases {
    entries: Vec<Alias>,
    by_value: HashMap<Attribute, usize>,
    /// Where in the text each alias is used.
    holes: Vec<(usize, usize)>,
    /// Each use outside other aliases, in the order in which upstream comes across it. That order
    /// numbers the aliases.
    pub visits: Vec<usize>,
    /// How deep the aliases go in what was just printed; 0 if it had none.
    pub depth: usize,
    /// Whether an operation's location is being printed, whose aliases may be defined at the end.
    pub in_location: bool,
}

struct Alias {
    sigil: char,
    stem: &'static str,
    depth: usize,
    is_deferred: bool,
    text: String,
    holes: Vec<(usize, usize)>,
}

impl Printer<'_, '_> {
    /// Writes a type or an attribute with `write`, under an alias if it has a `stem` for one.
    #[inline]
    pub(super) fn aliased(
        &mut self,
        stem: Option<(char, &'static str, Attribute)>,
        write: impl FnOnce(&mut Self),
    ) -> &mut Self {
        let outer = std::mem::take(&mut self.aliases.depth);
        let depth = match stem.filter(|_| !self.options.local_scope) {
            Some((sigil, stem, value)) => {
                let index = self
                    .aliases
                    .by_value
                    .get(&value)
                    .copied()
                    .unwrap_or_else(|| self.define_alias(sigil, stem, value, write));
                self.aliases.holes.push((self.out.len(), index));
                self.aliases.visits.push(index);
                if !self.aliases.in_location {
                    self.aliases.define_early(index);
                }
                self.aliases.entries[index].depth
            }
            None => {
                write(self);
                self.aliases.depth + usize::from(self.aliases.depth > 0)
            }
        };
        self.aliases.depth = outer.max(depth);
        self
    }

    /// Notes the aliases in what `write` prints, and keeps none of its text.
    pub(super) fn visit(&mut self, write: impl FnOnce(&mut Self)) {
        let (length, holes) = (self.out.len(), self.aliases.holes.len());
        write(self);
        self.out.truncate(length);
        self.aliases.holes.truncate(holes);
    }

    /// Prints what upstream does not search for aliases. It only uses those that other text calls for.
    pub(super) fn unvisited(&mut self, write: impl FnOnce(&mut Self)) {
        let visits = self.aliases.visits.len();
        write(self);
        self.aliases.visits.truncate(visits);
    }

    /// The whole text: definitions, the operation, deferred definitions and resources.
    pub(super) fn finish(mut self) -> String {
        if self.options.local_scope {
            return self.out;
        }
        self.text("\n");
        let Aliases { entries, holes, visits, .. } = std::mem::take(&mut self.aliases);
        let mut first_visits = vec![usize::MAX; entries.len()];
        let mut pending: Vec<_> = visits.into_iter().rev().collect();
        for time in 0.. {
            let Some(index) = pending.pop() else { break };
            if first_visits[index] == usize::MAX {
                first_visits[index] = time;
                pending.extend(entries[index].holes.iter().rev().map(|&(_, inner)| inner));
            }
        }
        let mut order: Vec<_> = (0..entries.len()).collect();
        order.sort_by_key(|&index| {
            (entries[index].depth, entries[index].sigil, entries[index].stem, first_visits[index])
        });
        let (mut names, mut counts) = (vec![String::new(); entries.len()], HashMap::<_, usize>::default());
        // Locations keep their aliases, since one is spelled differently inside another.
        let is_inline = |index: usize| first_visits[index] == usize::MAX && entries[index].stem != "loc";
        for &index in &order {
            if is_inline(index) {
                let start = self.out.len();
                names[index] =
                    self.fill(&entries[index].text, &entries[index].holes, &names).out.drain(start..).collect();
                continue;
            }
            let (Alias { sigil, stem, .. }, count) = (&entries[index], counts.entry(entries[index].stem).or_default());
            names[index] = if *count == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{count}") };
            *count += 1;
        }
        order.retain(|&index| !is_inline(index));
        if !entries.is_empty() {
            let capacity = self.out.len() + 8 * holes.len();
            let body = std::mem::replace(&mut self.out, String::with_capacity(capacity));
            for is_deferred in [false, true] {
                for &index in order.iter().filter(|&&index| entries[index].is_deferred == is_deferred) {
                    self.text(&names[index])
                        .text(" = ")
                        .fill(&entries[index].text, &entries[index].holes, &names)
                        .text("\n");
                }
                if !is_deferred {
                    self.fill(&body, &holes, &names);
                }
            }
        }
        self.resource_section();
        self.out
    }

    fn define_alias(
        &mut self,
        sigil: char,
        stem: &'static str,
        value: Attribute,
        write: impl FnOnce(&mut Self),
    ) -> usize {
        let (text, holes) = (std::mem::take(&mut self.out), std::mem::take(&mut self.aliases.holes));
        self.unvisited(write);
        let (text, holes) = (std::mem::replace(&mut self.out, text), std::mem::replace(&mut self.aliases.holes, holes));
        self.aliases.entries.push(Alias { sigil, stem, depth: self.aliases.depth + 1, is_deferred: true, text, holes });
        *self.aliases.by_value.entry(value).or_insert(self.aliases.entries.len() - 1)
    }

    fn fill(&mut self, text: &str, holes: &[(usize, usize)], names: &[String]) -> &mut Self {
        let mut copied = 0;
        for &(offset, index) in holes {
            self.text(&text[std::mem::replace(&mut copied, offset)..offset]).text(&names[index]);
        }
        self.text(&text[copied..])
    }
}

impl Aliases {
    fn define_early(&mut self, index: usize) {
        if std::mem::take(&mut self.entries[index].is_deferred) {
            self.entries[index].holes.clone().into_iter().for_each(|(_, inner)| self.define_early(inner));
        }
    }
}
