//! Drawing an iteration space: its axes, the path through its points, and the arrows between them.

use terrace_ir::prelude::*;

use super::axes::{self, PITCH, RADIUS, assignments, counter_names};
use super::record::{Dependence, Moment};
use super::space::{Space, members_by};
use crate::canvas::{Bounds, LINE, MARGIN, Path, Point, text_width};
use crate::listing::Listing;
use crate::picture::{Anchor, Picture, Role};

/// The most lines of one sort that cross the picture.
const MAX_LONG_LINES: usize = 8;
const MAX_ARROWS: usize = 1200;

/// Each kind of dependence, with what it is called and how far its arrow bends to its left.
const DEPENDENCES: [(Role, &str, f32); 3] = [
    (Role::Flow, "flow: write, then read", 13.0),
    (Role::Anti, "anti: read, then write", -13.0),
    (Role::Output, "output: write, then write", -22.0),
];

pub fn draw(listing: &Listing, space: &Space, dependences: &[Dependence]) -> Picture {
    let mut grid =
        Grid { space, picture: Picture::default(), names: Vec::new(), places: Vec::new(), steps: Vec::new() };
    grid.names = space.panels.iter().map(|panel| counter_names(listing, panel.innermost)).collect();
    let origins = axes::draw(&mut grid.picture, listing, &space.panels);
    let place = |(x, y): Point, row: usize, column: usize| (x + column as f32 * PITCH, y + row as f32 * PITCH);
    grid.places = space.dots.iter().map(|dot| place(origins[dot.panel], dot.row, dot.column)).collect();
    grid.steps = grid.together(|moment| Some(moment.time));
    grid.steps.sort_by_key(|step| space.dots[step[0]].moment.map(|moment| moment.time));
    grid.picture
        .explain("Each point is one trip of an innermost loop, numbered in the order in which this stage does it.");
    grid.bundles();
    grid.order();
    let kinds = grid.arrows(dependences);
    grid.points();
    grid.legend(&kinds);
    grid.picture
}

struct Grid<'a> {
    space: &'a Space,
    picture: Picture,
    /// For each panel, the name of each counter.
    names: Vec<Vec<String>>,
    /// The centre of each dot.
    places: Vec<Point>,
    /// The dots that are done at each time, in order.
    steps: Vec<Vec<usize>>,
}

