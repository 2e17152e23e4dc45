//! Source locations.
//!
//! Nearly every location is a file, a line and a column, and nearly all of those differ. They are
//! packed into the handle itself, so that reading a module does not unique one per operation.

use crate::{Attribute, AttributeKind, Context, Identifier, Position};

/// Where something came from. Two are equal exactly when they describe the same place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Location(u64);

/// What a location is.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "fields are described with their variants")]
pub enum LocationKind {
    /// `unknown`.
    Unknown,
    /// `"file":1:2 to 3:4`, as lines and columns. A point ends where it starts.
    File { file: Identifier, start: (u32, u32), end: (u32, u32) },
    /// `"name"(child)`.
    Name { name: Identifier, child: Location },
    /// `callsite(callee at caller)`.
    CallSite { callee: Location, caller: Location },
    /// `fused<metadata>[locations]`.
    Fused { locations: Box<[Location]>, metadata: Option<Attribute> },
}

const PACKED: u64 = 1 << 63;
const FILE_BITS: u32 = 23;
const LINE_BITS: u32 = 24;
const COLUMN_BITS: u32 = 16;

impl Context {
    /// The one location of this description.
    #[inline]
    pub fn location(&self, kind: LocationKind) -> Location {
        match kind {
            LocationKind::Unknown => Location::UNKNOWN,
            LocationKind::File { file, start: (line, column), end }
                if end == (line, column)
                    && file.index() >> FILE_BITS == 0
                    && line >> LINE_BITS == 0
                    && column >> COLUMN_BITS == 0 =>
            {
                Location(
                    PACKED | ((file.index() as u64) << LINE_BITS | u64::from(line)) << COLUMN_BITS | u64::from(column),
                )
            }
            _ => Location(self.attribute(AttributeKind::Location(kind)).index() as u64),
        }
    }

    /// A point in a file; lines and columns count from 1.
    #[inline]
    pub fn file_location(&self, file: Identifier, line: u32, column: u32) -> Location {
        self.location(LocationKind::File { file, start: (line, column), end: (line, column) })
    }

    /// A location that stands for several, without repeats or unknown ones.
    pub fn fused_location(&self, parts: &[Location], metadata: Option<Attribute>) -> Location {
        let (mut locations, mut seen) = (Vec::new(), crate::HashSet::default());
        for &part in parts {
            match part.kind(self) {
                LocationKind::Fused { locations: inner, metadata: own } if own == metadata => locations.extend(inner),
                LocationKind::Unknown => {}
                _ => locations.push(part),
            }
        }
        locations.retain(|&location| seen.insert(location));
        if locations.is_empty() {
            locations.push(Location::UNKNOWN);
        }
        match (&locations[..], metadata) {
            (&[only], None) => only,
            _ => self.location(LocationKind::Fused { locations: locations.into(), metadata }),
        }
    }
}

impl Location {
    /// `unknown`, in every context. Attribute 0 is `unit`, so its index is free for this.
    pub const UNKNOWN: Location = Location(0);

    /// What this location is.
    pub fn kind(self, ctx: &Context) -> LocationKind {
        if self.0 & PACKED != 0 {
            let field = |shift: u32, bits: u32| (self.0 >> shift) as u32 & ((1 << bits) - 1);
            let point = (field(COLUMN_BITS, LINE_BITS), field(0, COLUMN_BITS));
            let file = Identifier::at(field(COLUMN_BITS + LINE_BITS, FILE_BITS) as usize);
            return LocationKind::File { file, start: point, end: point };
        }
        match Attribute::at(self.0 as usize).kind(ctx) {
            AttributeKind::Location(kind) => kind.clone(),
            _ => LocationKind::Unknown,
        }
    }

    /// The first place in a file that this location mentions.
    pub fn position(self, ctx: &Context) -> Option<Position> {
        let (mut pending, mut seen) = (vec![self], crate::HashSet::default());
        while let Some(location) = pending.pop() {
            match location.kind(ctx) {
                _ if !seen.insert(location) => {}
                LocationKind::Unknown => {}
                LocationKind::File { file, start: (line, column), .. } => {
                    return Some(Position { file: file.as_str(ctx).into(), line, column });
                }
                LocationKind::Name { child, .. } => pending.push(child),
                LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationKind::Fused { locations, .. } => pending.extend(locations.iter().rev()),
            }
        }
        None
    }
}

impl Attribute {
    /// The location of `loc(…)`.
    pub fn as_location(self, ctx: &Context) -> Option<Location> {
        match self.kind(ctx) {
            AttributeKind::Location(kind @ (LocationKind::Unknown | LocationKind::File { .. })) => {
                Some(ctx.location(kind.clone()))
            }
            AttributeKind::Location(_) => Some(Location(self.index() as u64)),
            _ => None,
        }
    }
}

impl crate::IntoAttribute for Location {
    fn into_attribute(self, ctx: &Context) -> Attribute {
        match self.0 & PACKED != 0 || self == Self::UNKNOWN {
            true => ctx.attribute(AttributeKind::Location(self.kind(ctx))),
            false => Attribute::at(self.0 as usize),
        }
    }
}
