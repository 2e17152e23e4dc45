//! The iteration space of a loop nest.
//!
//! The source decides where each iteration is drawn and what it depends on; the stage that is shown
//! decides only when it happens. So the points stay still while a pass changes the path through them.

mod grid;
mod record;
mod space;

use terrace_interpreter::{Cause, Options};
use terrace_ir::prelude::*;

use self::record::Record;
use self::space::{Space, matches, own_moments};
use crate::Stage;
use crate::listing::Listing;
use crate::picture::Picture;

/// The most steps of each of the two runs.
const MAX_STEPS: u64 = 400_000;

pub fn draw<'a>(source: Stage<'a, 'a>, shown: Stage<'a, 'a>, options: Options, subject: Operation) -> Result<Picture> {
    let options = Options { steps: Some(options.steps.unwrap_or(MAX_STEPS).min(MAX_STEPS)), ..options };
    let run = |stage: Stage, subject| stage.call.map(|call| Record::of(stage.ir, call, options, subject));
    let own = run(shown, subject).ok_or_else(|| {
        Diagnostic::error("iterations are found by running the program, and this stage cannot be run")
    })?;
    let own_space = Space::of(&own, &own_moments(&own));
    let is_source = std::ptr::eq(source.ir, shown.ir);
    let original = if is_source { None } else { run(source, source.root) };
    let followed = original.as_ref().map(|original| (original, Space::of(original, &matches(original, &own))));
    // A few chance matches must not pass for the same loop.
    let is_convincing =
        |space: &Space| space.found() > 0 && 4 * space.found() >= space.dots.len().min(own_space.found());
    let followed = followed.filter(|(_, space)| is_convincing(space));
    let (stage, record, space) =
        followed.as_ref().map_or((shown, &own, &own_space), |(record, space)| (source, *record, space));
    if space.dots.is_empty() {
        return Err(match &own.stop {
            Some(stop) => Diagnostic::error(format_args!(
                "the run stops before it reaches a loop here: {}",
                stop.diagnostic.message
            )),
            None => Diagnostic::error("no loop runs here"),
        });
    }
    let mut picture = grid::draw(&Listing::of(stage), space, &record.dependences);
    let stop = own.stop.as_ref().or(record.stop.as_ref());
    let notes = [
        (followed.is_some(), "The points keep the places that they have in the source."),
        (
            followed.is_none() && !is_source,
            "The axes are this stage's own loops, as none of the source's could be followed here.",
        ),
        (space.is_corner, "Only a corner is shown, and the numbers count only that."),
        (space.found() < space.dots.len(), "A small point was not seen in this stage."),
        (stop.is_some_and(|stop| stop.cause == Cause::Limit), "Only the start of the run was followed."),
    ];
    notes.iter().filter(|(applies, _)| *applies).for_each(|(_, note)| picture.explain(note));
    if let Some(stop) = stop.filter(|stop| stop.cause != Cause::Limit) {
        picture.explain(&format!("The run stopped early: {}.", stop.diagnostic.message));
    }
    Ok(picture)
}
