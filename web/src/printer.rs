//! Passes what a kernel prints to the page, up to a limit that keeps the page responsive.

use crate::protocol::Report;
use crate::worker;

const MOST_LINES: usize = 1000;
const MOST_BYTES: usize = 100_000;

/// The printed output of one run. Each line is sent once it is whole, since Stop gives no chance to send more.
#[derive(Default)]
pub struct Printer {
    unsent: String,
    lines: usize,
    bytes: usize,
    is_cut_off: bool,
}

impl Printer {
    /// Prints a text, which is not even made if it would not be shown.
    pub fn print(&mut self, text: impl FnOnce() -> String) {
        if self.is_cut_off {
            return;
        }
        let text = text();
        let room = if self.lines < MOST_LINES { MOST_BYTES - self.bytes } else { 0 };
        let shown = &text[..text.floor_char_boundary(room)];
        let lines = shown.matches('\n').count();
        self.unsent.push_str(shown);
        self.bytes += shown.len();
        self.lines += lines;
        self.is_cut_off = shown.len() < text.len();
        if self.is_cut_off {
            self.unsent.push_str("… the rest is not shown");
        }
        if lines > 0 || self.is_cut_off {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if !self.unsent.is_empty() {
            worker::report(&Report::Printed(std::mem::take(&mut self.unsent)));
        }
    }
}

/// Sends a last line that has no line break.
impl Drop for Printer {
    fn drop(&mut self) {
        self.flush();
    }
}
