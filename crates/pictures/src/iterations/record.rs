//! Running a stage, to learn its iterations, their dependences and the clues by which to know them again.
//!
//! A pass may rebuild every loop and index, but an iteration still computes the same numbers and
//! stores them in the same places. Those are its clues, and they need no help from any pass.

use std::hash::{DefaultHasher, Hash, Hasher};

use terrace_dialects::func::FuncOp;
use terrace_interpreter::{Access, Event, Options, Stop, trace};
use terrace_ir::prelude::*;

use crate::Call;
use crate::picture::Role;
use crate::structure::{carries_values, dimensions, is_loop};

/// The value of each counter, from the outermost.
pub type Counters = SmallVec<[i64; 4]>;

/// One trip of an innermost loop.
pub struct Iteration {
    pub innermost: Operation,
    pub counters: Counters,
    pub moment: Moment,
}

/// When something happened.
#[derive(Clone, Copy)]
pub struct Moment {
    /// All the lanes of a vector have the same time.
    pub time: usize,
    pub operation: Operation,
    pub iteration: Option<usize>,
    /// Whether it was inside the subject of the picture.
    pub is_inside: bool,
}

/// The kinds of clue, from the surest.
#[derive(Clone, Copy)]
enum Clue {
    /// The operands and the result of some arithmetic.
    Arithmetic,
    /// A number, where it was stored, and how often it had been stored there before.
    Store,
    /// A number that was stored anywhere.
    Number,
}

/// The first time that a clue was seen.
pub struct Sighting {
    pub moment: Moment,
    /// Whether another iteration left it too.
    pub is_ambiguous: bool,
}

/// From an iteration to a later one that must stay later, with the role of its arrow.
pub type Dependence = (usize, usize, Role);

#[derive(Default)]
pub struct Record {
    pub iterations: Vec<Iteration>,
    pub dependences: Vec<Dependence>,
    /// For each kind of clue, the sightings by its hash.
    pub clues: [HashMap<u64, Sighting>; 3],
    /// Why the run ended early, if it did.
    pub stop: Option<Stop>,
}

impl Record {
    pub fn of(ir: &Ir, call: Call, options: Options, subject: Operation) -> Self {
        let (record, facts, open, loops, cells, stores, time) = Default::default();
        let mut recorder = Recorder { ir, subject, record, facts, open, loops, cells, stores, time };
        let stop =
            trace(ir, call.function, call.signature, call.inputs, options, &mut |event| recorder.observe(event)).err();
        Self { stop, ..recorder.record }
    }

    pub fn has_iterations_of(&self, other: &Self) -> bool {
        let place = |iteration: &Iteration| (iteration.innermost, iteration.counters.clone());
        self.iterations.iter().map(place).eq(other.iterations.iter().map(place))
    }
}

#[derive(Clone, Copy)]
struct Facts {
    op: Operation,
    dimensions: usize,
    is_innermost: bool,
    is_inside: bool,
    has_vectors: bool,
    has_tensors: bool,
    has_indices: bool,
}

/// A loop in progress.
struct Loop {
    facts: Facts,
    /// Those of the loops around it.
    outer: Counters,
    counters: Counters,
    trips: i64,
    iteration: Option<usize>,
}

/// The iterations that last touched one number in memory.
#[derive(Default)]
struct Cell {
    writer: Option<usize>,
    readers: Vec<usize>,
}

struct Recorder<'a> {
    ir: &'a Ir<'a>,
    subject: Operation,
    record: Record,
    facts: HashMap<Operation, Facts>,
    /// The operations in progress.
    open: Vec<Facts>,
    loops: Vec<Loop>,
    cells: HashMap<(u64, usize), Cell>,
    /// How often each number has been stored in each place.
    stores: HashMap<u64, u32>,
    time: usize,
}

