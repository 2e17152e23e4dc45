//! The layout of a call in a kernel's memory, and the limits that every engine keeps.
//!
//! An entry point takes the address of a zeroed *context*. The host fills in its heap fields and
//! the *frame* that follows it, and puts the arrays after that. Every field and slot has eight
//! bytes. A scalar takes one slot; an array, or a complex number, takes one for the address of its
//! row-major elements and one for each size. The results follow the arguments. The heap starts afresh with each call.

/// Zero, or one more than the number of the [site](crate::Site) at which the run stopped.
pub const TRAP: u64 = 0;
/// The two numbers that the site's message mentions.
pub const TRAP_VALUES: [u64; 2] = [8, 16];
/// The first address that is not in use.
pub const HEAP_TOP: u64 = 24;
/// The first address that cannot be used without growing the memory.
pub const HEAP_END: u64 = 32;
/// The top of the stack that `memref.alloca` uses.
pub const STACK_TOP: u64 = 40;
/// The end of that stack.
pub const STACK_END: u64 = 48;
/// How many calls that may be recursive are in progress.
pub const CALL_DEPTH: u64 = 56;
/// For each power of two, the first freed block of that size.
pub const FREE_LISTS: u64 = 64;
/// How many threads stand by to help the calling one.
pub const HELPERS: u64 = 1016;
/// The first slot of the frame.
pub const FRAME: u64 = 1024;
/// What every array is aligned to.
pub const ALIGNMENT: u64 = 64;

/// No data lies below this address, so a constant up to this size can be moved from an address
/// into its instruction without the rest of the address becoming negative.
pub const LOWEST_ADDRESS: u64 = 1 << 20;
/// The most bytes in one buffer.
pub const MAX_BUFFER_BYTES: u64 = (1 << 31) - ALIGNMENT;
/// The most bytes that `memref.alloca` may have taken at once.
pub const STACK_BYTES: u64 = (1 << 26) - ALIGNMENT;
/// The most recursive calls in progress at once.
pub const MAX_CALL_DEPTH: u64 = 4000;

/// The name under which the entry point for the function `name` is exported.
pub fn export_name(name: &str) -> String {
    format!("call {name}")
}
