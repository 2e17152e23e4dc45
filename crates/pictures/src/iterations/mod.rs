//! The iteration space of a loop nest.
//!
//! The source decides where each iteration is drawn and what it depends on; the stage that is shown
//! decides only when it happens. So the points stay still while a pass changes the path through them.

mod axes;
mod grid;
mod record;
mod space;

use terrace_host::Array;
use terrace_interpreter::{Cause, Options};
use terrace_ir::prelude::*;

use self::record::{Record, hash};
use self::space::{Space, matches, own_moments};
use crate::listing::Listing;
use crate::picture::Picture;
use crate::{Call, Stage};

/// The most steps of each of the two runs.
const MAX_STEPS: u64 = 150_000;

pub fn draw(source: Stage, shown: Stage, options: Options, subject: Operation) -> Result<Picture> {
    let options = Options { steps: Some(options.steps.unwrap_or(MAX_STEPS).min(MAX_STEPS)), ..options };
    let call = shown.call.ok_or_else(|| {
        Diagnostic::error("iterations are found by running the program, and this stage cannot be run")
    })?;
    let own = Record::of(shown.ir, call, options, subject);
    let (own_space, is_source) = (Space::of(&own, &own_moments(&own)), std::ptr::addr_eq(source.ir, shown.ir));
    let followed = if is_source { None } else { follow(source, shown, &own, options, subject) };
    // A few chance matches must not pass for the same loop.
    let followed =
        followed.filter(|(_, space)| space.found() > 0 && 4 * space.found() >= space.dots.len().min(own_space.found()));
    let (record, space) = followed.as_ref().map_or((&own, &own_space), |(record, space)| (record, space));
    if space.dots.is_empty() {
        return Err(match &own.stop {
            Some(stop) => Diagnostic::error(format_args!(
                "the run stops before it reaches a loop here: {}",
                stop.diagnostic.message
            )),
            None => Diagnostic::error("no loop runs here"),
        });
    }
    let drawn = if followed.is_some() { source } else { shown };
    let mut picture = drawn.rename(grid::draw(&Listing::of(drawn), space, &record.dependences));
    let stop = own.stop.as_ref().or(record.stop.as_ref());
    let notes = [
        (followed.is_some(), "The points keep the places that they have in the source."),
        (
            followed.is_none() && !is_source,
            "The axes are this stage's own loops, as none of the source's could be followed here.",
        ),
        (space.is_corner, "Only a corner is shown, and the numbers count only that."),
        (space.found() < space.dots.len(), "A small point was not seen in this stage."),
    ];
    notes.iter().filter(|(applies, _)| *applies).for_each(|(_, note)| picture.explain(note));
    if let Some(stop) = stop {
        let what =
            if stop.cause == Cause::Limit { "Only the start of the run was followed" } else { "The run stopped early" };
        picture.explain(&format!("{what}: {}.", stop.diagnostic.message));
    }
    Ok(picture)
}

/// The source's iterations, with when `shown` does each. `own` is the record of `shown`.
fn follow(source: Stage, shown: Stage, own: &Record, options: Options, subject: Operation) -> Option<(Record, Space)> {
    let (ours, theirs) = (source.call?, shown.call?);
    let original = Record::of(source.ir, ours, options, source.root);
    let space = Space::of(&original, &matches(&original, own));
    if space.found() == space.dots.len() || own.stop.is_some() || original.stop.is_some() {
        return Some((original, space));
    }
    // Equal inputs leave equal clues. Unequal ones serve in their place, if they lead through the same iterations.
    let inputs: &Vec<_> = &ours.inputs.iter().enumerate().map(|(seed, input)| shaken(input, seed)).collect();
    let again = Record::of(source.ir, Call { inputs, ..ours }, options, source.root);
    let own = Record::of(shown.ir, Call { inputs, ..theirs }, options, subject);
    let better = again.has_iterations_of(&original).then(|| Space::of(&original, &matches(&again, &own)));
    let space = better.filter(|better| better.found() > space.found()).unwrap_or(space);
    Some((original, space))
}

/// The array with a different small amount added to each float.
fn shaken(input: &Array, seed: usize) -> Array {
    let element = input.element;
    let shake = |position: usize| {
        let (bits, amount) = (input.bits(position), (hash(&(seed, position)) % (1 << 20)) as f64 / f64::from(1 << 24));
        element.decode(bits).and_then(|value| element.encode(value + amount)).unwrap_or(bits)
    };
    if element.is_float() {
        Array::from_bits(element, input.shape.clone(), (0..input.count()).map(shake))
    } else {
        input.clone()
    }
}
