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
    /// What is still to be written, and where in the text.
    pub holes: Vec<(usize, Hole)>,
    /// Each use outside other aliases, in the order in which upstream comes across it. That order
    /// numbers the aliases.
    pub visits: Vec<usize>,
    /// How deep the aliases go in what was just printed; 0 if it had none.
    pub depth: usize,
    /// Whether an operation's location is being printed, whose aliases may be defined at the end.
    pub in_location: bool,
    /// Whether this is within [`Printer::unvisited`]. Locations are written out there, because one
    /// is spelled differently inside another, and so cannot fill a hole.
    pub is_unvisited: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Hole {
    Alias(usize),
    /// The number of a distinct attribute. Those count up through the finished text.
    Distinct(u32),
}

struct Alias {
    sigil: char,
    stem: &'static str,
    depth: usize,
    is_deferred: bool,
    text: String,
    holes: Vec<(usize, Hole)>,
    /// Its name, once it has one. One that never does is written out where it is used.
    name: Option<String>,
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
                self.aliases.holes.push((self.out.len(), Hole::Alias(index)));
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
    pub(super) fn unvisited(&mut self, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let visits = self.aliases.visits.len();
        self.aliases.is_unvisited = true;
        write(self).aliases.is_unvisited = false;
        self.aliases.visits.truncate(visits);
        self
    }

    pub(super) fn distinct_number(&mut self, id: u32) -> &mut Self {
        if self.options.local_scope {
            return self.fill("", &[(0, Hole::Distinct(id))], &[]);
        }
        self.aliases.holes.push((self.out.len(), Hole::Distinct(id)));
        self
    }

    /// The whole text: definitions, the operation, deferred definitions and resources.
    pub(super) fn finish(mut self) -> String {
        if self.options.local_scope {
            return self.out;
        }
        self.text("\n");
        let order = self.aliases.assign_names();
        let Aliases { entries, holes, .. } = std::mem::take(&mut self.aliases);
        if !holes.is_empty() || !order.is_empty() {
            let capacity = self.out.len() + 8 * holes.len();
            let body = std::mem::replace(&mut self.out, String::with_capacity(capacity));
            let define = |p: &mut Self, is_deferred| {
                for alias in order.iter().map(|&index| &entries[index]).filter(|alias| alias.is_deferred == is_deferred)
                {
                    p.text(alias.name.as_deref().unwrap_or_default()).text(" = ");
                    p.fill(&alias.text, &alias.holes, &entries).text("\n");
                }
            };
            define(&mut self, false);
            define(self.fill(&body, &holes, &entries), true);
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
        let visits = self.aliases.visits.len();
        write(self);
        self.aliases.visits.truncate(visits);
        let (text, holes) = (std::mem::replace(&mut self.out, text), std::mem::replace(&mut self.aliases.holes, holes));
        self.aliases.entries.push(Alias {
            sigil,
            stem,
            depth: self.aliases.depth + 1,
            is_deferred: true,
            text,
            holes,
            name: None,
        });
        *self.aliases.by_value.entry(value).or_insert(self.aliases.entries.len() - 1)
    }

    fn fill(&mut self, text: &str, holes: &[(usize, Hole)], entries: &[Alias]) -> &mut Self {
        let mut copied = 0;
        for &(offset, hole) in holes {
            self.text(&text[std::mem::replace(&mut copied, offset)..offset]);
            match hole {
                Hole::Alias(index) => match &entries[index] {
                    Alias { name: Some(name), .. } => self.text(name),
                    Alias { text, holes, .. } => self.fill(text, holes, entries),
                },
                Hole::Distinct(id) => {
                    let next = self.distinct.len();
                    let number = *self.distinct.entry(id).or_insert(next);
                    self.integer(number)
                }
            };
        }
        self.text(&text[copied..])
    }
}

impl Aliases {
    fn define_early(&mut self, index: usize) {
        if std::mem::take(&mut self.entries[index].is_deferred) {
            let inner: Vec<_> = self.entries[index].inner().collect();
            inner.into_iter().for_each(|inner| self.define_early(inner));
        }
    }

    /// Names the aliases that were visited, and returns them in the order of their definitions.
    fn assign_names(&mut self) -> Vec<usize> {
        let (entries, mut pending) = (&mut self.entries, std::mem::take(&mut self.visits));
        let (mut order, mut is_seen) = (Vec::new(), vec![false; entries.len()]);
        pending.reverse();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_seen[index], true) {
                order.push(index);
                pending.extend(entries[index].inner().rev());
            }
        }
        crate::sort_by_key(&mut order, |&index| (entries[index].depth, entries[index].sigil, entries[index].stem));
        let mut counts = HashMap::<_, usize>::default();
        for &index in &order {
            let Alias { sigil, stem, name, .. } = &mut entries[index];
            let count = counts.entry(*stem).or_default();
            *name = Some(if *count == 0 { format!("{sigil}{stem}") } else { format!("{sigil}{stem}{count}") });
            *count += 1;
        }
        order
    }
}

impl Alias {
    /// The aliases that its definition uses.
    fn inner(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.holes.iter().filter_map(|&(_, hole)| if let Hole::Alias(index) = hole { Some(index) } else { None })
    }
}
