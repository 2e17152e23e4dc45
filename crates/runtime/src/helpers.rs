//! The threads that [help](terrace_host::threads) one kernel with its shared loops.

use std::thread::{Builder, JoinHandle, Thread};

use terrace_host::threads::MAX_THREADS;

/// A shared loop does not recurse. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 1 << 26;

/// Threads that start with the first call, so that they add nothing to the time that compiling takes.
/// They must have been dismissed when this is dropped, since it waits for them.
pub struct Helpers {
    unstarted: usize,
    threads: Vec<JoinHandle<()>>,
}

impl Helpers {
    /// As many as make `threads` with the calling one.
    pub fn new(threads: usize) -> Self {
        Self { unstarted: threads.clamp(1, MAX_THREADS) - 1, threads: Vec::new() }
    }

    /// Has each call `help` with its number, unless that has been done. Returns how many the system let start.
    pub fn start(&mut self, help: impl FnOnce(u32) + Clone + Send + 'static) -> usize {
        let spawn = |number| {
            let (help, builder) = (help.clone(), Builder::new().name("terrace helper".into()));
            builder.stack_size(STACK_BYTES).spawn(move || help(number)).ok()
        };
        self.threads.extend((1..=std::mem::take(&mut self.unstarted) as u32).map_while(spawn));
        self.threads.len()
    }

    /// Those that have started.
    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().map(JoinHandle::thread)
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.threads().for_each(Thread::unpark);
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