impl Recorder<'_> {
    fn observe(&mut self, event: Event) {
        match (event, self.open.last().copied()) {
            (Event::Begin(op), parent) => self.begin(op, parent.is_some_and(|parent| parent.is_inside)),
            (Event::End(op), _) => {
                _ = (self.open.pop(), self.loops.pop_if(|last| last.facts.op == op && last.facts.dimensions > 0))
            }
            (Event::Enter(block, counters), Some(facts)) if facts.dimensions > 0 => self.enter(facts, block, counters),
            (Event::Access(access), Some(facts)) => self.access(facts, access),
            // Indices are what passes rewrite, so the same sum means something else in another stage.
            (Event::Lane(_, bits), Some(facts)) if !facts.has_indices => {
                self.note(facts, Clue::Arithmetic, bits.iter().map(hash).fold(0, u64::wrapping_add))
            }
            _ => {}
        }
    }

    fn begin(&mut self, op: Operation, is_inside: bool) {
        let ir = self.ir;
        let mut facts = *self.facts.entry(op).or_insert_with(|| {
            let types = [&op.operand_types(ir)[..], &op.result_types(ir)].concat();
            Facts {
                op,
                dimensions: dimensions(ir, op),
                is_innermost: !op.preorder(ir).any(|inner| inner != op && is_loop(ir, inner)),
                is_inside: op == self.subject || self.subject.contains(ir, op),
                has_vectors: types.iter().any(|ty| ty.is_vector(ir)),
                has_tensors: types.iter().any(|ty| ty.is_tensor(ir)),
                has_indices: types.iter().any(|ty| ty.element(ir) == Type::INDEX),
            }
        });
        facts.is_inside |= is_inside;
        if facts.dimensions > 0 {
            let around = self.loops.last().filter(|last| last.facts.op != op && last.facts.op.contains(ir, op));
            let outer = around.map(|around| around.counters.clone()).unwrap_or_default();
            self.loops.push(Loop { facts, outer, counters: Counters::new(), trips: 0, iteration: None });
        }
        self.open.push(facts);
        self.time += 1;
    }

    fn enter(&mut self, facts: Facts, block: Block, values: &[i64]) {
        let (ir, Facts { op, is_inside, .. }) = (self.ir, facts);
        let Some(current) = self.loops.last_mut().filter(|_| op.regions(ir)[0].entry(ir) == Some(block)) else {
            return;
        };
        // A `while` has no counter, so its trips are counted.
        let own = values.get(..facts.dimensions).filter(|_| op.regions(ir).len() == 1);
        current.counters = current.outer.iter().chain(own.unwrap_or(&[current.trips])).copied().collect();
        current.trips += 1;
        if facts.is_innermost {
            let number = self.record.iterations.len();
            let previous = current.iteration.replace(number).filter(|_| carries_values(ir, op));
            self.record.dependences.extend(previous.map(|previous| (previous, number, Role::Flow)));
            self.time += 1;
            let moment = Moment { time: self.time, operation: op, iteration: Some(number), is_inside };
            self.record.iterations.push(Iteration { innermost: op, counters: current.counters.clone(), moment });
        }
    }

    fn iteration(&self) -> Option<usize> {
        self.loops.last()?.iteration
    }

    fn access(&mut self, facts: Facts, access: Access) {
        let (current, cell) = (self.iteration(), self.cells.entry((access.buffer, access.offset)).or_default());
        let mut depend = |from: Option<usize>, role| {
            self.record
                .dependences
                .extend(from.zip(current).filter(|(from, to)| from != to).map(|(from, to)| (from, to, role)))
        };
        if !access.is_write {
            depend(cell.writer, Role::Flow);
            return cell.readers.extend(current);
        }
        let last = std::mem::replace(cell, Cell { writer: current, readers: Vec::new() });
        // Nothing overwrites a tensor: that its buffer is used again is the interpreter's own affair.
        if !facts.has_tensors {
            depend(last.writer, Role::Output);
            last.readers.into_iter().for_each(|reader| depend(Some(reader), Role::Anti));
        }
        // Only the inputs are at the same address in every stage.
        let place = hash(&(access.maker.is::<FuncOp>(self.ir).then_some(access.buffer), access.offset, access.bits));
        let count = *self.stores.entry(place).and_modify(|count| *count += 1).or_default();
        self.note(facts, Clue::Store, hash(&(place, count)));
        self.note(facts, Clue::Number, hash(&access.bits));
    }

    fn note(&mut self, facts: Facts, clue: Clue, key: u64) {
        self.time += usize::from(!facts.has_vectors);
        let moment =
            Moment { time: self.time, operation: facts.op, iteration: self.iteration(), is_inside: facts.is_inside };
        let first = self.record.clues[clue as usize].entry(key).or_insert(Sighting { moment, is_ambiguous: false });
        first.is_ambiguous |= moment.iteration.is_some() && first.moment.iteration != moment.iteration;
    }
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
