//! What an operation does besides computing its results.

use crate::declare::{Effect, Slot, Traits};
use crate::{Ir, Operation, SmallVec, Value};

/// Effects, each with the value that it acts on if that is known.
type Effects = SmallVec<[(Effect, Option<Value>); 2]>;

impl Operation {
    /// The effects of the operation itself, without those of its regions; `None` if it might do anything.
    pub fn effects(self, ir: &Ir) -> Option<Effects> {
        let declaration = self.declaration(ir);
        if declaration.effects.is_empty() && !declaration.traits.intersects(Traits::NO_EFFECTS | Traits::RECURSIVE) {
            return None;
        }
        let mut effects = SmallVec::new();
        for &(effect, name) in declaration.effects {
            match Slot::named(declaration, name) {
                Some(Slot::Operands(group)) => {
                    // An operation that takes tensors or buffers only has effects on buffers.
                    let buffers = self.operand_group(ir, group).iter().filter(|value| !value.ty(ir).is_tensor(ir));
                    effects.extend(buffers.map(|&value| (effect, Some(value))));
                }
                Some(Slot::Results(group)) => {
                    effects.extend(self.result_group(ir, group).map(|value| (effect, Some(value))))
                }
                _ => effects.push((effect, None)),
            }
        }
        Some(effects)
    }

    /// Whether every effect of the operation and of its regions is known and passes `test`.
    pub fn all_effects(self, ir: &Ir, test: &impl Fn(Operation, Effect, Option<Value>) -> bool) -> bool {
        if self.declaration(ir).traits & (Traits::NO_EFFECTS | Traits::RECURSIVE) == Traits::NO_EFFECTS {
            return true;
        }
        self.effects(ir).is_some_and(|effects| effects.into_iter().all(|(effect, value)| test(self, effect, value)))
            && (!self.has(ir, Traits::RECURSIVE) || self.children(ir).all(|child| child.all_effects(ir, test)))
    }

    /// Whether it neither reads nor changes anything but its operands and results.
    #[inline]
    pub fn has_no_effects(self, ir: &Ir) -> bool {
        self.all_effects(ir, &|_, _, _| false)
    }

    /// Whether running it where it would not have run can neither fail nor loop forever.
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        let itself =
            self.declaration(ir).is_speculatable.map_or(self.has(ir, Traits::SPECULATABLE), |test| test(ir, self));
        itself && (!self.has(ir, Traits::RECURSIVE) || self.children(ir).all(|child| child.is_speculatable(ir)))
    }

    /// Whether it may be moved anywhere that its operands are defined.
    pub fn is_pure(self, ir: &Ir) -> bool {
        self.has_no_effects(ir) && self.is_speculatable(ir)
    }

    /// Whether erasing it would change nothing, once its results have no use.
    pub fn is_removable(self, ir: &Ir) -> bool {
        let harmless = |_, effect, _| matches!(effect, Effect::Read | Effect::Allocate);
        !self.declaration(ir).traits.intersects(Traits::TERMINATOR | Traits::SYMBOL) && self.all_effects(ir, &harmless)
    }

    /// Whether it is unused and removable.
    #[inline]
    pub fn is_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }
}
