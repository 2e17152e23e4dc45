//! The 32-bit handles by which everything in the IR is named.

/// Defines an index type that is never zero, so that an optional handle takes four bytes too.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                assert!(index < u32::MAX as usize, "an arena holds fewer than 2^32 entries");
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// The position in its arena.
            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self::at(index)
            }

            #[inline]
            fn index(self) -> usize {
                Self::index(self)
            }
        }

        impl cranelift_entity::packed_option::ReservedValue for $name {
            fn reserved_value() -> Self {
                Self(std::num::NonZeroU32::MAX)
            }

            fn is_reserved_value(&self) -> bool {
                self.0 == std::num::NonZeroU32::MAX
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}#{}", stringify!($name), self.index())
            }
        }
    };
}

pub(crate) use handle;
