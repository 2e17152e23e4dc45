//! Arranging the panels of an iteration space, and labelling their axes.

use terrace_dialects::linalg::LinalgOp;
use terrace_ir::prelude::*;

use super::space::Panel;
use crate::canvas::{CHARACTER, LINE, MARGIN, Point, text_width};
use crate::listing::{Listing, abridge};
use crate::picture::{Anchor, Picture, Role};
use crate::structure::{counters, dimensions, is_loop};

/// The distance between two points.
pub const PITCH: f32 = 48.0;
pub const RADIUS: f32 = 12.0;
/// Grids go side by side up to this width. Rows go one below another.
const MAX_WIDTH: f32 = 1100.0;
/// How far the middle of a label is from its point.
const LABEL_DISTANCE: f32 = 34.0;

/// Returns the centre of each panel's first point.
pub fn draw(picture: &mut Picture, listing: &Listing, panels: &[Panel]) -> Vec<Point> {
    let names: Vec<_> = panels.iter().map(|panel| counter_names(listing, panel.innermost)).collect();
    let indent = names.iter().flatten().map(|name| text_width(name)).fold(0.0, f32::max) + PITCH;
    let (mut left, mut top, mut origins) = (MARGIN, MARGIN, Vec::new());
    for (index, (panel, names)) in panels.iter().zip(&names).enumerate() {
        let (previous, width) = (panels[..index].last(), panel.columns.len().max(4) as f32 * PITCH);
        if previous.is_some_and(|previous| previous.is_row() || panel.is_row() || left + indent + width > MAX_WIDTH) {
            (left, top) = (MARGIN, picture.height);
        }
        // The last of several rows is labelled below, out of the way of the lines between them.
        let is_below = index + 1 == panels.len() && panel.is_row() && previous.is_some_and(Panel::is_row);
        let origin = (left + indent, top + LABEL_DISTANCE + if is_below { 0.0 } else { 1.5 * LINE });
        let side = if is_below { 1.0 } else { -1.0 };
        let is_first = previous.is_none_or(|previous| previous.innermost != panel.innermost);
        let title = abridge(&title(listing, panel, names, is_first), (width / CHARACTER) as usize);
        picture.text(
            Role::Heading,
            (origin.0 - RADIUS, origin.1 + side * (LABEL_DISTANCE + LINE + 2.0)),
            Anchor::Start,
            &title,
        );
        label(picture, origin, panel, names, origin.1 + side * LABEL_DISTANCE);
        origins.push(origin);
        left = origin.0 + width - RADIUS;
    }
    origins
}

fn title(listing: &Listing, panel: &Panel, names: &[String], is_first: bool) -> String {
    let (ir, op) = (listing.ir, panel.innermost);
    let outermost = op.ancestors(ir).filter(|&outer| is_loop(ir, outer)).last().unwrap_or(op);
    match &panel.fixed[..] {
        [] if names.first().is_some_and(|name| name.starts_with('%')) => listing.brief(outermost).unwrap_or_default(),
        [] if counters(ir, outermost).is_some() => format!("for {}", names.join(", ")),
        [] => outermost.name(ir).into(),
        fixed if is_first => format!("{}: {}", outermost.name(ir), assignments(names, fixed)),
        fixed => assignments(names, fixed),
    }
}

/// Writes the values of the two counters, those that go across at the height `across`.
fn label(picture: &mut Picture, (x, y): Point, panel: &Panel, names: &[String], across: f32) {
    let name = |from_last: usize| names.iter().rev().nth(from_last).map_or("", String::as_str);
    let edge = x - LABEL_DISTANCE + 8.0;
    picture.text(Role::Label, (edge, across), Anchor::End, &format!("{} →", name(0)));
    for (column, value) in panel.columns.iter().enumerate() {
        picture.text(Role::Label, (x + column as f32 * PITCH, across), Anchor::Middle, &value.to_string());
    }
    if !panel.is_row() {
        picture.text(Role::Label, (edge, across + LINE), Anchor::End, &format!("{} ↓", name(1)));
    }
    for (row, value) in panel.rows.iter().enumerate() {
        picture.text(Role::Label, (edge, y + row as f32 * PITCH), Anchor::End, &value.to_string());
    }
    let last = |count: usize| count.saturating_sub(1) as f32 * PITCH + RADIUS + 8.0;
    picture.reach((x + last(panel.columns.len()), y + last(panel.rows.len())));
}

pub fn assignments(names: &[String], values: &[i64]) -> String {
    names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// The names of the counters of `op` and of the loops around it, from the outermost.
pub fn counter_names(listing: &Listing, op: Operation) -> Vec<String> {
    let ir = listing.ir;
    let name = |op: Operation, position: usize| match counters(ir, op) {
        Some(counters) => listing.given_name(counters[position]),
        None if LinalgOp::of(ir, op).is_some() => format!("d{position}"),
        None => "trip".into(),
    };
    let loops: Vec<_> = [op].into_iter().chain(op.ancestors(ir)).collect();
    loops.into_iter().rev().flat_map(|op| (0..dimensions(ir, op)).map(move |position| name(op, position))).collect()
}
