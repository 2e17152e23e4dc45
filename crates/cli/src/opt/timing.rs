//! `--mlir-timing`: how long each kind of pass took.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use terrace::ir::pass::{Observer, Step};
use terrace::ir::{Ir, Operation};

#[derive(Default)]
pub struct Timer {
    start: Option<Instant>,
    /// Each pass's name, its time, and how often it ran.
    totals: Vec<(&'static str, Duration, usize)>,
}

impl Timer {
    /// A table, slowest first. Verifying a pass's result counts towards it.
    pub fn report(mut self) -> String {
        self.totals.sort_by_key(|&(_, time, _)| Reverse(time));
        let total = ("Total", self.totals.iter().map(|own| own.1).sum(), self.totals.iter().map(|own| own.2).sum());
        let row =
            |(name, time, runs): (_, Duration, _)| format!("{:12.3} {runs:5}  {name}\n", time.as_secs_f64() * 1e3);
        ["Milliseconds  Runs  Pass\n".into()]
            .into_iter()
            .chain(self.totals.into_iter().chain([total]).map(row))
            .collect()
    }
}

impl Observer<'_> for Timer {
    fn before(&mut self, _: &Ir, _: Operation, _: &Step) {
        self.start = Some(Instant::now());
    }

    fn after(&mut self, _: &Ir, _: Operation, step: &Step) {
        let time = self.start.take().map(|start| start.elapsed()).unwrap_or_default();
        match self.totals.iter_mut().find(|(name, ..)| *name == step.pass.name) {
            Some((_, total, runs)) => (*total, *runs) = (*total + time, *runs + 1),
            None => self.totals.push((step.pass.name, time, 1)),
        }
    }
}