impl Grid<'_> {
    /// The dots that share each value of `key`.
    fn together(&self, key: fn(Moment) -> Option<usize>) -> Vec<Vec<usize>> {
        let key = |dot: usize| self.space.dots[dot].moment.and_then(key);
        members_by((0..self.places.len()).filter(|&dot| key(dot).is_some()), key)
    }

    /// Frames what one trip does, and inside that what one vector does.
    fn bundles(&mut self) {
        let trips = self.together(|moment| moment.iteration);
        let trips = trips.into_iter().filter(|trip| !self.steps.contains(trip)).collect();
        let sorts = [
            (trips, Role::Region, 8.0, 9.0, "A grey frame holds what one trip of this stage's loop does."),
            (self.steps.clone(), Role::Capsule, 5.0, RADIUS + 5.0, "A capsule holds what a vector does at once."),
        ];
        for (sets, role, room, radius, sentence) in sorts {
            let parts = sets.into_iter().flat_map(|set| members_by(set.into_iter(), |dot| self.space.dots[dot].panel));
            let frames: Vec<_> = parts.filter_map(|part| self.frame(&part)).collect();
            frames
                .iter()
                .for_each(|frame| _ = self.picture.rectangle(role, frame.grown(RADIUS + room, RADIUS + room), radius));
            if !frames.is_empty() {
                self.picture.explain(sentence);
            }
        }
    }

    /// The box around several dots, unless it would take in others.
    fn frame(&self, dots: &[usize]) -> Option<Bounds> {
        let bounds =
            dots.iter().map(|&dot| Bounds::at(self.places[dot])).reduce(Bounds::union).filter(|_| dots.len() > 1)?;
        (self.places.iter().filter(|&&place| bounds.contains(place)).count() == dots.len()).then_some(bounds)
    }

    fn shade(&self, step: usize) -> u8 {
        (step * usize::from(Role::SHADES) / self.steps.len()) as u8
    }

    /// Whether a line between two dots stays in one panel, or joins two rows.
    fn is_local(&self, from: usize, to: usize) -> bool {
        let [from, to] = [from, to].map(|dot| self.space.dots[dot].panel);
        from == to || [from, to].iter().all(|&panel| self.space.panels[panel].is_row())
    }

    /// How many rows and columns lie from one dot to another.
    fn offset(&self, from: usize, to: usize) -> [isize; 2] {
        let (from, to) = (&self.space.dots[from], &self.space.dots[to]);
        [to.row as isize - from.row as isize, to.column as isize - from.column as isize]
    }

    fn is_within(&self, from: usize, to: usize, distance: isize) -> bool {
        self.is_local(from, to) && self.offset(from, to).iter().all(|offset| offset.abs() <= distance)
    }

    fn order(&mut self) {
        let nearest = |pair: &[Vec<usize>]| {
            let (last, first) = (pair[0][pair[0].len() - 1], pair[1][0]);
            (
                if self.is_within(pair[0][0], first, 1) && !self.is_within(last, first, 1) { pair[0][0] } else { last },
                first,
            )
        };
        let moves: Vec<_> = self.steps.windows(2).map(nearest).collect();
        let is_tangled = moves.iter().filter(|&&(from, to)| !self.is_local(from, to)).count() > MAX_LONG_LINES;
        for (step, (from, to)) in moves.into_iter().enumerate() {
            let role = if self.is_within(from, to, 1) { Role::Order(self.shade(step)) } else { Role::Jump };
            if self.is_local(from, to) || !is_tangled {
                self.picture.path(role, Path::from(self.places[from]).then('L', &[self.places[to]]), false);
            }
        }
        if is_tangled {
            self.picture.explain("The order goes to and fro between the panels: follow the numbers.");
        }
    }

    /// Draws the dependences, and returns the kinds that there are.
    fn arrows(&mut self, dependences: &[Dependence]) -> Vec<Role> {
        let dots: HashMap<_, _> =
            self.space.dots.iter().enumerate().map(|(index, dot)| (dot.iteration, index)).collect();
        let (mut seen, mut long, mut kinds, mut drawn) = (HashSet::default(), HashSet::default(), Vec::new(), 0);
        for (from, to, role) in dependences {
            let Some((&from, &to)) = dots.get(from).zip(dots.get(to)) else { continue };
            let Some(&(role, name, bend)) =
                DEPENDENCES.iter().find(|kind| kind.0 == *role && seen.insert((from, to, kind.1)))
            else {
                continue;
            };
            let pattern = (
                name,
                self.space.dots[from].panel,
                self.space.dots[to].panel,
                self.is_local(from, to).then(|| self.offset(from, to)),
            );
            if drawn < MAX_ARROWS
                && (self.is_within(from, to, 2) || long.len() < MAX_LONG_LINES && long.insert(pattern))
            {
                let hint = format!("{name}; from {} to {}", self.describe(from), self.describe(to));
                self.picture
                    .path(role, arc(self.places[from], self.places[to], bend, !self.is_within(from, to, 1)), true)
                    .belongs_to(None, Some(hint));
                kinds.push(role);
                drawn += 1;
            }
        }
        self.picture.explain(match drawn {
            0 => "No point here depends on another.",
            _ => "An arrow is a dependence: its tail must stay before its head.",
        });
        if drawn < seen.len() {
            self.picture.explain(&format!("Long arrows are only sampled: {} are left out.", seen.len() - drawn));
        }
        kinds
    }

    fn describe(&self, dot: usize) -> String {
        let dot = &self.space.dots[dot];
        let panel = &self.space.panels[dot.panel];
        let values = panel.fixed.iter().chain(panel.rows.get(dot.row)).chain([&panel.columns[dot.column]]);
        assignments(&self.names[dot.panel], &values.copied().collect::<Vec<_>>())
    }

    fn points(&mut self) {
        for (step, dot) in
            self.steps.iter().enumerate().flat_map(|(step, dots)| dots.iter().map(move |&dot| (step, dot)))
        {
            let (role, hint, (x, y)) = (Role::Point(self.shade(step)), self.describe(dot), self.places[dot]);
            self.picture
                .circle(role, (x, y), RADIUS)
                .belongs_to(self.space.dots[dot].moment.map(|moment| moment.operation), Some(hint));
            self.picture.text(Role::Number, (x, y - 0.5), Anchor::Middle, &(step + 1).to_string());
        }
        for dot in (0..self.places.len()).filter(|&dot| self.space.dots[dot].moment.is_none()) {
            let hint = self.describe(dot);
            self.picture.circle(Role::Node, self.places[dot], RADIUS / 3.0).belongs_to(None, Some(hint));
        }
    }

    fn legend(&mut self, kinds: &[Role]) {
        let (picture, mut x) = (&mut self.picture, MARGIN);
        let (width, mut y) = (picture.width, picture.height + 4.0);
        for shade in 0..Role::SHADES {
            picture.circle(Role::Point(shade), (x + 5.0 + f32::from(shade) * 12.0, y), 4.5);
        }
        picture.text(Role::Label, (x + 102.0, y), Anchor::Start, "first to last");
        x += 220.0;
        for (role, name, _) in DEPENDENCES.into_iter().filter(|kind| kinds.contains(&kind.0)) {
            if x + 36.0 + text_width(name) > width {
                (x, y) = (MARGIN, y + LINE + 4.0);
            }
            picture.path(role, Path::from((x, y)).then('L', &[(x + 28.0, y)]), true);
            picture.text(Role::Label, (x + 36.0, y), Anchor::Start, name);
            x += 60.0 + text_width(name);
        }
    }
}

/// A curve from the rim of one point to the rim of another, which bends to its left.
fn arc(from: Point, to: Point, bend: f32, is_long: bool) -> Path {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let length = dx.hypot(dy);
    // One that passes other points swings wide of them.
    let bend = if is_long { bend + 22.0 * bend.signum() } else { bend };
    let middle = (from.0 + dx / 2.0 + dy / length * bend, from.1 + dy / 2.0 - dx / length * bend);
    let rim = |(x, y): Point| {
        let share = (RADIUS + 1.5) / (middle.0 - x).hypot(middle.1 - y);
        (x + (middle.0 - x) * share, y + (middle.1 - y) * share)
    };
    Path::from(rim(from)).then('Q', &[middle, rim(to)])
}
