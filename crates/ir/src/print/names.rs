//! Names values and blocks.
//!
//! A region's own values are numbered before those of the regions inside it. In custom form those
//! inner regions all start from the same numbers; in generic form no number is used twice.

use crate::{Block, HashMap, HashSet, Ir, Operation, Region, SecondaryMap, Value};

#[derive(Default)]
pub(super) struct Names {
    values: SecondaryMap<Value, Name>,
    blocks: SecondaryMap<Block, u32>,
    words: Vec<String>,
    /// For a result that shares the name of an earlier one, its distance from that one.
    members: HashMap<Value, u32>,
}

#[derive(Clone, Copy, Default)]
enum Name {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    Word(u32),
}

#[derive(Clone, Copy, Default)]
struct Counters {
    number: u32,
    argument: u32,
    conflict: u32,
}

struct Namer<'a, 'c> {
    ir: &'a Ir<'c>,
    is_generic: bool,
    names: Names,
    next: Counters,
    /// The words taken in the regions around the current one.
    taken: HashSet<String>,
}

impl Names {
    pub fn new(ir: &Ir, root: Operation, is_generic: bool) -> Self {
        let mut namer =
            Namer { ir, is_generic, names: Names::default(), next: Counters::default(), taken: HashSet::default() };
        namer.results(root);
        root.regions(ir).iter().rev().for_each(|&region| namer.region(region));
        namer.names
    }

    /// How many results, from `value` on, share its name.
    #[inline]
    pub fn group_size(&self, value: Value) -> u32 {
        (1..).find(|&size| self.members.get(&Value::at(value.index() + size as usize)) != Some(&size)).unwrap_or(1)
    }

    /// Writes a value's name, and with `numbered` its `#1` if it is one of a group.
    #[inline]
    pub fn write(&self, out: &mut String, value: Value, numbered: bool) {
        let member = self.members.get(&value).copied();
        let mut digits = itoa::Buffer::new();
        out.extend(match self.values[Value::at(value.index() - member.unwrap_or(0) as usize)] {
            Name::Number(number) => ["%", digits.format(number)],
            Name::Argument(number) => ["%arg", digits.format(number)],
            Name::Word(index) => ["%", &self.words[index as usize]],
            Name::Unknown => ["", "<<UNKNOWN SSA VALUE>>"],
        });
        if let Some(member) = member.filter(|_| numbered) {
            out.extend(["#", digits.format(member)]);
        }
    }

    pub fn block(&self, block: Block) -> u32 {
        self.blocks[block]
    }
}

impl Namer<'_, '_> {
    fn region(&mut self, region: Region) {
        let (ir, outer, first_word) = (self.ir, self.next, self.names.words.len());
        let hook = region
            .parent_op(ir)
            .and_then(|op| Some((op, op.declaration(ir).argument_name?)))
            .filter(|_| !self.is_generic);
        let mut inner = Vec::new();
        for (block, number) in region.blocks(ir).zip(0..) {
            self.names.blocks[block] = number;
            for &argument in block.arguments(ir) {
                self.names.values[argument] = match hook.and_then(|(op, name)| name(ir, op, argument)) {
                    Some(word) => self.word(word.into()),
                    None if number == 0 => Name::Argument(take_next(&mut self.next.argument)),
                    None => Name::Number(take_next(&mut self.next.number)),
                };
            }
            for op in block.operations(ir) {
                self.results(op);
                inner.extend_from_slice(op.regions(ir));
            }
        }
        let own_words = first_word..self.names.words.len();
        inner.into_iter().rev().for_each(|region| self.region(region));
        self.names.words[own_words].iter().for_each(|word| _ = self.taken.remove(word));
        if !self.is_generic {
            self.next = outer;
        }
    }

    #[inline]
    fn results(&mut self, op: Operation) {
        let hook = op.declaration(self.ir).result_name.filter(|_| !self.is_generic);
        let mut leader = 0;
        for (position, result) in op.results(self.ir).enumerate() {
            self.names.values[result] = match hook.and_then(|name| name(self.ir, op, position)) {
                Some(word) => self.word(word),
                None if position == 0 => Name::Number(take_next(&mut self.next.number)),
                None => {
                    self.names.members.insert(Value::at(result.index() - (position - leader)), 0);
                    self.names.members.insert(result, (position - leader) as u32);
                    continue;
                }
            };
            leader = position;
        }
    }

    fn word(&mut self, mut word: String) -> Name {
        let stem = word.len();
        while self.taken.contains(&word) {
            word.truncate(stem);
            word.extend(["_", itoa::Buffer::new().format(take_next(&mut self.next.conflict))]);
        }
        self.taken.insert(word.clone());
        self.names.words.push(word);
        Name::Word(self.names.words.len() as u32 - 1)
    }
}

fn take_next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
