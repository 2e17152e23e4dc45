//! Lets a pass make each constant once for a function. Otherwise most of what a lowering builds would be copies of
//! a few constants, which the next pass would have to merge.

use crate::declare::Traits;
use crate::{Attribute, Block, Builder, HashMap, InsertionPoint, Location, Operation, Value};

/// The constants that have been made, by the entry block that they are in.
pub(crate) type SharedConstants = HashMap<(Block, Attribute), Value>;

impl Builder<'_, '_> {
    /// The constant that `make` builds of an attribute. If the pass [shares constants](crate::pass::PassContext::share_constants),
    /// that is at the start of the function, and may be there already.
    pub fn constant_by(&mut self, value: Attribute, make: impl FnOnce(&mut Builder) -> Value) -> Value {
        let Some((home, user)) = self.constants.as_ref().and_then(|_| self.home()) else { return make(self) };
        let is_in_reach =
            |op: Operation| op.parent_block(self) == Some(home) && user.is_none_or(|user| op.is_before(self, user));
        let known = self.constants.as_ref().and_then(|known| known.get(&(home, value)).copied());
        known.filter(|known| known.defining_op(self).is_some_and(is_in_reach)).unwrap_or_else(|| {
            let start = InsertionPoint::at_start(self, home);
            let made = make(&mut Builder::new(self, start, Location::UNKNOWN));
            self.constants.as_mut().map(|known| known.insert((home, value), made));
            made
        })
    }

    /// The entry block of the function around this point, and the operation in it that the point is inside or before, if any.
    fn home(&self) -> Option<(Block, Option<Operation>)> {
        let (mut block, mut user) = (self.point.block(self), self.point.before);
        loop {
            let parent = block.parent_op(self).filter(|parent| parent.info(self).is_registered())?;
            if parent.has(self, Traits::ISOLATED) {
                let entry = block.parent_region(self)?.entry(self)?;
                return Some((entry, user.filter(|_| entry == block)));
            }
            (block, user) = (parent.parent_block(self)?, Some(parent));
        }
    }
}
